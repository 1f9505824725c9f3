/* Each column is sorted once, into groups of equal values. Pearson's correlation of the resulting
 * ranks is right for every pair whose gaps coincide. For the other pairs, taking each column's gaps
 * out of the other's group counts gives the ranks among the complete rows, with no further sort. */
#include <math.h>

#include "runtime/pool.h"
#include "stats/pearson.h"
#include "stats/ranking.h"
#include "wb_stats.h"

typedef struct spearman_job {
    int64_t count;
    int64_t length;
    const wb_ranking *rankings;
    double *out;
} spearman_job;

/* The average rank, give or take a factor and a constant; correlation minds neither. */
static const double *load_ranks(const void *context, int64_t variable, int64_t start, int64_t count,
                                double *block) {
    const wb_ranking ranks = ((const wb_ranking *)context)[variable];
    if (!ranks.rows_before && ranks.gap_count == 0) {
        for (int64_t row = 0; row < count; row++) {
            block[row] = ranks.group_of[start + row];
        }
        return block;
    }
    for (int64_t row = 0; row < count; row++) {
        int64_t group = ranks.group_of[start + row];
        block[row] = group == ranks.groups ? NAN
                                           : wb_ranking_rows_before(&ranks, group) +
                                                 wb_ranking_rows_before(&ranks, group + 1);
    }
    return block;
}

/* Fills `centered` with each group's doubled, centred rank among the rows that `other` has too, and
 * zero for the gaps. Returns the sum of their squares over those rows. */
static double rank_again(const wb_ranking *own, const wb_ranking *other, int64_t length,
                         double *centered) {
    double *counts = centered;
    double complete = wb_ranking_count_complete(own, other, length, counts);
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

static bool share_gaps(const wb_ranking *a, const wb_ranking *b) {
    return a->gap_count == b->gap_count &&
           memcmp(a->gaps, b->gaps, (size_t)a->gap_count * sizeof *a->gaps) == 0;
}

static wb_status correct_pair(const spearman_job *job, int64_t row, int64_t column, wb_call *call) {
    const wb_ranking *a = &job->rankings[row];
    const wb_ranking *b = &job->rankings[column];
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

wb_status wb_stats_spearman(const wb_column *const *columns, int64_t count, double *out,
                            wb_call *call) {
    WB_RANKINGS(rankings);
    WB_TRY(wb_rankings_make(columns, count, &rankings, call));
    wb_variables ranks = {count, rankings.length, load_ranks, rankings.columns,
                          wb_columns_are_complete(columns, count)};
    WB_TRY(wb_pearson_matrix(&ranks, out, call));
    spearman_job job = {count, rankings.length, rankings.columns, out};
    return wb_pool_run(count, correct_row, &job, call);
}
