#include "tensor/tensor.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/random.h"

bool wb_tensor_is_contiguous(const wb_tensor *tensor) {
    int64_t expected = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (tensor->shape[axis] != 1 && tensor->strides[axis] != expected) {
            return wb_tensor_size(tensor) == 0;
        }
        expected *= tensor->shape[axis];
    }
    return true;
}

bool wb_tensor_holds(const wb_tensor *tensor, wb_dtype dtype, int64_t size) {
    return tensor->dtype == dtype && wb_tensor_size(tensor) == size &&
           wb_tensor_is_contiguous(tensor);
}

bool wb_tensor_same_shape(const wb_tensor *a, const wb_tensor *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, sizeof *a->shape * a->rank) == 0;
}

static wb_status check_shape(const wb_tensor *tensor, wb_call *call) {
    WB_REQUIRE(tensor->dtype < WB_DTYPE_COUNT, call, "there is no dtype %d", (int)tensor->dtype);
    WB_REQUIRE(tensor->rank >= 0 && tensor->rank <= WB_MAX_RANK, call,
               "a tensor has at most %d axes, not %d", WB_MAX_RANK, tensor->rank);
    int64_t bytes = wb_dtype_size(tensor->dtype);
    for (int axis = 0; axis < tensor->rank; axis++) {
        int64_t length = tensor->shape[axis];
        WB_REQUIRE(length >= 0 && !__builtin_mul_overflow(bytes, wb_max(length, 1), &bytes), call,
                   "axis %d of a tensor cannot have length %" PRId64, axis, length);
    }
    return WB_OK;
}

wb_status wb_tensor_check(const wb_tensor *tensor, wb_call *call) {
    WB_TRY(check_shape(tensor, call));
    WB_REQUIRE(tensor->buffer, call, "a tensor has no buffer");
    int64_t item_size = wb_dtype_size(tensor->dtype);
    int64_t capacity = tensor->buffer->size / item_size;
    int64_t first = tensor->offset;
    int64_t last = tensor->offset;
    bool overflow = false;
    for (int axis = 0; axis < tensor->rank; axis++) {
        int64_t reach;
        overflow |= __builtin_mul_overflow(tensor->shape[axis] - 1, tensor->strides[axis], &reach);
        int64_t *end = reach < 0 ? &first : &last;
        overflow |= __builtin_add_overflow(*end, reach, end);
    }
    WB_REQUIRE(wb_tensor_size(tensor) == 0 || (!overflow && first >= 0 && last < capacity), call,
               "a tensor reaches items %" PRId64 " to %" PRId64 " of a buffer of %" PRId64, first,
               last, capacity);
    WB_REQUIRE((uintptr_t)tensor->buffer->data % (uintptr_t)item_size == 0, call,
               "a tensor's buffer is not aligned");
    return WB_OK;
}

wb_status wb_tensor_reserve(wb_tensor *tensor, wb_call *call) {
    WB_TRY(check_shape(tensor, call));
    tensor->offset = 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        tensor->strides[axis] = wb_tensor_span(tensor, axis + 1, tensor->rank);
    }
    return wb_buffer_allocate(wb_tensor_size(tensor), wb_dtype_size(tensor->dtype), &tensor->buffer,
                              call);
}

wb_status wb_tensor_allocate(wb_tensor *tensor, wb_call *call) {
    WB_TRY(wb_tensor_reserve(tensor, call));
    memset(tensor->buffer->data, 0, (size_t)tensor->buffer->size);
    return WB_OK;
}

void wb_tensor_release(wb_tensor *tensor) {
    wb_buffer_release(tensor->buffer);
    tensor->buffer = NULL;
}

wb_status wb_tensor_fill_order(const wb_tensor *tensor, bool shuffle, uint64_t seed,
                               uint64_t stream, wb_call *call) {
    WB_TRY(wb_tensor_check(tensor, call));
    int64_t size = wb_tensor_size(tensor);
    WB_REQUIRE(wb_tensor_holds(tensor, WB_INT64, size), call,
               "an order needs a contiguous int64 tensor");
    int64_t *order = wb_tensor_data(tensor);
    if (shuffle) {
        wb_random_order(wb_random_key(seed, stream), size, order);
    }
    for (int64_t index = 0; !shuffle && index < size; index++) {
        order[index] = index;
    }
    return WB_OK;
}
