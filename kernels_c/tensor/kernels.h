/* The kernels that instructions can name. Each checks the shapes and dtypes of its operands. */
#pragma once

#include "tensor/tensor.h"

typedef wb_status wb_kernel_function(const wb_instruction *instruction, wb_call *call);

struct wb_kernel {
    const char *name;
    wb_kernel_function *run;
    int least_inputs;
    int most_inputs;
    int loop; /* Which `wb_loop_name`, for elementwise kernels. */
};

/* Fails unless the kernel has the right number of operands and each lies inside its buffer. */
wb_status wb_instruction_check(const wb_instruction *instruction, wb_call *call);

/* Operands of one shape and dtype, with any strides. */
wb_kernel_function wb_kernel_elementwise;

/* Copies between operands of one shape, converting the dtype. A float that has no int64 becomes
 * INT64_MIN. */
wb_kernel_function wb_kernel_copy;

/* Matrices `a` and `b` with any strides; then, if attribute 0 is set, a contiguous bias row; then,
 * if attribute 2 is set, a contiguous gate. Computes `a @ b + bias`, applies ReLU if attribute 1 is
 * set, and zeroes the result wherever the gate is not positive. */
wb_kernel_function wb_kernel_matmul;

/* The kernels below take contiguous operands. */

/* Sums over the axis given by attribute 0. Floats accumulate in float64, in a fixed order. */
wb_kernel_function wb_kernel_sum;

/* The position of the first largest item along the last axis. NaN counts as largest. */
wb_kernel_function wb_kernel_argmax;

/* Softmax along the last axis. */
wb_kernel_function wb_kernel_softmax;

/* Each row's cross-entropy, from a matrix of logits and int64 labels. */
wb_kernel_function wb_kernel_cross_entropy;

/* A float matrix with a one in each row, at the place given by an int64 label. */
wb_kernel_function wb_kernel_one_hot;

/* The rows of the first input at the int64 positions in the second. */
wb_kernel_function wb_kernel_take;

/* One AdamW step, in place. The inputs are the parameter (which is also `out`), its gradient, both
 * moments, and float64 scalars for the learning rate and the step counted from one. The attributes
 * are both betas, epsilon and the weight decay. */
wb_kernel_function wb_kernel_adamw;
