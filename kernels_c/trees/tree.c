#include "trees/tree.h"

#include <float.h>
#include <inttypes.h>

wb_status wb_tree_allocate(int64_t node_count, int64_t outputs, int64_t set_bytes, wb_tree *out,
                           wb_call *call) {
    out->node_count = node_count;
    out->outputs = outputs;
    WB_TRY(wb_buffer_allocate(node_count, sizeof(wb_node), &out->nodes, call));
    WB_TRY(wb_buffer_allocate(wb_tree_leaves(out) * outputs, sizeof(double), &out->values, call));
    return wb_buffer_allocate(set_bytes, 1, &out->sets, call);
}

void wb_tree_release(wb_tree *tree) {
    wb_buffer_release(tree->nodes);
    wb_buffer_release(tree->values);
    wb_buffer_release(tree->sets);
    *tree = (wb_tree){0};
}

static bool is_sound(const wb_tree *tree, int64_t place) {
    const wb_node *nodes = tree->nodes->data;
    const wb_node *node = &nodes[place];
    if (!(node->cover >= (place ? FLT_MIN : 0) && node->cover <= FLT_MAX)) {
        return false;
    }
    if (wb_node_is_leaf(nodes, place)) {
        return node->link < 0 && ~node->link < wb_tree_leaves(tree) && node->feature == 0 &&
               node->low == 0 && node->span == UINT16_MAX;
    }
    bool has_set = node->low == 0 && node->link + wb_node_set_bytes(node) <= tree->sets->size;
    return node->feature >= 0 && node->left > place && node->left < tree->node_count - 1 &&
           (node->link == -1 || (node->link >= 0 && has_set));
}

/* Also works out the tree's depth and features. */
static wb_status check_nodes(wb_tree *tree, wb_call *call) {
    WB_SCRATCH(scratch);
    int32_t *depths;
    WB_TAKE_ZEROED(depths, &scratch, tree->node_count, call);
    const wb_node *nodes = tree->nodes->data;
    for (int64_t place = 0; place < tree->node_count; place++) {
        const wb_node *node = &nodes[place];
        WB_REQUIRE(is_sound(tree, place), call, "node %" PRId64 " of a tree is malformed", place);
        WB_REQUIRE(place == 0 || depths[place], call, "node %" PRId64 " of a tree has no parent",
                   place);
        tree->depth = wb_max(tree->depth, depths[place]);
        tree->features = wb_max(tree->features, (int64_t)node->feature + 1);
        if (!wb_node_is_leaf(nodes, place)) {
            WB_REQUIRE(!depths[node->left] && !depths[node->left + 1], call,
                       "a child of node %" PRId64 " of a tree has two parents", place);
            depths[node->left] = depths[node->left + 1] = depths[place] + 1;
        }
    }
    return WB_OK;
}

wb_status wb_tree_import(const wb_node *nodes, int64_t node_count, const double *values,
                         int64_t value_count, const uint8_t *sets, int64_t set_bytes, wb_tree *out,
                         wb_call *call) {
    WB_REQUIRE(node_count % 2 == 1 && node_count <= INT32_MAX && value_count > 0 &&
                   value_count % ((node_count + 1) / 2) == 0,
               call, "a tree cannot have %" PRId64 " nodes and %" PRId64 " values", node_count,
               value_count);
    int64_t outputs = value_count / ((node_count + 1) / 2);
    WB_TRY(wb_tree_allocate(node_count, outputs, set_bytes, out, call));
    memcpy(out->nodes->data, nodes, (size_t)out->nodes->size);
    memcpy(out->values->data, values, (size_t)out->values->size);
    if (set_bytes) {
        memcpy(out->sets->data, sets, (size_t)set_bytes);
    }
    return check_nodes(out, call);
}

wb_status wb_trees_check(const wb_tree *const *trees, int64_t count, int64_t features,
                         int64_t outputs, wb_call *call) {
    for (int64_t index = 0; index < count; index++) {
        const wb_tree *tree = trees[index];
        WB_REQUIRE(tree->features <= features && tree->outputs == trees[0]->outputs &&
                       outputs >= 1 && (tree->outputs == 1 || tree->outputs == outputs),
                   call, "tree %" PRId64 " is for other features or outputs", index);
    }
    return WB_OK;
}

wb_status wb_trees_gains(const wb_tree *const *trees, int64_t count, int64_t features,
                         double *gains, wb_call *call) {
    WB_TRY(wb_trees_check(trees, count, features, count ? trees[0]->outputs : 1, call));
    for (int64_t index = 0; index < count; index++) {
        const wb_node *nodes = trees[index]->nodes->data;
        for (int64_t place = 0; place < trees[index]->node_count; place++) {
            gains[nodes[place].feature] += nodes[place].gain;
        }
        WB_TRY(wb_call_check(call));
    }
    return WB_OK;
}

/* Gives whether any row moved. */
static inline bool step_down(const wb_node *nodes, const uint8_t *sets, const wb_bins *bins,
                             const uint32_t *rows, int64_t count, int32_t *places) {
    int32_t moved = 0;
    for (int64_t member = 0; member < count; member++) {
        const wb_node *node = &nodes[places[member]];
        uint16_t bin = wb_cells_at(wb_bins_of(bins, node->feature), rows[member]);
        int32_t next = node->left + !wb_node_sends_left(node, sets, bin);
        moved |= next ^ places[member];
        places[member] = next;
    }
    return moved;
}

void wb_tree_walk(const wb_tree *tree, const wb_bins *bins, const uint32_t *rows, int64_t count,
                  double *scores, int64_t stride) {
    const wb_node *nodes = tree->nodes->data;
    for (int64_t start = 0; start < count; start += WB_PARTY) {
        int64_t size = wb_min(WB_PARTY, count - start);
        int32_t places[WB_PARTY] = {0};
        while (step_down(nodes, tree->sets->data, bins, rows + start, size, places)) {
        }
        for (int64_t member = 0; member < size; member++) {
            wb_tree_add_leaf(tree, places[member], scores + rows[start + member] * stride);
        }
    }
}
