/* Reading weights, whatever their format. */
#pragma once

#include "runtime/memory.h"
#include "wb_weights.h"

/* Rows of `depth` weights, one after another. */
typedef struct wb_weight_rows {
    wb_format format;
    int64_t depth;
    const void *items;
    const float *scales;
} wb_weight_rows;

static inline int64_t wb_format_size(wb_format format) {
    return format == WB_FORMAT_FLOAT32 ? 4 : format == WB_FORMAT_INT8 ? 1 : 2;
}

static inline wb_weight_rows wb_weight_rows_skip(wb_weight_rows rows, int64_t count) {
    rows.items = (const char *)rows.items + count * rows.depth * wb_format_size(rows.format);
    if (rows.format == WB_FORMAT_INT8) {
        rows.scales += count * wb_pieces(rows.depth, WB_QUANT_BLOCK);
    }
    return rows;
}

/* The rows of checked weights, from `first` on. */
static inline wb_weight_rows wb_weights_from(const wb_weights *weights, int64_t first) {
    const float *scales = weights->scales ? weights->scales->data : NULL;
    wb_weight_rows rows = {weights->format, weights->columns, weights->items->data, scales};
    return wb_weight_rows_skip(rows, first);
}

/* Whether `buffer` is exactly a matrix of this shape, which is not empty, of aligned items. */
bool wb_buffer_holds(const wb_buffer *buffer, int64_t rows, int64_t columns, int64_t item_size);

/* Whether the weights are well formed and of this shape. */
bool wb_weights_hold(const wb_weights *weights, int64_t rows, int64_t columns);
