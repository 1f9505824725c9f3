/* A column's distinct values in order, and each row's position among them. */
#include <stdlib.h>

#include "frame/tally.h"

typedef struct numbered_string {
    wb_string string;
    uint64_t key;
    int64_t position;
} numbered_string;

static int compare_numbered(const void *a, const void *b) {
    return wb_string_compare(((const numbered_string *)a)->string,
                             ((const numbered_string *)b)->string);
}

/* Puts the keys of a text tally in the order of their strings; `moved_to` says where each went. */
static wb_status sort_levels(const wb_column *column, wb_tally *tally, int64_t *moved_to,
                             wb_call *call) {
    WB_SCRATCH(scratch);
    numbered_string *levels;
    WB_TAKE(levels, &scratch, tally->size, call);
    for (int64_t position = 0; position < tally->size; position++) {
        uint64_t key = tally->keys[position];
        levels[position] =
            (numbered_string){wb_column_level(column, wb_key_to_integer(key)), key, position};
    }
    qsort(levels, (size_t)tally->size, sizeof *levels, compare_numbered);
    for (int64_t position = 0; position < tally->size; position++) {
        tally->keys[position] = levels[position].key;
        moved_to[levels[position].position] = position;
    }
    return WB_OK;
}

wb_status wb_column_factorize(const wb_column *column, wb_column *distinct, wb_column *codes,
                              wb_call *call) {
    WB_TALLY(tally);
    WB_TRY(wb_tally_column(column, true, &tally, call));
    int64_t *moved_to = NULL;
    if (column->storage == WB_TEXT) {
        WB_TAKE_ZEROED(moved_to, &tally.memory, tally.size + 1, call);
        WB_TRY(sort_levels(column, &tally, moved_to, call));
    }
    WB_TRY(wb_column_from_keys(column, tally.keys, tally.size, distinct, call));
    WB_TRY(wb_column_start(WB_INT, column->length, codes, call));
    int64_t *values = codes->values->data;
    for (int64_t row = 0; row < column->length; row++) {
        values[row] = moved_to ? moved_to[tally.codes[row]] : tally.codes[row];
        if (tally.codes[row] == tally.size) {
            wb_bitmap_clear(codes->validity->data, row);
        }
    }
    wb_column_finish(codes);
    return WB_OK;
}
