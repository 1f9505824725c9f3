/* Numbers about columns. Every figure uses every row, and an undefined one is NaN. */
#pragma once

#include "wb_frame.h"

/* The figures from `mean` on leave out infinities, follow pandas' definitions, and are NaN for
 * text. */
typedef struct wb_summary {
    int64_t count; /* Rows that are not missing. */
    int64_t missing;
    int64_t infinite;
    int64_t distinct;
    int64_t lowest; /* The exact range of integers and booleans. */
    int64_t highest;
    double mean;
    double std;
    double min;
    double q01;
    double q25;
    double median;
    double q75;
    double q99;
    double max;
    double skew;
    double kurtosis;
} wb_summary;

/* Fills one summary for each of `count` columns. */
wb_status wb_stats_describe(const wb_column *const *columns, int64_t count, wb_summary *out,
                            wb_call *call);

/* Up to `limit` of the most frequent values, most frequent first; ties go to the smaller value. */
wb_status wb_stats_top_values(const wb_column *column, int64_t limit, wb_column *out,
                              wb_call *call);

typedef struct wb_bin {
    int64_t rows;
    int64_t target_rows; /* Those of them whose target is finite. */
    double target_mean;
    double target_std;
} wb_bin;

/* Fills `cuts->length + 2` bins, the last of which is for missing rows. `cuts` is stored as
 * `column` is and has no gaps; `target` may be NULL.
 *
 * For numbers the cuts are ascending edges, and bin i holds the values with i edges at or below
 * them. For text they are values taken from `column`: bin i + 1 holds value i, and bin 0 the rest.
 */
wb_status wb_stats_histogram(const wb_column *column, const wb_column *cuts,
                             const wb_column *target, wb_bin *out, wb_call *call);

/* These fill a `count` by `count` matrix for columns of one length that are not text. Each entry
 * uses the rows on which both of its columns are finite. */
wb_status wb_stats_pearson(const wb_column *const *columns, int64_t count, double *out,
                           wb_call *call);
wb_status wb_stats_spearman(const wb_column *const *columns, int64_t count, double *out,
                            wb_call *call);

/* Each column's mutual information with `target` in nats, on the rows that have a target.
 *
 * Numbers with more distinct values than both `bins` and `most_values` are cut into `bins` bins of
 * about equal count, with equal values kept together. A column's missing rows are one more bin.
 * `corrected` subtracts the exact mean over all shuffles of the target, and stops at zero. */
wb_status wb_stats_mutual_info(const wb_column *const *columns, int64_t count,
                               const wb_column *target, int64_t bins, int64_t most_values,
                               bool corrected, double *out, wb_call *call);
