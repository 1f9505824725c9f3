/* Learning from each column of a table of numbers, and rewriting it: scaling and imputing. */
#pragma once

#include "wb_frame.h"
#include "wb_tensor.h"

/* `count` columns of numbers: those of a float `matrix` with any strides or, if that is NULL,
 * `columns`, none of which is text. NaN is missing.
 *
 * Every function here sets the flag in `infinite` of each column where it meets an infinity. The
 * results for that column are then unspecified. */
typedef struct wb_numbers {
    int64_t rows;
    int64_t count;
    const wb_tensor *matrix;
    const wb_column *const *columns;
    bool *infinite;
} wb_numbers;

/* Figures of the rows that are present and have weight. With none, the last four are NaN. */
typedef struct wb_spread {
    double weight;
    double mean;
    double std; /* Dividing by `weight`. */
    double min;
    double max;
} wb_spread;

/* Fills `out` for each column. `weights` is NULL, or finite and not negative for each row. */
wb_status wb_numbers_spread(const wb_numbers *numbers, const double *weights, wb_spread *out,
                            wb_call *call);

/* Gives each column in turn a quantile for each of `shares`, interpolated as NumPy does. Those of
 * a column with no values are NaN. */
wb_status wb_numbers_quantiles(const wb_numbers *numbers, const double *shares, int64_t share_count,
                               double *out, wb_call *call);

/* Each column's commonest value, the least of them on a tie; or NaN if it has none. */
wb_status wb_numbers_modes(const wb_numbers *numbers, double *out, wb_call *call);

/* The functions below fill `out`, a float matrix with any strides that does not overlap the input.
 * It has a row for each row and, unless they say otherwise, a column for each column. */

/* A value becomes `(value - minus) / over * times + plus`, clipped to `low` and `high`. */
typedef struct wb_line {
    double minus;
    double over;
    double times;
    double plus;
    double low;
    double high;
} wb_line;

/* Puts each column through its own line. Missing stays missing. */
wb_status wb_numbers_rescale(const wb_numbers *numbers, const wb_line *lines, const wb_tensor *out,
                             wb_call *call);

/* Gives each column's gaps its value from `fills`. `out` has `flag_count` more columns, which are 1
 * where the columns at the positions `flagged` are missing, and 0 elsewhere. */
wb_status wb_numbers_fill(const wb_numbers *numbers, const double *fills, const int64_t *flagged,
                          int64_t flag_count, const wb_tensor *out, wb_call *call);

/* Each column's `count` quantiles in turn, at shares evenly spaced from 0 to 1. */
typedef struct wb_quantile_scale {
    const double *quantiles;
    int64_t count;
    bool normal; /* Whether shares are expressed as standard normal deviates. */
} wb_quantile_scale;

/* Replaces values by their interpolated shares. One that equals several quantiles gets the middle
 * of their shares, except at either end. Missing stays missing. */
wb_status wb_numbers_to_shares(const wb_numbers *numbers, wb_quantile_scale scale,
                               const wb_tensor *out, wb_call *call);

/* The reverse of `wb_numbers_to_shares`. */
wb_status wb_numbers_from_shares(const wb_numbers *numbers, wb_quantile_scale scale,
                                 const wb_tensor *out, wb_call *call);
