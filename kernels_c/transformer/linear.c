#include "transformer/linear.h"

#include "quant/dot.h"
#include "runtime/pool.h"
#include "tensor/gemm.h"
#include "transformer/loops.h"
#include "transformer/model.h"

enum {
    TILE_COLUMNS = WB_TILE_COLUMN_UNIT,
    /* With fewer rows than this, unpacking a tile's weights twice costs more than an idle thread.
     */
    LEAST_TILE_ROWS = 16 * WB_TILE_ROW_UNIT,
};

typedef struct projecting {
    const wb_multiplier *multiplier;
    const float *in;
    int64_t rows;
    const wb_projection *projections;
    int64_t tile_rows;
    int64_t tile_columns;
} projecting;

wb_status wb_multiplier_prepare(const wb_transformer *model, bool by_dots, wb_scratch *scratch,
                                wb_multiplier *out, wb_call *call) {
    int64_t depth = wb_max(model->width, wb_max(model->feed_width, wb_query_width(model)));
    *out = (wb_multiplier){.by_dots = by_dots, .tile_items = TILE_COLUMNS * depth};
    if (!by_dots) {
        WB_TAKE(out->widened, scratch, wb_pool_size() * out->tile_items, call);
    }
    return WB_OK;
}

static const float *bias_from(const wb_linear *linear, int64_t column) {
    return linear->bias ? (const float *)linear->bias->data + column : NULL;
}

static void compute_by_dots(const projecting *job, const wb_projection *projection, wb_tile tile) {
    const wb_weights *weights = &projection->linear->weights;
    const float *bias = bias_from(projection->linear, tile.column);
    wb_dot_product product = {job->rows, weights->rows, job->in, wb_weights_from(weights, 0),
                              projection->out};
    WB_DISPATCH(wb_dot)->compute(&product, tile.row, tile.rows, tile.column, tile.columns);
    for (int64_t row = tile.row; row < tile.row + tile.rows; row++) {
        float *out = projection->out + row * weights->rows + tile.column;
        if (bias) {
            WB_DISPATCH(wb_rows)->accumulate(out, 1, bias, tile.columns);
        }
        if (projection->activation) {
            projection->activation(tile.columns, out, (const void *[]){out});
        }
    }
}

static wb_status compute_by_gemm(const projecting *job, const wb_projection *projection,
                                 wb_tile tile, int worker, wb_call *call) {
    const wb_weights *weights = &projection->linear->weights;
    wb_weight_rows panel = wb_weights_from(weights, tile.column);
    if (panel.format != WB_FORMAT_FLOAT32) {
        float *widened = job->multiplier->widened + worker * job->multiplier->tile_items;
        WB_DISPATCH(wb_dot)->widen(panel, tile.columns, widened);
        panel.items = widened;
    }
    /* The product starts at the tile's first column, as the panel does. */
    wb_product product = {
        .rows = job->rows,
        .columns = weights->rows,
        .depth = panel.depth,
        .a = {job->in, panel.depth, 1},
        .b = {panel.items, 1, panel.depth},
        .out = projection->out + tile.column,
        .bias = bias_from(projection->linear, tile.column),
        .activation = projection->activation,
        .activated = projection->out + tile.column,
    };
    tile.column = 0;
    return WB_DISPATCH(wb_gemm)->compute_tile[WB_FLOAT32](&product, tile, call);
}

static int64_t tiles_across(const projecting *job, const wb_projection *projection) {
    return wb_pieces(projection->linear->weights.rows, job->tile_columns);
}

static wb_status compute_tile(void *context, int64_t index, int worker, wb_call *call) {
    const projecting *job = context;
    const wb_projection *projection = job->projections;
    int64_t down = wb_pieces(job->rows, job->tile_rows);
    int64_t across = index / down;
    for (; across >= tiles_across(job, projection); projection++) {
        across -= tiles_across(job, projection);
    }
    wb_tile tile = {.row = index % down * job->tile_rows, .column = across * job->tile_columns};
    tile.rows = wb_min(job->tile_rows, job->rows - tile.row);
    tile.columns = wb_min(job->tile_columns, projection->linear->weights.rows - tile.column);
    if (!job->multiplier->by_dots) {
        return compute_by_gemm(job, projection, tile, worker, call);
    }
    compute_by_dots(job, projection, tile);
    return WB_OK;
}

/* Cuts the rows until the tiles go evenly, or nearly so, among the threads. */
static int64_t choose_tile_rows(int64_t rows, int64_t across) {
    int64_t threads = wb_pool_size();
    int64_t down = wb_pieces(rows, WB_MAX_TILE_ROWS);
    while (down * across < 8 * threads && down * across % threads != 0 &&
           rows / (down + 1) >= LEAST_TILE_ROWS) {
        down++;
    }
    return wb_pieces(wb_pieces(rows, down), WB_TILE_ROW_UNIT) * WB_TILE_ROW_UNIT;
}

wb_status wb_project(const wb_multiplier *multiplier, const float *in, int64_t rows,
                     const wb_projection *projections, int count, wb_call *call) {
    projecting job = {multiplier, in, rows, projections, .tile_columns = TILE_COLUMNS};
    int64_t across = 0;
    for (int index = 0; index < count; index++) {
        across += tiles_across(&job, &projections[index]);
    }
    job.tile_rows = choose_tile_rows(rows, across);
    return wb_pool_run(across * wb_pieces(rows, job.tile_rows), compute_tile, &job, call);
}
