/* Rows are visited in the order of one column, while a Fenwick tree over the other's groups counts
 * the earlier rows below and above each. The variance with ties is Kendall's (1970). */
#include <math.h>

#include "runtime/pool.h"
#include "stats/ranking.h"
#include "wb_stats.h"

typedef struct kendall_job {
    const wb_rankings *rankings;
    double *out;
    double *z;
    bool *tied;
} kendall_job;

typedef struct row_job {
    const kendall_job *matrix;
    int64_t row;
    uint32_t *order;
} row_job;

/* Sums over a column's groups of t rows. */
typedef struct ties {
    double pairs;    /* t(t - 1) */
    double triples;  /* t(t - 1)(t - 2) */
    double weighted; /* t(t - 1)(2t + 5) */
} ties;

static ties count_ties(const double *counts, int64_t groups) {
    ties found = {0};
    for (int64_t group = 0; group < groups; group++) {
        double t = counts[group];
        found.pairs += t * (t - 1);
        found.triples += t * (t - 1) * (t - 2);
        found.weighted += t * (t - 1) * (2 * t + 5);
    }
    return found;
}

/* Concordant pairs less discordant ones. */
static wb_status count_agreement(const wb_ranking *x, const uint32_t *order, const wb_ranking *y,
                                 double *out, wb_call *call) {
    WB_SCRATCH(scratch);
    uint32_t *tree;
    uint32_t *equal;
    WB_TAKE_ZEROED(tree, &scratch, y->groups + 1, call);
    WB_TAKE_ZEROED(equal, &scratch, y->groups + 1, call);
    int64_t earlier = 0;
    int64_t balance = 0;
    for (int64_t group = 0; group < x->groups; group++) {
        WB_TRY(group % WB_BLOCK_ROWS ? WB_OK : wb_call_check(call));
        const uint32_t *first = order + (int64_t)wb_ranking_rows_before(x, group);
        const uint32_t *end = order + (int64_t)wb_ranking_rows_before(x, group + 1);
        for (const uint32_t *row = first; row < end; row++) {
            int64_t value = y->group_of[*row];
            int64_t below = 0;
            for (int64_t node = value; node > 0; node &= node - 1) {
                below += tree[node];
            }
            balance += value < y->groups ? 2 * below + equal[value] - earlier : 0;
        }
        for (const uint32_t *row = first; row < end; row++) {
            int64_t value = y->group_of[*row];
            for (int64_t node = value + 1; node <= y->groups; node += node & -node) {
                tree[node]++;
            }
            equal[value]++;
            earlier += value < y->groups;
        }
    }
    *out = (double)balance;
    return WB_OK;
}

static wb_status correlate_pair(void *context, int64_t column, int worker, wb_call *call) {
    const row_job *job = context;
    const wb_rankings *rankings = job->matrix->rankings;
    const wb_ranking *x = &rankings->columns[job->row];
    const wb_ranking *y = &rankings->columns[column];
    WB_SCRATCH(scratch);
    double *counts;
    WB_TAKE(counts, &scratch, wb_max(x->groups, y->groups) + 1, call);
    double n = wb_ranking_count_complete(x, y, rankings->length, counts);
    ties a = count_ties(counts, x->groups);
    wb_ranking_count_complete(y, x, rankings->length, counts);
    ties b = count_ties(counts, y->groups);
    double balance;
    WB_TRY(count_agreement(x, job->order, y, &balance, call));

    double pairs = n * (n - 1);
    double untied = (pairs - a.pairs) * (pairs - b.pairs);
    double variance = (pairs * (2 * n + 5) - a.weighted - b.weighted) / 18 +
                      a.pairs * b.pairs / (2 * pairs) +
                      (n > 2 ? a.triples * b.triples / (9 * pairs * (n - 2)) : 0);
    double tau = untied > 0 ? fmin(1, fmax(-1, 2 * balance / sqrt(untied))) : NAN;
    int64_t entries[] = {job->row * rankings->count + column, column * rankings->count + job->row};
    for (int side = 0; side < 2; side++) {
        job->matrix->out[entries[side]] = job->row == column && n > 0 ? 1 : tau;
        job->matrix->z[entries[side]] = untied > 0 ? balance / sqrt(variance) : NAN;
        job->matrix->tied[entries[side]] = a.pairs > 0 || b.pairs > 0;
    }
    return WB_OK;
}

static wb_status correlate_row(void *context, int64_t row, int worker, wb_call *call) {
    const kendall_job *matrix = context;
    const wb_ranking *x = &matrix->rankings->columns[row];
    WB_SCRATCH(scratch);
    row_job job = {matrix, row, NULL};
    uint32_t *next;
    WB_TAKE(job.order, &scratch, matrix->rankings->length, call);
    WB_TAKE(next, &scratch, x->groups + 1, call);
    for (int64_t group = 0; group <= x->groups; group++) {
        next[group] = (uint32_t)wb_ranking_rows_before(x, group);
    }
    for (int64_t index = 0; index < matrix->rankings->length; index++) {
        job.order[next[x->group_of[index]]++] = (uint32_t)index;
    }
    return wb_pool_run(row + 1, correlate_pair, &job, call);
}

wb_status wb_stats_kendall(const wb_column *const *columns, int64_t count, double *out, double *z,
                           bool *tied, wb_call *call) {
    WB_TRY(count ? wb_table_check(columns, count, call) : WB_OK);
    WB_RANKINGS(rankings);
    WB_TRY(wb_rankings_make(columns, count, &rankings, call));
    return wb_pool_run(count, correlate_row, &(kendall_job){&rankings, out, z, tied}, call);
}
