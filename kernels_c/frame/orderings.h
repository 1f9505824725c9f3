/* Comparing numbers of one storage, a bitmap word at a time. */
#pragma once

#include "runtime/dispatch.h"

/* Each sets the bits of the rows whose ordering is among `orderings`, and clears the rest. */
typedef struct wb_ordering_loops {
    void (*floats)(const double *left, const double *right, int64_t count, int orderings,
                   uint64_t *words);
    void (*integers)(const int64_t *left, const int64_t *right, int64_t count, int orderings,
                     uint64_t *words);
} wb_ordering_loops;

WB_DECLARE_VARIANTS(wb_ordering_loops, wb_orderings);
