#include "frame/tally.h"
#include "runtime/accuracy.h"
#include "runtime/pool.h"
#include "wb_stats.h"

enum {
    MAX_SEGMENTS = 32
};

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

/* Targets are measured from `origin`, one of their own values, so that the squares keep their
 * digits. */
typedef struct totals {
    int64_t rows;
    int64_t target_rows;
    double sum;
    double squares;
} totals;

typedef struct histogram_job {
    const wb_column *column;
    const wb_column *target;
    double origin;
    int64_t cut_count;
    uint64_t *cut_keys;
    int32_t *level_bins; /* For text. */
    int64_t segment_rows;
    totals *segments;
} histogram_job;

static wb_status count_segment(void *context, int64_t index, int worker, wb_call *call) {
    const histogram_job *job = context;
    totals *bins = job->segments + index * (job->cut_count + 2);
    int64_t end = wb_min(job->column->length, (index + 1) * job->segment_rows);
    for (int64_t start = index * job->segment_rows; start < end; start += WB_BLOCK_ROWS) {
        int64_t count = wb_min(WB_BLOCK_ROWS, end - start);
        uint64_t keys[WB_BLOCK_ROWS];
        double block[WB_BLOCK_ROWS];
        wb_column_keys(job->column, start, count, keys);
        const double *targets =
            job->target ? wb_column_floats(job->target, start, count, block) : NULL;
        for (int64_t row = 0; row < count; row++) {
            int64_t place = !wb_column_has(job->column, start + row) ? job->cut_count + 1
                            : job->level_bins
                                ? job->level_bins[wb_key_to_integer(keys[row])]
                                : wb_keys_rank(job->cut_keys, job->cut_count, keys[row]);
            totals *bin = &bins[place];
            bin->rows++;
            if (targets && isfinite(targets[row])) {
                double deviation = targets[row] - job->origin;
                bin->target_rows++;
                bin->sum += deviation;
                bin->squares += deviation * deviation;
            }
        }
    }
    return WB_OK;
}

static double first_finite(const wb_column *column) {
    for (int64_t row = 0; column && row < column->length; row++) {
        double block;
        double value = *wb_column_floats(column, row, 1, &block);
        if (isfinite(value)) {
            return value;
        }
    }
    return 0;
}

static wb_status prepare_cuts(const wb_column *cuts, histogram_job *job, wb_scratch *scratch,
                              wb_call *call) {
    const wb_column *column = job->column;
    WB_REQUIRE(cuts->storage == column->storage && cuts->bytes == column->bytes && !cuts->missing,
               call, "a histogram's cuts must be values of its column's kind");
    WB_TRY(wb_column_all_keys(cuts, scratch, &job->cut_keys, call));
    if (column->storage == WB_TEXT) {
        WB_TAKE_ZEROED(job->level_bins, scratch, column->level_count, call);
    }
    for (int64_t cut = 0; cut < cuts->length; cut++) {
        if (job->level_bins) {
            job->level_bins[wb_key_to_integer(job->cut_keys[cut])] = (int32_t)cut + 1;
        } else {
            WB_REQUIRE(cut == 0 || job->cut_keys[cut - 1] < job->cut_keys[cut], call,
                       "a histogram's edges must increase");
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
        .column = column,
        .target = target,
        .origin = first_finite(target),
        .cut_count = cuts->length,
        .segment_rows = wb_max(WB_TASK_ROWS, wb_pieces(column->length, MAX_SEGMENTS)),
    };
    int64_t bin_count = cuts->length + 2;
    int64_t segments = wb_pieces(column->length, job.segment_rows);
    WB_TRY(prepare_cuts(cuts, &job, &scratch, call));
    WB_TAKE_ZEROED(job.segments, &scratch, segments * bin_count, call);
    WB_TRY(wb_pool_run(segments, count_segment, &job, call));
    for (int64_t bin = 0; bin < bin_count; bin++) {
        totals all = {0};
        for (int64_t segment = 0; segment < segments; segment++) {
            totals part = job.segments[segment * bin_count + bin];
            all.rows += part.rows;
            all.target_rows += part.target_rows;
            all.sum += part.sum;
            all.squares += part.squares;
        }
        double n = (double)all.target_rows;
        out[bin] = (wb_bin){all.rows, all.target_rows, NAN, NAN};
        if (n >= 1) {
            out[bin].target_mean = job.origin + all.sum / n;
        }
        if (n >= 2) {
            out[bin].target_std = sqrt(fmax(0, all.squares - all.sum * all.sum / n) / (n - 1));
        }
    }
    return WB_OK;
}
