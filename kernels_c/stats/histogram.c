#include "frame/tally.h"
#include "runtime/pool.h"
#include "stats/bins.h"

wb_status wb_stats_top_values(const wb_column *column, int64_t limit, wb_column *out,
                              wb_call *call) {
    WB_REQUIRE(limit >= 0, call, "the limit cannot be negative");
    WB_TALLY(tally);
    WB_TRY(wb_tally_column(column, false, &tally, call));
    limit = wb_min(limit, tally.size);
    int64_t *leaders;
    uint64_t *keys;
    WB_TAKE(leaders, &tally.memory, limit + 1, call);
    WB_TAKE(keys, &tally.memory, limit, call);
    for (int64_t value = 0; value < tally.size; value++) {
        int64_t place = wb_min(value, limit);
        for (; place > 0 && wb_tally_is_commoner(column, &tally, value, leaders[place - 1]);
             place--) {
            leaders[place] = leaders[place - 1];
        }
        leaders[place] = value;
    }
    for (int64_t place = 0; place < limit; place++) {
        keys[place] = tally.keys[leaders[place]];
    }
    return wb_column_from_keys(column, keys, limit, out, call);
}

typedef struct histogram_job {
    wb_binner binner;
    const wb_column *target;
    double origin;
    int64_t segment_rows;
    wb_totals *segments;
} histogram_job;

static wb_status count_segment(void *context, int64_t index, int worker, wb_call *call) {
    const histogram_job *job = context;
    wb_totals *totals = job->segments + index * (job->binner.cut_count + 2);
    int64_t end = wb_min(job->binner.column->length, (index + 1) * job->segment_rows);
    for (int64_t start = index * job->segment_rows; start < end; start += WB_BLOCK_ROWS) {
        int64_t count = wb_min(WB_BLOCK_ROWS, end - start);
        int32_t bins[WB_BLOCK_ROWS];
        double block[WB_BLOCK_ROWS];
        wb_binner_place(&job->binner, start, count, bins);
        const double *targets =
            job->target ? wb_column_floats(job->target, start, count, block) : NULL;
        for (int64_t row = 0; row < count; row++) {
            if (targets) {
                wb_totals_add(&totals[bins[row]], wb_totals_of_row(targets[row], job->origin));
            } else {
                totals[bins[row]].rows++;
            }
        }
    }
    return WB_OK;
}

wb_status wb_stats_histogram(const wb_column *column, const wb_column *cuts,
                             const wb_column *target, wb_bin *out, wb_call *call) {
    WB_REQUIRE(!target || (target->storage != WB_TEXT && target->length == column->length), call,
               "a histogram's target needs a number for each row");
    WB_SCRATCH(scratch);
    histogram_job job = {
        .target = target,
        .origin = wb_totals_origin(target),
        .segment_rows = wb_totals_segment_rows(column->length),
    };
    int64_t bin_count = cuts->length + 2;
    int64_t segments = wb_pieces(column->length, job.segment_rows);
    WB_TRY(wb_binner_start(column, cuts, &scratch, &job.binner, call));
    WB_TAKE_ZEROED(job.segments, &scratch, segments * bin_count, call);
    WB_TRY(wb_pool_run(segments, count_segment, &job, call));
    wb_totals_finish(job.segments, segments, bin_count, job.origin, out);
    return WB_OK;
}
