/* Finding the bin of a row, and adding up the target in it. */
#pragma once

#include <math.h>

#include "frame/column.h"
#include "wb_stats.h"

/* The cuts of `wb_stats_histogram`, ready to be searched. */
typedef struct wb_binner {
    const wb_column *column;
    int64_t cut_count;
    uint64_t *cut_keys;
    int32_t *level_bins; /* For text. */
} wb_binner;

wb_status wb_binner_start(const wb_column *column, const wb_column *cuts, wb_scratch *scratch,
                          wb_binner *out, wb_call *call);

/* The bins of at most WB_BLOCK_ROWS rows. */
void wb_binner_place(const wb_binner *binner, int64_t start, int64_t count, int32_t *bins);

/* Targets are measured from an origin, one of their own values, so that the squares keep their
 * digits. */
typedef struct wb_totals {
    int64_t rows;
    int64_t target_rows;
    double sum;
    double squares;
} wb_totals;

/* The first finite value of `target`, which may be NULL; or zero. */
double wb_totals_origin(const wb_column *target);

static inline wb_totals wb_totals_of_row(double target, double origin) {
    double deviation = target - origin;
    return isfinite(target) ? (wb_totals){1, 1, deviation, deviation * deviation}
                            : (wb_totals){.rows = 1};
}

static inline void wb_totals_add(wb_totals *totals, wb_totals part) {
    totals->rows += part.rows;
    totals->target_rows += part.target_rows;
    totals->sum += part.sum;
    totals->squares += part.squares;
}

/* The rows in each of the segments that a column is counted in: whole blocks, by length alone. */
int64_t wb_totals_segment_rows(int64_t length);

/* Adds up `bin_count` bins over the segments, in order. */
void wb_totals_finish(const wb_totals *segments, int64_t segment_count, int64_t bin_count,
                      double origin, wb_bin *out);
