/* One vector for each sequence. */
#include <string.h>

#include "tensor/tensor.h"
#include "transformer/forward.h"

static void pool(const float *states, int64_t length, int64_t width, wb_pooling pooling,
                 float *restrict out) {
    memcpy(out, states, (size_t)width * sizeof *out);
    for (int64_t token = 1; token < length && pooling != WB_POOL_FIRST; token++) {
        const float *state = states + token * width;
        for (int64_t item = 0; item < width; item++) {
            float larger = state[item] > out[item] ? state[item] : out[item];
            out[item] = pooling == WB_POOL_MAX ? larger : out[item] + state[item];
        }
    }
    for (int64_t item = 0; item < width && pooling == WB_POOL_MEAN; item++) {
        out[item] /= (float)length;
    }
}

wb_status wb_encoder_embed(const wb_transformer *model, wb_sequences sequences, wb_pooling pooling,
                           const wb_tensor *out, wb_call *call) {
    WB_SCRATCH(scratch);
    wb_batch batch;
    wb_multiplier multiplier;
    float *states;
    WB_REQUIRE(!model->is_decoder, call, "this needs an encoder");
    WB_REQUIRE((unsigned)pooling <= WB_POOL_MAX, call, "there is no pooling %d", (int)pooling);
    WB_TRY(wb_batch_of_sequences(model, sequences, &scratch, &batch, call));
    WB_TRY(wb_result_check(out, batch.sequence_count, model->width, call));
    WB_TRY(wb_multiplier_prepare(model, false, &scratch, &multiplier, call));
    WB_TRY(wb_forward(model, &batch, &multiplier, NULL, &scratch, &states, call));
    float *vectors = wb_tensor_data(out);
    for (int64_t index = 0; index < batch.sequence_count; index++) {
        pool(states, batch.lengths[index], model->width, pooling, vectors + index * model->width);
        states += batch.lengths[index] * model->width;
    }
    return WB_OK;
}
