/* For other kernels that hold a Cholesky factor. */
#pragma once

#include <stdint.h>

/* Solves the factored system for one side, in place. */
void wb_cholesky_substitute(const double *factor, int64_t order, double *values);
