/* One figure for each group of rows. */
#include "frame/members.h"
#include "frame/sort.h"
#include "runtime/accuracy.h"
#include "runtime/pool.h"
#include "wb_table.h"

enum {
    MAX_SEGMENTS = 8,
    /* A segment has totals of its own, which is only worth it with this many rows to a group. */
    SEGMENT_ROWS_PER_GROUP = 24,
    LOOKAHEAD = 16,
    GROUPS_PER_TASK = 256,
};

typedef struct total {
    int64_t count;
    union {
        wb_sum real;
        __int128_t whole __attribute__((packed, aligned(8)));
    };
} total;

typedef struct reducer {
    const wb_column *column;
    const int64_t *group_of; /* NULL for one group. */
    int64_t group_count;
    const double *centers; /* If not NULL, squared deviations from these are summed. */
    int64_t segment_rows;
    total *totals;
    wb_scratch *scratch;
} reducer;

static inline int64_t group_at(const reducer *job, int64_t row) {
    return job->group_of ? job->group_of[row] : 0;
}

static bool sums_floats(const reducer *job) {
    return job->column->storage == WB_FLOAT || job->centers;
}

static wb_status add_segment(void *context, int64_t index, int worker, wb_call *call) {
    const reducer job = *(const reducer *)context;
    const wb_column column = *job.column;
    total *totals = job.totals + index * job.group_count;
    memset(totals, 0, (size_t)job.group_count * sizeof *totals);
    int64_t end = wb_min(column.length, (index + 1) * job.segment_rows);
    for (int64_t start = index * job.segment_rows; start < end; start += WB_BLOCK_ROWS) {
        int64_t count = wb_min(WB_BLOCK_ROWS, end - start);
        double float_block[WB_BLOCK_ROWS];
        int64_t integer_block[WB_BLOCK_ROWS];
        const double *reals =
            sums_floats(&job) ? wb_column_floats(&column, start, count, float_block) : NULL;
        const int64_t *wholes =
            reals ? NULL : wb_column_integers(&column, start, count, integer_block);
        for (int64_t row = start; row < start + count; row++) {
            int64_t group = group_at(&job, row);
            WB_REQUIRE(group >= 0 && group < job.group_count, call, "a group is out of range");
            __builtin_prefetch(
                (const void *)((uintptr_t)totals +
                               sizeof *totals *
                                   (uintptr_t)group_at(&job, wb_min(row + LOOKAHEAD, end - 1))));
            if (!wb_column_has(&column, row)) {
                continue;
            }
            totals[group].count++;
            if (wholes) {
                totals[group].whole += wholes[row - start];
            } else if (job.centers) {
                double deviation = reals[row - start] - job.centers[group];
                wb_sum_add(&totals[group].real, deviation * deviation);
            } else {
                wb_sum_add(&totals[group].real, reals[row - start]);
            }
        }
    }
    return WB_OK;
}

/* Leaves each group's total at the start of `job->totals`. */
static wb_status add_up(reducer *job, wb_call *call) {
    int64_t length = job->column->length;
    int64_t least = wb_max(WB_TASK_ROWS, SEGMENT_ROWS_PER_GROUP * job->group_count);
    int64_t segments = wb_max(1, wb_min(MAX_SEGMENTS, length / least));
    job->segment_rows = wb_pieces(length, segments);
    WB_TAKE(job->totals, job->scratch, segments * job->group_count, call);
    WB_TRY(wb_pool_run(segments, add_segment, job, call));
    for (int64_t segment = 1; segment < segments; segment++) {
        for (int64_t group = 0; group < job->group_count; group++) {
            total *all = &job->totals[group];
            const total *part = all + segment * job->group_count;
            all->count += part->count;
            if (sums_floats(job)) {
                wb_sum_add(&all->real, part->real.rounded);
                all->real.error += part->real.error;
            } else {
                all->whole += part->whole;
            }
        }
    }
    return WB_OK;
}

static wb_status write_totals(const reducer *job, wb_reduction reduction, wb_column *out,
                              wb_call *call) {
    for (int64_t group = 0; group < job->group_count; group++) {
        total found = job->totals[group];
        if (out->storage == WB_INT) {
            __int128_t value = reduction == WB_COUNT ? found.count : found.whole;
            if (value < INT64_MIN || value > INT64_MAX) {
                return wb_call_fail(
                    call, WB_OVERFLOW,
                    "a sum is not a 64-bit integer; cast to float to allow rounding");
            }
            ((int64_t *)out->values->data)[group] = (int64_t)value;
            continue;
        }
        double sum = sums_floats(job) ? wb_sum_total(found.real) : (double)found.whole;
        double count = (double)found.count;
        wb_column_set_float(out, group,
                            reduction == WB_SUM    ? sum
                            : reduction == WB_MEAN ? sum / count
                            : count > 1            ? sqrt(sum / (count - 1))
                                                   : NAN);
    }
    return WB_OK;
}

static wb_status find_rows(const reducer *job, wb_reduction reduction, wb_column *out,
                           wb_call *call) {
    const wb_column *column = job->column;
    int64_t *rows = memset(out->values->data, 0xFF, (size_t)out->values->size);
    uint64_t *best;
    WB_TAKE(best, job->scratch, job->group_count, call);
    for (int64_t row = 0; row < column->length; row++) {
        int64_t group = group_at(job, row);
        uint64_t key = reduction == WB_FIRST || reduction == WB_LAST ? (uint64_t)row
                                                                     : wb_column_key(column, row);
        key = reduction == WB_LAST || reduction == WB_MAX ? ~key : key;
        if (wb_column_has(column, row) && (rows[group] < 0 || key < best[group])) {
            rows[group] = row;
            best[group] = key;
        }
    }
    for (int64_t group = 0; group < job->group_count; group++) {
        if (rows[group] < 0) {
            wb_bitmap_clear(out->validity->data, group);
        }
    }
    return WB_OK;
}

typedef struct quantile_job {
    const wb_column *column;
    wb_members members;
    double share;
    wb_column *out;
} quantile_job;

/* A task's groups cover whole words of the validity bitmap. Each one's rows give way to its keys.
 */
static wb_status find_quantiles(void *context, int64_t index, int worker, wb_call *call) {
    const quantile_job *job = context;
    int64_t end = wb_min(job->out->length, (index + 1) * GROUPS_PER_TASK);
    for (int64_t group = index * GROUPS_PER_TASK; group < end; group++) {
        const int64_t *starts = job->members.starts + group;
        uint64_t *keys = (uint64_t *)job->members.rows + starts[0];
        int64_t count = 0;
        for (int64_t at = starts[0]; at < starts[1]; at++) {
            int64_t row = job->members.rows[at];
            keys[count] = wb_column_key(job->column, row);
            count += wb_column_has(job->column, row);
        }
        WB_TRY(wb_keys_sort(keys, NULL, count, call));
        double quantile = NAN;
        if (count > 0) {
            double position = job->share * (double)(count - 1);
            int64_t below = (int64_t)position;
            wb_storage storage = job->column->storage;
            quantile = wb_interpolate(wb_key_to_number(storage, keys[below]),
                                      wb_key_to_number(storage, keys[wb_min(below + 1, count - 1)]),
                                      position - (double)below);
        }
        wb_column_set_float(job->out, group, quantile);
    }
    return WB_OK;
}

static wb_status reduce_to_quantiles(const reducer *job, const wb_column *groups, double share,
                                     wb_column *out, wb_call *call) {
    WB_REQUIRE(share >= 0 && share <= 1, call, "a quantile's share is from 0 to 1");
    WB_COLUMN(zeros);
    if (!groups) {
        WB_TRY(wb_column_sequence(0, 0, job->column->length, &zeros, call));
    }
    quantile_job quantiles = {.column = job->column, .share = share, .out = out};
    WB_TRY(wb_members_list(groups ? groups : &zeros, job->group_count, NULL, job->scratch,
                           &quantiles.members, call));
    return wb_pool_run(wb_pieces(job->group_count, GROUPS_PER_TASK), find_quantiles, &quantiles,
                       call);
}

static wb_status reduce_to_totals(reducer *job, wb_reduction reduction, wb_column *out,
                                  wb_call *call) {
    WB_TRY(add_up(job, call));
    if (reduction == WB_STD) {
        WB_COLUMN(means);
        WB_TRY(wb_column_start(WB_FLOAT, job->group_count, &means, call));
        WB_TRY(write_totals(job, WB_MEAN, &means, call));
        job->centers = means.values->data;
        WB_TRY(add_up(job, call));
        return write_totals(job, WB_STD, out, call);
    }
    return write_totals(job, reduction, out, call);
}

wb_status wb_groups_reduce(wb_reduction reduction, double share, const wb_column *column,
                           const wb_column *groups, int64_t group_count, wb_column *out,
                           wb_call *call) {
    bool finds_rows = reduction >= WB_FIRST;
    WB_REQUIRE(column->storage != WB_TEXT || reduction == WB_COUNT || reduction == WB_FIRST ||
                   reduction == WB_LAST,
               call, "this reduction needs numbers");
    WB_REQUIRE(groups ? groups->storage == WB_INT && groups->length == column->length &&
                            !groups->missing
                      : group_count == 1,
               call, "expected a group for each row");
    WB_SCRATCH(scratch);
    reducer job = {.column = column, .group_count = group_count, .scratch = &scratch};
    job.group_of = groups ? groups->values->data : NULL;
    bool whole =
        finds_rows || reduction == WB_COUNT || (reduction == WB_SUM && column->storage != WB_FLOAT);
    WB_TRY(wb_column_start(whole ? WB_INT : WB_FLOAT, group_count, out, call));
    if (finds_rows) {
        WB_TRY(groups ? wb_codes_check(groups, column->length, group_count, false, call) : WB_OK);
        WB_TRY(find_rows(&job, reduction, out, call));
    } else if (reduction == WB_QUANTILE) {
        WB_TRY(reduce_to_quantiles(&job, groups, share, out, call));
    } else {
        WB_TRY(reduce_to_totals(&job, reduction, out, call));
    }
    wb_column_finish(out);
    return WB_OK;
}
