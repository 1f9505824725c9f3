#include "frame/column.h"

#include <math.h>

#include "runtime/pool.h"

void wb_column_release(wb_column *column) {
    wb_buffer_release(column->values);
    wb_buffer_release(column->validity);
    wb_buffer_release(column->offsets);
    wb_buffer_release(column->bytes);
    *column = (wb_column){0};
}

wb_status wb_bitmap_allocate(int64_t length, bool set, wb_buffer **out, wb_call *call) {
    int64_t count = wb_bitmap_words(length);
    WB_TRY(wb_buffer_allocate(count, sizeof(uint64_t), out, call));
    uint64_t *words = (*out)->data;
    for (int64_t word = 0; word < count; word++) {
        words[word] = set ? wb_bitmap_span(length, word) : 0;
    }
    return WB_OK;
}

wb_status wb_column_start(wb_storage storage, int64_t length, wb_column *out, wb_call *call) {
    WB_REQUIRE(length >= 0, call, "a column's length cannot be negative");
    out->storage = storage;
    out->length = length;
    if (storage == WB_BOOL) {
        WB_TRY(wb_bitmap_allocate(length, false, &out->values, call));
    } else {
        int64_t item_size = storage == WB_TEXT ? sizeof(int32_t) : sizeof(int64_t);
        WB_TRY(wb_buffer_allocate(length, item_size, &out->values, call));
    }
    return wb_bitmap_allocate(length, true, &out->validity, call);
}

wb_status wb_column_start_like(const wb_column *like, wb_storage storage, wb_column *out,
                               wb_call *call) {
    WB_TRY(wb_column_start(storage, like->length, out, call));
    if (like->validity) {
        memcpy(out->validity->data, like->validity->data, (size_t)out->validity->size);
    }
    return WB_OK;
}

wb_status wb_table_check(const wb_column *const *columns, int64_t count, wb_call *call) {
    WB_REQUIRE(count >= 1, call, "at least one column is needed");
    for (int64_t index = 0; index < count; index++) {
        WB_REQUIRE(columns[index]->length == columns[0]->length, call,
                   "the columns are not of one length");
    }
    WB_REQUIRE(columns[0]->length < INT32_MAX, call, "this operation is limited to 2^31 rows");
    return WB_OK;
}

void wb_column_finish(wb_column *column) {
    const uint64_t *words = column->validity->data;
    column->missing = column->length;
    for (int64_t word = 0; word < wb_bitmap_words(column->length); word++) {
        column->missing -= words[word] == UINT64_MAX ? 64 : __builtin_popcountll(words[word]);
    }
    if (column->missing == 0) {
        wb_buffer_release(column->validity);
        column->validity = NULL;
    }
}

void wb_column_share_levels(wb_column *column, const wb_column *source) {
    column->level_count = source->level_count;
    column->offsets = wb_buffer_retain(source->offsets);
    column->bytes = wb_buffer_retain(source->bytes);
}

const int64_t *wb_column_integers(const wb_column *column, int64_t start, int64_t count,
                                  int64_t *block) {
    const void *values = column->values->data;
    if (column->storage == WB_BOOL) {
        for (int64_t index = 0; index < count; index++) {
            block[index] = wb_bitmap_get(values, start + index);
        }
        return block;
    }
    if (column->storage == WB_TEXT) {
        for (int64_t index = 0; index < count; index++) {
            block[index] = ((const int32_t *)values)[start + index];
        }
        return block;
    }
    return (const int64_t *)values + start;
}

static void blank_missing(const wb_column *column, int64_t start, int64_t count, double *block) {
    const uint64_t *words = column->validity->data;
    for (int64_t word = start / 64; word < wb_bitmap_words(start + count); word++) {
        for (uint64_t gaps = ~words[word]; gaps; gaps &= gaps - 1) {
            int64_t index = 64 * word + __builtin_ctzll(gaps) - start;
            if (index >= 0 && index < count) {
                block[index] = NAN;
            }
        }
    }
}

const double *wb_column_floats(const wb_column *column, int64_t start, int64_t count,
                               double *block) {
    const void *values = column->values->data;
    if (column->storage == WB_FLOAT) {
        if (!column->validity) {
            return (const double *)values + start;
        }
        memcpy(block, (const double *)values + start, (size_t)count * sizeof *block);
    } else if (column->storage == WB_INT) {
        for (int64_t index = 0; index < count; index++) {
            block[index] = (double)((const int64_t *)values)[start + index];
        }
    } else {
        for (int64_t index = 0; index < count; index++) {
            block[index] = wb_bitmap_get(values, start + index);
        }
    }
    if (column->validity) {
        blank_missing(column, start, count, block);
    }
    return block;
}

void wb_column_keys(const wb_column *column, int64_t start, int64_t count, uint64_t *keys) {
    if (column->storage == WB_FLOAT) {
        const double *values = (const double *)column->values->data + start;
        for (int64_t index = 0; index < count; index++) {
            keys[index] = wb_key_from_float(values[index]);
        }
        return;
    }
    int64_t block[WB_BLOCK_ROWS];
    const int64_t *values = wb_column_integers(column, start, count, block);
    for (int64_t index = 0; index < count; index++) {
        keys[index] = wb_key_from_integer(values[index]);
    }
}

wb_status wb_column_all_keys(const wb_column *column, wb_scratch *scratch, uint64_t **keys,
                             wb_call *call) {
    WB_TAKE(*keys, scratch, column->length, call);
    for (int64_t start = 0; start < column->length; start += WB_BLOCK_ROWS) {
        wb_column_keys(column, start, wb_min(WB_BLOCK_ROWS, column->length - start), *keys + start);
    }
    return WB_OK;
}

wb_status wb_column_from_keys(const wb_column *like, const uint64_t *keys, int64_t count,
                              wb_column *out, wb_call *call) {
    WB_TRY(wb_column_start(like->storage, count, out, call));
    wb_column_share_levels(out, like);
    void *values = out->values->data;
    for (int64_t row = 0; row < count; row++) {
        int64_t integer = wb_key_to_integer(keys[row]);
        if (like->storage == WB_FLOAT) {
            ((double *)values)[row] = wb_key_to_float(keys[row]);
        } else if (like->storage == WB_INT) {
            ((int64_t *)values)[row] = integer;
        } else if (like->storage == WB_TEXT) {
            ((int32_t *)values)[row] = (int32_t)integer;
        } else if (integer) {
            wb_bitmap_set(values, row);
        }
    }
    wb_column_finish(out);
    return WB_OK;
}

typedef struct block_loop {
    int64_t length;
    wb_block_task task;
    void *context;
} block_loop;

static wb_status run_blocks(void *context, int64_t index, int worker, wb_call *call) {
    const block_loop *loop = context;
    int64_t end = wb_min(loop->length, (index + 1) * WB_TASK_ROWS);
    for (int64_t start = index * WB_TASK_ROWS; start < end; start += WB_BLOCK_ROWS) {
        WB_TRY(loop->task(loop->context, start, wb_min(WB_BLOCK_ROWS, end - start), call));
    }
    return WB_OK;
}

wb_status wb_blocks_run(int64_t length, wb_block_task task, void *context, wb_call *call) {
    block_loop loop = {length, task, context};
    return wb_pool_run(wb_pieces(length, WB_TASK_ROWS), run_blocks, &loop, call);
}
