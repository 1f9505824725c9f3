/* Choosing rows by position. */
#include <inttypes.h>

#include "frame/column.h"

static uint64_t true_bits(const wb_column *mask, int64_t word) {
    uint64_t bits = ((const uint64_t *)mask->values->data)[word];
    return mask->validity ? bits & ((const uint64_t *)mask->validity->data)[word] : bits;
}

wb_status wb_column_find_true(const wb_column *mask, wb_column *out, wb_call *call) {
    WB_REQUIRE(mask->storage == WB_BOOL, call, "a mask holds booleans");
    int64_t words = wb_bitmap_words(mask->length);
    int64_t count = 0;
    for (int64_t word = 0; word < words; word++) {
        count += __builtin_popcountll(true_bits(mask, word));
    }
    WB_TRY(wb_column_start(WB_INT, count, out, call));
    int64_t *next = out->values->data;
    for (int64_t word = 0; word < words; word++) {
        for (uint64_t bits = true_bits(mask, word); bits; bits &= bits - 1) {
            *next++ = 64 * word + __builtin_ctzll(bits);
        }
    }
    wb_column_finish(out);
    return WB_OK;
}

wb_status wb_column_sequence(int64_t start, int64_t step, int64_t length, wb_column *out,
                             wb_call *call) {
    WB_TRY(wb_column_start(WB_INT, length, out, call));
    int64_t *values = out->values->data;
    for (int64_t row = 0; row < length; row++) {
        values[row] = start;
        if (row + 1 < length && __builtin_add_overflow(start, step, &start)) {
            return wb_call_fail(call, WB_OVERFLOW, "the sequence leaves the 64-bit range");
        }
    }
    wb_column_finish(out);
    return WB_OK;
}

typedef struct gather {
    const wb_column *source;
    const wb_column *rows;
    wb_column *out;
} gather;

/* A negative row is missing, and gets a zero. */
static inline void copy_row(const wb_column *source, int64_t row, void *to, int64_t index) {
    const void *from = source->values->data;
    if (source->storage == WB_TEXT) {
        ((int32_t *)to)[index] = row < 0 ? 0 : ((const int32_t *)from)[row];
    } else if (source->storage != WB_BOOL) {
        ((uint64_t *)to)[index] = row < 0 ? 0 : ((const uint64_t *)from)[row];
    } else if (row >= 0 && wb_bitmap_get(from, row)) {
        wb_bitmap_set(to, index);
    }
}

static wb_status gather_block(void *context, int64_t start, int64_t count, wb_call *call) {
    enum {
        LOOKAHEAD = 32
    };
    const gather *job = context;
    const wb_column source = *job->source;
    const wb_column positions = *job->rows;
    int64_t block[WB_BLOCK_ROWS];
    const int64_t *rows = wb_column_integers(&positions, start, count, block);
    void *to = job->out->values->data;
    uintptr_t from = (uintptr_t)source.values->data;
    uintptr_t item_size = source.storage == WB_BOOL ? 0 : source.storage == WB_TEXT ? 4 : 8;
    for (int64_t index = 0; index < count; index++) {
        uintptr_t later = (uintptr_t)rows[wb_min(index + LOOKAHEAD, count - 1)];
        __builtin_prefetch((const void *)(from + later * item_size));
        int64_t row = rows[index];
        bool present = wb_column_has(&positions, start + index);
        if (present && (row < 0 || row >= source.length)) {
            return wb_call_fail(call, WB_INDEX, "there is no row %" PRId64 " among %" PRId64, row,
                                source.length);
        }
        if (!present || !wb_column_has(&source, row)) {
            wb_bitmap_clear(job->out->validity->data, start + index);
            row = -1;
        }
        copy_row(&source, row, to, start + index);
    }
    return WB_OK;
}

wb_status wb_column_take(const wb_column *column, const wb_column *rows, wb_column *out,
                         wb_call *call) {
    WB_REQUIRE(rows->storage == WB_INT || rows->storage == WB_TEXT, call,
               "row positions are integers");
    WB_TRY(wb_column_start(column->storage, rows->length, out, call));
    wb_column_share_levels(out, column);
    WB_TRY(wb_blocks_run(rows->length, gather_block, &(gather){column, rows, out}, call));
    wb_column_finish(out);
    return WB_OK;
}

wb_status wb_columns_take(const wb_column *const *columns, int64_t count, const wb_column *rows,
                          wb_column *const *out, wb_call *call) {
    for (int64_t index = 0; index < count; index++) {
        WB_TRY(wb_column_take(columns[index], rows, out[index], call));
    }
    return WB_OK;
}
