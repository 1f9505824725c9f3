/* Decision trees over binned features: growing them for boosting and forests, and reading them.
 *
 * Scores are row-major doubles with a column for each output. In a list of trees, each adds to the
 * columns that follow those of the one before it, and wraps around. So a forest's trees each fill
 * a row, and a booster's take turns among the classes. */
#pragma once

#include "wb_frame.h"

/* Bin 0 is for missing values. The bins of numbers or categories count from 1 up to this. */
#define WB_MAX_BINS 65535

/* Features as numbers, fewer than 2^31 rows of them. Each is a column or, where `columns` or its
 * entry is NULL, that column of a matrix of floats. */
typedef struct wb_source {
    int64_t rows;
    int64_t features;
    const wb_column *const *columns;
    const double *const *level_numbers; /* For a text column, what each level stands for. */
    const void *cells;
    int64_t strides[2]; /* In bytes. */
    bool is_single;     /* Whether the cells are float rather than double. */
} wb_source;

/* How a feature becomes bins from 1 to `last`. A number's bin is one more than how many of the
 * `last - 1` ascending edges are below it, and a category's is one more than its code. */
typedef struct wb_cuts {
    bool is_category;
    int64_t last;
    double *edges;
} wb_cuts;

/* Writes the edges of each feature that is not a category, and lowers its `last`, which is at least
 * 1, to match. Bins hold about equal shares of all the rows, or one value each if there is room. */
wb_status wb_cuts_find(const wb_source *source, wb_cuts *cuts, wb_call *call);

/* Features lie side by side in strips of this many. One load then brings a row's bins for a whole
 * strip, whose histograms fit the first-level cache together. */
#define WB_STRIP 8

/* A table as bins, which no one changes once it is filled. `cells` is strips by rows by WB_STRIP.
 */
typedef struct wb_bins {
    int64_t rows;
    int64_t features;
    int64_t cell_bytes; /* 1, or 2 if some feature's `last` is above 255. */
    wb_buffer *cells;
    wb_buffer *kinds;
} wb_bins;

/* Leaves the cells for the caller to fill, with those that `wb_bins_make` gives for the same cuts.
 */
wb_status wb_bins_allocate(int64_t rows, int64_t features, const wb_cuts *cuts, wb_bins *out,
                           wb_call *call);

wb_status wb_bins_make(const wb_source *source, const wb_cuts *cuts, wb_bins *out, wb_call *call);

void wb_bins_release(wb_bins *bins);

/* A row goes to the node `left` if its bin is from `low` to `low + span` and, where `link` is not
 * negative, in the bit set at that byte of the tree's sets. Otherwise it goes to `left + 1`.
 *
 * A leaf leads every row back to itself, and its `link` is the complement of its number. */
typedef struct wb_node {
    int32_t feature;
    int32_t left;
    int32_t link;
    uint16_t low;
    uint16_t span;
    float cover; /* How much of the training data came this way. */
    float gain;  /* What the split took off the loss, in a unit that a model's trees share. */
} wb_node;

/* An immutable tree. Node 0 is the root, and children come after their parent. */
typedef struct wb_tree {
    int64_t features; /* How many a table needs for it. */
    int64_t outputs;
    int64_t depth;
    int64_t node_count;
    wb_buffer *nodes;
    wb_buffer *values; /* `outputs` doubles for each leaf. */
    wb_buffer *sets;
} wb_tree;

/* Copies a tree from arrays that cannot be trusted, and fails unless they are a whole tree. */
wb_status wb_tree_import(const wb_node *nodes, int64_t node_count, const double *values,
                         int64_t value_count, const uint8_t *sets, int64_t set_bytes, wb_tree *out,
                         wb_call *call);

void wb_tree_release(wb_tree *tree);

/* Adds the trees' values to each row's `outputs` scores, in the order of the trees. */
wb_status wb_trees_predict(const wb_tree *const *trees, int64_t count, const wb_bins *bins,
                           int64_t outputs, double *scores, wb_call *call);

/* The same for a table that is not binned yet, which with few trees it need never be. */
wb_status wb_trees_predict_source(const wb_tree *const *trees, int64_t count,
                                  const wb_source *source, const wb_cuts *cuts, int64_t outputs,
                                  double *scores, wb_call *call);

/* Adds exact Shapley values to `contributions`, which is rows by outputs by features + 1. The last
 * of each gets the mean over the covers, so that together they make the row's score. */
wb_status wb_trees_explain(const wb_tree *const *trees, int64_t count, const wb_bins *bins,
                           int64_t outputs, double *contributions, wb_call *call);

/* Adds each split's gain to its feature's. */
wb_status wb_trees_gains(const wb_tree *const *trees, int64_t count, int64_t features,
                         double *gains, wb_call *call);

/* What trees learn from. All of it must outlive whatever it is given to. */
typedef struct wb_examples {
    const wb_bins *bins;
    int64_t classes;       /* At least 2, or 0 for regression. Up to two make one output. */
    const double *targets; /* Finite values, or class numbers. */
    const double *weights; /* Finite, not negative and not all zero; or NULL. */
} wb_examples;

/* The weighted mean of the targets, or each class's share of the weight. */
wb_status wb_examples_average(const wb_examples *examples, double *means, wb_call *call);

/* Limits on a tree's growth. With sums T of its rows' targets and W of their weights, a node scores
 * (|T| - l1)^2 / (W + l2), and a split gains what its children score above their parent. */
typedef struct wb_tree_rules {
    int64_t max_leaves;
    int64_t max_depth;
    int64_t min_rows;
    int64_t features_per_split; /* Drawn for each node. Those that are constant there are free. */
    double min_weight;
    double min_gain;
    double l1;
    double l2;

    /* A category can always be split from the rest. Those with `category_min_rows` are also ranked
     * by T / (W + category_smoothing), and up to `group_size` from either end split off together,
     * if that leaves `group_min_rows` on each side. Among many, `category_l2` adds to `l2`. */
    int64_t category_min_rows;
    int64_t group_size;
    int64_t group_min_rows;
    double category_smoothing;
    double category_l2;
} wb_tree_rules;

/* Gradient boosting of squared error or cross-entropy. One thread uses a booster at a time. */
typedef struct wb_booster wb_booster;

/* Each round sees about a `subsample` share of the rows. `scores` is where the booster keeps the
 * rows' raw scores, which the caller starts off. */
wb_status wb_booster_create(const wb_examples *examples, const wb_tree_rules *rules,
                            double subsample, uint64_t seed, double *scores, wb_booster **out,
                            wb_call *call);

/* Gives the mean loss of the scores, and takes their gradients for the next round. */
wb_status wb_booster_measure(wb_booster *booster, double *loss, wb_call *call);

/* Grows a tree for each output on the last gradients, and adds them to the scores. After a
 * failure, the scores must be started off again. */
wb_status wb_booster_grow(wb_booster *booster, int64_t round, double rate, wb_tree *const *out,
                          wb_call *call);

void wb_booster_release(wb_booster *booster);

/* Independent trees, which split until their leaves are pure and hold means or class shares. */
typedef struct wb_forest {
    wb_examples examples;
    wb_tree_rules rules;
    /* A tree takes each row a Poisson number of times with this mean, up to 1. At 0, once each. */
    double sample_rate;
    uint64_t seed;
} wb_forest;

/* Grows `count` trees from number `first`. A tree depends on its number, but not on the others. */
wb_status wb_forest_grow(const wb_forest *forest, int64_t first, int64_t count, wb_tree *const *out,
                         wb_call *call);

/* Adds tree `number` to the `totals` of the rows that it left out, or of all if none are ever left
 * out, and counts it in their `votes`. */
wb_status wb_forest_vote(const wb_forest *forest, int64_t number, const wb_tree *tree,
                         double *totals, double *votes, wb_call *call);

/* The mean squared error of `totals / votes` over the rows that have any, or NaN if none do. For
 * classes that is the Brier score. Without `votes`, the totals are the predictions. */
wb_status wb_forest_measure(const wb_examples *examples, const double *totals, const double *votes,
                            double *loss, wb_call *call);
