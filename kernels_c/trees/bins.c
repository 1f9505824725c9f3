/* From numbers and category codes to bins. */
#include "trees/bins.h"

#include "runtime/pool.h"
#include "trees/source.h"

enum {
    /* A block of a wide row-major matrix stays in the cache while its features take turns. */
    BLOCK_ROWS = 256,
};

/* A binary search for all the values at once, so that no step waits for the one before. */
static void bin_numbers(const wb_cuts *cuts, const double *values, int64_t count,
                        uint16_t *restrict bins) {
    uint16_t below[BLOCK_ROWS] = {0};
    for (int64_t choices = cuts->last; choices > 1; choices -= choices / 2) {
        int64_t half = choices / 2;
        const double *edges = cuts->edges + half - 1;
        for (int64_t row = 0; row < count; row++) {
            below[row] += (uint16_t)(half & -(int64_t)(edges[below[row]] < values[row]));
        }
    }
    for (int64_t row = 0; row < count; row++) {
        bins[row] = isnan(values[row]) ? 0 : below[row] + 1;
    }
}

static void store(wb_cells cells, int64_t start, const uint16_t *bins, int64_t count) {
    uint8_t *cell = cells.first + start * cells.stride;
    for (int64_t row = 0; row < count; row++, cell += cells.stride) {
        if (cells.mask > UINT8_MAX) {
            memcpy(cell, &bins[row], sizeof *bins);
        } else {
            *cell = (uint8_t)bins[row];
        }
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
    wb_cells last = wb_bins_of(job->bins, (features - 1) & -WB_STRIP);
    memset(last.first + start * last.stride, 0, (size_t)(count * last.stride));
    for (int64_t feature = 0; feature < features; feature++) {
        double block[BLOCK_ROWS];
        uint16_t bins[BLOCK_ROWS];
        const double *values = wb_source_floats(job->source, feature, start, count, block);
        const wb_cuts *cuts = &job->cuts[feature];
        if (cuts->is_category) {
            for (int64_t row = 0; row < count; row++) {
                bins[row] = wb_cuts_bin_of_code(cuts, values[row]);
            }
        } else {
            bin_numbers(cuts, values, count, bins);
        }
        store(wb_bins_of(job->bins, feature), start, bins, count);
    }
    return WB_OK;
}

wb_status wb_bins_allocate(int64_t rows, int64_t features, const wb_cuts *cuts, wb_bins *out,
                           wb_call *call) {
    WB_TRY(wb_cuts_check(rows, features, cuts, call));
    *out = (wb_bins){.rows = rows, .features = features, .cell_bytes = 1};
    WB_TRY(wb_buffer_allocate(features, sizeof(wb_bin_kind), &out->kinds, call));
    wb_bin_kind *kinds = out->kinds->data;
    for (int64_t feature = 0, total = 0; feature < features; total += kinds[feature++].count) {
        kinds[feature] = (wb_bin_kind){cuts[feature].last + 1, total, cuts[feature].is_category};
        out->cell_bytes = cuts[feature].last > UINT8_MAX ? 2 : out->cell_bytes;
    }
    /* One more strip's row than is needed, for `wb_cells_at` to read into. */
    int64_t used = wb_pieces(features, WB_STRIP) * rows;
    int64_t size = WB_STRIP * out->cell_bytes;
    WB_TRY(wb_buffer_allocate(used + 1, size, &out->cells, call));
    memset((uint8_t *)out->cells->data + used * size, 0, (size_t)size);
    return WB_OK;
}

wb_status wb_bins_make(const wb_source *source, const wb_cuts *cuts, wb_bins *out, wb_call *call) {
    WB_TRY(wb_source_check(source, cuts, call));
    WB_TRY(wb_bins_allocate(source->rows, source->features, cuts, out, call));
    binning job = {source, cuts, out};
    return wb_pool_run(wb_pieces(out->rows, BLOCK_ROWS), bin_block, &job, call);
}

void wb_bins_release(wb_bins *bins) {
    wb_buffer_release(bins->cells);
    wb_buffer_release(bins->kinds);
    *bins = (wb_bins){0};
}
