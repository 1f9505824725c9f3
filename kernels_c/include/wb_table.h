/* Operations that relate a column's rows to each other, or to another table's: ordering, grouping,
 * joining and windows. Most give row positions, which `wb_columns_take` then applies to any column.
 * Tables here have fewer than 2^31 rows. */
#pragma once

#include "wb_frame.h"

/* The rows in the order of `keys`, none of which is text. Ties keep their order, and missing rows
 * come last in either direction. */
wb_status wb_columns_order(const wb_column *const *keys, const bool *descending, int64_t count,
                           wb_column *rows, wb_call *call);

typedef enum wb_ties {
    WB_TIES_AVERAGE,
    WB_TIES_MIN,
    WB_TIES_MAX,
    WB_TIES_DENSE,
    WB_TIES_FIRST,
} wb_ties;

/* Ranks from one of a column that is not text: floats for WB_TIES_AVERAGE, otherwise integers. */
wb_status wb_column_rank(const wb_column *column, wb_ties ties, bool descending, wb_column *out,
                         wb_call *call);

/* Numbers the distinct combinations of `keys` in order of first appearance, with missing as a value
 * like any other. `groups` gets each row's number, and `firsts` each number's first row.
 *
 * If `probes` is not NULL it holds as many columns of another table, and `matches` gets the number
 * of each of its rows. That is missing where the row has a gap, or is not found. Text matches text,
 * and integers match equal floats. */
wb_status wb_columns_group(const wb_column *const *keys, const wb_column *const *probes,
                           int64_t count, wb_column *groups, wb_column *firsts, wb_column *matches,
                           wb_call *call);

/* Pairs each left row with every right row of the group that it `matches`, in the order of the left
 * rows and then the right. With `keep_unmatched`, other left rows pair with a missing one. */
wb_status wb_groups_pair(const wb_column *matches, const wb_column *groups, int64_t group_count,
                         bool keep_unmatched, wb_column *left_rows, wb_column *right_rows,
                         wb_call *call);

typedef enum wb_reduction {
    WB_COUNT,
    WB_SUM, /* Exact for integers and booleans, or WB_OVERFLOW. Zero if there are no values. */
    WB_MEAN,
    WB_STD,
    WB_QUANTILE,
    /* These give the row at which the value is found. */
    WB_FIRST,
    WB_LAST,
    WB_MIN,
    WB_MAX,
} wb_reduction;

/* One figure for each group, from its rows that are not missing. `groups` may be NULL, for one
 * group of all rows. `share` is the quantile's. Text allows only WB_COUNT, WB_FIRST and WB_LAST. */
wb_status wb_groups_reduce(wb_reduction reduction, double share, const wb_column *column,
                           const wb_column *groups, int64_t group_count, wb_column *out,
                           wb_call *call);

/* For each row, the reduction of the rows up to it: WB_SUM, or the row of WB_MIN or WB_MAX, each
 * missing where the row is. WB_LAST gives the nearest row at or before it that is not missing, and
 * WB_FIRST the nearest at or after it. */
wb_status wb_column_accumulate(wb_reduction reduction, const wb_column *column, wb_column *out,
                               wb_call *call);

/* For each row, the WB_SUM, WB_MEAN, WB_STD, WB_MIN or WB_MAX, as a float, of the `window` rows
 * that end with it; missing if fewer than `least` of them are present. */
wb_status wb_column_roll(wb_reduction reduction, const wb_column *column, int64_t window,
                         int64_t least, wb_column *out, wb_call *call);

/* The rows of `count` columns of one storage, one after another. */
wb_status wb_columns_concat(const wb_column *const *parts, int64_t count, wb_column *out,
                            wb_call *call);

/* `yes` where `mask` is true, and `no` where it is false or missing. They share a storage, and a
 * column of one row stands for a scalar. */
wb_status wb_column_choose(const wb_column *mask, const wb_column *yes, const wb_column *no,
                           wb_column *out, wb_call *call);
