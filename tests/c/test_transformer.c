#include <string.h>

#include "harness.h"
#include "quant/weights.h"
#include "wb_transformer.h"

enum {
    LAYERS = 2,
    VOCABULARY = 67,
    CONTEXT = 140,
    MOST_BUFFERS = 128
};

/* A model, and the buffers that it borrows. */
typedef struct owned_model {
    wb_transformer model;
    wb_layer layers[LAYERS];
    wb_buffer *buffers[MOST_BUFFERS];
    int buffer_count;
} owned_model;

static void release_model(owned_model *owned) {
    for (int index = 0; index < owned->buffer_count; index++) {
        wb_buffer_release(owned->buffers[index]);
    }
}

#define MODEL(name) WB_SCOPED(release_model) owned_model name = {0}
#define WEIGHTS(name) WB_SCOPED(wb_weights_release) wb_weights name

static wb_buffer *new_buffer(owned_model *owner, int64_t count, int64_t item_size) {
    CHECK(owner->buffer_count < MOST_BUFFERS);
    SUCCEEDS(wb_buffer_allocate, count, item_size, &owner->buffers[owner->buffer_count]);
    return owner->buffers[owner->buffer_count++];
}

static wb_buffer *random_floats(owned_model *owner, int64_t count, float size) {
    wb_buffer *buffer = new_buffer(owner, count, sizeof(float));
    for (int64_t index = 0; index < count; index++) {
        ((float *)buffer->data)[index] = (float)(draw(201) - 100) / 100 * size;
    }
    return buffer;
}

/* Of any format, and below a quarter in size. */
static wb_weights random_weights(owned_model *owner, int64_t rows, int64_t columns) {
    wb_weights weights = {(wb_format)draw(WB_FORMAT_COUNT), rows, columns, NULL, NULL};
    if (weights.format == WB_FORMAT_FLOAT32) {
        weights.items = random_floats(owner, rows * columns, 0.25f);
        return weights;
    }
    weights.items = new_buffer(owner, rows * columns, wb_format_size(weights.format));
    int64_t eighth = weights.format == WB_FORMAT_FLOAT16 ? 0x3000 : 0x3E00;
    for (int64_t index = 0; index < rows * columns; index++) {
        if (weights.format == WB_FORMAT_INT8) {
            ((int8_t *)weights.items->data)[index] = (int8_t)(draw(255) - 127);
        } else {
            ((uint16_t *)weights.items->data)[index] =
                (uint16_t)(draw(2) << 15 | (eighth + draw(128)));
        }
    }
    if (weights.format == WB_FORMAT_INT8) {
        weights.scales = random_floats(owner, rows * wb_pieces(columns, WB_QUANT_BLOCK), 0.002f);
    }
    return weights;
}

static wb_linear random_linear(owned_model *owner, int64_t inputs, int64_t outputs) {
    wb_weights weights = random_weights(owner, outputs, inputs);
    return (wb_linear){weights, draw(2) ? random_floats(owner, outputs, 0.2f) : NULL};
}

static wb_norm random_norm(owned_model *owner) {
    wb_buffer *gain = random_floats(owner, owner->model.width, 1);
    return (wb_norm){gain, draw(2) ? random_floats(owner, owner->model.width, 0.2f) : NULL};
}

static const wb_transformer *random_model(owned_model *owner, bool is_decoder) {
    wb_transformer *model = &owner->model;
    *model = (wb_transformer){.is_decoder = is_decoder, .context = CONTEXT, .epsilon = 1e-5f};
    int64_t width = model->width = 8 + draw(40);
    model->feed_width = 1 + draw(70);
    model->key_heads = 1 + draw(2);
    model->heads = model->key_heads * (1 + draw(3));
    model->head_width = 2 + 2 * draw(9);
    model->activation = wb_function_find("silu", WB_FLOAT32);
    model->embeddings = random_weights(owner, VOCABULARY, width);
    model->norm = random_norm(owner);
    model->positions = random_floats(owner, CONTEXT * width, 0.2f);
    model->frequencies = random_floats(owner, model->head_width / 2, 1);
    model->head = random_linear(owner, width, VOCABULARY);
    model->layer_count = LAYERS;
    model->layers = owner->layers;
    for (wb_layer *layer = owner->layers; layer < owner->layers + LAYERS; layer++) {
        layer->query = random_linear(owner, width, model->heads * model->head_width);
        layer->key = random_linear(owner, width, model->key_heads * model->head_width);
        layer->value = random_linear(owner, width, model->key_heads * model->head_width);
        layer->output = random_linear(owner, model->heads * model->head_width, width);
        layer->gate = random_linear(owner, width, model->feed_width);
        layer->up = random_linear(owner, width, model->feed_width);
        layer->down = random_linear(owner, model->feed_width, width);
        layer->attention_norm = random_norm(owner);
        layer->feed_norm = random_norm(owner);
    }
    return model;
}

static wb_tensor zeros(wb_dtype dtype, int64_t rows, int64_t columns) {
    wb_tensor tensor = {.dtype = dtype, .rank = 2, .shape = {rows, columns}};
    SUCCEEDS(wb_tensor_allocate, &tensor);
    return tensor;
}

static wb_tensor listed(const int64_t *values, int64_t count) {
    wb_tensor tensor = zeros(WB_INT64, 1, count);
    memcpy(tensor.buffer->data, values, (size_t)count * sizeof *values);
    return tensor;
}

static void draw_tokens(int64_t *tokens) {
    for (int index = 0; index < CONTEXT; index++) {
        tokens[index] = draw(VOCABULARY);
    }
}

static void every_float16_widens_to_its_value(void) {
    MODEL(owner);
    wb_weights halves = {WB_FORMAT_FLOAT16, 1, 1 << 16, new_buffer(&owner, 1 << 16, 2), NULL};
    for (int bits = 0; bits < 1 << 16; bits++) {
        ((uint16_t *)halves.items->data)[bits] = (uint16_t)bits;
    }
    WEIGHTS(wide) = {0};
    SUCCEEDS(wb_weights_convert, &halves, WB_FORMAT_FLOAT32, &wide);
    for (int bits = 0; bits < 1 << 16; bits++) {
        int exponent = bits >> 10 & 31;
        int fraction = bits & 1023;
        float found = ((float *)wide.items->data)[bits];
        double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
        size = exponent == 31 ? INFINITY : size;
        CHECK(exponent == 31 && fraction ? isnan(found) : found == (bits >> 15 ? -size : size));
    }
    WEIGHTS(small) = {0};
    FAILS(WB_INVALID, "it has NaN or infinite weights", wb_weights_convert, &halves, WB_FORMAT_INT8,
          &small);
}

static void quantizing_errs_by_at_most_half_a_step(int64_t rows, int64_t columns) {
    MODEL(owner);
    wb_weights weights = random_weights(&owner, rows, columns);
    WEIGHTS(wide) = {0};
    WEIGHTS(small) = {0};
    WEIGHTS(back) = {0};
    SUCCEEDS(wb_weights_convert, &weights, WB_FORMAT_FLOAT32, &wide);
    SUCCEEDS(wb_weights_convert, &weights, WB_FORMAT_INT8, &small);
    SUCCEEDS(wb_weights_convert, &small, WB_FORMAT_FLOAT32, &back);
    for (int64_t at = 0; at < rows * columns; at++) {
        float step = wb_weights_from(&small, at / columns).scales[at % columns / WB_QUANT_BLOCK];
        CHECK(step <= 0.26 / 127);
        CHECK_CLOSE(((float *)back.items->data)[at], ((float *)wide.items->data)[at], 0.501 * step);
    }
}

static void a_cache_a_step_and_a_score_agree_with_one_pass(void) {
    MODEL(owner);
    const wb_transformer *model = random_model(&owner, true);
    int64_t tokens[CONTEXT];
    draw_tokens(tokens);
    TENSOR(whole) = zeros(WB_FLOAT32, CONTEXT, VOCABULARY);
    SUCCEEDS(wb_decoder_logits, model, tokens, CONTEXT, NULL, &whole);

    wb_cache *cache;
    SUCCEEDS(wb_cache_create, model, &cache);
    for (int64_t first = 0, count; first < CONTEXT; first += count) {
        count = wb_min(CONTEXT - first, 1 + draw(draw(2) ? 5 : 40));
        TENSOR(part) = zeros(WB_FLOAT32, count, VOCABULARY);
        SUCCEEDS(wb_decoder_logits, model, tokens + first, count, cache, &part);
        for (int64_t at = 0; at < count * VOCABULARY; at++) {
            CHECK_CLOSE(item(&part, at / VOCABULARY, at % VOCABULARY),
                        item(&whole, first + at / VOCABULARY, at % VOCABULARY), 1e-3);
        }
    }
    int64_t next;
    wb_sampling narrow = {.temperature = 1, .top_k = 5, .top_p = 1e-9};
    FAILS(WB_INVALID, "141 tokens do not fit the model's context of 140", wb_decoder_step, model,
          tokens, 1, cache, &narrow, &next);
    wb_cache *copy = NULL;
    SUCCEEDS(wb_cache_create, model, &copy);
    SUCCEEDS(wb_cache_copy, cache, copy);
    wb_cache_reset(cache);
    SUCCEEDS(wb_decoder_step, model, tokens, 20, cache, &narrow, &next);
    CHECK(wb_cache_length(cache) == 20 && wb_cache_length(copy) == CONTEXT);
    wb_cache_release(copy);
    wb_cache_release(cache);

    TENSOR(all) = listed(tokens, CONTEXT);
    TENSOR(lengths) = listed((int64_t[]){20, 1, CONTEXT - 21}, 3);
    TENSOR(scores) = zeros(WB_FLOAT32, 1, CONTEXT);
    SUCCEEDS(wb_decoder_score, model, (wb_sequences){&all, &lengths}, &scores);
    double total = 0;
    for (int64_t token = 0; token < VOCABULARY; token++) {
        CHECK(item(&whole, 19, token) <= item(&whole, 19, next) + 1e-3);
        total += exp(item(&whole, 18, token));
    }
    CHECK_CLOSE(item(&scores, 0, 18), item(&whole, 18, tokens[19]) - log(total), 1e-3);
    CHECK(isnan(item(&scores, 0, 19)) && isnan(item(&scores, 0, 20)) && item(&scores, 0, 21) < 0);
}

static void attention_weights_add_up_to_one(bool is_decoder) {
    MODEL(owner);
    const wb_transformer *model = random_model(&owner, is_decoder);
    int64_t tokens[CONTEXT];
    int64_t count = 1 + draw(80);
    draw_tokens(tokens);
    TENSOR(weights) = zeros(WB_FLOAT32, LAYERS * model->heads * count, count);
    SUCCEEDS(wb_transformer_attention, model, tokens, count, &weights);
    for (int64_t row = 0; row < weights.shape[0]; row++) {
        double total = 0;
        for (int64_t key = 0; key < count; key++) {
            CHECK((item(&weights, row, key) == 0) == (is_decoder && key > row % count));
            total += item(&weights, row, key);
        }
        CHECK_CLOSE(total, 1, 1e-5);
    }
}

static void a_sequence_is_embedded_alike_in_any_batch(wb_pooling pooling) {
    MODEL(owner);
    const wb_transformer *model = random_model(&owner, false);
    int64_t tokens[CONTEXT];
    int64_t counts[] = {1, 100, 7, 32};
    draw_tokens(tokens);
    TENSOR(all) = listed(tokens, CONTEXT);
    TENSOR(lengths) = listed(counts, COUNT(counts));
    TENSOR(together) = zeros(WB_FLOAT32, COUNT(counts), model->width);
    SUCCEEDS(wb_encoder_embed, model, (wb_sequences){&all, &lengths}, pooling, &together);
    for (int64_t index = 0, first = 0; index < COUNT(counts); first += counts[index++]) {
        TENSOR(own) = listed(tokens + first, counts[index]);
        TENSOR(length) = listed(&counts[index], 1);
        TENSOR(alone) = zeros(WB_FLOAT32, 1, model->width);
        SUCCEEDS(wb_encoder_embed, model, (wb_sequences){&own, &length}, pooling, &alone);
        for (int64_t column = 0; column < model->width; column++) {
            CHECK(item(&alone, 0, column) == item(&together, index, column));
        }
    }
}

static void what_does_not_fit_is_refused(void) {
    MODEL(owner);
    const wb_transformer *model = random_model(&owner, true);
    int64_t tokens[] = {1, VOCABULARY};
    TENSOR(out) = zeros(WB_FLOAT32, 1, VOCABULARY);
    TENSOR(one) = listed(tokens, 1);
    TENSOR(two) = listed((int64_t[]){2}, 1);
    FAILS(WB_INDEX, "there is no token 67 in a vocabulary of 67", wb_decoder_logits, model,
          tokens + 1, 1, NULL, &out);
    FAILS(WB_INVALID, "there are no tokens", wb_decoder_logits, model, tokens, 0, NULL, &out);
    FAILS(WB_INVALID, "the result must be 1 by 67 contiguous float32 items", wb_decoder_logits,
          model, tokens, 1, NULL, &one);
    FAILS(WB_INVALID, "the lengths must be positive, and add up to the number of tokens",
          wb_decoder_score, model, (wb_sequences){&one, &two}, &out);
    FAILS(WB_INVALID, "this needs an encoder", wb_encoder_embed, model, (wb_sequences){&one, &one},
          WB_POOL_MEAN, &out);

    wb_cache *cache;
    wb_transformer changed = *model;
    changed.layer_count = 1;
    SUCCEEDS(wb_cache_create, &changed, &cache);
    FAILS(WB_INVALID, "the cache was made for a model of another shape", wb_decoder_logits, model,
          tokens, 1, cache, &out);
    wb_cache_release(cache);
    changed.feed_width++;
    FAILS(WB_INVALID, "the weights of layer 0 do not fit the model's sizes", wb_cache_create,
          &changed, &cache);
    changed.norm.gain = NULL;
    FAILS(WB_INVALID, "the weights outside the layers do not fit the model's sizes",
          wb_cache_create, &changed, &cache);
    changed.activation = -1;
    FAILS(WB_INVALID, "function -1 is no activation", wb_cache_create, &changed, &cache);
    changed.key_heads = 0;
    FAILS(WB_INVALID, "the model's sizes are out of range", wb_cache_create, &changed, &cache);
}

void run_tests(void) {
    every_float16_widens_to_its_value();
    for (int round = 0; round < 20; round++) {
        quantizing_errs_by_at_most_half_a_step(1 + draw(9), 1 + draw(100));
    }
    for (wb_pooling pooling = WB_POOL_MEAN; pooling <= WB_POOL_MAX; pooling++) {
        a_sequence_is_embedded_alike_in_any_batch(pooling);
    }
    for (int round = 0; round < 4; round++) {
        a_cache_a_step_and_a_score_agree_with_one_pass();
        attention_weights_add_up_to_one(round % 2);
    }
    what_does_not_fit_is_refused();
}
