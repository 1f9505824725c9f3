/* How well one column, or two, foretell a target. */
#pragma once

#include "wb_frame.h"

#define WB_MAX_SCREENED_LEVELS 20

/* A way to line rows up: by category, by a number, or by a number within each category. Either
 * member may be NULL, but not both. Rows on which one is missing are left out. */
typedef struct wb_lineup {
    const wb_column *categories;
    const wb_column *numbers;
} wb_lineup;

/* Predicts each of `outcomes` on each row from the other rows near it in a lineup. Outcomes are
 * booleans, or finite numbers of about one in size, with no gaps.
 *
 * `errors` gets the sum of squared errors, and `variations` that about the mean, both as a matrix
 * with a row per lineup. `rows` gets how many rows each lineup has.
 *
 * No row sees its own outcome. Rows that share a rare number cannot vouch for each other either, so
 * copies and repeated subjects do not make a number look like a predictor. */
wb_status wb_lineups_score(const wb_lineup *lineups, int64_t count,
                           const wb_column *const *outcomes, int64_t outcome_count, double *errors,
                           double *variations, double *rows, wb_call *call);

/* The same for two columns of numbers at once, neither with gaps, by trees that were grown without
 * the row and without any that shares both its numbers. `errors` and `variations` get one row. */
wb_status wb_plane_score(const wb_column *first, const wb_column *second,
                         const wb_column *const *outcomes, int64_t outcome_count, double *errors,
                         double *variations, wb_call *call);

/* A rough, quick measure of what each pair of columns adds to the better of the two, for a few
 * hundred rows in random order.
 *
 * `levels` hold codes below WB_MAX_SCREENED_LEVELS with no gaps, and `numbers` the same columns'
 * values, or NULL for categories. Each row has one outcome, `outcome_of`, whose value is `amounts`;
 * its other outcomes are zero. `out` has an entry for each pair, in the order (1, 0), (2, 0),
 * (2, 1) and so on: the least share of the better column's error that the pair leaves. */
wb_status wb_pairs_screen(const wb_column *const *levels, const wb_column *const *numbers,
                          int64_t count, const wb_column *outcome_of, int64_t outcome_count,
                          const wb_column *amounts, wb_column *out, wb_call *call);
