/* Between values and their positions in a list of distinct values. */
#include <stdlib.h>

#include "frame/dictionary.h"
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

typedef struct search {
    const wb_column *column;
    const wb_column *distinct;
    const uint64_t *distinct_keys; /* For numbers. */
    const int32_t *level_codes;    /* For text: each level's position, or -1. */
    wb_column *codes;
} search;

/* Turns a key of `column` into the equal key of `distinct`, if there is one. */
static bool convert_key(const search *job, uint64_t *key) {
    bool from_float = job->column->storage == WB_FLOAT;
    if (from_float == (job->distinct->storage == WB_FLOAT)) {
        return true;
    }
    double number = wb_key_to_number(job->column->storage, *key);
    if (!(number >= -0x1p63 && number < 0x1p63)) {
        return false;
    }
    int64_t integer = (int64_t)number;
    bool exact = from_float ? (double)integer == number : integer == wb_key_to_integer(*key);
    *key = from_float ? wb_key_from_integer(integer) : wb_key_from_float(number);
    return exact;
}

static int64_t position_of(const search *job, uint64_t key) {
    if (job->level_codes) {
        return job->level_codes[wb_key_to_integer(key)];
    }
    if (!convert_key(job, &key)) {
        return -1;
    }
    int64_t position = wb_keys_rank(job->distinct_keys, job->distinct->length, key) - 1;
    return position >= 0 && job->distinct_keys[position] == key ? position : -1;
}

static wb_status locate_block(void *context, int64_t start, int64_t count, wb_call *call) {
    const search *job = context;
    uint64_t keys[WB_BLOCK_ROWS];
    wb_column_keys(job->column, start, count, keys);
    int64_t *codes = job->codes->values->data;
    for (int64_t row = start; row < start + count; row++) {
        codes[row] = wb_column_has(job->column, row) ? position_of(job, keys[row - start]) : -1;
        if (codes[row] < 0) {
            wb_bitmap_clear(job->codes->validity->data, row);
        }
    }
    return WB_OK;
}

static wb_status match_levels(const wb_column *column, const wb_column *distinct,
                              int32_t *level_codes, wb_call *call) {
    WB_DICTIONARY(known);
    const int32_t *levels = distinct->values->data;
    for (int64_t position = 0; position < distinct->length; position++) {
        int32_t code;
        WB_TRY(wb_dictionary_add(&known, wb_column_level(distinct, levels[position]), &code, call));
        WB_REQUIRE(code == position, call, "the distinct values repeat");
    }
    for (int64_t level = 0; level < column->level_count; level++) {
        level_codes[level] = wb_dictionary_find(&known, wb_column_level(column, level));
    }
    return WB_OK;
}

wb_status wb_column_locate(const wb_column *column, const wb_column *distinct, wb_column *codes,
                           wb_call *call) {
    WB_REQUIRE((column->storage == WB_TEXT) == (distinct->storage == WB_TEXT), call,
               "text matches only text");
    WB_REQUIRE(distinct->missing == 0, call, "a distinct value cannot be missing");
    WB_SCRATCH(scratch);
    int32_t *level_codes = NULL;
    uint64_t *distinct_keys = NULL;
    if (column->storage == WB_TEXT) {
        WB_TAKE(level_codes, &scratch, column->level_count, call);
        WB_TRY(match_levels(column, distinct, level_codes, call));
    } else {
        WB_TRY(wb_column_all_keys(distinct, &scratch, &distinct_keys, call));
    }
    WB_TRY(wb_column_start(WB_INT, column->length, codes, call));
    search job = {column, distinct, distinct_keys, level_codes, codes};
    WB_TRY(wb_blocks_run(column->length, locate_block, &job, call));
    wb_column_finish(codes);
    return WB_OK;
}
