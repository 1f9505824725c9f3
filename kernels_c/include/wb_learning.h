/* Between columns and models: splitting rows, encoding and packing features, and scoring. */
#pragma once

#include "wb_frame.h"
#include "wb_tensor.h"

/* Deals `length` rows into `part_count` parts whose sizes follow `shares`, giving each row's part.
 *
 * `strata` is NULL, or holds codes below `stratum_count` with no gaps; each stratum is then shared
 * out in the same proportions. With `seed_first_part`, part 0 gets a row of every stratum. */
wb_status wb_rows_deal(int64_t length, const wb_column *strata, int64_t stratum_count,
                       const double *shares, int64_t part_count, bool seed_first_part,
                       uint64_t seed, wb_column *out, wb_call *call);

/* Learns each category's shrunken mean of `target`, which is finite on every row.
 *
 * `codes` are below `category_count`, and missing rows are one more category. `encodings` gets
 * `category_count + 2` entries: the categories', the missing rows', and the overall mean. A
 * negative `smoothing` asks for the empirical Bayes weight.
 *
 * If `folds` is not NULL it gives each row's fold, and `out` gets each row's encoding as learned
 * from the other folds alone, the overall mean included. */
wb_status wb_target_encoding_fit(const wb_column *codes, int64_t category_count,
                                 const wb_column *target, double smoothing, const wb_column *folds,
                                 int64_t fold_count, double *encodings, wb_column *out,
                                 wb_call *call);

/* Encodes `column`, whose positions among the categories are `codes`. A value that is not among
 * them gets the overall mean. */
wb_status wb_target_encoding_apply(const wb_column *column, const wb_column *codes,
                                   const double *encodings, int64_t category_count, wb_column *out,
                                   wb_call *call);

/* A column that is not text, and how to turn it into a model's input: missing rows become `fill`,
 * then values are clipped to `low` and `high` and become `(value - center) / scale`. */
typedef struct wb_feature {
    const wb_column *column;
    double fill;
    double low;
    double high;
    double center;
    double scale;
} wb_feature;

/* Fills a contiguous float matrix that has a column for each of `count` features. */
wb_status wb_features_pack(const wb_feature *features, int64_t count, const wb_tensor *matrix,
                           wb_call *call);

typedef struct wb_class_scores {
    double
        auc; /* With more than two classes, the mean over those present of one against the rest. */
    double accuracy;
    double log_loss;
} wb_class_scores;

/* Scores a contiguous float64 matrix of probabilities against one int64 label per row. */
wb_status wb_score_classes(const wb_tensor *probabilities, const wb_tensor *labels,
                           wb_class_scores *out, wb_call *call);

typedef struct wb_value_scores {
    double rmse;
    double mae;
    double r2; /* With several outputs, the mean of theirs. */
} wb_value_scores;

/* Scores contiguous float64 predictions against true values of the same shape. */
wb_status wb_score_values(const wb_tensor *predicted, const wb_tensor *actual, wb_value_scores *out,
                          wb_call *call);
