/* Scoring rows that are not binned. A row passes few of the features on its way down a tree or
 * two, and comparing just those with their edges is quicker than finding a bin for each. */
#include "runtime/pool.h"
#include "trees/source.h"
#include "trees/tree.h"

enum {
    TASK_ROWS = 2048,
    /* Binning a value takes about as long as this many steps down a tree lose by its absence. */
    STEPS_PER_VALUE = 8,
};

typedef struct scoring {
    const wb_tree *const *trees;
    int64_t count;
    const wb_source *source;
    const wb_cuts *cuts;
    int64_t outputs;
    double *scores;
} scoring;

static inline bool sends_left(const wb_node *node, const uint8_t *sets, const wb_cuts *cuts,
                              double value) {
    if (cuts->is_category) {
        return wb_node_sends_left(node, sets, wb_cuts_bin_of_code(cuts, value));
    }
    int64_t highest = node->low + node->span;
    if (isnan(value) || highest == 0 || highest >= cuts->last) {
        return isnan(value) ? node->low == 0 : highest != 0;
    }
    return value <= cuts->edges[highest - 1];
}

/* A row that reaches its leaf drops out of the party. */
static void score_party(const scoring *job, int64_t number, int64_t start, int64_t count) {
    const wb_source source = *job->source;
    const wb_tree *tree = job->trees[number];
    const wb_node *nodes = tree->nodes->data;
    const uint8_t *sets = tree->sets->data;
    int32_t places[WB_PARTY] = {0};
    uint8_t walking[WB_PARTY];
    for (int64_t member = 0; member < count; member++) {
        walking[member] = (uint8_t)member;
    }
    for (int64_t left = tree->depth ? count : 0, still; left > 0; left = still) {
        still = 0;
        for (int64_t index = 0; index < left; index++) {
            int64_t member = walking[index];
            const wb_node *node = &nodes[places[member]];
            double value = wb_source_value(&source, start + member, node->feature);
            places[member] = node->left + !sends_left(node, sets, &job->cuts[node->feature], value);
            walking[still] = (uint8_t)member;
            still += !wb_node_is_leaf(nodes, places[member]);
        }
    }
    double *scores = job->scores + start * job->outputs + number * tree->outputs % job->outputs;
    for (int64_t member = 0; member < count; member++, scores += job->outputs) {
        wb_tree_add_leaf(tree, places[member], scores);
    }
}

static wb_status score_rows(void *context, int64_t index, int worker, wb_call *call) {
    const scoring *job = context;
    int64_t end = wb_min(job->source->rows, (index + 1) * TASK_ROWS);
    for (int64_t start = index * TASK_ROWS; start < end; start += WB_PARTY) {
        for (int64_t number = 0; number < job->count; number++) {
            score_party(job, number, start, wb_min(WB_PARTY, end - start));
        }
    }
    return WB_OK;
}

wb_status wb_trees_predict_source(const wb_tree *const *trees, int64_t count,
                                  const wb_source *source, const wb_cuts *cuts, int64_t outputs,
                                  double *scores, wb_call *call) {
    WB_TRY(wb_source_check(source, cuts, call));
    WB_TRY(wb_trees_check(trees, count, source->features, outputs, call));
    int64_t steps = 0;
    for (int64_t number = 0; number < count; number++) {
        steps += trees[number]->depth;
    }
    if (steps <= STEPS_PER_VALUE * source->features) {
        scoring job = {trees, count, source, cuts, outputs, scores};
        return wb_pool_run(wb_pieces(source->rows, TASK_ROWS), score_rows, &job, call);
    }
    WB_SCOPED(wb_bins_release) wb_bins bins = {0};
    WB_TRY(wb_bins_make(source, cuts, &bins, call));
    return wb_trees_predict(trees, count, &bins, outputs, scores, call);
}
