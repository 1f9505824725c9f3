#include "transformer/forward.h"

#include <math.h>

#include "quant/dot.h"
#include "runtime/pool.h"
#include "tensor/tensor.h"
#include "transformer/attention.h"
#include "transformer/cache.h"
#include "transformer/loops.h"

enum {
    TASK_ROWS = 32
};

typedef struct pass pass;
typedef void row_step(const pass *run, int64_t row);

/* The matrices have a row for each token. */
struct pass {
    const wb_transformer *model;
    const wb_batch *batch;
    const wb_multiplier *multiplier;
    const wb_row_loops *loops;
    wb_attention attention;
    int64_t *positions;
    float *turns;    /* The cosines of a token's angles, then their sines. */
    float *residual; /* What each half of a layer adds to. */
    float *normed;   /* What the next half reads. In an encoder this is the residual itself. */
    float *update;   /* What the last half gave. */
    float *gates;
    float *hidden;
    int64_t layer;
    const wb_norm *norm; /* The one that comes next. */
    row_step *step;
};

static wb_status run_steps(void *context, int64_t index, int worker, wb_call *call) {
    const pass *run = context;
    int64_t end = wb_min(run->batch->token_count, (index + 1) * TASK_ROWS);
    for (int64_t row = index * TASK_ROWS; row < end; row++) {
        run->step(run, row);
    }
    return WB_OK;
}

static wb_status for_each_row(pass *run, row_step *step, wb_call *call) {
    run->step = step;
    return wb_pool_run(wb_pieces(run->batch->token_count, TASK_ROWS), run_steps, run, call);
}

static void normalize(const pass *run, int64_t row) {
    int64_t width = run->model->width;
    const float *bias = run->norm->bias ? run->norm->bias->data : NULL;
    run->loops->normalize(run->normed + row * width, run->residual + row * width, width,
                          run->norm->gain->data, bias, run->model->epsilon);
}

static void embed(const pass *run, int64_t row) {
    const wb_transformer *model = run->model;
    float *state = run->residual + row * model->width;
    WB_DISPATCH(wb_dot)->widen(wb_weights_from(&model->embeddings, run->batch->tokens[row]), 1,
                               state);
    if (model->is_decoder) {
        const float *frequencies = model->frequencies->data;
        float *turns = run->turns + row * model->head_width;
        for (int64_t pair = 0, half = model->head_width / 2; pair < half; pair++) {
            /* Models are trained with the angle rounded to float32. */
            float angle = (float)run->positions[row] * frequencies[pair];
            turns[pair] = cosf(angle);
            turns[half + pair] = sinf(angle);
        }
    } else {
        const float *positions = model->positions->data;
        run->loops->accumulate(state, 1, positions + run->positions[row] * model->width,
                               model->width);
    }
    normalize(run, row);
}

/* Rotary position embedding (Su and others, 2021), with pairs half a head apart. */
static void rotate_and_store(const pass *run, int64_t row) {
    const wb_transformer *model = run->model;
    int64_t half = model->head_width / 2;
    const float *turns = run->turns + row * model->head_width;
    float *query = run->attention.queries + row * wb_query_width(model);
    float *key = run->attention.keys + row * wb_key_width(model);
    for (int64_t head = 0; head < model->heads; head++) {
        run->loops->rotate(query + head * model->head_width, half, turns, turns + half);
    }
    for (int64_t head = 0; head < model->key_heads; head++) {
        run->loops->rotate(key + head * model->head_width, half, turns, turns + half);
    }
    if (run->batch->cache) {
        wb_cache_store(run->batch->cache, run->layer, run->positions[row], key,
                       run->attention.values + row * wb_key_width(model));
    }
}

static void apply_gates(const pass *run, int64_t row) {
    int64_t width = run->model->feed_width;
    run->loops->multiply(run->hidden + row * width, run->gates + row * width, width);
}

static void add_and_normalize(const pass *run, int64_t row) {
    int64_t width = run->model->width;
    run->loops->accumulate(run->residual + row * width, 1, run->update + row * width, width);
    normalize(run, row);
}

/* The norms in the order that they apply: one on the embeddings, and one after each half of a
 * layer. A decoder's belong to the half that follows, and an encoder's to the half before. */
static const wb_norm *norm_at(const wb_transformer *model, int64_t index) {
    int64_t half = model->is_decoder ? index : index - 1;
    if (half < 0 || half == 2 * model->layer_count) {
        return &model->norm;
    }
    const wb_layer *layer = &model->layers[half / 2];
    return half % 2 == 0 ? &layer->attention_norm : &layer->feed_norm;
}

static wb_status project(const pass *run, const float *in, const wb_projection *projections,
                         int count, wb_call *call) {
    return wb_project(run->multiplier, in, run->batch->token_count, projections, count, call);
}

static wb_status attend(pass *run, const wb_layer *layer, wb_call *call) {
    wb_attention *attention = &run->attention;
    wb_projection inward[] = {
        {&layer->query, attention->queries, NULL},
        {&layer->key, attention->keys, NULL},
        {&layer->value, attention->values, NULL},
    };
    WB_TRY(project(run, run->normed, inward, 3, call));
    if (run->model->is_decoder) {
        WB_TRY(for_each_row(run, rotate_and_store, call));
    }
    WB_TRY(wb_attention_run(attention, run->layer, call));
    wb_projection outward = {&layer->output, run->update, NULL};
    return project(run, attention->queries, &outward, 1, call);
}

static wb_status feed_forward(pass *run, const wb_layer *layer, wb_call *call) {
    wb_loop activation = wb_function_at(run->model->activation)->loop;
    if (run->model->is_decoder) {
        wb_projection inward[] = {
            {&layer->gate, run->gates, activation},
            {&layer->up, run->hidden, NULL},
        };
        WB_TRY(project(run, run->normed, inward, 2, call));
        WB_TRY(for_each_row(run, apply_gates, call));
    } else {
        wb_projection inward = {&layer->up, run->hidden, activation};
        WB_TRY(project(run, run->normed, &inward, 1, call));
    }
    wb_projection outward = {&layer->down, run->update, NULL};
    return project(run, run->hidden, &outward, 1, call);
}

static wb_status prepare(pass *run, wb_scratch *scratch, wb_call *call) {
    const wb_transformer *model = run->model;
    const wb_batch *batch = run->batch;
    int64_t rows = batch->token_count;
    WB_TAKE(run->positions, scratch, rows, call);
    WB_TAKE(run->update, scratch, rows * model->width, call);
    WB_TAKE(run->hidden, scratch, rows * model->feed_width, call);
    run->residual = run->normed;
    if (model->is_decoder) {
        WB_TAKE(run->residual, scratch, rows * model->width, call);
        WB_TAKE(run->turns, scratch, rows * model->head_width, call);
        WB_TAKE(run->gates, scratch, rows * model->feed_width, call);
    }
    int64_t earlier = batch->cache ? wb_cache_length(batch->cache) : 0;
    for (int64_t sequence = 0, row = 0; sequence < batch->sequence_count; sequence++) {
        for (int64_t place = 0; place < batch->lengths[sequence]; place++) {
            run->positions[row++] = earlier + place;
        }
    }
    return batch->cache ? wb_cache_reserve(batch->cache, rows, call) : WB_OK;
}

wb_status wb_forward(const wb_transformer *model, const wb_batch *batch,
                     const wb_multiplier *multiplier, float *weights, wb_scratch *scratch,
                     float **states, wb_call *call) {
    WB_TAKE(*states, scratch, batch->token_count * model->width, call);
    WB_SCRATCH(working);
    pass run = {model, batch, multiplier, WB_DISPATCH(wb_rows), .normed = *states};
    WB_TRY(prepare(&run, &working, call));
    WB_TRY(wb_attention_prepare(model, batch, weights, &working, &run.attention, call));
    run.norm = norm_at(model, 0);
    WB_TRY(for_each_row(&run, embed, call));
    for (int64_t half = 0; half < 2 * model->layer_count; half++) {
        run.layer = half / 2;
        WB_TRY((half % 2 == 0 ? attend : feed_forward)(&run, &model->layers[run.layer], call));
        run.norm = norm_at(model, half + 1);
        WB_TRY(for_each_row(&run, add_and_normalize, call));
    }
    return WB_OK;
}

wb_status wb_transformer_attention(const wb_transformer *model, const int64_t *tokens,
                                   int64_t count, const wb_tensor *out, wb_call *call) {
    WB_SCRATCH(scratch);
    wb_batch batch;
    wb_multiplier multiplier;
    float *states;
    WB_TRY(wb_batch_of_tokens(model, tokens, count, NULL, &scratch, &batch, call));
    WB_TRY(wb_result_check(out, model->layer_count * model->heads * count, count, call));
    WB_TRY(wb_multiplier_prepare(model, false, &scratch, &multiplier, call));
    return wb_forward(model, &batch, &multiplier, wb_tensor_data(out), &scratch, &states, call);
}
