/* Growing one tree at a time. Boosting and forests differ only in the pairs that they give it, and
 * in the values that they then put in the leaves. */
#pragma once

#include "trees/histograms.h"
#include "trees/rows.h"
#include "trees/search.h"

typedef struct wb_leaf {
    int32_t node;
    int32_t depth;
    uint64_t key; /* Follows from its path, so the order of growth changes nothing. */
    wb_side side;
    double *histogram; /* NULL unless it is kept for a split to come. */
} wb_leaf;

/* A split that has been found but not yet made. */
typedef struct wb_prospect {
    double priority;
    int64_t leaf;
    wb_split split;
} wb_prospect;

/* Start it zeroed. After a failure it can only be closed. */
typedef struct wb_grower {
    const wb_bins *bins;
    wb_tree_rules rules;
    int64_t outputs;
    wb_row_lists lists;
    wb_histograms histograms;
    wb_search *searches[2]; /* One for each of two siblings. */
    wb_scratch memory;

    /* The tree so far. Leaves keep their numbers in the finished tree. */
    wb_node *nodes;
    wb_leaf *leaves;
    int64_t leaf_count;
    uint8_t *sets;
    int64_t set_bytes;
    int64_t set_capacity;
    wb_prospect *heap;
    int64_t heap_size;
    int64_t heap_capacity;
} wb_grower;

/* What one tree is grown on. */
typedef struct wb_growth {
    const wb_pair *pairs;
    const double *targets; /* Optional. A node whose rows all have the same one is not split. */
    double share;          /* Of the rows, which are drawn with `row_key`. */
    uint64_t row_key;
    uint64_t feature_key;
} wb_growth;

/* More `shards` let more threads work on one node, but cost a little at every node. */
wb_status wb_grower_open(wb_grower *grower, const wb_bins *bins, const wb_tree_rules *rules,
                         int64_t outputs, int64_t shards, wb_call *call);

/* Makes a tree whose values are yet to be written. Its leaves' sums and rows stay in the grower. */
wb_status wb_grower_grow(wb_grower *grower, const wb_growth *growth, wb_tree *out, wb_call *call);

void wb_grower_close(wb_grower *grower);
