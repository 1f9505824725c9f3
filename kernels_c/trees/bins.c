/* From numbers and category codes to bins. */
#include "trees/bins.h"

#include "runtime/pool.h"
#include "trees/source.h"

enum {
    /* A block of a wide row-major matrix stays in the cache while its features take turns. */
    BLOCK_ROWS = 256,
};

/* A binary search for all the values at once, so that no step waits for the one before. */
static void bin_numbers(const wb_cuts *cuts, const double *values, int64_t count, uint16_t *cells) {
    uint16_t below[BLOCK_ROWS] = {0};
    for (int64_t choices = cuts->last; choices > 1; choices -= choices / 2) {
        int64_t half = choices / 2;
        const double *edges = cuts->edges + half - 1;
        for (int64_t row = 0; row < count; row++) {
            below[row] += (uint16_t)(half & -(int64_t)(edges[below[row]] < values[row]));
        }
    }
    for (int64_t row = 0; row < count; row++) {
        cells[row * WB_STRIP] = isnan(values[row]) ? 0 : below[row] + 1;
    }
}

typedef struct binning {
    const wb_source *source;
    const wb_cuts *cuts;
    const wb_bins *bins;
} binning;

static wb_status bin_block(void *context, int64_t index, int worker, wb_call *call) {
    const binning *job = context;
    int64_t start = index * BLOCK_ROWS;
    int64_t count = wb_min(BLOCK_ROWS, job->bins->rows - start);
    int64_t features = job->bins->features;
    /* The last strip may have places to spare. */
    uint16_t *last = (uint16_t *)wb_bins_of(job->bins, (features - 1) & -WB_STRIP);
    memset(last + start * WB_STRIP, 0, (size_t)count * WB_STRIP * sizeof *last);
    for (int64_t feature = 0; feature < features; feature++) {
        double block[BLOCK_ROWS];
        const double *values = wb_source_floats(job->source, feature, start, count, block);
        const wb_cuts *cuts = &job->cuts[feature];
        uint16_t *cells = (uint16_t *)wb_bins_of(job->bins, feature) + start * WB_STRIP;
        if (!cuts->is_category) {
            bin_numbers(cuts, values, count, cells);
            continue;
        }
        for (int64_t row = 0; row < count; row++) {
            cells[row * WB_STRIP] = wb_cuts_bin_of_code(cuts, values[row]);
        }
    }
    return WB_OK;
}

wb_status wb_bins_make(const wb_source *source, const wb_cuts *cuts, wb_bins *out, wb_call *call) {
    WB_TRY(wb_source_check(source, cuts, call));
    out->rows = source->rows;
    out->features = source->features;
    WB_TRY(wb_buffer_allocate(out->features, sizeof(wb_bin_kind), &out->kinds, call));
    wb_bin_kind *kinds = out->kinds->data;
    for (int64_t feature = 0, total = 0; feature < out->features; total += kinds[feature++].count) {
        kinds[feature] = (wb_bin_kind){cuts[feature].last + 1, total, cuts[feature].is_category};
    }
    int64_t row_bytes = wb_pieces(out->features, WB_STRIP) * WB_STRIP * (int64_t)sizeof(uint16_t);
    WB_TRY(wb_buffer_allocate(out->rows, row_bytes, &out->cells, call));
    binning job = {source, cuts, out};
    return wb_pool_run(wb_pieces(out->rows, BLOCK_ROWS), bin_block, &job, call);
}

void wb_bins_release(wb_bins *bins) {
    wb_buffer_release(bins->cells);
    wb_buffer_release(bins->kinds);
    *bins = (wb_bins){0};
}
