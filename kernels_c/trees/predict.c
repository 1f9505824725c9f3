/* Scoring binned rows with many trees. Both ways here add the same numbers in the same order. */
#include "runtime/pool.h"
#include "trees/tree.h"

enum {
    /* A large tree should stay in the cache for many rows. */
    WALK_ROWS = 16 * WB_BLOCK_ROWS,
    /* Trees whose masks fill a cache line, and the leaves that one mask can stand for. */
    BUNDLE = 16,
    MASK_LEAVES = 32,
    /* With more features than this, reading a mask for each is slower than walking. */
    MASK_FEATURES = 128,
};

typedef struct walk {
    const wb_tree *const *trees;
    int64_t count;
    const wb_bins *bins;
    int64_t outputs;
    double *scores;
    int64_t task_rows;
} walk;

static wb_status walk_rows(void *context, int64_t index, int worker, wb_call *call) {
    const walk *job = context;
    int64_t start = index * job->task_rows;
    int64_t count = wb_min(job->task_rows, job->bins->rows - start);
    uint32_t rows[WALK_ROWS];
    for (int64_t row = 0; row < count; row++) {
        rows[row] = (uint32_t)(start + row);
    }
    for (int64_t number = 0; number < job->count; number++) {
        const wb_tree *tree = job->trees[number];
        double *scores = job->scores + number * tree->outputs % job->outputs;
        wb_tree_walk(tree, job->bins, rows, count, scores, job->outputs);
        if (count > 64) {
            WB_TRY(wb_call_check(call));
        }
    }
    return WB_OK;
}

/* Small trees need no walking (Lucchese and others, "QuickScorer", 2015). With leaves numbered
 * from the left, a split that sends a row right rules out those under its left child, and the row
 * ends in the first leaf that nothing rules out. What one feature rules out depends on its bin
 * alone, so it is tabulated: a row costs one mask per feature, for sixteen trees at once. */
typedef uint32_t masks __attribute__((vector_size(BUNDLE * sizeof(uint32_t))));

typedef struct bundle {
    const wb_bins *bins;
    masks *table; /* For each bin of each feature. */
    double values[BUNDLE][MASK_LEAVES];
    int64_t size;
    double *scores;
    int64_t outputs;
} bundle;

/* Enters the subtree whose leaves start at number `first`, and gives the number after its last. */
static int tabulate(bundle *trees, const wb_tree *tree, int64_t place, int first) {
    const wb_node *nodes = tree->nodes->data;
    const wb_node *node = &nodes[place];
    if (wb_node_is_leaf(nodes, place)) {
        trees->values[trees->size][first] = *wb_tree_values(tree, node);
        return first + 1;
    }
    int middle = tabulate(trees, tree, node->left, first);
    uint32_t left_leaves = (1u << middle) - (1u << first);
    const wb_bin_kind *kind = wb_bins_kind(trees->bins, node->feature);
    for (int64_t bin = 0; bin < kind->count; bin++) {
        bool is_left = wb_node_sends_left(node, tree->sets->data, (uint16_t)bin);
        trees->table[kind->first + bin][trees->size] &= is_left ? UINT32_MAX : ~left_leaves;
    }
    return tabulate(trees, tree, node->left + 1, middle);
}

static wb_status mask_block(void *context, int64_t start, int64_t count, wb_call *call) {
    const bundle *trees = context;
    const wb_bins *bins = trees->bins;
    masks open[WB_BLOCK_ROWS / 4];
    for (int64_t end = start + count; start < end; start += WB_BLOCK_ROWS / 4) {
        int64_t rows = wb_min(WB_BLOCK_ROWS / 4, end - start);
        memset(open, 0xFF, sizeof open);
        for (int64_t feature = 0; feature < bins->features; feature++) {
            const masks *table = trees->table + wb_bins_kind(bins, feature)->first;
            wb_cells cells = wb_bins_of(bins, feature);
            for (int64_t row = 0; row < rows; row++) {
                open[row] &= table[wb_cells_at(cells, start + row)];
            }
        }
        for (int64_t row = 0; row < rows; row++) {
            double *score = &trees->scores[(start + row) * trees->outputs];
            double sum = *score;
            for (int64_t tree = 0; tree < trees->size; tree++) {
                sum += trees->values[tree][__builtin_ctz(open[row][tree])];
            }
            *score = sum;
        }
    }
    return WB_OK;
}

static wb_status mask_rows(const walk *job, wb_call *call) {
    WB_SCRATCH(scratch);
    bundle trees = {.bins = job->bins, .outputs = job->outputs};
    int64_t total = wb_bins_total(job->bins);
    WB_TAKE(trees.table, &scratch, total, call);
    for (int64_t output = 0; output < job->outputs; output++) {
        trees.scores = job->scores + output;
        for (int64_t number = output; number < job->count;) {
            memset(trees.table, 0xFF, (size_t)total * sizeof(masks));
            for (trees.size = 0; trees.size < BUNDLE && number < job->count; trees.size++) {
                tabulate(&trees, job->trees[number], 0, 0);
                number += job->outputs;
            }
            WB_TRY(wb_blocks_run(job->bins->rows, mask_block, &trees, call));
        }
    }
    return WB_OK;
}

static bool suits_masks(const walk *job) {
    const wb_bins *bins = job->bins;
    bool suits = job->count >= job->outputs * (2 + bins->features / 8) &&
                 bins->features <= MASK_FEATURES &&
                 bins->rows >= 4 * wb_bins_total(bins) / bins->features;
    for (int64_t number = 0; suits && number < job->count; number++) {
        const wb_tree *tree = job->trees[number];
        suits = tree->outputs == 1 && wb_tree_leaves(tree) <= MASK_LEAVES;
    }
    return suits;
}

wb_status wb_trees_predict(const wb_tree *const *trees, int64_t count, const wb_bins *bins,
                           int64_t outputs, double *scores, wb_call *call) {
    WB_TRY(wb_trees_check(trees, count, bins->features, outputs, call));
    int64_t task_rows = wb_min(WALK_ROWS, wb_max(256, wb_pieces(bins->rows, 4 * wb_pool_size())));
    walk job = {trees, count, bins, outputs, scores, task_rows};
    if (suits_masks(&job)) {
        return mask_rows(&job, call);
    }
    return wb_pool_run(wb_pieces(bins->rows, task_rows), walk_rows, &job, call);
}
