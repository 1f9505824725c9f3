#include "quant/dot.h"

#include <string.h>

#include "runtime/memory.h"
#include "runtime/simd.h"

typedef WB_VECTOR(float) vector;

enum {
    LANES = WB_LANES(float),
    BLOCK_VECTORS = WB_QUANT_BLOCK / LANES,
    /* Each block of weights is widened once for this many rows. */
    ROWS_AT_ONCE = 4,
};

WB_INLINE void add_block(vector *sums, int rows, const float *in, int64_t stride,
                         const int8_t *weights, float scale) {
    float widened[WB_QUANT_BLOCK];
    for (int index = 0; index < WB_QUANT_BLOCK; index++) {
        widened[index] = weights[index];
    }
    for (int row = 0; row < rows; row++) {
        const vector *items = (const vector *)(in + row * stride);
        vector sum = {0};
        for (int part = 0; part < BLOCK_VECTORS; part++) {
            sum += items[part] * ((const vector *)widened)[part];
        }
        sums[row] += scale * sum;
    }
}

WB_INLINE float add_lanes(vector sums) {
    float lanes[LANES];
    *(vector *)lanes = sums;
#pragma GCC unroll 4
    for (int half = LANES / 2; half > 0; half /= 2) {
        for (int lane = 0; lane < half; lane++) {
            lanes[lane] += lanes[lane + half];
        }
    }
    return lanes[0];
}

WB_INLINE void compute_rows(const wb_quantized_product *product, int64_t first, int rows,
                            int64_t column, int64_t end) {
    int64_t depth = product->depth;
    int64_t whole = depth / WB_QUANT_BLOCK;
    size_t rest = (size_t)(depth % WB_QUANT_BLOCK);
    const float *in = product->in + first * depth;
    float last_in[ROWS_AT_ONCE][WB_QUANT_BLOCK] = {0};
    int8_t last_weights[WB_QUANT_BLOCK] = {0};
    for (int row = 0; row < rows; row++) {
        memcpy(last_in[row], in + row * depth + whole * WB_QUANT_BLOCK, rest * sizeof(float));
    }
    for (; column < end; column++) {
        const int8_t *weights = product->weights + column * depth;
        const float *scales = product->scales + column * (whole + (rest > 0));
        vector sums[ROWS_AT_ONCE] = {0};
        for (int64_t block = 0; block < whole; block++) {
            int64_t at = block * WB_QUANT_BLOCK;
            add_block(sums, rows, in + at, depth, weights + at, scales[block]);
        }
        if (rest > 0) {
            memcpy(last_weights, weights + whole * WB_QUANT_BLOCK, rest);
            add_block(sums, rows, (const float *)last_in, WB_QUANT_BLOCK, last_weights,
                      scales[whole]);
        }
        for (int row = 0; row < rows; row++) {
            product->out[(first + row) * product->columns + column] = add_lanes(sums[row]);
        }
    }
}

static void compute(const wb_quantized_product *product, int64_t row, int64_t rows, int64_t column,
                    int64_t columns) {
    int64_t end = row + rows;
    for (; row + ROWS_AT_ONCE <= end; row += ROWS_AT_ONCE) {
        compute_rows(product, row, ROWS_AT_ONCE, column, column + columns);
    }
    for (; row < end; row++) {
        compute_rows(product, row, 1, column, column + columns);
    }
}

const wb_dot_table WB_VARIANT(wb_quantized_dot) = {compute};
