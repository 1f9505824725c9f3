/* The best split of a node, over the features drawn for it. */
#pragma once

#include "trees/split.h"

typedef struct wb_search wb_search;

/* The search lives as long as `scratch`, and must be closed before that ends. */
wb_status wb_search_open(const wb_bins *bins, const wb_tree_rules *rules, int64_t outputs,
                         wb_scratch *scratch, wb_search **out, wb_call *call);

void wb_search_close(wb_search *search);

/* `histogram` has the node's sums for every bin, or is NULL to take them from its rows. Features
 * are tried in an order drawn from `key`, which also settles ties. The split's set lasts until the
 * next search. */
wb_status wb_search_run(wb_search *search, wb_members members, const wb_pair *pairs,
                        const double *histogram, uint64_t key, wb_split *out, wb_call *call);
