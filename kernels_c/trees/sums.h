/* What a tree is grown on: a pair for each row, and their sums for each bin. */
#pragma once

#include <stdint.h>

/* A leaf's value is the sum of its rows' targets over that of their weights. So for boosting they
 * are minus the gradient and the second derivative, and for a forest the target comes multiplied
 * by the weight. With several outputs it is the row's class instead, whose sum gets the weight. */
typedef struct wb_pair {
    float weight;
    float target;
} wb_pair;

/* The places in one bin's sums. The gap makes them one 32-byte vector if there is one output. */
enum {
    WB_SUM_ROWS = 0,
    WB_SUM_WEIGHT = 2,
    WB_SUM_TARGETS = 3,
    WB_SUM_WIDTH = WB_SUM_TARGETS + 1,
};

static inline int64_t wb_sums_width(int64_t outputs) {
    return WB_SUM_TARGETS + outputs;
}

/* Part of a list of row numbers. */
typedef struct wb_stretch {
    int32_t start;
    int32_t end;
} wb_stretch;

/* A node's rows: a stretch of `list` in each shard of the table. Shards are partitioned apart, so
 * threads can share that work and leave nothing to merge. */
typedef struct wb_members {
    const uint32_t *list;
    const wb_stretch *stretches;
    int64_t shards;
    int64_t count;
} wb_members;
