/* Minimising a smooth convex function by L-BFGS (Nocedal, 1980). */
#pragma once

#include "wb_models.h"

typedef struct wb_lbfgs {
    wb_status (*measure)(const void *context, const double *point, double *loss, double *gradient,
                         wb_call *call);
    /* Divides, in place, by a fixed guess at the curvature. */
    void (*flatten)(const void *context, double *values);
    bool (*is_flat)(const void *context, const double *gradient);
    const void *context;
    int64_t size;
    /* `size` items each: the point, its gradient, then `capacity` pairs of a step and a change. */
    double *memory;
    int64_t capacity;
} wb_lbfgs;

/* One iteration. A call that fails takes no step. */
wb_status wb_lbfgs_step(const wb_lbfgs *problem, wb_search *search, wb_call *call);
