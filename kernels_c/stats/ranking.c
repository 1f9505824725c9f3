#include "stats/ranking.h"

#include <math.h>

#include "frame/tally.h"
#include "runtime/pool.h"
#include "stats/pearson.h"

typedef struct ranking_job {
    const wb_column *const *columns;
    wb_rankings *out;
} ranking_job;

static bool is_infinite(const wb_column *column, const wb_tally *tally, int64_t value) {
    return column->storage == WB_FLOAT && isinf(wb_key_to_float(tally->keys[value]));
}

static wb_status rank_column(void *context, int64_t index, int worker, wb_call *call) {
    const ranking_job *job = context;
    const wb_column *column = job->columns[index];
    wb_ranking *out = &job->out->columns[index];
    WB_TALLY(tally);
    WB_TRY(wb_tally_column(column, true, &tally, call));
    int64_t first = tally.size > 0 && is_infinite(column, &tally, 0);
    int64_t end = tally.size - (tally.size > first && is_infinite(column, &tally, tally.size - 1));
    int64_t finite = 0;
    for (int64_t value = first; value < end; value++) {
        finite += tally.counts[value];
    }
    out->groups = end - first;
    if (finite > out->groups) {
        WB_TAKE(out->rows_before, &out->memory, out->groups + 1, call);
        out->rows_before[0] = 0;
        for (int64_t group = 0; group < out->groups; group++) {
            out->rows_before[group + 1] =
                out->rows_before[group] + (uint32_t)tally.counts[first + group];
        }
    }
    WB_TAKE(out->group_of, &out->memory, column->length, call);
    WB_TAKE(out->gaps, &out->memory, column->length - finite, call);
    for (int64_t row = 0; row < column->length; row++) {
        int64_t value = tally.codes[row];
        bool is_gap = value < first || value >= end;
        out->group_of[row] = (uint32_t)(is_gap ? out->groups : value - first);
        if (is_gap) {
            out->gaps[out->gap_count++] = (uint32_t)row;
        }
    }
    return WB_OK;
}

wb_status wb_rankings_make(const wb_column *const *columns, int64_t count, wb_rankings *out,
                           wb_call *call) {
    WB_TRY(wb_correlation_check(columns, count, call));
    WB_TAKE_ZEROED(out->columns, &out->memory, count, call);
    out->count = count;
    out->length = count ? columns[0]->length : 0;
    return wb_pool_run(count, rank_column, &(ranking_job){columns, out}, call);
}

void wb_rankings_release(wb_rankings *rankings) {
    for (int64_t index = 0; index < rankings->count; index++) {
        wb_scratch_release(&rankings->columns[index].memory);
    }
    wb_scratch_release(&rankings->memory);
    *rankings = (wb_rankings){0};
}

double wb_ranking_count_complete(const wb_ranking *own, const wb_ranking *other, int64_t length,
                                 double *counts) {
    for (int64_t group = 0; group < own->groups; group++) {
        counts[group] = wb_ranking_rows_before(own, group + 1) - wb_ranking_rows_before(own, group);
    }
    counts[own->groups] = (double)own->gap_count;
    for (int64_t gap = 0; gap < other->gap_count; gap++) {
        counts[own->group_of[other->gaps[gap]]]--;
    }
    return (double)(length - other->gap_count) - counts[own->groups];
}
