#include "tensor/walk.h"

#include <string.h>

void wb_walk_start(wb_walk *walk, const wb_tensor *tensor) {
    walk->data = wb_tensor_data(tensor);
    walk->item_size = wb_dtype_size(tensor->dtype);
    walk->rank = 0;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (tensor->shape[axis] == 1) {
            continue;
        }
        int64_t stride = tensor->strides[axis] * walk->item_size;
        int last = walk->rank - 1;
        if (last >= 0 && stride == walk->strides[last] * walk->shape[last]) {
            walk->shape[last] *= tensor->shape[axis];
        } else {
            walk->strides[walk->rank] = stride;
            walk->shape[walk->rank++] = tensor->shape[axis];
        }
    }
    if (walk->rank == 0) {
        walk->strides[0] = walk->item_size;
        walk->shape[walk->rank++] = 1;
    }
}

#define SPECIALISED static inline __attribute__((always_inline))

/* Called with a constant `size`, so that each `memcpy` of one item becomes a move. */
SPECIALISED void copy_run(char *restrict to, int64_t to_stride, const char *restrict from,
                          int64_t from_stride, int64_t count, int64_t size) {
    if (to_stride == size && from_stride == size && count > 8) {
        memcpy(to, from, (size_t)(count * size));
    } else if (to_stride == size && from_stride == 0) {
        for (int64_t index = 0; index < count; index++) {
            memcpy(to + index * size, from, (size_t)size);
        }
    } else {
        for (int64_t index = 0; index < count; index++) {
            memcpy(to + index * to_stride, from + index * from_stride, (size_t)size);
        }
    }
}

SPECIALISED void move_sized(const wb_walk *walk, int64_t first, int64_t count, char *block,
                            bool reading, int64_t size) {
    int64_t position[WB_MAX_RANK] = {0};
    int64_t offset = 0;
    for (int axis = 0; first > 0; axis++) {
        position[axis] = first % walk->shape[axis];
        offset += axis > 0 ? position[axis] * walk->strides[axis] : 0;
        first /= walk->shape[axis];
    }
    for (int64_t start = position[0]; count > 0; start = 0) {
        int64_t run = wb_min(count, walk->shape[0] - start);
        char *items = walk->data + offset + start * walk->strides[0];
        if (reading) {
            copy_run(block, size, items, walk->strides[0], run, size);
        } else {
            copy_run(items, walk->strides[0], block, size, run, size);
        }
        block += run * size;
        count -= run;
        for (int axis = 1; axis < walk->rank; axis++) {
            offset += walk->strides[axis];
            if (++position[axis] < walk->shape[axis]) {
                break;
            }
            offset -= walk->shape[axis] * walk->strides[axis];
            position[axis] = 0;
        }
    }
}

SPECIALISED void move(const wb_walk *walk, int64_t first, int64_t count, char *block,
                      bool reading) {
    if (walk->item_size == 4) {
        move_sized(walk, first, count, block, reading, 4);
    } else if (walk->item_size == 8) {
        move_sized(walk, first, count, block, reading, 8);
    } else {
        move_sized(walk, first, count, block, reading, 1);
    }
}

void wb_walk_read(const wb_walk *walk, int64_t first, int64_t count, void *block) {
    move(walk, first, count, block, true);
}

void wb_walk_write(const wb_walk *walk, int64_t first, int64_t count, void *block) {
    move(walk, first, count, block, false);
}
