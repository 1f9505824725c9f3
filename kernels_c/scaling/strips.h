/* Walking a table of numbers in strips: a few rows of one column, as contiguous doubles. A kernel
 * written for a strip then serves every layout and width of float. */
#pragma once

#include "runtime/memory.h"
#include "wb_scaling.h"

enum {
    /* In a row-major matrix, few enough that their cache lines last until the next column. */
    WB_STRIP_ROWS = 128
};

typedef struct wb_strip {
    int64_t column;
    int64_t start;
    int64_t count;
    _Alignas(64) double values[WB_STRIP_ROWS]; /* NaN from `count` on. */
} wb_strip;

wb_status wb_numbers_check(const wb_numbers *numbers, wb_call *call);

/* Loads the strip's `values` from the column `source`, and notes any infinity. */
void wb_strip_load(const wb_numbers *numbers, int64_t source, wb_strip *strip);

/* The rows are cut, by their number alone, into segments of this length. */
int64_t wb_segment_rows(const wb_numbers *numbers);

typedef void (*wb_strip_task)(const void *context, wb_strip *strip);

typedef struct wb_walk {
    wb_strip_task task;
    const void *context;
    const wb_tensor *out; /* If not NULL, it gets the values as `task` leaves them. */
    /* Columns to visit a second time, under the numbers that follow the table's own. */
    const int64_t *again;
    int64_t again_count;
} wb_walk;

/* Runs the task on every strip. Within one segment of a column, that is on one thread, in order. */
wb_status wb_numbers_walk(const wb_numbers *numbers, wb_walk walk, wb_call *call);
