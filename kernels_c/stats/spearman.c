/* Each column is sorted once, into groups of equal values. Pearson's correlation of the resulting
 * ranks is right for every pair whose gaps coincide. For the other pairs, taking each column's gaps
 * out of the other's group counts gives the ranks among the complete rows, with no further sort. */
#include <math.h>

#include "frame/tally.h"
#include "runtime/pool.h"
#include "stats/pearson.h"
#include "wb_stats.h"

/* Group `groups` holds the rows that are missing or infinite. */
typedef struct ranking {
    int64_t groups;
    uint32_t *group_of;
    uint32_t *rows_before; /* Per group, and once more at the end. NULL if there are no ties. */
    int64_t gap_count;
    uint32_t *gaps;
    wb_scratch memory;
} ranking;

typedef struct spearman_job {
    const wb_column *const *columns;
    int64_t count;
    int64_t length;
    ranking *rankings;
    double *out;
} spearman_job;

static bool is_infinite(const wb_column *column, const wb_tally *tally, int64_t value) {
    return column->storage == WB_FLOAT && isinf(wb_key_to_float(tally->keys[value]));
}

static wb_status rank_column(void *context, int64_t index, int worker, wb_call *call) {
    const spearman_job *job = context;
    const wb_column *column = job->columns[index];
    ranking *out = &job->rankings[index];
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
    WB_TAKE(out->group_of, &out->memory, job->length, call);
    WB_TAKE(out->gaps, &out->memory, job->length - finite, call);
    for (int64_t row = 0; row < job->length; row++) {
        int64_t value = tally.codes[row];
        bool is_gap = value < first || value >= end;
        out->group_of[row] = (uint32_t)(is_gap ? out->groups : value - first);
        if (is_gap) {
            out->gaps[out->gap_count++] = (uint32_t)row;
        }
    }
    return WB_OK;
}

static inline double rows_before(const ranking *ranks, int64_t group) {
    return ranks->rows_before ? ranks->rows_before[group] : (double)group;
}

/* Twice the average rank, give or take a constant; correlation minds neither. */
static const double *load_ranks(const void *context, int64_t variable, int64_t start, int64_t count,
                                double *block) {
    const ranking ranks = ((const ranking *)context)[variable];
    for (int64_t row = 0; row < count; row++) {
        int64_t group = ranks.group_of[start + row];
        block[row] = group == ranks.groups
                         ? NAN
                         : rows_before(&ranks, group) + rows_before(&ranks, group + 1);
    }
    return block;
}

/* Fills `centered` with each group's doubled, centred rank among the rows that `other` has too, and
 * zero for the gaps. Returns the sum of their squares over those rows. */
static double rank_again(const ranking *own, const ranking *other, int64_t length,
                         double *centered) {
    double *counts = centered;
    for (int64_t group = 0; group < own->groups; group++) {
        counts[group] = rows_before(own, group + 1) - rows_before(own, group);
    }
    counts[own->groups] = (double)own->gap_count;
    for (int64_t gap = 0; gap < other->gap_count; gap++) {
        counts[own->group_of[other->gaps[gap]]]--;
    }
    double complete = (double)(length - other->gap_count) - counts[own->groups];
    double before = 0;
    double squares = 0;
    for (int64_t group = 0; group < own->groups; group++) {
        double count = counts[group];
        centered[group] = 2 * before + count - complete;
        squares += count * centered[group] * centered[group];
        before += count;
    }
    centered[own->groups] = 0;
    return squares;
}

static bool share_gaps(const ranking *a, const ranking *b) {
    return a->gap_count == b->gap_count &&
           memcmp(a->gaps, b->gaps, (size_t)a->gap_count * sizeof *a->gaps) == 0;
}

static wb_status correct_pair(const spearman_job *job, int64_t row, int64_t column, wb_call *call) {
    const ranking *a = &job->rankings[row];
    const ranking *b = &job->rankings[column];
    WB_SCRATCH(scratch);
    double *a_ranks;
    double *b_ranks;
    WB_TAKE(a_ranks, &scratch, a->groups + 1, call);
    WB_TAKE(b_ranks, &scratch, b->groups + 1, call);
    double squares =
        rank_again(a, b, job->length, a_ranks) * rank_again(b, a, job->length, b_ranks);
    double cross = 0;
    for (int64_t start = 0; start < job->length; start += WB_BLOCK_ROWS) {
        int64_t end = wb_min(job->length, start + WB_BLOCK_ROWS);
        double block = 0;
        for (int64_t index = start; index < end; index++) {
            block += a_ranks[a->group_of[index]] * b_ranks[b->group_of[index]];
        }
        cross += block;
    }
    double r = squares > 0 ? fmin(1, fmax(-1, cross / sqrt(squares))) : NAN;
    job->out[row * job->count + column] = job->out[column * job->count + row] = r;
    return wb_call_check(call);
}

/* The longest rows go first, so that the threads finish together. */
static wb_status correct_row(void *context, int64_t index, int worker, wb_call *call) {
    const spearman_job *job = context;
    int64_t row = job->count - 1 - index;
    for (int64_t column = 0; column < row; column++) {
        if (!share_gaps(&job->rankings[row], &job->rankings[column])) {
            WB_TRY(correct_pair(job, row, column, call));
        }
    }
    return WB_OK;
}

static wb_status correlate_ranks(spearman_job *job, wb_call *call) {
    WB_TRY(wb_pool_run(job->count, rank_column, job, call));
    wb_variables ranks = {job->count, job->length, load_ranks, job->rankings};
    WB_TRY(wb_pearson_matrix(&ranks, job->out, call));
    return wb_pool_run(job->count, correct_row, job, call);
}

wb_status wb_stats_spearman(const wb_column *const *columns, int64_t count, double *out,
                            wb_call *call) {
    WB_TRY(wb_correlation_check(columns, count, call));
    WB_SCRATCH(scratch);
    spearman_job job = {columns, count, count ? columns[0]->length : 0, NULL, out};
    WB_TAKE_ZEROED(job.rankings, &scratch, count, call);
    wb_status status = correlate_ranks(&job, call);
    for (int64_t index = 0; index < count; index++) {
        wb_scratch_release(&job.rankings[index].memory);
    }
    return status;
}
