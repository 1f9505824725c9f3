#include "transformer/model.h"

#include <inttypes.h>
#include <string.h>

#include "quant/weights.h"
#include "tensor/functions.h"
#include "tensor/tensor.h"
#include "transformer/cache.h"

/* No product of three sizes overflows. */
enum {
    LARGEST_SIZE = 1 << 20
};

static bool is_size(int64_t size) {
    return size >= 1 && size <= LARGEST_SIZE;
}

static bool holds_floats(const wb_buffer *buffer, int64_t count) {
    return wb_buffer_holds(buffer, 1, count, sizeof(float));
}

static bool linear_fits(const wb_linear *linear, int64_t inputs, int64_t outputs) {
    return wb_weights_hold(&linear->weights, outputs, inputs) &&
           (!linear->bias || holds_floats(linear->bias, outputs));
}

static bool norm_fits(const wb_norm *norm, int64_t width) {
    return holds_floats(norm->gain, width) && (!norm->bias || holds_floats(norm->bias, width));
}

static bool layer_fits(const wb_transformer *model, const wb_layer *layer) {
    int64_t width = model->width;
    return linear_fits(&layer->query, width, wb_query_width(model)) &&
           linear_fits(&layer->key, width, wb_key_width(model)) &&
           linear_fits(&layer->value, width, wb_key_width(model)) &&
           linear_fits(&layer->output, wb_query_width(model), width) &&
           (!model->is_decoder || linear_fits(&layer->gate, width, model->feed_width)) &&
           linear_fits(&layer->up, width, model->feed_width) &&
           linear_fits(&layer->down, model->feed_width, width) &&
           norm_fits(&layer->attention_norm, width) && norm_fits(&layer->feed_norm, width);
}

static bool ends_fit(const wb_transformer *model) {
    int64_t vocabulary = model->embeddings.rows;
    if (!wb_weights_hold(&model->embeddings, vocabulary, model->width) ||
        !norm_fits(&model->norm, model->width)) {
        return false;
    }
    if (!model->is_decoder) {
        return wb_buffer_holds(model->positions, model->context, model->width, sizeof(float));
    }
    return model->head_width % 2 == 0 && holds_floats(model->frequencies, model->head_width / 2) &&
           linear_fits(&model->head, model->width, vocabulary);
}

wb_status wb_transformer_check(const wb_transformer *model, wb_call *call) {
    WB_REQUIRE(is_size(model->width) && is_size(model->feed_width) && is_size(model->heads) &&
                   is_size(model->key_heads) && is_size(model->head_width) &&
                   is_size(model->layer_count) && model->context >= 1 &&
                   model->heads % model->key_heads == 0,
               call, "the model's sizes are out of range");
    const wb_function *activation = wb_function_at(model->activation);
    WB_REQUIRE(activation && activation->operand_count == 1 && activation->result == WB_FLOAT32 &&
                   activation->operands[0] == WB_FLOAT32,
               call, "function %" PRId64 " is no activation", model->activation);
    WB_REQUIRE(ends_fit(model), call,
               "the weights outside the layers do not fit the model's sizes");
    for (int64_t index = 0; index < model->layer_count; index++) {
        WB_REQUIRE(layer_fits(model, &model->layers[index]), call,
                   "the weights of layer %" PRId64 " do not fit the model's sizes", index);
    }
    return WB_OK;
}

static wb_status copy_integers(const int64_t **integers, int64_t count, wb_scratch *scratch,
                               wb_call *call) {
    int64_t *copy;
    WB_TAKE(copy, scratch, count, call);
    *integers = memcpy(copy, *integers, (size_t)count * sizeof *copy);
    return WB_OK;
}

static wb_status adopt(const wb_transformer *model, wb_batch *batch, wb_scratch *scratch,
                       wb_call *call) {
    WB_TRY(wb_transformer_check(model, call));
    WB_REQUIRE(!batch->cache || wb_cache_fits(batch->cache, model), call,
               "the cache was made for a model of another shape");
    WB_REQUIRE(batch->token_count >= 1 && batch->sequence_count >= 1, call, "there are no tokens");
    WB_TRY(copy_integers(&batch->tokens, batch->token_count, scratch, call));
    WB_TRY(copy_integers(&batch->lengths, batch->sequence_count, scratch, call));
    int64_t earlier = batch->cache ? wb_cache_length(batch->cache) : 0;
    int64_t left = batch->token_count;
    for (int64_t index = 0; index < batch->sequence_count; index++) {
        int64_t length = batch->lengths[index];
        bool is_last = index == batch->sequence_count - 1;
        WB_REQUIRE(length >= 1 && (is_last ? length == left : length < left), call,
                   "the lengths must be positive, and add up to the number of tokens");
        WB_REQUIRE(length <= model->context - earlier, call,
                   "%" PRId64 " tokens do not fit the model's context of %" PRId64,
                   earlier + length, model->context);
        left -= length;
    }
    for (int64_t index = 0; index < batch->token_count; index++) {
        int64_t token = batch->tokens[index];
        if (token < 0 || token >= model->embeddings.rows) {
            return wb_call_fail(call, WB_INDEX,
                                "there is no token %" PRId64 " in a vocabulary of %" PRId64, token,
                                model->embeddings.rows);
        }
    }
    return WB_OK;
}

wb_status wb_batch_of_sequences(const wb_transformer *model, wb_sequences sequences,
                                wb_scratch *scratch, wb_batch *out, wb_call *call) {
    WB_TRY(wb_tensor_check(sequences.tokens, call));
    WB_TRY(wb_tensor_check(sequences.lengths, call));
    *out = (wb_batch){
        .tokens = wb_tensor_data(sequences.tokens),
        .token_count = wb_tensor_size(sequences.tokens),
        .lengths = wb_tensor_data(sequences.lengths),
        .sequence_count = wb_tensor_size(sequences.lengths),
    };
    WB_REQUIRE(wb_tensor_holds(sequences.tokens, WB_INT64, out->token_count) &&
                   wb_tensor_holds(sequences.lengths, WB_INT64, out->sequence_count),
               call, "tokens and lengths must be contiguous int64");
    return adopt(model, out, scratch, call);
}

wb_status wb_batch_of_tokens(const wb_transformer *model, const int64_t *tokens, int64_t count,
                             wb_cache *cache, wb_scratch *scratch, wb_batch *out, wb_call *call) {
    *out = (wb_batch){tokens, count, &out->token_count, 1, cache};
    return adopt(model, out, scratch, call);
}

wb_status wb_result_check(const wb_tensor *tensor, int64_t rows, int64_t columns, wb_call *call) {
    int64_t size;
    WB_TRY(wb_tensor_check(tensor, call));
    WB_REQUIRE(!__builtin_mul_overflow(rows, columns, &size) &&
                   wb_tensor_holds(tensor, WB_FLOAT32, size),
               call, "the result must be %" PRId64 " by %" PRId64 " contiguous float32 items", rows,
               columns);
    return WB_OK;
}
