/* Each count reads one byte per cell, an eighth of what the values take. Where few rows are
 * selected they are listed and visited; where many are, all the rows are swept in registers. */
#include "crossfilter/selection.h"
#include "crossfilter/sweep.h"
#include "runtime/pool.h"
#include "stats/bins.h"

enum {
    /* Columns counted side by side. They share the load of each offset, and a run of rows in one
     * bin does not make every increment wait for the last. */
    GROUP = 4,
    /* Long enough that the processor's prefetcher gets going in each column. */
    STRETCH_ROWS = 4 * WB_SWEEP_ROWS,
    /* Visiting a row takes about as long as this many comparisons of a register with a bin. */
    VISIT_COST = 3,
};

void wb_places_release(wb_places *places) {
    wb_buffer_release(places->bins);
    *places = (wb_places){0};
}

typedef struct find_job {
    wb_binner binner;
    uint8_t *bins;
} find_job;

static wb_status place_block(void *context, int64_t start, int64_t count, wb_call *call) {
    const find_job *job = context;
    int32_t bins[WB_BLOCK_ROWS];
    wb_binner_place(&job->binner, start, count, bins);
    for (int64_t row = 0; row < count; row++) {
        job->bins[start + row] = (uint8_t)bins[row];
    }
    return WB_OK;
}

wb_status wb_places_find(const wb_column *column, const wb_column *cuts, wb_places *out,
                         wb_call *call) {
    WB_REQUIRE(cuts->length + 2 <= WB_MAX_PLACES, call, "a byte holds at most %d bins",
               WB_MAX_PLACES);
    WB_SCRATCH(scratch);
    find_job job;
    WB_TRY(wb_binner_start(column, cuts, &scratch, &job.binner, call));
    WB_TRY(wb_buffer_allocate(column->length, 1, &out->bins, call));
    out->length = column->length;
    out->bin_count = cuts->length + 2;
    job.bins = out->bins->data;
    return wb_blocks_run(column->length, place_block, &job, call);
}

static inline const uint8_t *bins_from(const wb_places *places, int64_t start) {
    return (const uint8_t *)places->bins->data + start;
}

typedef struct count_job {
    const wb_places *const *columns;
    int64_t count;
    const wb_column *selection;
    const wb_column *target;
    double origin;
    int64_t segment_rows;
    int64_t bin_count; /* Of all the columns together. */
    wb_totals *segments;
} count_job;

static void visit_rows(const count_job *job, int64_t start, int64_t count, wb_totals *totals) {
    uint16_t offsets[STRETCH_ROWS];
    int64_t listed = wb_selection_list(job->selection, start, count, offsets);
    for (int64_t first = 0; listed > 0 && first < job->count; first += GROUP) {
        const uint8_t *bins[GROUP];
        uint32_t rows[GROUP][WB_MAX_PLACES] = {0};
        int64_t members = wb_min(GROUP, job->count - first);
        for (int member = 0; member < GROUP; member++) {
            bins[member] = bins_from(job->columns[first + member % members], start);
        }
        for (int64_t at = 0; at < listed; at++) {
            int64_t offset = offsets[at];
            for (int member = 0; member < GROUP; member++) {
                rows[member][bins[member][offset]]++;
            }
        }
        for (int member = 0; member < members; member++) {
            for (int64_t bin = 0; bin < job->columns[first + member]->bin_count; bin++) {
                (totals++)->rows += rows[member][bin];
            }
        }
    }
}

static void sweep_rows(const count_job *job, int64_t start, int64_t count, wb_totals *totals) {
    uint8_t left_out[STRETCH_ROWS];
    wb_selection_spread(job->selection, start, count, left_out);
    int64_t selected[STRETCH_ROWS / WB_SWEEP_ROWS];
    for (int64_t at = 0; at < count; at += WB_SWEEP_ROWS) {
        selected[at / WB_SWEEP_ROWS] =
            wb_selection_size(job->selection, start + at, wb_min(WB_SWEEP_ROWS, count - at));
    }
    for (int64_t column = 0; column < job->count; column++) {
        const wb_places *places = job->columns[column];
        uint32_t rows[WB_MAX_PLACES] = {0};
        for (int64_t at = 0; at < count; at += WB_SWEEP_ROWS) {
            WB_DISPATCH(wb_sweep)->count(bins_from(places, start + at), left_out + at,
                                         wb_min(WB_SWEEP_ROWS, count - at),
                                         selected[at / WB_SWEEP_ROWS], places->bin_count, rows);
        }
        for (int64_t bin = 0; bin < places->bin_count; bin++) {
            (totals++)->rows += rows[bin];
        }
    }
}

static void count_rows(const count_job *job, int64_t start, int64_t count, wb_totals *totals) {
    int64_t visits = wb_selection_size(job->selection, start, count) * job->count;
    int64_t comparisons = count / WB_DISPATCH(wb_sweep)->lanes * job->bin_count;
    int64_t swept = VISIT_COST * visits > comparisons ? count / 64 * 64 : 0;
    if (swept > 0) {
        sweep_rows(job, start, swept, totals);
    }
    visit_rows(job, start + swept, count - swept, totals);
}

static void add_targets(const count_job *job, int64_t start, int64_t count, wb_totals *totals) {
    uint16_t offsets[WB_BLOCK_ROWS];
    double block[WB_BLOCK_ROWS];
    wb_totals parts[WB_BLOCK_ROWS];
    int64_t listed = wb_selection_list(job->selection, start, count, offsets);
    const double *targets = listed ? wb_column_floats(job->target, start, count, block) : NULL;
    for (int64_t at = 0; at < listed; at++) {
        parts[at] = wb_totals_of_row(targets[offsets[at]], job->origin);
    }
    for (int64_t column = 0; column < job->count; column++) {
        const uint8_t *bins = bins_from(job->columns[column], start);
        for (int64_t at = 0; at < listed; at++) {
            wb_totals_add(&totals[bins[offsets[at]]], parts[at]);
        }
        totals += job->columns[column]->bin_count;
    }
}

static wb_status count_segment(void *context, int64_t index, int worker, wb_call *call) {
    const count_job *job = context;
    int64_t end = wb_min(job->columns[0]->length, (index + 1) * job->segment_rows);
    int64_t step = job->target ? WB_BLOCK_ROWS : STRETCH_ROWS;
    for (int64_t start = index * job->segment_rows; start < end; start += step) {
        (job->target ? add_targets : count_rows)(job, start, wb_min(step, end - start),
                                                 job->segments + index * job->bin_count);
    }
    return WB_OK;
}

static wb_status check_places(const wb_places *const *columns, int64_t count,
                              const wb_column *selection, wb_call *call) {
    for (int64_t column = 0; column < count; column++) {
        WB_REQUIRE(columns[column]->bins && columns[column]->length == columns[0]->length, call,
                   "the columns must be placed, and of one length");
    }
    return wb_selection_check(selection, columns[0]->length, call);
}

wb_status wb_places_count(const wb_places *const *columns, int64_t count,
                          const wb_column *selection, const wb_column *target, wb_bin *out,
                          wb_call *call) {
    if (count == 0) {
        return WB_OK;
    }
    WB_TRY(check_places(columns, count, selection, call));
    int64_t length = columns[0]->length;
    WB_REQUIRE(!target || (target->storage != WB_TEXT && target->length == length), call,
               "a histogram's target needs a number for each row");
    WB_SCRATCH(scratch);
    count_job job = {
        .columns = columns,
        .count = count,
        .selection = selection,
        .target = target,
        .origin = wb_totals_origin(target),
        .segment_rows = wb_totals_segment_rows(length),
    };
    for (int64_t column = 0; column < count; column++) {
        job.bin_count += columns[column]->bin_count;
    }
    int64_t segments = wb_pieces(length, job.segment_rows);
    WB_TAKE_ZEROED(job.segments, &scratch, segments * job.bin_count, call);
    WB_TRY(wb_pool_run(segments, count_segment, &job, call));
    wb_totals_finish(job.segments, segments, job.bin_count, job.origin, out);
    return WB_OK;
}

wb_status wb_places_cross(const wb_places *across, const wb_places *down,
                          const wb_column *selection, int64_t *out, wb_call *call) {
    WB_TRY(check_places((const wb_places *[]){across, down}, 2, selection, call));
    memset(out, 0, (size_t)(across->bin_count * down->bin_count) * sizeof *out);
    for (int64_t start = 0; start < across->length; start += STRETCH_ROWS) {
        WB_TRY(wb_call_check(call));
        uint16_t offsets[STRETCH_ROWS];
        int64_t count = wb_min(STRETCH_ROWS, across->length - start);
        int64_t listed = wb_selection_list(selection, start, count, offsets);
        const uint8_t *x = bins_from(across, start);
        const uint8_t *y = bins_from(down, start);
        for (int64_t at = 0; at < listed; at++) {
            out[y[offsets[at]] * across->bin_count + x[offsets[at]]]++;
        }
    }
    return WB_OK;
}
