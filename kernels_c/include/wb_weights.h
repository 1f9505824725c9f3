/* Matrices of trained weights, kept in the compact form that they were stored or quantized in.
 * Kernels widen them to float32 as they read them. */
#pragma once

#include "wb_tensor.h"

typedef enum wb_format {
    WB_FORMAT_FLOAT32,
    WB_FORMAT_FLOAT16,
    WB_FORMAT_BFLOAT16,
    WB_FORMAT_INT8,
    WB_FORMAT_COUNT,
} wb_format;

/* Row-major, and filling its buffers exactly. */
typedef struct wb_weights {
    wb_format format;
    int64_t rows;
    int64_t columns;
    wb_buffer *items;
    wb_buffer *scales; /* For int8 only: a float32 for each WB_QUANT_BLOCK items of a row. */
} wb_weights;

/* Drops the buffers. Releasing twice is harmless. */
void wb_weights_release(wb_weights *weights);

/* The same weights as float32, or as int8: symmetric, with each block's largest magnitude as 127.
 * A weight that is NaN or infinite cannot become int8. */
wb_status wb_weights_convert(const wb_weights *weights, wb_format format, wb_weights *out,
                             wb_call *call);
