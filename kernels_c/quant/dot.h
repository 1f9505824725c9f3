/* Dot products of float32 rows with weights, which are widened and scaled in registers as they are
 * read. With few rows, reading the weights is all the work, so the narrowest format is fastest. */
#pragma once

#include "quant/weights.h"
#include "runtime/dispatch.h"

/* Everything is contiguous. `weights` has a row for each column of `out`. */
typedef struct wb_dot_product {
    int64_t rows;
    int64_t columns;
    const float *in;
    wb_weight_rows weights;
    float *out;
} wb_dot_product;

typedef struct wb_dot_table {
    /* Computes a part of the result. An item's bits do not depend on the part that it is in. */
    void (*compute)(const wb_dot_product *product, int64_t row, int64_t rows, int64_t column,
                    int64_t columns);
    /* Writes the values that `count` rows stand for. */
    void (*widen)(wb_weight_rows weights, int64_t count, float *out);
    /* Writes `count` rows as int8, or gives false if a weight is not finite. */
    bool (*quantize)(wb_weight_rows weights, int64_t count, int8_t *codes, float *scales);
} wb_dot_table;

WB_DECLARE_VARIANTS(wb_dot_table, wb_dot);
