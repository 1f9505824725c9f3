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

/* Scoring takes contiguous tensors. Labels are int64 and count from zero. `weights` is NULL, or a
 * float64 for each row, finite and not negative. A score is NaN if no row has weight, or if a
 * prediction is NaN. */

/* With more than two classes, each is the mean, where defined, of one class against the rest. */
typedef struct wb_ranking_scores {
    double auc;
    double average_precision;
} wb_ranking_scores;

/* `ratings` is a float64 matrix with a column for each class, or one for the second of two. */
wb_status wb_score_ranking(const wb_tensor *ratings, const wb_tensor *labels,
                           const wb_tensor *weights, wb_ranking_scores *out, wb_call *call);

typedef struct wb_probability_scores {
    double accuracy;
    double log_loss;
} wb_probability_scores;

/* `probabilities` is laid out as `ratings` is. */
wb_status wb_score_probabilities(const wb_tensor *probabilities, const wb_tensor *labels,
                                 const wb_tensor *weights, wb_probability_scores *out,
                                 wb_call *call);

/* A class's precision, recall or F1 is zero where it would divide by zero. */
typedef struct wb_label_scores {
    double accuracy;
    double precision;
    double recall;
    double f1;
} wb_label_scores;

/* The classes that have or are given any row count equally, or each counts by its actual rows. */
enum {
    WB_AVERAGE_MACRO = -1,
    WB_AVERAGE_WEIGHTED = -2
};

/* `average` is one of the above, or else the one class to score. */
wb_status wb_score_labels(const wb_tensor *actual, const wb_tensor *predicted,
                          const wb_tensor *weights, int64_t classes, int64_t average,
                          wb_label_scores *out, wb_call *call);

/* Adds each row's weight to a square float64 `matrix`, at its actual and predicted class. */
wb_status wb_score_confusion(const wb_tensor *actual, const wb_tensor *predicted,
                             const wb_tensor *weights, const wb_tensor *matrix, wb_call *call);

typedef struct wb_value_scores {
    double rmse;
    double mae;
    double r2; /* With several outputs, the mean of theirs. */
} wb_value_scores;

/* Scores contiguous float64 predictions against true values of the same shape. */
wb_status wb_score_values(const wb_tensor *predicted, const wb_tensor *actual,
                          const wb_tensor *weights, wb_value_scores *out, wb_call *call);
