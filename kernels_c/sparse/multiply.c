#include "runtime/pool.h"
#include "sparse/matrix.h"
#include "tensor/tensor.h"

enum {
    TASK_ROWS = 256,
    /* The columns of the product whose sums stay in registers during one walk along a row. */
    STRIP = 8,
};

typedef struct multiplying {
    const wb_sparse *matrix;
    const float *dense;
    float *product;
    int64_t width;
} multiplying;

/* Inlined for each `count`, so that its inner loop is unrolled. */
__attribute__((always_inline)) static inline void
multiply_strip(const multiplying *job, int64_t row, int64_t first, int count) {
    const int64_t *starts = job->matrix->starts->data;
    const int32_t *indices = job->matrix->indices->data;
    const float *values = job->matrix->values->data;
    float sums[STRIP] = {0};
    for (int64_t entry = starts[row]; entry < starts[row + 1]; entry++) {
        const float *factors = job->dense + indices[entry] * job->width + first;
        for (int column = 0; column < count; column++) {
            sums[column] += values[entry] * factors[column];
        }
    }
    for (int column = 0; column < count; column++) {
        job->product[row * job->width + first + column] = sums[column];
    }
}

static wb_status multiply_rows(void *context, int64_t index, int worker, wb_call *call) {
    const multiplying *job = context;
    int64_t end = wb_min(job->matrix->rows, (index + 1) * TASK_ROWS);
    for (int64_t row = index * TASK_ROWS; row < end; row++) {
        int64_t first = 0;
        for (; first + STRIP <= job->width; first += STRIP) {
            multiply_strip(job, row, first, STRIP);
        }
        for (; first + STRIP / 2 <= job->width; first += STRIP / 2) {
            multiply_strip(job, row, first, STRIP / 2);
        }
        for (; first + 2 <= job->width; first += 2) {
            multiply_strip(job, row, first, 2);
        }
        if (first < job->width) {
            multiply_strip(job, row, first, 1);
        }
    }
    return WB_OK;
}

static bool is_matrix(const wb_tensor *tensor, int64_t rows) {
    return tensor->rank == 2 && tensor->shape[0] == rows && tensor->dtype == WB_FLOAT32 &&
           wb_tensor_is_contiguous(tensor);
}

wb_status wb_sparse_multiply(const wb_sparse *matrix, const wb_tensor *dense,
                             const wb_tensor *product, wb_call *call) {
    WB_TRY(wb_tensor_check(dense, call));
    WB_TRY(wb_tensor_check(product, call));
    WB_REQUIRE(is_matrix(dense, matrix->columns) && is_matrix(product, matrix->rows) &&
                   dense->shape[1] == product->shape[1],
               call, "a sparse product needs contiguous float32 matrices whose sizes match");
    multiplying job = {matrix, wb_tensor_data(dense), wb_tensor_data(product), dense->shape[1]};
    return wb_pool_run(wb_pieces(matrix->rows, TASK_ROWS), multiply_rows, &job, call);
}
