/* Figures of a list of values, which both whole columns and their merged summaries go through. */
#pragma once

#include "frame/tally.h"
#include "wb_summaries.h"

/* Fills a summary from the tally of `column`, or of its distinct values, leaving `missing` zero. */
void wb_tally_describe(const wb_column *column, const wb_tally *tally, wb_summary *out);

/* Fills the moments of an outline whose range is set, from finite keys in any order. Without
 * `counts`, each stands for one row. */
void wb_outline_measure(wb_storage storage, const uint64_t *keys, const int64_t *counts,
                        int64_t size, wb_outline *out);

/* Fills the mean, the standard deviation, the skew and the kurtosis. */
void wb_outline_finish(const wb_outline *outline, wb_summary *out);

/* A tally that borrows the rows of `counts`. */
wb_status wb_tally_of_counts(wb_counts counts, wb_tally *out, wb_call *call);

/* Moves `into`, of `ours` rows, to the spread of those and `other`'s together. Gives how far the
 * other's mean lay above its own. */
long double wb_dispersion_merge(wb_dispersion *into, int64_t ours, wb_dispersion other,
                                int64_t theirs);
