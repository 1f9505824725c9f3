/* Row-wise operations on particular kinds of value: conversions, text and the calendar. Missing
 * stays missing. */
#pragma once

#include "wb_frame.h"

/* Converts among booleans, integers and floats. Anything but zero is true. A value that the new
 * storage cannot hold exactly is WB_INVALID, unless `rounding` allows the nearest. */
wb_status wb_column_convert(const wb_column *column, wb_storage storage, bool rounding,
                            wb_column *out, wb_call *call);

/* Rounds integers or floats to `decimals` places, or to tens, hundreds and so on if that is
 * negative. Halves go to the even neighbour, as in NumPy. Integers are exact, or WB_OVERFLOW. */
wb_status wb_column_round(const wb_column *column, int64_t decimals, wb_column *out, wb_call *call);

/* For each row, how many of the ascending `edges`, stored as it is, are at or below it. */
wb_status wb_column_bin(const wb_column *column, const wb_column *edges, wb_column *out,
                        wb_call *call);

typedef enum wb_text_operation {
    WB_TEXT_LENGTH, /* In code points. */
    WB_TEXT_CONTAINS,
    WB_TEXT_STARTS_WITH,
    WB_TEXT_ENDS_WITH,
    WB_TEXT_STRIP,     /* Removes the characters of `pattern` from both ends. */
    WB_TEXT_REPLACE,   /* Replaces every `pattern` by `replacement`. */
    WB_TEXT_SPLIT,     /* Part `part`, counted from the end if negative, or missing. */
    WB_TEXT_TRANSLATE, /* Replaces each character found in `pattern` by that row of `replacement`.
                        */
} wb_text_operation;

/* `pattern` and `replacement` are text columns with no gaps, of one row except for translation, or
 * NULL where the operation has no use for them. The work is done once per distinct text. */
wb_status wb_text_apply(wb_text_operation operation, const wb_column *column,
                        const wb_column *pattern, const wb_column *replacement, int64_t part,
                        wb_column *out, wb_call *call);

typedef enum wb_date_part {
    WB_YEAR,
    WB_QUARTER,
    WB_MONTH,
    WB_WEEK, /* As ISO 8601 numbers them. */
    WB_DAY,
    WB_WEEKDAY, /* Monday is zero. */
    WB_DAY_OF_YEAR,
    WB_HOUR,
    WB_MINUTE,
    WB_SECOND,
} wb_date_part;

/* A part of times that count ticks since 1970, in the proleptic Gregorian calendar. */
wb_status wb_times_part(wb_date_part part, const wb_column *column, int64_t ticks_per_second,
                        wb_column *out, wb_call *call);
