/* Numbers about columns. Every figure uses every row, and an undefined one is NaN. */
#pragma once

#include "wb_frame.h"

#define WB_MAX_NEIGHBOURS 64

/* The figures from `mean` on leave out infinities, follow pandas' definitions, and are NaN for
 * text. */
typedef struct wb_summary {
    int64_t count; /* Rows that are not missing. */
    int64_t missing;
    int64_t infinite;
    int64_t distinct;
    int64_t zeros;
    int64_t outliers; /* More than 1.5 times the interquartile range outside it. */
    /* Rows beyond a gap in the values of over five times that range, and of over twice the distance
     * from the median to the gap. */
    int64_t isolated;
    int64_t top_row; /* One with the commonest value, the least of them on a tie; or -1. */
    int64_t top_count;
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
    double min_length; /* Of text, in code points; otherwise NaN. */
    double mean_length;
    double max_length;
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

/* Kendall's tau-b, likewise. As in pandas, the diagonal is one wherever a column has a value. `z`
 * gets each entry in standard errors under independence, and `tied` whether its rows have ties. */
wb_status wb_stats_kendall(const wb_column *const *columns, int64_t count, double *out, double *z,
                           bool *tied, wb_call *call);

/* For each pair of boolean columns with no gaps, the rows on which both are true. */
wb_status wb_stats_overlaps(const wb_column *const *masks, int64_t count, double *out,
                            wb_call *call);

/* Fills the entries of a `count` by `count` matrix in which at least one column is text or boolean,
 * each from the rows on which both are present and finite, and leaves the others alone.
 *
 * Two such columns get Cramer's V, and one with a number gets the correlation ratio; both are
 * corrected for bias. A column whose values hardly repeat gets zero, and a constant NaN. */
wb_status wb_stats_association(const wb_column *const *columns, int64_t count, double *out,
                               wb_call *call);

/* The Kolmogorov-Smirnov distance between two columns of one storage that is not text. */
wb_status wb_stats_distance(const wb_column *a, const wb_column *b, double *out, wb_call *call);

/* Each column's mutual information with `target` in nats, on the rows that have a target.
 *
 * Numbers with more distinct values than both `bins` and `most_values` are cut into `bins` bins of
 * about equal count, with equal values kept together. A column's missing rows are one more bin.
 * `corrected` subtracts the exact mean over all shuffles of the target, and stops at zero. */
wb_status wb_stats_mutual_info(const wb_column *const *columns, int64_t count,
                               const wb_column *target, int64_t bins, int64_t most_values,
                               bool corrected, double *out, wb_call *call);

/* The same from each row's `neighbours` nearest, for a target with no gaps.
 *
 * Text, and numbers with at most `most_values` distinct values, are classes, and so are a column's
 * missing rows. A column that is classes when the target is too gets NaN, to be counted instead. */
wb_status wb_stats_neighbour_info(const wb_column *const *columns, int64_t count,
                                  const wb_column *target, int neighbours, int64_t most_values,
                                  double *out, wb_call *call);
