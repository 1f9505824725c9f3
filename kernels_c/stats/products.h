/* The vectorised loops under correlation. */
#pragma once

#include "runtime/dispatch.h"

/* The finite values among some rows. */
typedef struct wb_survey {
    double count;
    double sum;
    double low;
    double high;
} wb_survey;

/* Lines are padded with zeros to a multiple of this many values. */
#define WB_LINE_UNIT 8

/* `count` lines of values that start `stride` apart. */
typedef struct wb_lines {
    const double *values;
    int64_t count;
    int64_t stride;
} wb_lines;

typedef struct wb_product_loops {
    /* Adds `count` values to `survey`. */
    void (*survey)(const double *values, int64_t count, wb_survey *survey);
    /* Writes `value * scale - shift` and its square; with `gaps`, zero where that is not finite. */
    void (*center)(const double *values, int64_t count, double scale, double shift, bool gaps,
                   double *out, double *squares);
    /* Adds the dot product of line i of `a` and line j of `b` to `out[i * out_stride + j]`. With
     * `lower`, entries above the diagonal may be skipped. */
    void (*add_dots)(wb_lines a, wb_lines b, int64_t length, bool lower, double *out,
                     int64_t out_stride);
} wb_product_loops;

WB_DECLARE_VARIANTS(wb_product_loops, wb_products);
