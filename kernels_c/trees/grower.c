#include "trees/grower.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "runtime/random.h"
#include "trees/tree.h"
#include "trees/work.h"

enum {
    SPLITS_BETWEEN_POLLS = 64
};

static int64_t most_leaves(const wb_grower *grower) {
    int64_t by_rows = grower->bins->rows / grower->rules.min_rows;
    int64_t by_depth = (int64_t)1 << wb_min(grower->rules.max_depth, 30);
    return wb_max(1, wb_min(grower->rules.max_leaves, wb_min(by_rows, by_depth)));
}

wb_status wb_grower_open(wb_grower *grower, const wb_bins *bins, const wb_tree_rules *rules,
                         int64_t outputs, int64_t shards, wb_call *call) {
    WB_REQUIRE(rules->max_leaves >= 1 && rules->max_depth >= 0 && rules->min_rows >= 1 &&
                   rules->features_per_split >= 1,
               call, "a tree's limits must be positive");
    grower->bins = grower->histograms.bins = bins;
    grower->rules = *rules;
    grower->outputs = outputs;
    wb_scratch *memory = &grower->memory;
    int64_t leaves = most_leaves(grower);
    for (int side = 0; side < 2; side++) {
        wb_search **search = &grower->searches[side];
        WB_TRY(wb_search_open(bins, &grower->rules, outputs, memory, search, call));
    }
    WB_TRY(wb_row_lists_open(bins, shards, leaves, memory, &grower->lists, call));
    WB_TAKE(grower->nodes, memory, 2 * leaves - 1, call);
    WB_TAKE(grower->leaves, memory, leaves, call);
    return WB_OK;
}

void wb_grower_close(wb_grower *grower) {
    wb_search_close(grower->searches[0]);
    wb_search_close(grower->searches[1]);
    wb_scratch_release(&grower->histograms.memory);
    wb_scratch_release(&grower->memory);
    free(grower->sets);
    free(grower->heap);
    *grower = (wb_grower){0};
}

static wb_status push(wb_grower *grower, const wb_prospect *prospect, wb_call *call) {
    WB_TRY(wb_memory_reserve((void **)&grower->heap, &grower->heap_capacity, grower->heap_size + 1,
                             sizeof *prospect, call));
    wb_prospect *heap = grower->heap;
    int64_t place = grower->heap_size++;
    for (; place > 0 && heap[(place - 1) / 2].priority < prospect->priority;
         place = (place - 1) / 2) {
        heap[place] = heap[(place - 1) / 2];
    }
    heap[place] = *prospect;
    return WB_OK;
}

static wb_prospect pop(wb_grower *grower) {
    wb_prospect *heap = grower->heap;
    wb_prospect first = heap[0];
    int64_t size = --grower->heap_size;
    int64_t place = 0;
    for (int64_t child = 1; child < size; place = child, child = 2 * place + 1) {
        child += child + 1 < size && heap[child + 1].priority > heap[child].priority;
        if (heap[child].priority <= heap[size].priority) {
            break;
        }
        heap[place] = heap[child];
    }
    heap[place] = heap[size];
    return first;
}

static wb_members members_of(const wb_grower *grower, int64_t leaf) {
    return wb_row_lists_members(&grower->lists, leaf, grower->leaves[leaf].side.rows);
}

static bool is_pure(wb_members members, const double *targets) {
    const double *first = NULL;
    for (int64_t shard = 0; shard < members.shards; shard++) {
        wb_stretch stretch = members.stretches[shard];
        for (int64_t index = stretch.start; index < stretch.end; index++) {
            first = first ? first : &targets[members.list[index]];
            if (targets[members.list[index]] != *first) {
                return false;
            }
        }
    }
    return true;
}

static bool may_split(const wb_grower *grower, const wb_growth *growth, int64_t number) {
    const wb_leaf *leaf = &grower->leaves[number];
    const wb_tree_rules *rules = &grower->rules;
    return grower->leaf_count < rules->max_leaves && leaf->depth < rules->max_depth &&
           leaf->side.rows / 2 >= rules->min_rows &&
           !(growth->targets && is_pure(members_of(grower, number), growth->targets));
}

/* If not, it is quicker to read the node's rows for each feature that is drawn. */
static bool suits_histogram(const wb_grower *grower, int64_t leaf) {
    const wb_bins *bins = grower->bins;
    int64_t drawn = grower->rules.features_per_split;
    return grower->outputs == 1 && 5 * drawn >= bins->features &&
           grower->leaves[leaf].side.rows * drawn >= wb_bins_total(bins);
}

/* The root, or two siblings with the larger first. */
typedef struct brood {
    wb_grower *grower;
    const wb_growth *growth;
    int64_t count;
    wb_prospect prospects[2];
    bool may_split[2];
} brood;

static wb_status search_leaf(void *context, int64_t index, int worker, wb_call *call) {
    brood *young = context;
    const wb_grower *grower = young->grower;
    wb_prospect *prospect = &young->prospects[index];
    prospect->split.gain = -INFINITY;
    if (!young->may_split[index]) {
        return WB_OK;
    }
    const wb_leaf *leaf = &grower->leaves[prospect->leaf];
    return wb_search_run(grower->searches[index], members_of(grower, prospect->leaf),
                         young->growth->pairs, leaf->histogram, leaf->key, &prospect->split, call);
}

static wb_status keep(wb_grower *grower, wb_prospect *prospect, wb_call *call) {
    wb_split *split = &prospect->split;
    if (split->set) {
        int64_t size = wb_node_set_bytes(&split->test);
        WB_REQUIRE(grower->set_bytes + size <= INT32_MAX, call,
                   "a tree's categories need too much room; limit its depth or its leaves");
        WB_TRY(wb_memory_reserve((void **)&grower->sets, &grower->set_capacity,
                                 grower->set_bytes + size, 1, call));
        memcpy(grower->sets + grower->set_bytes, split->set, (size_t)size);
        split->test.link = (int32_t)grower->set_bytes;
        grower->set_bytes += size;
    }
    /* If every split will be made anyway, the smallest leaf goes first. Its rows are still in the
     * cache, and few histograms are kept waiting. */
    bool has_to_choose = grower->rules.max_leaves < grower->bins->rows;
    int64_t rows = grower->leaves[prospect->leaf].side.rows;
    prospect->priority = has_to_choose ? split->gain : -(double)rows;
    return push(grower, prospect, call);
}

/* Finds the new leaves' splits. `*parent` is their parent's histogram or NULL, and is used up. */
static wb_status assess(brood *young, double **parent, wb_call *call) {
    wb_grower *grower = young->grower;
    wb_leaf *leaves[2];
    for (int64_t index = 0; index < young->count; index++) {
        leaves[index] = &grower->leaves[young->prospects[index].leaf];
        young->may_split[index] = may_split(grower, young->growth, young->prospects[index].leaf);
    }
    int64_t last = young->count - 1;
    int64_t largest = young->prospects[young->may_split[0] ? 0 : last].leaf;
    bool is_wanted = (young->may_split[0] || young->may_split[last]) && (*parent || last == 0);
    if (is_wanted && suits_histogram(grower, largest)) {
        WB_TRY(wb_histogram_make(&grower->histograms,
                                 members_of(grower, young->prospects[last].leaf),
                                 young->growth->pairs, *parent, &leaves[last]->histogram, call));
        if (*parent && leaves[last]->histogram) {
            leaves[0]->histogram = *parent;
            *parent = NULL;
        }
    }
    wb_histogram_return(&grower->histograms, parent);
    int64_t work = leaves[last]->histogram
                       ? 4 * wb_bins_total(grower->bins)
                       : leaves[last]->side.rows * grower->rules.features_per_split;
    WB_TRY(wb_work_run(young->count, work, search_leaf, young, call));
    for (int64_t index = 0; index < young->count; index++) {
        if (young->prospects[index].split.gain > -INFINITY) {
            WB_TRY(keep(grower, &young->prospects[index], call));
        } else {
            wb_histogram_return(&grower->histograms, &leaves[index]->histogram);
        }
    }
    return WB_OK;
}

/* A booster's weights are curvatures, so its rows say better how much data came this way. */
static void place_leaf(wb_grower *grower, const wb_growth *growth, int64_t number, wb_leaf leaf) {
    double cover = growth->targets ? leaf.side.weight : (double)leaf.side.rows;
    grower->leaves[number] = leaf;
    grower->nodes[leaf.node] =
        wb_node_leaf(leaf.node, number, cover > FLT_MIN ? (float)cover : FLT_MIN);
}

/* The left child takes over its parent's number. */
static wb_status make_split(wb_grower *grower, const wb_growth *growth, const wb_prospect *prospect,
                            wb_call *call) {
    const wb_split *split = &prospect->split;
    wb_leaf parent = grower->leaves[prospect->leaf];
    int64_t numbers[2] = {prospect->leaf, grower->leaf_count};
    wb_node node = split->test;
    node.left = (int32_t)(2 * grower->leaf_count++ - 1);
    node.gain = (float)(split->gain > 0 ? split->gain : 0);
    for (int side = 0; side < 2; side++) {
        wb_leaf child = {node.left + side, parent.depth + 1, wb_random_key(parent.key, side),
                         split->sides[side], NULL};
        place_leaf(grower, growth, numbers[side], child);
    }
    node.cover = grower->nodes[node.left].cover + grower->nodes[node.left + 1].cover;
    grower->nodes[parent.node] = node;
    WB_TRY(wb_row_lists_split(&grower->lists, numbers[0], parent.side.rows, numbers[1], &node,
                              grower->sets, call));
    int larger = split->sides[1].rows > split->sides[0].rows;
    brood young = {.grower = grower, .growth = growth, .count = 2};
    young.prospects[0].leaf = numbers[larger];
    young.prospects[1].leaf = numbers[!larger];
    return assess(&young, &parent.histogram, call);
}

/* Every other leaf gets its sums from the split that made it. */
static void sum_lone_root(wb_grower *grower, const wb_growth *growth) {
    wb_leaf root = grower->leaves[0];
    wb_members members = members_of(grower, 0);
    for (int64_t shard = 0; shard < members.shards; shard++) {
        wb_stretch stretch = members.stretches[shard];
        for (int64_t index = stretch.start; index < stretch.end; index++) {
            root.side.weight += growth->pairs[members.list[index]].weight;
            root.side.target += growth->pairs[members.list[index]].target;
        }
    }
    place_leaf(grower, growth, 0, root);
}

/* The sets of splits that were never made are left behind. */
static wb_status copy_out(wb_grower *grower, wb_tree *out, wb_call *call) {
    int64_t count = 2 * grower->leaf_count - 1;
    int64_t set_bytes = 0;
    for (int64_t place = 0; place < count; place++) {
        set_bytes += wb_node_set_bytes(&grower->nodes[place]);
    }
    WB_TRY(wb_tree_allocate(count, grower->outputs, set_bytes, out, call));
    wb_node *nodes = memcpy(out->nodes->data, grower->nodes, (size_t)out->nodes->size);
    int32_t written = 0;
    for (wb_node *node = nodes; node < nodes + count; node++) {
        int32_t size = (int32_t)wb_node_set_bytes(node);
        if (size) {
            memcpy((uint8_t *)out->sets->data + written, grower->sets + node->link, (size_t)size);
            node->link = written;
            written += size;
        }
        out->features = wb_max(out->features, node->feature + 1);
    }
    for (int64_t leaf = 0; leaf < grower->leaf_count; leaf++) {
        out->depth = wb_max(out->depth, grower->leaves[leaf].depth);
        wb_histogram_return(&grower->histograms, &grower->leaves[leaf].histogram);
    }
    return WB_OK;
}

wb_status wb_grower_grow(wb_grower *grower, const wb_growth *growth, wb_tree *out, wb_call *call) {
    wb_leaf root = {.key = growth->feature_key, .side.l2 = grower->rules.l2};
    WB_TRY(wb_row_lists_start(&grower->lists, growth->pairs, growth->share, growth->row_key,
                              &root.side.rows, call));
    grower->leaves[0] = root;
    grower->leaf_count = 1;
    grower->heap_size = grower->set_bytes = 0;
    double *no_parent = NULL;
    WB_TRY(assess(&(brood){.grower = grower, .growth = growth, .count = 1}, &no_parent, call));
    for (int64_t most = most_leaves(grower); grower->heap_size && grower->leaf_count < most;) {
        wb_prospect best = pop(grower);
        bool is_large = grower->leaves[best.leaf].side.rows > WB_BLOCK_ROWS;
        WB_TRY(make_split(grower, growth, &best, call));
        if (is_large || grower->leaf_count % SPLITS_BETWEEN_POLLS == 0) {
            WB_TRY(wb_call_check(call));
        }
    }
    if (grower->leaf_count == 1) {
        sum_lone_root(grower, growth);
    }
    return copy_out(grower, out, call);
}
