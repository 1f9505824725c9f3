/* Counts of values: exact while they are few, and a sketch of the quantiles once they are thinned.
 */
#include <math.h>

#include "stats/distribution.h"

wb_status wb_tally_of_counts(wb_counts counts, wb_tally *out, wb_call *call) {
    WB_REQUIRE(counts.rows->storage == WB_INT && counts.rows->length == counts.values->length &&
                   !counts.rows->missing && !counts.values->missing,
               call, "counts need a number of rows for each value");
    out->size = counts.values->length;
    out->counts = counts.rows->values->data;
    return wb_column_all_keys(counts.values, &out->memory, &out->keys, call);
}

/* In place. A value with a grain of rows to itself stays, and so do the two ends. */
static int64_t thin(uint64_t *keys, int64_t *rows, int64_t size, int64_t grain) {
    int64_t kept = 0;
    for (int64_t start = 0, stop; start < size; start = stop) {
        int64_t total = rows[start];
        for (stop = start + 1;
             start > 0 && stop + 1 < size && total < grain && rows[stop] < grain;) {
            total += rows[stop++];
        }
        int64_t middle = start;
        for (int64_t through = rows[start]; 2 * through < total;) {
            through += rows[++middle];
        }
        keys[kept] = keys[middle];
        rows[kept++] = total;
    }
    return kept;
}

wb_status wb_counts_merge(wb_counts first, wb_counts second, int64_t grain, wb_counts out,
                          wb_call *call) {
    WB_REQUIRE(first.values->storage == second.values->storage && first.values->storage != WB_TEXT,
               call, "only counts of one kind of number can be merged");
    WB_TALLY(a);
    WB_TALLY(b);
    WB_TRY(wb_tally_of_counts(first, &a, call));
    WB_TRY(wb_tally_of_counts(second, &b, call));
    uint64_t *keys;
    int64_t *rows;
    WB_TAKE(keys, &a.memory, a.size + b.size, call);
    WB_TAKE(rows, &a.memory, a.size + b.size, call);
    int64_t size = 0;
    for (int64_t i = 0, j = 0; i < a.size || j < b.size; size++) {
        bool takes_a = j == b.size || (i < a.size && a.keys[i] <= b.keys[j]);
        bool takes_b = i == a.size || (j < b.size && b.keys[j] <= a.keys[i]);
        keys[size] = takes_a ? a.keys[i] : b.keys[j];
        rows[size] = (takes_a ? a.counts[i++] : 0) + (takes_b ? b.counts[j++] : 0);
    }
    size = grain > 1 ? thin(keys, rows, size, grain) : size;
    WB_TRY(wb_column_from_keys(first.values, keys, size, out.values, call));
    WB_TRY(wb_column_start(WB_INT, size, out.rows, call));
    memcpy(out.rows->values->data, rows, (size_t)size * sizeof *rows);
    wb_column_finish(out.rows);
    return WB_OK;
}

typedef struct ranking_job {
    const wb_tally *tally;
    const double *shares;
    bool between;
    const wb_column *column;
    wb_column *out;
} ranking_job;

/* All the searches of a block take each step together, so that none waits for its last load. */
static void find_places(const wb_tally *tally, const uint64_t *keys, int64_t count,
                        int32_t *places) {
    memset(places, 0, (size_t)count * sizeof *places);
    for (int64_t left = tally->size; left > 1; left -= left / 2) {
        int32_t half = (int32_t)(left / 2);
        for (int64_t row = 0; row < count; row++) {
            places[row] += half & -(int32_t)(tally->keys[places[row] + half] <= keys[row]);
        }
    }
}

static wb_status rank_block(void *context, int64_t start, int64_t count, wb_call *call) {
    const ranking_job *job = context;
    const wb_tally *tally = job->tally;
    wb_storage storage = job->column->storage;
    uint64_t keys[WB_BLOCK_ROWS];
    int32_t places[WB_BLOCK_ROWS];
    wb_column_keys(job->column, start, count, keys);
    find_places(tally, keys, count, places);
    for (int64_t row = 0; row < count; row++) {
        int32_t place = places[row];
        double value = wb_key_to_number(storage, keys[row]);
        double share = job->shares[place];
        if (job->between && place + 1 < tally->size) {
            double below = wb_key_to_number(storage, tally->keys[place]);
            double way =
                (value - below) / (wb_key_to_number(storage, tally->keys[place + 1]) - below);
            share += (way > 0 ? way : 0) * (job->shares[place + 1] - share);
        }
        wb_column_set_float(job->out, start + row, isfinite(value) ? share : NAN);
    }
    return WB_OK;
}

wb_status wb_counts_rank(wb_counts counts, bool between, const wb_column *column, wb_column *out,
                         wb_call *call) {
    WB_REQUIRE(column->storage == counts.values->storage && column->storage != WB_TEXT &&
                   counts.values->length > 0 && counts.values->length < INT32_MAX,
               call, "ranks need counts of the column's own kind of number");
    WB_TALLY(tally);
    WB_TRY(wb_tally_of_counts(counts, &tally, call));
    double *shares;
    WB_TAKE(shares, &tally.memory, tally.size, call);
    double total = 0;
    for (int64_t value = 0; value < tally.size; value++) {
        shares[value] = total + (double)tally.counts[value] / 2;
        total += (double)tally.counts[value];
    }
    for (int64_t value = 0; value < tally.size; value++) {
        shares[value] /= total;
    }
    WB_TRY(wb_column_start_like(column, WB_FLOAT, out, call));
    ranking_job job = {&tally, shares, between, column, out};
    WB_TRY(wb_blocks_run(column->length, rank_block, &job, call));
    wb_column_finish(out);
    return WB_OK;
}
