#include "crossfilter/selection.h"

#include <inttypes.h>

#include "runtime/pool.h"

static inline uint64_t selected_word(const wb_column *selection, int64_t word) {
    uint64_t bits = ((const uint64_t *)selection->values->data)[word];
    return selection->validity ? bits & ((const uint64_t *)selection->validity->data)[word] : bits;
}

wb_status wb_selection_check(const wb_column *selection, int64_t length, wb_call *call) {
    WB_REQUIRE(!selection || (selection->storage == WB_BOOL && selection->length == length), call,
               "a selection needs a boolean for each row");
    return WB_OK;
}

int64_t wb_selection_size(const wb_column *selection, int64_t start, int64_t count) {
    if (!selection) {
        return count;
    }
    int64_t rows = 0;
    for (int64_t word = 0; word < wb_bitmap_words(count); word++) {
        rows += __builtin_popcountll(selected_word(selection, start / 64 + word));
    }
    return rows;
}

void wb_selection_spread(const wb_column *selection, int64_t start, int64_t count, uint8_t *out) {
    const uint64_t ones = 0x0101010101010101u;
    for (int64_t word = 0; word < count / 64; word++) {
        uint64_t bits = selection ? ~selected_word(selection, start / 64 + word) : 0;
        for (int eighth = 0; eighth < 8; eighth++, bits >>= 8, out += 8) {
            /* Each byte keeps its own bit of the eight, and the addition carries it to the top. */
            uint64_t own = (bits & 0xFF) * ones & 0x8040201008040201u;
            uint64_t spread = ((own + 0x7F * ones) >> 7 & ones) * 0xFF;
            memcpy(out, &spread, sizeof spread);
        }
    }
}

int64_t wb_selection_list(const wb_column *selection, int64_t start, int64_t count,
                          uint16_t *offsets) {
    int64_t listed = 0;
    for (int64_t word = 0; word < wb_bitmap_words(count); word++) {
        uint64_t bits = wb_bitmap_span(count, word);
        bits &= selection ? selected_word(selection, start / 64 + word) : bits;
        for (; bits; bits &= bits - 1) {
            offsets[listed++] = (uint16_t)(64 * word + __builtin_ctzll(bits));
        }
    }
    return listed;
}

wb_status wb_selection_count(const wb_column *selection, int64_t *out, wb_call *call) {
    WB_REQUIRE(selection && selection->storage == WB_BOOL, call, "a selection holds booleans");
    *out = wb_selection_size(selection, 0, selection->length);
    return WB_OK;
}

static wb_status check_positions(const wb_column *rows, wb_call *call) {
    WB_REQUIRE(rows->storage == WB_INT && !rows->missing, call,
               "row positions must be integers with no gaps");
    return WB_OK;
}

static wb_status no_such_row(int64_t row, wb_call *call) {
    return wb_call_fail(call, WB_INDEX, "there is no row %" PRId64, row);
}

/* Whole words are skipped by counting their bits. */
static int64_t window_as_stored(const wb_column *selection, int64_t skip, int64_t count,
                                int64_t *rows) {
    int64_t found = 0;
    for (int64_t word = 0; word < wb_bitmap_words(selection->length) && found < count; word++) {
        uint64_t bits = selected_word(selection, word);
        if (skip >= __builtin_popcountll(bits)) {
            skip -= __builtin_popcountll(bits);
            continue;
        }
        for (; bits && found < count; bits &= bits - 1) {
            if (skip > 0) {
                skip--;
            } else {
                rows[found++] = 64 * word + __builtin_ctzll(bits);
            }
        }
    }
    return found;
}

static wb_status window_in_order(const wb_column *selection, const wb_column *order, int64_t skip,
                                 int64_t count, int64_t *rows, int64_t *found, wb_call *call) {
    WB_TRY(check_positions(order, call));
    const int64_t *positions = order->values->data;
    int64_t kept = -skip;
    for (int64_t at = 0; at < order->length && kept < count; at++) {
        int64_t row = positions[at];
        if (row < 0 || row >= selection->length) {
            return no_such_row(row, call);
        }
        /* A row that is not selected is overwritten by the next, which saves a branch on it. */
        rows[wb_max(kept, 0)] = row;
        kept += (int64_t)(selected_word(selection, row >> 6) >> (row & 63) & 1);
    }
    *found = wb_max(kept, 0);
    return WB_OK;
}

wb_status wb_selection_window(const wb_column *selection, const wb_column *order, int64_t skip,
                              int64_t count, wb_column *out, wb_call *call) {
    WB_REQUIRE(selection && selection->storage == WB_BOOL && skip >= 0 && count >= 0, call,
               "a window needs booleans, and sizes that are not negative");
    WB_SCRATCH(scratch);
    int64_t *rows;
    int64_t found = 0;
    count = wb_min(count, selection->length);
    WB_TAKE(rows, &scratch, count + 1, call);
    if (order) {
        WB_TRY(window_in_order(selection, order, skip, count, rows, &found, call));
    } else {
        found = window_as_stored(selection, skip, count, rows);
    }
    WB_TRY(wb_column_start(WB_INT, found, out, call));
    memcpy(out->values->data, rows, (size_t)found * sizeof *rows);
    wb_column_finish(out);
    return WB_OK;
}

typedef struct gaps_job {
    const wb_column *const *columns;
    const wb_column *rows;
    int64_t strips;
    int64_t *out;
} gaps_job;

static wb_status count_strip(void *context, int64_t index, int worker, wb_call *call) {
    const gaps_job *job = context;
    const wb_column *column = job->columns[index / job->strips];
    const int64_t *positions = job->rows->values->data;
    int64_t strip = index % job->strips;
    int64_t end = (strip + 1) * job->rows->length / job->strips;
    int64_t gaps = 0;
    for (int64_t at = strip * job->rows->length / job->strips; at < end; at++) {
        if (positions[at] < 0 || positions[at] >= column->length) {
            return no_such_row(positions[at], call);
        }
        gaps += !wb_column_has(column, positions[at]);
    }
    job->out[index] = gaps;
    return WB_OK;
}

wb_status wb_columns_count_gaps(const wb_column *const *columns, int64_t count,
                                const wb_column *rows, int64_t strips, int64_t *out,
                                wb_call *call) {
    WB_TRY(check_positions(rows, call));
    WB_REQUIRE(strips >= 0 && strips <= wb_min(rows->length, WB_TASK_ROWS), call,
               "%" PRId64 " rows cannot make %" PRId64 " strips", rows->length, strips);
    return wb_pool_run(count * strips, count_strip, &(gaps_job){columns, rows, strips, out}, call);
}
