#include "models/loops.h"

#include <float.h>
#include <math.h>

#include "runtime/simd.h"

typedef WB_VECTOR(double) vector;

enum {
    LANES = WB_LANES(double),
    /* Twelve sums and four operands fill sixteen registers. */
    STRIP_LINES = 4,
    PANEL_VECTORS = WB_VECTOR_BYTES == 16 ? 2 : 3,
    MIXED_LINES = 3,
    MIXED_VECTORS = 4,
};

#define NAME(name) WB_PASTE(name, Item)

#define Item float
#define Word int32_t
#include "models/loops.typed.h"

#define Item double
#define Word int64_t
#include "models/loops.typed.h"

WB_INLINE double sum_lanes(vector lanes) {
    double total = 0;
    for (int lane = 0; lane < LANES; lane++) {
        total += lanes[lane];
    }
    return total;
}

static void add_moments(wb_lines lines, const double *weights, double *out) {
    enum {
        VECTORS = WB_LINE_UNIT / LANES
    };
    for (int64_t column = 0; column < lines.stride; column += WB_LINE_UNIT) {
        vector sums[VECTORS] = {0};
        vector squares[VECTORS] = {0};
        for (int64_t row = 0; row < lines.count; row++) {
            const vector *values = (const vector *)(lines.values + row * lines.stride + column);
            for (int part = 0; part < VECTORS; part++) {
                vector weighted = values[part] * (weights ? weights[row] : 1);
                sums[part] += weighted;
                squares[part] += weighted * values[part];
            }
        }
        for (int part = 0; part < VECTORS; part++) {
            ((vector *)(out + column))[part] += sums[part];
            ((vector *)(out + lines.stride + column))[part] += squares[part];
        }
    }
}

WB_INLINE void add_mix(wb_lines lines, int vectors, const double *shares, int64_t share_stride,
                       int count, double *out) {
    vector sums[MIXED_LINES][MIXED_VECTORS] = {0};
    for (int64_t row = 0; row < lines.count; row++) {
        const vector *values = (const vector *)(lines.values + row * lines.stride);
#pragma GCC unroll 4
        for (int part = 0; part < vectors; part++) {
#pragma GCC unroll 3
            for (int line = 0; line < count; line++) {
                sums[line][part] += shares[row * share_stride + line] * values[part];
            }
        }
    }
#pragma GCC unroll 3
    for (int line = 0; line < count; line++) {
#pragma GCC unroll 4
        for (int part = 0; part < vectors; part++) {
            ((vector *)(out + line * lines.stride))[part] += sums[line][part];
        }
    }
}

WB_INLINE void add_mixes(wb_lines lines, int vectors, const double *shares, int64_t count,
                         double *out) {
    int64_t line = 0;
    for (; line + MIXED_LINES <= count; line += MIXED_LINES) {
        add_mix(lines, vectors, shares + line, count, MIXED_LINES, out + line * lines.stride);
    }
    for (; line < count; line++) {
        add_mix(lines, vectors, shares + line, count, 1, out + line * lines.stride);
    }
}

static void add_combinations(wb_lines lines, const double *shares, int64_t count, double *out) {
    for (int64_t column = 0; column < lines.stride;) {
        wb_lines part = {lines.values + column, lines.count, lines.stride};
        if (column + MIXED_VECTORS * LANES <= lines.stride) {
            add_mixes(part, MIXED_VECTORS, shares, count, out + column);
            column += MIXED_VECTORS * LANES;
        } else {
            add_mixes(part, WB_LINE_UNIT / LANES, shares, count, out + column);
            column += WB_LINE_UNIT;
        }
    }
}

static double separation(const double *line, const double *other, int64_t width, double weight,
                         double *pull) {
    vector squares[WB_LINE_UNIT / LANES] = {0};
    for (int64_t column = 0; column < width; column += WB_LINE_UNIT) {
        for (int part = 0; part < WB_LINE_UNIT / LANES; part++) {
            int64_t at = column + part * LANES;
            vector gap = *(const vector *)(line + at) - *(const vector *)(other + at);
            squares[part] += gap * gap;
            if (pull) {
                *(vector *)(pull + at) += weight * gap;
            }
        }
    }
    for (int part = 1; part < WB_LINE_UNIT / LANES; part++) {
        squares[0] += squares[part];
    }
    return sum_lanes(squares[0]);
}

static void standardize(double *restrict out, const double *values, const double *rules,
                        int64_t length) {
    for (int64_t index = 0; index < length; index++) {
        double value = values[index] < rules[index] ? rules[index] : values[index];
        value = value > rules[length + index] ? rules[length + index] : value;
        value *= rules[2 * length + index];
        out[index] = fabs(value) <= FLT_MAX ? value : 0;
    }
}

static double dot(const double *a, const double *b, int64_t length) {
    vector even = {0};
    vector odd = {0};
    int64_t index = 0;
    for (; index + 2 * LANES <= length; index += 2 * LANES) {
        even += *(const vector *)(a + index) * *(const vector *)(b + index);
        odd += *(const vector *)(a + index + LANES) * *(const vector *)(b + index + LANES);
    }
    double total = sum_lanes(even + odd);
    for (; index < length; index++) {
        total += a[index] * b[index];
    }
    return total;
}

static void add_multiple(double *restrict out, double factor, const double *restrict values,
                         int64_t length) {
    for (int64_t index = 0; index < length; index++) {
        out[index] += factor * values[index];
    }
}

const wb_model_table WB_VARIANT(wb_models) = {
    {{load_float, pack_float, add_products_float, find_least_float},
     {load_double, pack_double, add_products_double, find_least_double}},
    {add_moments, add_combinations, separation, standardize, dot, add_multiple},
};
