/* The innermost loops of the tensor kernels, built per dtype and instruction set. */
#pragma once

#include "runtime/dispatch.h"
#include "wb_tensor.h"

typedef enum wb_loop_name {
    WB_LOOP_ADD,
    WB_LOOP_SUBTRACT,
    WB_LOOP_MULTIPLY,
    WB_LOOP_DIVIDE,
    WB_LOOP_GATE,
    WB_LOOP_NEGATIVE,
    WB_LOOP_EXP,
    WB_LOOP_LOG,
    WB_LOOP_SQRT,
    WB_LOOP_RELU,
    WB_LOOP_COUNT,
} wb_loop_name;

/* Computes `count` items. `data` and `strides` list the output, then the inputs. */
typedef void (*wb_loop)(int64_t count, void *const *data, const int64_t *strides);

/* The columns that one call of `sum` can add up. */
#define WB_SUM_COLUMNS 256

typedef struct wb_adamw_step {
    double beta1;
    double beta2;
    double epsilon;
    double decay;     /* What the parameter is multiplied by. */
    double step_size; /* The learning rate over the first moment's bias correction. */
    double unbias;    /* One over the root of the second moment's bias correction. */
} wb_adamw_step;

/* An entry is NULL where the dtype has no such operation. */
typedef struct wb_typed_loops {
    wb_loop elementwise[WB_LOOP_COUNT];
    wb_loop convert_from[WB_DTYPE_COUNT];
    /* Adds up `rows` rows of `columns` items that start `stride` items apart. */
    void (*sum)(void *out, const void *in, int64_t rows, int64_t columns, int64_t stride);
    void (*argmax)(int64_t *out, const void *in, int64_t rows, int64_t columns);
    void (*softmax)(void *out, const void *in, int64_t rows, int64_t columns);
    void (*cross_entropy)(void *out, const void *logits, const int64_t *labels, int64_t rows,
                          int64_t columns);
    void (*one_hot)(void *out, const int64_t *labels, int64_t rows, int64_t columns);
    void (*adamw)(void *parameter, const void *gradient, void *first, void *second, int64_t count,
                  const wb_adamw_step *step);
} wb_typed_loops;

typedef struct wb_loop_table {
    const wb_typed_loops *by_dtype[WB_DTYPE_COUNT];
} wb_loop_table;

WB_DECLARE_VARIANTS(wb_loop_table, wb_loops);

static inline const wb_typed_loops *wb_loops_for(wb_dtype dtype) {
    return WB_DISPATCH(wb_loops)->by_dtype[dtype];
}
