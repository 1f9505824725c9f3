/* Reading features before they are binned. */
#pragma once

#include <math.h>

#include "frame/column.h"
#include "wb_trees.h"

wb_status wb_cuts_check(int64_t rows, int64_t features, const wb_cuts *cuts, wb_call *call);

wb_status wb_source_check(const wb_source *source, const wb_cuts *cuts, wb_call *call);

static inline const wb_column *wb_source_column(const wb_source *source, int64_t feature) {
    return source->columns ? source->columns[feature] : NULL;
}

static inline double wb_source_cell(const wb_source *source, int64_t row, int64_t feature) {
    const char *cells = source->cells;
    const void *cell = cells + row * source->strides[0] + feature * source->strides[1];
    return source->is_single ? *(const float *)cell : *(const double *)cell;
}

/* NaN if it is missing. */
static inline double wb_source_value(const wb_source *source, int64_t row, int64_t feature) {
    const wb_column *column = wb_source_column(source, feature);
    if (!column) {
        return wb_source_cell(source, row, feature);
    }
    if (!wb_column_has(column, row)) {
        return NAN;
    }
    const void *values = column->values->data;
    switch (column->storage) {
    case WB_FLOAT:
        return ((const double *)values)[row];
    case WB_INT:
        return (double)((const int64_t *)values)[row];
    case WB_TEXT:
        return source->level_numbers[feature][((const int32_t *)values)[row]];
    default:
        return wb_bitmap_get(values, row);
    }
}

/* As `wb_column_floats`. */
const double *wb_source_floats(const wb_source *source, int64_t feature, int64_t start,
                               int64_t count, double *block);

/* A code that is not among the categories counts as missing. */
static inline uint16_t wb_cuts_bin_of_code(const wb_cuts *cuts, double code) {
    return code >= 0 && code < (double)cuts->last ? (uint16_t)((int64_t)code + 1) : 0;
}
