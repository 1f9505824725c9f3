/* Summaries of pieces of a table, which merge into that of the whole. They are plain data, so they
 * can travel between processes, and each starts zeroed as the summary of no rows. */
#pragma once

#include "wb_stats.h"

#define WB_REGISTER_BITS 16
#define WB_REGISTERS 65536

/* The mean is `origin + center + shift`, so that a large one costs the deviations no digits. */
typedef struct wb_dispersion {
    int64_t origin;
    double center;
    double shift;
    double deviation; /* The root of the mean square. */
} wb_dispersion;

/* What is exact of a column, however it is cut up. */
typedef struct wb_outline {
    int64_t count;
    int64_t missing;
    int64_t infinite;
    int64_t zeros;
    uint64_t lowest; /* The keys of the least and the greatest finite value. */
    uint64_t highest;
    wb_dispersion spread;
    double std; /* Kept apart from the deviation, so that a whole column's is rounded only once. */
    double third; /* Central moments, in units of the deviation. */
    double fourth;
    double min_length;
    double total_length;
    double max_length;
    uint8_t *registers; /* The caller's WB_REGISTERS bytes, for HyperLogLog. */
} wb_outline;

/* Distinct values, ascending unless they are text, and the rows that each stands for. */
typedef struct wb_counts {
    wb_column *values;
    wb_column *rows;
} wb_counts;

/* Outlines a column, and counts its values. If a sample of one row in each `*stride` shows it to
 * hold many numbers, the counts are that sample's; otherwise `*stride` is set to one. */
wb_status wb_outline_take(const wb_column *column, int64_t *stride, uint64_t seed, wb_outline *out,
                          wb_counts counts, wb_call *call);

void wb_outline_merge(wb_outline *into, const wb_outline *other);

/* Its estimate of the distinct values, whose standard error is 1.04 over the root of the number of
 * registers. */
double wb_outline_distinct(const wb_outline *outline);

/* The figures that an outline has exactly, and the rest from `counts`, which `top_row` is a row of.
 */
wb_status wb_outline_describe(const wb_outline *outline, wb_counts counts, wb_summary *out,
                              wb_call *call);

/* Adds up two counts of numbers. With a `grain` above one, each run of rarer values becomes its
 * middle one as it reaches that many rows, which moves no rank by more than that. */
wb_status wb_counts_merge(wb_counts first, wb_counts second, int64_t grain, wb_counts out,
                          wb_call *call);

/* Each row's share of the rows that lie below it, going by `counts`, with half of its equals. With
 * `between`, a value that they lack is placed in proportion between its neighbours. */
wb_status wb_counts_rank(wb_counts counts, bool between, const wb_column *column, wb_column *out,
                         wb_call *call);

/* The mutual information of a contingency table, as `wb_stats_mutual_info` gives it. The values of
 * `cells` number them row by row. */
wb_status wb_counts_information(wb_counts cells, int64_t height, int64_t width, bool corrected,
                                double *out, wb_call *call);

/* Two columns, on the rows where both are finite. */
typedef struct wb_comoments {
    int64_t count;
    wb_dispersion spreads[2];
    double correlation; /* Zero where there is none. */
} wb_comoments;

/* Fills the entry of each pair, at `row * (row + 1) / 2 + column` for a column up to the row. */
wb_status wb_comoments_take(const wb_column *const *columns, int64_t count, wb_comoments *out,
                            wb_call *call);

void wb_comoments_merge(wb_comoments *into, const wb_comoments *other, int64_t entries);

/* The `count` by `count` matrix of `wb_stats_pearson`. */
void wb_comoments_correlate(const wb_comoments *pairs, int64_t count, double *out);

/* Adds to each bin of a histogram that of another with the same cuts. */
void wb_bins_merge(wb_bin *into, const wb_bin *other, int64_t count);

/* The `count + 1` encodings of `wb_target_encoding_fit`, from a bin for each category and then one
 * for the missing rows. */
wb_status wb_bins_encode(const wb_bin *bins, int64_t count, double smoothing, double *encodings,
                         wb_call *call);
