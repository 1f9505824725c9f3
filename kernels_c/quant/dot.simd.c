#include "quant/dot.h"

#include <math.h>

#include "quant/block.h"

enum {
    /* Each block of weights is widened once for this many rows. */
    ROWS_AT_ONCE = 4,
    PREFETCH_BYTES = 2048,
    SCALE_PREFETCH_BYTES = 512,
    LINE_BYTES = 64,
    LARGEST_CODE = 127,
};

WB_INLINE void add_block(vector *sums, int rows, const float *in, int64_t stride, block weights) {
    for (int row = 0; row < rows; row++) {
        const vector *items = (const vector *)(in + row * stride);
        vector sum = items[0] * weights.vectors[0];
#pragma GCC unroll 8
        for (int part = 1; part < BLOCK_VECTORS; part++) {
            sum += items[part] * weights.vectors[part];
        }
        sums[row] += weights.scale * sum;
    }
}

WB_INLINE void prefetch_past(wb_weight_rows row, int64_t index) {
    int64_t bytes = WB_QUANT_BLOCK * wb_format_size(row.format);
    for (int64_t line = 0; line < bytes; line += LINE_BYTES) {
        uintptr_t ahead = (uintptr_t)(index * bytes + line + PREFETCH_BYTES);
        __builtin_prefetch((const void *)((uintptr_t)row.items + ahead));
    }
}

WB_INLINE void compute_rows(const wb_dot_product *product, wb_weight_rows weights, int64_t first,
                            int rows, int64_t column, int64_t end) {
    int64_t depth = weights.depth;
    int64_t whole = depth / WB_QUANT_BLOCK;
    int64_t rest = depth % WB_QUANT_BLOCK;
    const float *in = product->in + first * depth;
    float last_in[ROWS_AT_ONCE * WB_QUANT_BLOCK] = {0};
    for (int row = 0; row < rows; row++) {
        memcpy(last_in + row * WB_QUANT_BLOCK, in + row * depth + whole * WB_QUANT_BLOCK,
               (size_t)rest * sizeof(float));
    }
    for (; column < end; column++) {
        wb_weight_rows line = wb_weight_rows_skip(weights, column);
        vector sums[ROWS_AT_ONCE] = {0};
        if (line.format == WB_FORMAT_INT8) {
            __builtin_prefetch((const void *)((uintptr_t)line.scales + SCALE_PREFETCH_BYTES));
        }
#pragma GCC unroll 2
        for (int64_t index = 0; index < whole; index++) {
            prefetch_past(line, index);
            add_block(sums, rows, in + index * WB_QUANT_BLOCK, depth,
                      load_block(line, index, WB_QUANT_BLOCK));
        }
        if (rest > 0) {
            add_block(sums, rows, last_in, WB_QUANT_BLOCK, load_block(line, whole, rest));
        }
        for (int row = 0; row < rows; row++) {
            product->out[(first + row) * product->columns + column] = wb_add_lanes(sums[row]);
        }
    }
}

static void compute(const wb_dot_product *product, int64_t row, int64_t rows, int64_t column,
                    int64_t columns) {
    wb_weight_rows weights = product->weights;
    int64_t end = column + columns;
    for (; rows >= ROWS_AT_ONCE; row += ROWS_AT_ONCE, rows -= ROWS_AT_ONCE) {
        FOR_FORMAT_OF(weights, compute_rows(product, weights, row, ROWS_AT_ONCE, column, end));
    }
    for (; rows > 0; row++, rows--) {
        FOR_FORMAT_OF(weights, compute_rows(product, weights, row, 1, column, end));
    }
}

WB_INLINE void widen_row(wb_weight_rows row, float *out) {
    int64_t whole = row.depth / WB_QUANT_BLOCK;
    int64_t rest = row.depth % WB_QUANT_BLOCK;
    for (int64_t index = 0; index < whole; index++, out += WB_QUANT_BLOCK) {
        prefetch_past(row, index);
        block loaded = load_block(row, index, WB_QUANT_BLOCK);
#pragma GCC unroll 8
        for (int part = 0; part < BLOCK_VECTORS; part++) {
            ((vector *)out)[part] = loaded.scale * loaded.vectors[part];
        }
    }
    if (rest > 0) {
        block loaded = load_block(row, whole, rest);
        for (int64_t item = 0; item < rest; item++) {
            out[item] = loaded.scale * loaded.values[item];
        }
    }
}

static void widen(wb_weight_rows weights, int64_t count, float *out) {
    for (int64_t index = 0; index < count; index++) {
        wb_weight_rows row = wb_weight_rows_skip(weights, index);
        FOR_FORMAT_OF(row, widen_row(row, out + index * weights.depth));
    }
}

/* Gives the scale, which is not finite unless every weight is. */
WB_INLINE float quantize_block(block weights, int8_t *codes) {
    /* As integers, magnitudes keep their order, and NaN comes after them all. */
    uint32_t largest = 0;
    for (int item = 0; item < WB_QUANT_BLOCK; item++) {
        uint32_t word;
        weights.values[item] *= weights.scale;
        memcpy(&word, &weights.values[item], sizeof word);
        word &= INT32_MAX;
        largest = word > largest ? word : largest;
    }
    float scale;
    memcpy(&scale, &largest, sizeof scale);
    scale /= LARGEST_CODE;
    float divisor = scale == 0 ? 1 : scale;
    for (int item = 0; item < WB_QUANT_BLOCK; item++) {
        /* A subnormal scale is rounded so coarsely that a code could pass the limit. */
        float code = rintf(weights.values[item] / divisor);
        code = code < LARGEST_CODE ? code : LARGEST_CODE;
        codes[item] = (int8_t)(code > -LARGEST_CODE ? code : -LARGEST_CODE);
    }
    return scale;
}

static bool quantize(wb_weight_rows weights, int64_t count, int8_t *codes, float *scales) {
    bool is_finite = true;
    for (int64_t index = 0; index < count; index++) {
        wb_weight_rows row = wb_weight_rows_skip(weights, index);
        for (int64_t first = 0; first < row.depth; first += WB_QUANT_BLOCK, scales++) {
            int64_t items = wb_min(WB_QUANT_BLOCK, row.depth - first);
            int8_t padded[WB_QUANT_BLOCK];
            *scales = quantize_block(load_block(row, first / WB_QUANT_BLOCK, items), padded);
            is_finite &= isfinite(*scales) != 0;
            memcpy(codes + index * row.depth + first, padded, (size_t)items);
        }
    }
    return is_finite;
}

const wb_dot_table WB_VARIANT(wb_dot) = {compute, widen, quantize};
