/* Reducing plain memory, for kernels that have partial results to add up. */
#pragma once

#include "tensor/kernels.h"
#include "tensor/loops.h"

/* Reduces each matrix of the stack to one row of `out`. */
wb_status wb_stack_reduce(wb_stack in, wb_reduction kind, void *out, wb_dtype out_dtype,
                          wb_call *call);
