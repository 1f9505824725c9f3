/* Pearson's correlation of anything that can be loaded as floats, such as values or ranks. */
#pragma once

#include "frame/column.h"

typedef struct wb_variables {
    int64_t count;
    int64_t length;
    /* At most WB_BLOCK_ROWS rows of one variable, either in place or written to `block`. */
    const double *(*load)(const void *context, int64_t variable, int64_t start, int64_t count,
                          double *block);
    const void *context;
    bool complete; /* A hint that no value is missing. Infinities may still turn up. */
} wb_variables;

/* Fills the `count` by `count` matrix, each entry from the rows on which both are finite. */
wb_status wb_pearson_matrix(const wb_variables *variables, double *out, wb_call *call);

/* Fails unless the columns are of one length and none is text. */
wb_status wb_correlation_check(const wb_column *const *columns, int64_t count, wb_call *call);

/* Whether none of the columns has a missing row. */
bool wb_columns_are_complete(const wb_column *const *columns, int64_t count);
