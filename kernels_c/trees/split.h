/* The best way to split one node by one feature. */
#pragma once

#include "runtime/memory.h"
#include "trees/sums.h"
#include "wb_trees.h"

/* The rows on one side of a split. */
typedef struct wb_side {
    int64_t rows;
    double weight;
    double target; /* Of the first output. */
    double l2;
} wb_side;

typedef struct wb_split {
    double gain;        /* Minus infinity if there is no split. */
    wb_node test;       /* Its feature, bounds, and a `link` of 0 if it has a set. */
    const uint8_t *set; /* Lent by whoever found the split. */
    wb_side sides[2];
} wb_split;

/* The bins of a feature that hold any of a node's rows, in ascending order, and working space. */
typedef struct wb_occupied {
    int64_t outputs;
    int64_t count;
    uint32_t *bins;
    double *sums;

    double *totals;
    double *running;
    uint64_t *keys;
    uint32_t *ranking;
} wb_occupied;

wb_status wb_occupied_allocate(int64_t most_bins, int64_t outputs, wb_scratch *scratch,
                               wb_occupied *out, wb_call *call);

/* Both need at least two bins. They leave `out`'s feature to the caller. */
void wb_split_numbers(wb_occupied *occupied, const wb_tree_rules *rules, wb_split *out);

/* `set` has a bit for each of the feature's bins. */
wb_status wb_split_categories(wb_occupied *occupied, const wb_tree_rules *rules, uint8_t *set,
                              wb_split *out, wb_call *call);

/* What is left of a sum of targets after the L1 penalty, without its sign. */
static inline double wb_target_shrink(double target, double l1) {
    double size = __builtin_fabs(target) - l1;
    return size > 0 ? size : 0;
}
