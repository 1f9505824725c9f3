/* Dot products of float32 rows with int8 weights, which are scaled in registers as they are read.
 */
#pragma once

#include "runtime/dispatch.h"
#include "wb_tensor.h"

/* Everything is contiguous. `weights` and `scales` have a row for each column of `out`. */
typedef struct wb_quantized_product {
    int64_t rows;
    int64_t columns;
    int64_t depth;
    const float *in;
    const int8_t *weights;
    const float *scales;
    float *out;
} wb_quantized_product;

typedef struct wb_dot_table {
    /* Computes a part of the result. An item's bits do not depend on the part that it is in. */
    void (*compute)(const wb_quantized_product *product, int64_t row, int64_t rows, int64_t column,
                    int64_t columns);
} wb_dot_table;

WB_DECLARE_VARIANTS(wb_dot_table, wb_quantized_dot);
