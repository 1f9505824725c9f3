/* The loops over rows that most of a booster's time goes to. */
#pragma once

#include "runtime/dispatch.h"
#include "trees/bins.h"
#include "trees/sums.h"

typedef struct wb_tree_loops {
    /* Adds the listed rows' pairs to the sums of their bins, for the first `features` of a strip.
     * `firsts` says, for each of the eight, at which bin of `table` its own begin. */
    void (*accumulate)(wb_cells strip, int64_t features, const uint32_t *rows, int64_t count,
                       const wb_pair *pairs, const uint32_t *firsts, double *table);

    /* Writes the unweighted pair and loss of each row, from log-odds and labels of 0 or 1. */
    void (*logistic)(const double *scores, const double *labels, int64_t count, wb_pair *pairs,
                     float *losses);

    /* Replaces numbers that are at most zero by their exponentials. */
    void (*exponentiate)(float *values, int64_t count);
} wb_tree_loops;

WB_DECLARE_VARIANTS(wb_tree_loops, wb_tree_loops);
