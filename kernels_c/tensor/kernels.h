/* The kernels that instructions can name. Each checks the shapes and dtypes of its operands. */
#pragma once

#include "tensor/tensor.h"

typedef wb_status wb_kernel_function(const wb_instruction *instruction, wb_call *call);

struct wb_kernel {
    const char *name;
    wb_kernel_function *run;
    int least_inputs;
    int most_inputs;
    int variant; /* Which of several kernels that share a function. */
};

/* Fails unless the kernel has the right number of operands and each lies inside its buffer. */
wb_status wb_instruction_check(const wb_instruction *instruction, wb_call *call);

/* Fails unless the result is `size` contiguous items of `dtype`. */
wb_status wb_instruction_expect(const wb_instruction *instruction, wb_dtype dtype, int64_t size,
                                wb_call *call);

/* Fails unless these are contiguous int64 items from zero up to `limit`. */
wb_status wb_positions_check(const wb_tensor *positions, int64_t limit, const char *noun,
                             wb_call *call);

/* Contiguous items as `count` matrices, one after another. */
typedef struct wb_stack {
    char *data;
    wb_dtype dtype;
    int64_t count;
    int64_t rows;
    int64_t columns;
} wb_stack;

/* Sees `tensor` as a stack whose rows lie along the axis given by attribute 0. */
wb_status wb_stack_around(const wb_instruction *instruction, const wb_tensor *tensor,
                          wb_stack *stack, wb_call *call);

/* A program, then operands of the result's shape with any strides, of which one may be the result
 * itself. A step of the program is four int64 items: a function's code and the numbers of its
 * operands, counting the inputs after the program and then the earlier steps. The last step gives
 * the result. A float that has no int64 converts to INT64_MIN. */
wb_kernel_function wb_kernel_map;

/* Matrices `a` and `b`, or stacks of them, with any strides. For floats there follow a contiguous
 * bias row if attribute 0 is set, and a contiguous gate if attribute 1 is. Computes `a @ b + bias`,
 * and zeroes it wherever the gate is not positive. Attribute 2 is the code of an activation to
 * apply then, or -1. If attribute 3 is set, the result is twice as large, and holds the values from
 * before the activation and then those from after it. */
wb_kernel_function wb_kernel_matmul;

/* A float64 matrix with any strides, which must be finite. These need `wb_lapack_install`.
 *
 *   svd    gives U, the singular values and V' of the thin decomposition, one after another
 *   eigh   gives a row of rising eigenvalues, then a row for each one's vector
 *   solve  also takes a matrix B, and gives the X for which AX = B
 *   lstsq  as solve, but gives the smallest X that brings AX closest to B */
wb_kernel_function wb_kernel_svd, wb_kernel_eigh, wb_kernel_solve, wb_kernel_lstsq;

/* The kernels below take contiguous operands. */

/* Float32 rows, int8 weights with a row for each output, and a float32 scale for each
 * WB_QUANT_BLOCK weights of such a row. Computes `rows @ (weights * scales)'`. */
wb_kernel_function wb_kernel_quantized_matmul;

/* Reduces the axis given by attribute 0, in float64 or int64 and in a fixed order. */
wb_kernel_function wb_kernel_reduce;

/* The position of the first largest or smallest item along the last axis. NaN counts as both. */
wb_kernel_function wb_kernel_find_extremes;

/* Softmax along the last axis. */
wb_kernel_function wb_kernel_softmax;

/* Each row's cross-entropy, from a matrix of logits and int64 labels. */
wb_kernel_function wb_kernel_cross_entropy;

/* 0, 1, 2 and so on. */
wb_kernel_function wb_kernel_iota;

/* Whole numbers as int64 positions on an axis whose length is attribute 0. If attribute 1 is set,
 * negative ones count from the end. */
wb_kernel_function wb_kernel_position;

/* The positions of a mask's first true items, as many as the result holds. */
wb_kernel_function wb_kernel_true_positions;

/* For each position in the result, the last place where the input names it, or -1. */
wb_kernel_function wb_kernel_last_mention;

/* The first input at the positions in the second, along the axis given by attribute 0. */
wb_kernel_function wb_kernel_take;

/* The reverse of `take`: zeros, with the first input added in order at the positions. */
wb_kernel_function wb_kernel_scatter_add;

typedef enum wb_distribution {
    WB_DRAW_UNIFORM,  /* From zero up to one. */
    WB_DRAW_NORMAL,   /* With mean zero and variance one. */
    WB_DRAW_INTEGERS, /* From zero up to a third input. */
    WB_DRAW_ORDER,    /* Each position once. */
} wb_distribution;

/* A seed and a stream, as int64 scalars. */
wb_kernel_function wb_kernel_random;

/* The address of a `wb_launch` as an int64, then the tensors that its bindings name. The result
 * starts as zeros. */
wb_kernel_function wb_kernel_compiled;

/* One optimizer step, in place. The inputs are the parameter (which is also `out`), its gradient, a
 * float64 learning rate, an int64 step counted from one, and the moments. The attributes are the
 * weight decay, the momentum, the smoothing of squares, epsilon, and a flag that means Nesterov's
 * momentum for SGD and decoupled decay for Adam. */
wb_kernel_function wb_kernel_update;
