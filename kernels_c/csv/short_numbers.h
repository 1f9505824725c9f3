/* The commonest numbers, parsed eight digits at a time in one register. */
#pragma once

#include "csv/records.h"
#include "runtime/dispatch.h"

/* Each reads up to `count` fields that are `stride` apart, and returns how many it read: it stops
 * at the first that is at all unusual, which the functions of spellings.h then judge. They load
 * whole words, so `text` must be followed by at least 16 readable bytes. */
typedef struct wb_short_number_loops {
    /* An optional minus and up to eight digits. */
    int64_t (*integers)(const char *text, const wb_csv_field *fields, int64_t stride, int64_t count,
                        int64_t *out);
    /* An optional minus, up to seven digits, the decimal mark, and up to eight more. */
    int64_t (*floats)(const char *text, const wb_csv_field *fields, int64_t stride, int64_t count,
                      char decimal, double *out);
} wb_short_number_loops;

WB_DECLARE_VARIANTS(wb_short_number_loops, wb_short_numbers);
