/* Following a tree from its root to a leaf. */
#pragma once

#include "trees/bins.h"

enum {
    /* Rows that go down a tree together, so that the processor can overlap their loads. */
    WB_PARTY = 64,
};

static inline wb_node wb_node_leaf(int64_t place, int64_t number, float cover) {
    return (wb_node){
        .left = (int32_t)place, .link = ~(int32_t)number, .span = UINT16_MAX, .cover = cover};
}

static inline bool wb_node_is_leaf(const wb_node *nodes, int64_t place) {
    return nodes[place].left == place;
}

/* The size of a node's bit set, which ends with its last member. */
static inline int64_t wb_node_set_bytes(const wb_node *node) {
    return node->link < 0 ? 0 : node->span / 8 + 1;
}

static inline bool wb_node_sends_left(const wb_node *node, const uint8_t *sets, uint16_t bin) {
    bool is_within = (uint16_t)(bin - node->low) <= node->span;
    if (node->link < 0) {
        return is_within;
    }
    int index = bin & -is_within;
    return is_within & sets[node->link + index / 8] >> index % 8;
}

static inline int64_t wb_tree_leaves(const wb_tree *tree) {
    return (tree->node_count + 1) / 2;
}

static inline const double *wb_tree_values(const wb_tree *tree, const wb_node *leaf) {
    return (const double *)tree->values->data + ~leaf->link * tree->outputs;
}

static inline void wb_tree_add_leaf(const wb_tree *tree, int64_t place, double *scores) {
    const double *values = wb_tree_values(tree, (const wb_node *)tree->nodes->data + place);
    for (int64_t output = 0; output < tree->outputs; output++) {
        scores[output] += values[output];
    }
}

/* Gives `out` room for a tree of that size. */
wb_status wb_tree_allocate(int64_t node_count, int64_t outputs, int64_t set_bytes, wb_tree *out,
                           wb_call *call);

/* Fails unless the trees can read that many features and share out that many outputs. */
wb_status wb_trees_check(const wb_tree *const *trees, int64_t count, int64_t features,
                         int64_t outputs, wb_call *call);

/* Adds the tree's values to the scores of the listed rows, which are `stride` apart. */
void wb_tree_walk(const wb_tree *tree, const wb_bins *bins, const uint32_t *rows, int64_t count,
                  double *scores, int64_t stride);
