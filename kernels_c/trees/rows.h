/* Which rows are in which leaf of the tree that is being grown. */
#pragma once

#include "runtime/memory.h"
#include "trees/sums.h"
#include "wb_trees.h"

typedef struct wb_row_lists {
    const wb_bins *bins;
    int64_t shards;
    uint32_t *list;
    uint32_t *space;       /* A shard's worth for each thread at work, so most is never touched. */
    wb_stretch *left_out;  /* For each shard. */
    wb_stretch *stretches; /* For each leaf and shard. */
} wb_row_lists;

wb_status wb_row_lists_open(const wb_bins *bins, int64_t shards, int64_t most_leaves,
                            wb_scratch *scratch, wb_row_lists *out, wb_call *call);

/* Puts in leaf 0 a random `share` of the rows that have any weight, and gives how many that is. */
wb_status wb_row_lists_start(wb_row_lists *lists, const wb_pair *pairs, double share, uint64_t key,
                             int64_t *count, wb_call *call);

/* Of the `count` rows in `leaf`, moves those that `test` sends right to `new_leaf`. Both keep their
 * order. */
wb_status wb_row_lists_split(wb_row_lists *lists, int64_t leaf, int64_t count, int64_t new_leaf,
                             const wb_node *test, const uint8_t *sets, wb_call *call);

static inline wb_members wb_row_lists_members(const wb_row_lists *lists, int64_t leaf,
                                              int64_t count) {
    return (wb_members){lists->list, lists->stretches + leaf * lists->shards, lists->shards, count};
}
