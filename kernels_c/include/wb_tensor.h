/* Strided tensors, and the kernels that compute them. */
#pragma once

#include "wb_runtime.h"

#define WB_MAX_RANK 8
#define WB_MAX_INPUTS 6
#define WB_MAX_ATTRIBUTES 4

typedef enum wb_dtype {
    WB_FLOAT32,
    WB_FLOAT64,
    WB_INT64,
    WB_BOOL8,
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

/* Fills a contiguous float tensor with values drawn evenly from `low` up to `high`. The same seed
 * and stream give the same values. */
wb_status wb_tensor_fill_uniform(const wb_tensor *tensor, double low, double high, uint64_t seed,
                                 uint64_t stream, wb_call *call);

/* Fills a contiguous int64 tensor with 0, 1, 2 and so on, in random order if `shuffle` is set. */
wb_status wb_tensor_fill_order(const wb_tensor *tensor, bool shuffle, uint64_t seed,
                               uint64_t stream, wb_call *call);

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
