/* A column's distinct values and how often each occurs. Quantiles, ranks, distinct counts, top
 * values and category codes all follow from it. */
#pragma once

#include "frame/column.h"

typedef struct wb_tally {
    int64_t size;    /* Distinct values. */
    uint64_t *keys;  /* Their keys, ascending. For text that is the order of the codes. */
    int64_t *counts; /* Their rows. */
    uint32_t *codes; /* If asked for, each row's position in `keys`, or `size` if it is missing. */
    wb_scratch memory;
} wb_tally;

#define WB_TALLY(name) WB_SCOPED(wb_tally_release) wb_tally name = {0}

/* Codes are limited to columns of fewer than 2^32 rows. */
wb_status wb_tally_column(const wb_column *column, bool with_codes, wb_tally *out, wb_call *call);

void wb_tally_release(wb_tally *tally);

/* Whether value `a` has more rows than `b`, or as many and is the lesser. */
static inline bool wb_tally_is_commoner(const wb_column *column, const wb_tally *tally, int64_t a,
                                        int64_t b) {
    if (tally->counts[a] != tally->counts[b]) {
        return tally->counts[a] > tally->counts[b];
    }
    if (column->storage != WB_TEXT) {
        return a < b;
    }
    return wb_string_compare(wb_column_level(column, wb_key_to_integer(tally->keys[a])),
                             wb_column_level(column, wb_key_to_integer(tally->keys[b]))) < 0;
}
