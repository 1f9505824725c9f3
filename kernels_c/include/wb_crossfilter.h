/* Counting the rows of a selection again and again, as a brush moves.
 *
 * A selection is a boolean column, whose missing rows are not selected, or NULL for all rows. */
#pragma once

#include "wb_stats.h"

#define WB_MAX_PLACES 255

/* The bin of each row of a column, in one byte. */
typedef struct wb_places {
    int64_t length;
    int64_t bin_count;
    wb_buffer *bins;
} wb_places;

/* Drops the buffer and zeroes the places, so releasing twice is harmless. */
void wb_places_release(wb_places *places);

/* Places each row among the bins of `wb_stats_histogram`: at most WB_MAX_PLACES of them. */
wb_status wb_places_find(const wb_column *column, const wb_column *cuts, wb_places *out,
                         wb_call *call);

/* The histograms of the selected rows of `count` columns of one length, one after another in
 * `out`. `target` is as for `wb_stats_histogram`. */
wb_status wb_places_count(const wb_places *const *columns, int64_t count,
                          const wb_column *selection, const wb_column *target, wb_bin *out,
                          wb_call *call);

/* The selected rows in each pair of bins: `out` has a row for each bin of `down`. */
wb_status wb_places_cross(const wb_places *across, const wb_places *down,
                          const wb_column *selection, int64_t *out, wb_call *call);

/* How many rows are selected. `selection` is required. */
wb_status wb_selection_count(const wb_column *selection, int64_t *out, wb_call *call);

/* The positions of up to `count` selected rows, after the first `skip` of them. The rows are taken
 * in `order`, which lists positions, or as they stand if that is NULL. `selection` is required. */
wb_status wb_selection_window(const wb_column *selection, const wb_column *order, int64_t skip,
                              int64_t count, wb_column *out, wb_call *call);

/* Cuts the positions in `rows` into `strips` runs, of which run i starts at i * length / strips,
 * and counts each column's missing rows in each: `out` has a row for each column. */
wb_status wb_columns_count_gaps(const wb_column *const *columns, int64_t count,
                                const wb_column *rows, int64_t strips, int64_t *out, wb_call *call);
