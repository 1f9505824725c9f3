#include "trees/loops.h"

#include <math.h>

#include "runtime/simd.h"

enum {
    ROWS_AHEAD = 24,
    BITS_OF_FORTY = 0x42200000,
};

typedef double sums __attribute__((vector_size(WB_SUM_WIDTH * sizeof(double)), may_alias));

typedef uint8_t narrow_bins __attribute__((vector_size(WB_STRIP), may_alias));
typedef uint16_t wide_bins __attribute__((vector_size(WB_STRIP * sizeof(uint16_t)), may_alias));
typedef uint32_t strip_places __attribute__((vector_size(WB_STRIP * sizeof(uint32_t))));
typedef uint64_t place_pairs __attribute__((vector_size(sizeof(strip_places))));

WB_INLINE wide_bins bins_of_row(const uint8_t *strip, int64_t stride, int64_t row) {
    const void *cells = strip + row * stride;
    return stride == WB_STRIP ? __builtin_convertvector(*(const narrow_bins *)cells, wide_bins)
                              : *(const wide_bins *)cells;
}

/* A row's bins are loaded before the row ahead of it is stored, so the two never wait in turn. */
WB_INLINE void accumulate_some(const uint8_t *strip, int64_t stride, int features,
                               const uint32_t *rows, int64_t count, const wb_pair *pairs,
                               const uint32_t *firsts, double *table) {
    strip_places starts;
    memcpy(&starts, firsts, sizeof starts);
    int64_t row = rows[0];
    wide_bins bins = bins_of_row(strip, stride, row);
    for (int64_t index = 0; index < count; index++) {
        strip_places places = __builtin_convertvector(bins, strip_places) + starts;
        place_pairs offsets = (place_pairs)(places * (uint32_t)sizeof(sums));
        sums addend = {1, 0, pairs[row].weight, pairs[row].target};
        int64_t later = rows[wb_min(index + ROWS_AHEAD, count - 1)];
        __builtin_prefetch(strip + later * stride);
        __builtin_prefetch(pairs + later);
        row = rows[wb_min(index + 1, count - 1)];
        bins = bins_of_row(strip, stride, row);
        for (int feature = 0; feature < features; feature++) {
            uint32_t offset = (uint32_t)(offsets[feature / 2] >> feature % 2 * 32);
            *(sums *)((char *)table + offset) += addend;
        }
    }
}

static void accumulate(wb_cells strip, int64_t features, const uint32_t *rows, int64_t count,
                       const wb_pair *pairs, const uint32_t *firsts, double *table) {
    /* Constants unroll the inner loop, and settle the width outside it. */
#define ACCUMULATE(some)                                                                           \
    case some:                                                                                     \
        if (strip.stride == WB_STRIP) {                                                            \
            accumulate_some(strip.first, WB_STRIP, some, rows, count, pairs, firsts, table);       \
        } else {                                                                                   \
            accumulate_some(strip.first, 2 * WB_STRIP, some, rows, count, pairs, firsts, table);   \
        }                                                                                          \
        break
    switch (count ? features : 0) {
        ACCUMULATE(1);
        ACCUMULATE(2);
        ACCUMULATE(3);
        ACCUMULATE(4);
        ACCUMULATE(5);
        ACCUMULATE(6);
        ACCUMULATE(7);
        ACCUMULATE(8);
    }
}

/* For x up to zero, and never below exp(-40), so that no row's weight vanishes. It is 2^n exp(r)
 * with |r| at most ln(2) / 2, where seven terms of the series reach a float's precision. */
WB_INLINE float exponential(float x) {
    /* Taking the lesser size as integers vectorises, and also sends NaN to the limit. */
    uint32_t size;
    memcpy(&size, &x, sizeof size);
    size = size & INT32_MAX;
    size = size < BITS_OF_FORTY ? size : BITS_OF_FORTY;
    memcpy(&x, &size, sizeof x);
    x = -x;
    int32_t n = (int32_t)(x * (float)M_LOG2E - 0.5f);
    float r = x - (float)n * (float)M_LN2;
    float tail = 1 / 24.0f + r * (1 / 120.0f + r * (1 / 720.0f));
    float series = 1 + r * (1 + r * (1 / 2.0f + r * (1 / 6.0f + r * tail)));
    int32_t bits = (n + 127) << 23;
    float power;
    memcpy(&power, &bits, sizeof power);
    return series * power;
}

/* log(1 + x) for x from 0 to 1, as 2 artanh(x / (2 + x)). */
WB_INLINE float logarithm_above_one(float x) {
    float s = x / (2 + x);
    float q = s * s;
    float tail = 1 / 7.0f + q * (1 / 9.0f + q * (1 / 11.0f + q * (1 / 13.0f)));
    return 2 * s * (1 + q * (1 / 3.0f + q * (1 / 5.0f + q * tail)));
}

static void logistic(const double *restrict scores, const double *restrict labels, int64_t count,
                     wb_pair *restrict pairs, float *restrict losses) {
    for (int64_t row = 0; row < count; row++) {
        float sign = 2 * (float)labels[row] - 1;
        float margin = sign * (float)scores[row];
        float odds = exponential(-fabsf(margin));
        float likelier = 1 / (1 + odds);
        float rarer = odds * likelier;
        pairs[row].weight = likelier * rarer;
        pairs[row].target = sign * (margin > 0 ? rarer : likelier);
        losses[row] = (fabsf(margin) - margin) / 2 + logarithm_above_one(odds);
    }
}

static void exponentiate(float *values, int64_t count) {
    for (int64_t index = 0; index < count; index++) {
        values[index] = exponential(values[index]);
    }
}

const wb_tree_loops WB_VARIANT(wb_tree_loops) = {accumulate, logistic, exponentiate};
