/* The vectorised loops under the mean and the higher moments. */
#pragma once

#include <stdint.h>

#include "runtime/accuracy.h"
#include "runtime/dispatch.h"

enum {
    WB_MOMENT_LANES = 8,
    /* A lane adds this few powers plainly before their sum is carried into a compensated one. */
    WB_MOMENT_BLOCK = 32 * WB_MOMENT_LANES,
};

/* Both take one block, whose `count` is a multiple of WB_MOMENT_LANES. */
typedef struct wb_moment_loops {
    void (*add_values)(const double *values, const double *weights, int64_t count, wb_sum *total);
    /* Adds the first to fourth powers of the deviations from `center`. */
    void (*add_powers)(const double *values, const double *weights, int64_t count, double center,
                       wb_sum *powers);
} wb_moment_loops;

WB_DECLARE_VARIANTS(wb_moment_loops, wb_moments);
