/* A column's distinct values in order, and each row's position among them. */
#include "frame/sort.h"
#include "frame/tally.h"

enum {
    KEY_BYTES = 7
};

/* The next bytes of a text, and then how many of them there are, as one key. */
static uint64_t prefix_key(wb_string text, int64_t depth) {
    int64_t size = wb_min(KEY_BYTES, text.size - depth);
    uint64_t key = (uint64_t)size;
    for (int64_t at = 0; at < size; at++) {
        key |= (uint64_t)(uint8_t)text.bytes[depth + at] << (56 - 8 * at);
    }
    return key;
}

typedef struct stretch {
    int64_t start;
    int64_t count;
    int64_t depth;
} stretch;

/* Puts the keys of a text tally in the order of their strings; `moved_to` says where each went. It
 * sorts by a few bytes at a time, going deeper only where those are equal. */
static wb_status sort_levels(const wb_column *column, wb_tally *tally, int64_t *moved_to,
                             wb_call *call) {
    WB_SCRATCH(scratch);
    uint64_t *keys;
    uint32_t *order;
    stretch *pending;
    WB_TAKE(keys, &scratch, tally->size, call);
    WB_TAKE(order, &scratch, tally->size, call);
    WB_TAKE(pending, &scratch, tally->size / 2 + 1, call);
    for (int64_t position = 0; position < tally->size; position++) {
        order[position] = (uint32_t)position;
    }
    pending[0] = (stretch){0, tally->size, 0};
    for (int64_t waiting = 1; waiting > 0;) {
        stretch next = pending[--waiting];
        int64_t end = next.start + next.count;
        for (int64_t at = next.start; at < end; at++) {
            wb_string text = wb_column_level(column, wb_key_to_integer(tally->keys[order[at]]));
            keys[at] = prefix_key(text, next.depth);
        }
        WB_TRY(wb_call_check(call));
        WB_TRY(wb_keys_sort(keys + next.start, order + next.start, next.count, call));
        for (int64_t first = next.start, at = first + 1; at <= end; at++) {
            if (at == end || keys[at] != keys[first]) {
                if (at - first > 1) {
                    pending[waiting++] = (stretch){first, at - first, next.depth + KEY_BYTES};
                }
                first = at;
            }
        }
    }
    for (int64_t position = 0; position < tally->size; position++) {
        keys[position] = tally->keys[order[position]];
        moved_to[order[position]] = position;
    }
    memcpy(tally->keys, keys, (size_t)tally->size * sizeof *keys);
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
