/* Keys are taken a page at a time, and each query keeps only its largest score so far and sums
 * relative to that: the online softmax of Milakov and Gimelshein (2018). Memory therefore does not
 * grow with the square of the length. */
#include "transformer/attention.h"

#include <math.h>
#include <string.h>

#include "runtime/pool.h"
#include "transformer/cache.h"
#include "transformer/loops.h"

enum {
    TILE_ROWS = 16 * WB_TILE_ROW_UNIT
};

/* One tile's work on one key head. The matrices have a row for each of the tile's. */
typedef struct attending {
    const wb_attention *attention;
    wb_query_tile tile;
    int64_t key_head;
    int64_t group;   /* The query heads of a key head. */
    int64_t earlier; /* The tokens that were in the cache. */
    float *queries;
    float *scores;
    float *terms; /* One page's values, weighted. */
    float *sums;  /* All pages' so far. */
    float peaks[TILE_ROWS];
    float totals[TILE_ROWS];
    float decays[TILE_ROWS]; /* What the newest peak makes of the earlier sums. */
} attending;

static int64_t workspace_items(const wb_transformer *model, int64_t rows) {
    return rows * (3 * model->head_width + WB_PAGE_TOKENS);
}

static int64_t token_of(const attending *work, int64_t row) {
    return (work->tile.row + row) / work->group;
}

static int64_t head_of(const attending *work, int64_t row) {
    return work->key_head * work->group + (work->tile.row + row) % work->group;
}

/* Where a row lies among the batch's queries. */
static int64_t place_of(const attending *work, int64_t row) {
    const wb_transformer *model = work->attention->model;
    int64_t token = work->tile.start + token_of(work, row);
    return (token * model->heads + head_of(work, row)) * model->head_width;
}

static int64_t keys_seen_by(const attending *work, int64_t row) {
    bool is_causal = work->attention->model->is_decoder;
    return work->earlier + (is_causal ? token_of(work, row) + 1 : work->tile.length);
}

static float *weights_of(const attending *work, int64_t row) {
    const wb_attention *attention = work->attention;
    int64_t map = attention->layer * attention->model->heads + head_of(work, row);
    return attention->weights + (map * work->tile.length + token_of(work, row)) * work->tile.length;
}

static wb_page page_from(const attending *work, int64_t first) {
    const wb_attention *attention = work->attention;
    if (attention->cache) {
        return wb_cache_page(attention->cache, attention->layer, work->key_head,
                             first / WB_PAGE_TOKENS);
    }
    int64_t stride = wb_key_width(attention->model);
    int64_t at =
        (work->tile.start + first) * stride + work->key_head * attention->model->head_width;
    return (wb_page){{attention->keys + at, 1, stride}, {attention->values + at, stride, 1}};
}

static wb_status multiply(wb_product product, wb_call *call) {
    wb_tile whole = {.rows = product.rows, .columns = product.columns};
    return WB_DISPATCH(wb_gemm)->compute_tile[WB_FLOAT32](&product, whole, call);
}

/* Turns a page's scores into weights relative to each row's peak. Unseen keys weigh zero. */
static void weigh(attending *work, int64_t first, int64_t columns) {
    const wb_row_loops *loops = WB_DISPATCH(wb_rows);
    int64_t rows = work->tile.rows;
    int64_t seen[TILE_ROWS];
    for (int64_t row = 0; row < rows; row++) {
        float *scores = work->scores + row * columns;
        seen[row] = wb_max(0, wb_min(columns, keys_seen_by(work, row) - first));
        if (work->attention->weights) {
            memcpy(weights_of(work, row) + first, scores, (size_t)seen[row] * sizeof *scores);
        }
        float peak = loops->peak(scores, seen[row], work->peaks[row]);
        work->decays[row] = work->peaks[row] - peak;
        work->peaks[row] = peak;
        loops->shift(scores, columns, peak, WB_NEGLIGIBLE_LOGIT);
    }
    work->attention->exponential(rows * columns, work->scores, (const void *[]){work->scores});
    work->attention->exponential(rows, work->decays, (const void *[]){work->decays});
    for (int64_t row = 0; row < rows; row++) {
        float *scores = work->scores + row * columns;
        memset(scores + seen[row], 0, (size_t)(columns - seen[row]) * sizeof *scores);
        work->totals[row] = work->totals[row] * work->decays[row] + loops->sum(scores, seen[row]);
    }
}

static wb_status add_page(attending *work, int64_t first, int64_t keys, wb_call *call) {
    int64_t width = work->attention->model->head_width;
    int64_t rows = work->tile.rows;
    /* A whole page of the cache needs no packing, and so costs less than a part of one. */
    int64_t columns = work->attention->cache ? WB_PAGE_TOKENS : keys;
    wb_page page = page_from(work, first);
    wb_matrix queries = {work->queries, width, 1};
    wb_matrix weights = {work->scores, columns, 1};
    WB_TRY(multiply((wb_product){rows, columns, width, queries, page.keys, .out = work->scores},
                    call));
    weigh(work, first, columns);
    WB_TRY(
        multiply((wb_product){rows, width, keys, weights, page.values, .out = work->terms}, call));
    for (int64_t row = 0; row < rows; row++) {
        WB_DISPATCH(wb_rows)->accumulate(work->sums + row * width, work->decays[row],
                                         work->terms + row * width, width);
    }
    return WB_OK;
}

static void begin_row(attending *work, int64_t row) {
    int64_t width = work->attention->model->head_width;
    const float *query = work->attention->queries + place_of(work, row);
    float scale = 1 / sqrtf((float)width);
    for (int64_t item = 0; item < width; item++) {
        work->queries[row * width + item] = query[item] * scale;
    }
    memset(work->sums + row * width, 0, (size_t)width * sizeof(float));
    work->peaks[row] = -INFINITY;
    work->totals[row] = 0;
}

static void finish_row(const attending *work, int64_t row) {
    int64_t width = work->attention->model->head_width;
    float *out = work->attention->queries + place_of(work, row);
    float scale = 1 / work->totals[row];
    for (int64_t item = 0; item < width; item++) {
        out[item] = work->sums[row * width + item] * scale;
    }
    if (work->attention->weights) {
        float *weights = weights_of(work, row);
        int64_t seen = keys_seen_by(work, row);
        for (int64_t key = 0; key < work->tile.length; key++) {
            weights[key] = key < seen ? expf(weights[key] - work->peaks[row]) * scale : 0;
        }
    }
}

static wb_status attend(void *context, int64_t index, int worker, wb_call *call) {
    const wb_attention *attention = context;
    const wb_transformer *model = attention->model;
    int64_t matrix_items = attention->most_rows * model->head_width;
    float *workspace =
        attention->workspaces + worker * workspace_items(model, attention->most_rows);
    attending work = {
        .attention = attention,
        /* Later tiles see more keys, so they go first and the threads finish together. */
        .tile = attention->tiles[attention->tile_count - 1 - index / model->key_heads],
        .key_head = index % model->key_heads,
        .group = model->heads / model->key_heads,
        .earlier = attention->cache ? wb_cache_length(attention->cache) : 0,
        .queries = workspace,
        .terms = workspace + matrix_items,
        .sums = workspace + 2 * matrix_items,
        .scores = workspace + 3 * matrix_items,
    };
    for (int64_t row = 0; row < work.tile.rows; row++) {
        begin_row(&work, row);
    }
    int64_t keys = keys_seen_by(&work, work.tile.rows - 1);
    for (int64_t first = 0; first < keys; first += WB_PAGE_TOKENS) {
        WB_TRY(add_page(&work, first, wb_min(WB_PAGE_TOKENS, keys - first), call));
    }
    for (int64_t row = 0; row < work.tile.rows; row++) {
        finish_row(&work, row);
    }
    return WB_OK;
}

static wb_status cut_tiles(const wb_batch *batch, wb_scratch *scratch, wb_attention *attention,
                           wb_call *call) {
    int64_t group = attention->model->heads / attention->model->key_heads;
    int64_t most_tiles = batch->sequence_count + batch->token_count * group / TILE_ROWS;
    WB_TAKE(attention->tiles, scratch, most_tiles, call);
    for (int64_t sequence = 0, start = 0; sequence < batch->sequence_count; sequence++) {
        int64_t length = batch->lengths[sequence];
        for (int64_t row = 0; row < length * group; row += TILE_ROWS) {
            int64_t rows = wb_min(TILE_ROWS, length * group - row);
            attention->tiles[attention->tile_count++] = (wb_query_tile){start, length, row, rows};
            attention->most_rows = wb_max(attention->most_rows, rows);
        }
        start += length;
    }
    return WB_OK;
}

wb_status wb_attention_prepare(const wb_transformer *model, const wb_batch *batch, float *weights,
                               wb_scratch *scratch, wb_attention *out, wb_call *call) {
    *out = (wb_attention){
        .model = model,
        .cache = batch->cache,
        .weights = weights,
        .exponential = wb_exponential(),
    };
    WB_TRY(cut_tiles(batch, scratch, out, call));
    WB_TAKE(out->queries, scratch, batch->token_count * wb_query_width(model), call);
    WB_TAKE(out->keys, scratch, batch->token_count * wb_key_width(model), call);
    WB_TAKE(out->values, scratch, batch->token_count * wb_key_width(model), call);
    WB_TAKE(out->workspaces, scratch, wb_pool_size() * workspace_items(model, out->most_rows),
            call);
    return WB_OK;
}

wb_status wb_attention_run(wb_attention *attention, int64_t layer, wb_call *call) {
    attention->layer = layer;
    return wb_pool_run(attention->tile_count * attention->model->key_heads, attend, attention,
                       call);
}
