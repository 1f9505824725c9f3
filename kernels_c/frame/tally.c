#include "frame/tally.h"

#include <inttypes.h>
#include <math.h>

#include "frame/sort.h"

enum {
    SMALL_RANGE = 4096
};

void wb_tally_release(wb_tally *tally) {
    wb_scratch_release(&tally->memory);
    *tally = (wb_tally){0};
}

/* Loads a block as integers. Returns NULL for floats that are not all modest whole numbers. */
static const int64_t *whole_numbers(const wb_column *column, int64_t start, int64_t count,
                                    int64_t *block) {
    if (column->storage != WB_FLOAT) {
        return wb_column_integers(column, start, count, block);
    }
    const double *values = (const double *)column->values->data + start;
    for (int64_t index = 0; index < count; index++) {
        block[index] = fabs(values[index]) < 0x1p53 ? (int64_t)values[index] : 0;
        if ((double)block[index] != values[index] && wb_column_has(column, start + index)) {
            return NULL;
        }
    }
    return block;
}

/* Whether the values are whole numbers close enough together to be counted in a table. */
static bool find_narrow_range(const wb_column *column, int64_t *low, int64_t *width) {
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (int64_t start = 0; start < column->length; start += WB_BLOCK_ROWS) {
        int64_t count = wb_min(WB_BLOCK_ROWS, column->length - start);
        int64_t block[WB_BLOCK_ROWS];
        const int64_t *values = whole_numbers(column, start, count, block);
        if (!values) {
            return false;
        }
        for (int64_t index = 0; index < count; index++) {
            if (wb_column_has(column, start + index)) {
                least = wb_min(least, values[index]);
                most = wb_max(most, values[index]);
            }
        }
        if (least <= most &&
            (uint64_t)most - (uint64_t)least > (uint64_t)wb_max(SMALL_RANGE, column->length)) {
            return false;
        }
    }
    *low = least;
    *width = least <= most ? most - least + 1 : 0;
    return true;
}

static wb_status tally_by_counting(const wb_column *column, int64_t low, int64_t width,
                                   wb_tally *out, wb_call *call) {
    WB_SCRATCH(scratch);
    int64_t *table;
    WB_TAKE_ZEROED(table, &scratch, width + 1, call);
    for (int64_t start = 0; start < column->length; start += WB_BLOCK_ROWS) {
        int64_t count = wb_min(WB_BLOCK_ROWS, column->length - start);
        int64_t block[WB_BLOCK_ROWS];
        const int64_t *values = whole_numbers(column, start, count, block);
        for (int64_t index = 0; index < count; index++) {
            /* Borrowed values could have changed since the range was found. */
            uint64_t slot = values ? (uint64_t)values[index] - (uint64_t)low : UINT64_MAX;
            if (slot > (uint64_t)width || !wb_column_has(column, start + index)) {
                slot = (uint64_t)width;
            }
            table[slot]++;
            if (out->codes) {
                out->codes[start + index] = (uint32_t)slot;
            }
        }
    }
    WB_TAKE(out->keys, &out->memory, width, call);
    WB_TAKE(out->counts, &out->memory, width, call);
    for (int64_t slot = 0; slot < width; slot++) {
        if (table[slot] > 0) {
            out->keys[out->size] = column->storage == WB_FLOAT
                                       ? wb_key_from_float((double)(low + slot))
                                       : wb_key_from_integer(low + slot);
            out->counts[out->size] = table[slot];
            table[slot] = out->size++;
        }
    }
    table[width] = out->size;
    for (int64_t row = 0; out->codes && row < column->length; row++) {
        out->codes[row] = (uint32_t)table[out->codes[row]];
    }
    return WB_OK;
}

static wb_status tally_by_sorting(const wb_column *column, wb_tally *out, wb_call *call) {
    WB_SCRATCH(scratch);
    uint64_t *keys;
    uint32_t *rows = NULL;
    WB_TRY(wb_column_all_keys(column, &out->memory, &keys, call));
    if (out->codes) {
        WB_TAKE(rows, &scratch, column->length, call);
    }
    int64_t present = column->validity || rows ? 0 : column->length;
    for (int64_t row = present; row < column->length; row++) {
        keys[present] = keys[row];
        if (rows) {
            rows[present] = (uint32_t)row;
        }
        present += wb_column_has(column, row);
    }
    int64_t *counts;
    WB_TAKE(counts, &out->memory, present, call);
    WB_TRY(wb_keys_sort_with(keys, rows, present, (uint64_t *)counts, call));

    int64_t size = 0;
    int64_t run = 0;
    uint64_t previous = 0;
    for (int64_t index = 0; index < present; index++) {
        uint64_t key = keys[index];
        bool is_new = index == 0 || key != previous;
        size += is_new;
        run = is_new ? 1 : run + 1;
        keys[size - 1] = previous = key;
        counts[size - 1] = run;
        if (rows) {
            __builtin_prefetch(out->codes + rows[wb_min(index + 32, present - 1)], 1);
            out->codes[rows[index]] = (uint32_t)(size - 1);
        }
    }
    for (int64_t row = 0; rows && column->validity && row < column->length; row++) {
        if (!wb_column_has(column, row)) {
            out->codes[row] = (uint32_t)size;
        }
    }
    out->size = size;
    out->keys = keys;
    out->counts = counts;
    return WB_OK;
}

wb_status wb_tally_column(const wb_column *column, bool with_codes, wb_tally *out, wb_call *call) {
    if (with_codes) {
        WB_REQUIRE(column->length < UINT32_MAX - 1, call,
                   "ranking is limited to %" PRIu32 " rows, not %" PRId64, UINT32_MAX - 2,
                   column->length);
        WB_TAKE(out->codes, &out->memory, column->length, call);
    }
    int64_t low;
    int64_t width;
    if (find_narrow_range(column, &low, &width)) {
        return tally_by_counting(column, low, width, out, call);
    }
    return tally_by_sorting(column, out, call);
}
