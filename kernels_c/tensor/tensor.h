/* Questions about a tensor's layout. */
#pragma once

#include "runtime/memory.h"
#include "wb_tensor.h"

static inline int64_t wb_dtype_size(wb_dtype dtype) {
    return dtype == WB_FLOAT32 ? 4 : dtype == WB_BOOL8 || dtype == WB_INT8 ? 1 : 8;
}

static inline bool wb_dtype_is_float(wb_dtype dtype) {
    return dtype == WB_FLOAT32 || dtype == WB_FLOAT64;
}

static inline void *wb_tensor_data(const wb_tensor *tensor) {
    return (char *)tensor->buffer->data + tensor->offset * wb_dtype_size(tensor->dtype);
}

/* The product of the lengths of the axes from `first` up to `end`. */
static inline int64_t wb_tensor_span(const wb_tensor *tensor, int first, int end) {
    int64_t size = 1;
    for (int axis = first; axis < end; axis++) {
        size *= tensor->shape[axis];
    }
    return size;
}

static inline int64_t wb_tensor_size(const wb_tensor *tensor) {
    return wb_tensor_span(tensor, 0, tensor->rank);
}

/* Whether the items lie in row-major order with no gaps. */
bool wb_tensor_is_contiguous(const wb_tensor *tensor);

/* Whether the tensor is contiguous and holds exactly `size` items of `dtype`. */
bool wb_tensor_holds(const wb_tensor *tensor, wb_dtype dtype, int64_t size);

bool wb_tensor_same_shape(const wb_tensor *a, const wb_tensor *b);

/* Fails unless the tensor is well formed and lies inside its buffer. */
wb_status wb_tensor_check(const wb_tensor *tensor, wb_call *call);

/* As `wb_tensor_allocate`, leaving the items uninitialised. */
wb_status wb_tensor_reserve(wb_tensor *tensor, wb_call *call);
