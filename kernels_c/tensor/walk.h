/* Moving a strided tensor's items, in row-major order, to and from contiguous blocks. */
#pragma once

#include "tensor/tensor.h"

/* Axes run from the innermost out, merged wherever one continues the next. Strides count bytes. */
typedef struct wb_walk {
    char *data;
    int64_t item_size;
    int rank;
    int64_t shape[WB_MAX_RANK];
    int64_t strides[WB_MAX_RANK];
} wb_walk;

void wb_walk_start(wb_walk *walk, const wb_tensor *tensor);

/* Whether the items already are one contiguous block. */
static inline bool wb_walk_is_dense(const wb_walk *walk) {
    return walk->rank == 1 && walk->strides[0] == walk->item_size;
}

/* Whether every item is the same one. */
static inline bool wb_walk_is_uniform(const wb_walk *walk) {
    return walk->rank == 1 && walk->strides[0] == 0;
}

/* Copies `count` items, from the one at position `first` on, into `block`. */
void wb_walk_read(const wb_walk *walk, int64_t first, int64_t count, void *block);

/* The reverse of `wb_walk_read`. */
void wb_walk_write(const wb_walk *walk, int64_t first, int64_t count, void *block);
