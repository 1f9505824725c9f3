/* The vectorised loops over one strip. Each reads all WB_STRIP_ROWS of its values. */
#pragma once

#include "runtime/dispatch.h"
#include "scaling/strips.h"

/* The mean is `origin + offset`. Keeping the two apart keeps the digits of values that lie close
 * together far from zero. Both, and `squares`, are of the values times their column's unit. */
typedef struct wb_strip_moments {
    double weight;
    double origin;
    double offset;
    double squares;
    double min;
    double max;
} wb_strip_moments;

typedef struct wb_strip_loops {
    bool (*has_infinity)(const double *values);
    /* NaN is passed over. `weights` may be NULL. */
    wb_strip_moments (*moments)(const double *values, const double *weights, double unit);
    void (*rescale)(double *values, wb_line line);
} wb_strip_loops;

WB_DECLARE_VARIANTS(wb_strip_loops, wb_strips);
