/* Strided tensors, and the kernels that compute them. */
#pragma once

#include "wb_runtime.h"

#define WB_MAX_RANK 8
#define WB_MAX_INPUTS 16
#define WB_MAX_ATTRIBUTES 5

/* The functions that one elementwise program can apply. */
#define WB_MAX_STEPS 32

/* The quantized weights that share a scale. */
#define WB_QUANT_BLOCK 32

typedef enum wb_dtype {
    WB_FLOAT32,
    WB_FLOAT64,
    WB_INT64,
    WB_BOOL8,
    WB_INT8,
    WB_DTYPE_COUNT,
} wb_dtype;

/* A view of a buffer. The offset and strides count items; a stride may be zero or negative. */
typedef struct wb_tensor {
    wb_buffer *buffer;
    wb_dtype dtype;
    int rank;
    int64_t offset;
    int64_t shape[WB_MAX_RANK];
    int64_t strides[WB_MAX_RANK];
} wb_tensor;

/* Gives a tensor that has only its dtype, rank and shape a new row-major buffer of zeros. */
wb_status wb_tensor_allocate(wb_tensor *tensor, wb_call *call);

/* Drops the tensor's reference to its buffer. Releasing twice is harmless. */
void wb_tensor_release(wb_tensor *tensor);

/* Fills a contiguous int64 tensor with 0, 1, 2 and so on, in random order if `shuffle` is set. */
wb_status wb_tensor_fill_order(const wb_tensor *tensor, bool shuffle, uint64_t seed,
                               uint64_t stream, wb_call *call);

/* The code of the elementwise function with this name for this dtype, or -1. The functions that
 * convert to a dtype are named "from_float32", "from_bool" and so on. */
int64_t wb_function_find(const char *name, wb_dtype dtype);

/* The addresses of LAPACK's routines, which take 32-bit integers and no hidden lengths. */
typedef struct wb_lapack {
    void *dgesdd;
    void *dsyevd;
    void *dsyevr;
    void *dgesv;
    void *dgelsd;
} wb_lapack;

/* Lends the routines to the kernels that factorise, for the rest of the process. None of those
 * kernels may be running. */
void wb_lapack_install(wb_lapack routines);

/* The `count` largest eigenvalues of a symmetric float64 matrix, rising, in a fraction of the time
 * that all would take. `out` gets a new buffer, with a row for each: its vector, then itself.
 * It has no rows if the method gave up, as it can among many equal values. */
wb_status wb_matrix_leading_eigen(const wb_tensor *matrix, int count, wb_tensor *out,
                                  wb_call *call);

typedef struct wb_kernel wb_kernel;

/* The kernel with this name, or NULL. tensor/kernels.h gives each one's contract. */
const wb_kernel *wb_kernel_find(const char *name);

/* One use of a kernel. Eager operations and plans both consist of these. */
typedef struct wb_instruction {
    const wb_kernel *kernel;
    wb_tensor out;
    int input_count;
    wb_tensor inputs[WB_MAX_INPUTS];
    double attributes[WB_MAX_ATTRIBUTES];
} wb_instruction;

/* Checks and runs an instruction. If `out` has no buffer it gets a new row-major one, which the
 * caller releases. `out` overlaps no input unless the kernel says that it works in place. */
wb_status wb_instruction_run(wb_instruction *instruction, wb_call *call);
