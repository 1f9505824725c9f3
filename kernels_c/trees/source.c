#include "trees/source.h"

#include <inttypes.h>

wb_status wb_cuts_check(int64_t rows, int64_t features, const wb_cuts *cuts, wb_call *call) {
    WB_REQUIRE(features >= 1 && features <= INT32_MAX && rows >= 0 && rows <= INT32_MAX, call,
               "trees cannot take a table of %" PRId64 " rows and %" PRId64 " features", rows,
               features);
    for (int64_t feature = 0; feature < features; feature++) {
        WB_REQUIRE(cuts[feature].last >= 1 && cuts[feature].last <= WB_MAX_BINS, call,
                   "a feature cannot have %" PRId64 " bins", cuts[feature].last);
    }
    return WB_OK;
}

wb_status wb_source_check(const wb_source *source, const wb_cuts *cuts, wb_call *call) {
    int64_t rows = source->rows;
    WB_TRY(wb_cuts_check(rows, source->features, cuts, call));
    for (int64_t feature = 0; feature < source->features; feature++) {
        const wb_column *column = wb_source_column(source, feature);
        bool is_text = column && column->storage == WB_TEXT;
        bool has_numbers = !is_text || (source->level_numbers && source->level_numbers[feature]);
        WB_REQUIRE(column ? column->length == rows && has_numbers : source->cells || rows == 0,
                   call, "a feature needs a number for each of %" PRId64 " rows", rows);
    }
    return WB_OK;
}

const double *wb_source_floats(const wb_source *source, int64_t feature, int64_t start,
                               int64_t count, double *block) {
    const wb_column *column = wb_source_column(source, feature);
    if (column && column->storage != WB_TEXT) {
        return wb_column_floats(column, start, count, block);
    }
    for (int64_t row = 0; row < count; row++) {
        block[row] = wb_source_value(source, start + row, feature);
    }
    return block;
}
