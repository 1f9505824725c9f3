/* Matrices that are mostly zeros, such as the counts of each text's words. */
#pragma once

#include "wb_frame.h"
#include "wb_tensor.h"

/* In compressed rows. It holds one reference to each buffer, and both its sizes are below 2^31.
 * Only the core makes these, so their contents are followed unchecked. */
typedef struct wb_sparse {
    int64_t rows;
    int64_t columns;
    wb_buffer *starts;  /* `rows + 1` int64_t positions in the other two. */
    wb_buffer *indices; /* The int32_t column of each entry, rising within a row. */
    wb_buffer *values;  /* float. */
} wb_sparse;

/* Drops the matrix's references and zeroes it, so releasing twice is harmless. */
void wb_sparse_release(wb_sparse *matrix);

/* Integers: how many rows have an entry in each column. */
wb_status wb_sparse_tally(const wb_sparse *matrix, wb_column *out, wb_call *call);

/* In place, keeps only the columns at these rising positions. */
wb_status wb_sparse_narrow(wb_sparse *matrix, const wb_column *kept, wb_call *call);

/* In place, multiplies each entry by its column's weight, a float, and scales each row that is not
 * all zeros to unit length. With `is_damped`, an entry first becomes one plus its logarithm. */
wb_status wb_sparse_weigh(wb_sparse *matrix, const wb_column *weights, bool is_damped,
                          wb_call *call);

wb_status wb_sparse_transpose(const wb_sparse *matrix, wb_sparse *out, wb_call *call);

/* Writes `matrix` times `dense` to `product`. Those two are contiguous float32 matrices. */
wb_status wb_sparse_multiply(const wb_sparse *matrix, const wb_tensor *dense,
                             const wb_tensor *product, wb_call *call);
