/* The innermost loops that are not elementwise, built per dtype and instruction set. */
#pragma once

#include "runtime/dispatch.h"
#include "wb_tensor.h"

typedef enum wb_reduction {
    WB_REDUCE_SUM,
    WB_REDUCE_PRODUCT,
    WB_REDUCE_MAX,
    WB_REDUCE_MIN,
    WB_REDUCTION_COUNT,
} wb_reduction;

typedef enum wb_update_rule {
    WB_UPDATE_SGD,
    WB_UPDATE_ADAM,
    WB_UPDATE_RMSPROP,
    WB_UPDATE_RULE_COUNT,
} wb_update_rule;

/* The numbers of one optimizer step. A rule ignores those that it has no use for. */
typedef struct wb_update {
    double step_size; /* The learning rate, over Adam's first bias correction. */
    double penalty;   /* The share of the parameter that is added to its gradient. */
    double shrink;    /* What the parameter is multiplied by. */
    double momentum;  /* The share of the first moment that is kept. */
    double smoothing; /* The share of the second moment that is kept. */
    double unbias;    /* One over the root of Adam's second bias correction. */
    double epsilon;
    bool nesterov;
} wb_update;

/* An entry is NULL where the dtype has no such operation. */
typedef struct wb_typed_loops {
    /* Reduces each of `columns` columns, of `rows` rows that start `stride` items apart, to a
     * float64 if the items are floats, and otherwise to an int64. */
    void (*reduce[WB_REDUCTION_COUNT])(void *totals, const void *in, int64_t rows, int64_t columns,
                                       int64_t stride);
    /* The position in each row of the first smallest or largest item. NaN counts as both. */
    void (*find_extremes)(int64_t *out, const void *in, int64_t rows, int64_t columns,
                          bool largest);
    /* Writes the largest item of each row. */
    void (*row_peaks)(void *peaks, const void *in, int64_t rows, int64_t columns);
    /* Subtracts a value of its own from each row. */
    void (*shift_rows)(void *out, const void *in, const void *shifts, int64_t rows,
                       int64_t columns);
    /* Divides each row by its sum. */
    void (*normalize_rows)(void *items, int64_t rows, int64_t columns);
    /* Each row's log of its sum of `exponentials`, less the item of `shifted` at its label. */
    void (*surprise)(void *out, const void *exponentials, const void *shifted,
                     const int64_t *labels, int64_t rows, int64_t columns);
    /* Adds `count` rows of `columns` items, `stride` apart, to the rows of `out` at `positions`. */
    void (*add_rows)(void *out, const void *in, const int64_t *positions, int64_t count,
                     int64_t columns, int64_t stride);
    /* `tensors` are the parameter, its gradient, and the first and second moments. SGD has no
     * second moment, and without momentum neither it nor RMSprop has a first. */
    void (*update[WB_UPDATE_RULE_COUNT])(void *const *tensors, int64_t count,
                                         const wb_update *step);
} wb_typed_loops;

typedef struct wb_loop_table {
    const wb_typed_loops *by_dtype[WB_DTYPE_COUNT];
} wb_loop_table;

WB_DECLARE_VARIANTS(wb_loop_table, wb_loops);

static inline const wb_typed_loops *wb_loops_for(wb_dtype dtype) {
    return WB_DISPATCH(wb_loops)->by_dtype[dtype];
}
