#include "frame/sort.h"
#include "frame/tally.h"
#include "wb_table.h"

typedef struct ordering {
    const wb_column *key;
    uint64_t flip; /* All ones to reverse the order. */
    const uint32_t *rows;
    uint64_t *keys;
} ordering;

static wb_status gather_keys(void *context, int64_t start, int64_t count, wb_call *call) {
    const ordering *job = context;
    for (int64_t index = start; index < start + count; index++) {
        job->keys[index] = wb_column_key(job->key, job->rows[index]) ^ job->flip;
    }
    return WB_OK;
}

/* Moves the missing rows to the end, keeping the order of both parts. `spare` is scratch. */
static void move_gaps_last(const wb_column *key, uint32_t *rows, uint32_t *spare) {
    int64_t present = 0;
    int64_t gaps = 0;
    for (int64_t index = 0; index < key->length; index++) {
        uint32_t row = rows[index];
        *(wb_column_has(key, row) ? &rows[present++] : &spare[gaps++]) = row;
    }
    memcpy(rows + present, spare, (size_t)gaps * sizeof *rows);
}

/* A stable sort by each key in turn, from the last to the first. */
wb_status wb_columns_order(const wb_column *const *keys, const bool *descending, int64_t count,
                           wb_column *out, wb_call *call) {
    WB_TRY(wb_table_check(keys, count, call));
    int64_t length = keys[0]->length;
    WB_SCRATCH(scratch);
    uint32_t *rows;
    WB_TAKE(rows, &scratch, length, call);
    WB_TRY(wb_column_start(WB_INT, length, out, call));
    uint64_t *slots = out->values->data;
    for (int64_t row = 0; row < length; row++) {
        rows[row] = (uint32_t)row;
    }
    for (int64_t index = count - 1; index >= 0; index--) {
        const wb_column *key = keys[index];
        WB_REQUIRE(key->storage != WB_TEXT, call, "text is ordered by its factorized codes");
        if (key->missing) {
            move_gaps_last(key, rows, (uint32_t *)slots);
        }
        ordering job = {key, descending[index] ? UINT64_MAX : 0, rows, slots};
        WB_TRY(wb_blocks_run(length - key->missing, gather_keys, &job, call));
        WB_TRY(wb_keys_sort(slots, rows, length - key->missing, call));
    }
    for (int64_t index = 0; index < length; index++) {
        slots[index] = rows[index];
    }
    wb_column_finish(out);
    return WB_OK;
}

wb_status wb_column_rank(const wb_column *column, wb_ties ties, bool descending, wb_column *out,
                         wb_call *call) {
    WB_REQUIRE(column->storage != WB_TEXT, call, "text is ranked by its factorized codes");
    WB_TALLY(tally);
    WB_TRY(wb_tally_column(column, true, &tally, call));
    int64_t *before;
    WB_TAKE(before, &tally.memory, tally.size, call);
    for (int64_t place = 0, rows = 0; place < tally.size; place++) {
        int64_t value = descending ? tally.size - 1 - place : place;
        before[value] = ties == WB_TIES_DENSE ? place : rows;
        rows += tally.counts[value];
    }
    WB_TRY(wb_column_start_like(column, ties == WB_TIES_AVERAGE ? WB_FLOAT : WB_INT, out, call));
    for (int64_t row = 0; row < column->length; row++) {
        int64_t value = tally.codes[row];
        int64_t *slot = (int64_t *)out->values->data + row;
        if (value == tally.size) {
            *slot = 0;
        } else if (ties == WB_TIES_AVERAGE) {
            *(double *)slot = (double)before[value] + (double)(tally.counts[value] + 1) / 2;
        } else {
            *slot = before[value] + (ties == WB_TIES_MAX ? tally.counts[value] : 1);
            before[value] += ties == WB_TIES_FIRST;
        }
    }
    wb_column_finish(out);
    return WB_OK;
}
