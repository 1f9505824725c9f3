#include "scaling/loops.h"

#include <math.h>

#include "runtime/simd.h"

typedef WB_VECTOR(double) vector;
typedef WB_VECTOR(int64_t) mask;

enum {
    LANES = WB_LANES(double),
    VECTORS = WB_STRIP_ROWS / LANES,
};

WB_INLINE vector where(mask condition, vector value) {
    return (vector)(condition & (mask)value);
}

WB_INLINE vector choose(mask condition, vector yes, vector no) {
    return (vector)((condition & (mask)yes) | (~condition & (mask)no));
}

WB_INLINE double total_of(vector lanes) {
    double total = 0;
    for (int lane = 0; lane < LANES; lane++) {
        total += lanes[lane];
    }
    return total;
}

static bool has_infinity(const double *values) {
    mask found = {0};
    for (int index = 0; index < VECTORS; index++) {
        found |= (mask)((vector)(((const mask *)values)[index] & INT64_MAX) == INFINITY);
    }
    return total_of(where(found, (vector){0} + 1)) > 0;
}

WB_INLINE vector weight_at(const vector *weights, int index) {
    if (weights) {
        return weights[index];
    }
    return (vector){0} + 1;
}

WB_INLINE wb_strip_moments moments_with(const vector *values, const vector *weights, double unit) {
    const vector zeros = {0};
    vector totals = zeros;
    vector sums = zeros;
    /* Two of each, since a comparison has to wait for the one before it. */
    vector lows[2] = {zeros + INFINITY, zeros + INFINITY};
    vector highs[2] = {zeros - INFINITY, zeros - INFINITY};
#pragma GCC unroll 64
    for (int index = 0; index < VECTORS; index++) {
        vector value = values[index];
        vector weight = weight_at(weights, index);
        totals += where((mask)(value == value), weight);
        sums += where((mask)(value == value), weight * (value * unit));
        lows[index % 2] = choose((mask)(value < lows[index % 2]), value, lows[index % 2]);
        highs[index % 2] = choose((mask)(value > highs[index % 2]), value, highs[index % 2]);
    }
    wb_strip_moments found = {.weight = total_of(totals), .min = INFINITY, .max = -INFINITY};
    vector low = choose((mask)(lows[0] < lows[1]), lows[0], lows[1]);
    vector high = choose((mask)(highs[0] > highs[1]), highs[0], highs[1]);
    for (int lane = 0; lane < LANES; lane++) {
        found.min = low[lane] < found.min ? low[lane] : found.min;
        found.max = high[lane] > found.max ? high[lane] : found.max;
    }
    if (found.weight == 0) {
        return found;
    }
    found.origin = found.min == found.max ? found.min * unit : total_of(sums) / found.weight;
    vector offsets = zeros;
    vector squares = zeros;
    for (int index = 0; index < VECTORS; index++) {
        vector value = values[index];
        vector deviation = where((mask)(value == value), value * unit - found.origin);
        vector weighted = weight_at(weights, index) * deviation;
        offsets += weighted;
        squares += weighted * deviation;
    }
    found.offset = total_of(offsets) / found.weight;
    found.squares = total_of(squares) - found.weight * found.offset * found.offset;
    return found;
}

static wb_strip_moments moments(const double *values, const double *weights, double unit) {
    return weights ? moments_with((const vector *)values, (const vector *)weights, unit)
                   : moments_with((const vector *)values, NULL, unit);
}

static void rescale(double *values, wb_line line) {
    for (int row = 0; row < WB_STRIP_ROWS; row++) {
        /* Halving first is exact, and keeps the difference and the sum from overflowing. */
        double half = (values[row] / 2 - line.minus / 2) / line.over;
        double value = (half * line.times + line.plus / 2) * 2;
        value = value < line.low ? line.low : value;
        values[row] = value > line.high ? line.high : value;
    }
}

const wb_strip_loops WB_VARIANT(wb_strips) = {has_infinity, moments, rescale};
