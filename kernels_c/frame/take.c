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

static wb_status gather_block(void *context, int64_t start, int64_t count, wb_call *call) {
    const gather *job = context;
    const wb_column source = *job->source;
    const int64_t *rows = job->rows->values->data;
    const void *from = source.values->data;
    void *to = job->out->values->data;
    for (int64_t index = start; index < start + count; index++) {
        int64_t row = rows[index];
        bool present = wb_column_has(job->rows, index);
        if (present && (row < 0 || row >= source.length)) {
            return wb_call_fail(call, WB_INDEX, "there is no row %" PRId64 " among %" PRId64, row,
                                source.length);
        }
        present = present && wb_column_has(&source, row);
        if (!present) {
            wb_bitmap_clear(job->out->validity->data, index);
        }
        if (source.storage == WB_TEXT) {
            ((int32_t *)to)[index] = present ? ((const int32_t *)from)[row] : 0;
        } else if (source.storage != WB_BOOL) {
            ((uint64_t *)to)[index] = present ? ((const uint64_t *)from)[row] : 0;
        } else if (present && wb_bitmap_get(from, row)) {
            wb_bitmap_set(to, index);
        }
    }
    return WB_OK;
}

wb_status wb_columns_take(const wb_column *const *columns, int64_t count, const wb_column *rows,
                          wb_column *const *out, wb_call *call) {
    WB_REQUIRE(rows->storage == WB_INT, call, "row positions are integers");
    for (int64_t index = 0; index < count; index++) {
        gather job = {columns[index], rows, out[index]};
        WB_TRY(wb_column_start(job.source->storage, rows->length, job.out, call));
        wb_column_share_levels(job.out, job.source);
        WB_TRY(wb_blocks_run(rows->length, gather_block, &job, call));
        wb_column_finish(job.out);
    }
    return WB_OK;
}
