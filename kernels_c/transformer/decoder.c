/* From a decoder's last states to logits, log-probabilities and the next token. */
#include <math.h>

#include "runtime/pool.h"
#include "tensor/tensor.h"
#include "transformer/cache.h"
#include "transformer/forward.h"
#include "transformer/loops.h"

enum {
    /* Up to this many new tokens, dot products beat the matrix product. */
    FEW_TOKENS = 16,
    /* Scoring holds the logits of this many tokens at a time. */
    SCORED_ROWS = 192,
};

/* Writes the logits that follow each of the last `rows` tokens. */
static wb_status predict(const wb_transformer *model, const wb_batch *batch, int64_t rows,
                         float *logits, wb_call *call) {
    WB_SCRATCH(scratch);
    wb_multiplier multiplier;
    float *states;
    WB_TRY(wb_multiplier_prepare(model, batch->token_count <= FEW_TOKENS, &scratch, &multiplier,
                                 call));
    WB_TRY(wb_forward(model, batch, &multiplier, NULL, &scratch, &states, call));
    multiplier.by_dots = rows <= FEW_TOKENS;
    wb_projection head = {&model->head, logits, NULL};
    const float *last = states + (batch->token_count - rows) * model->width;
    return wb_project(&multiplier, last, rows, &head, 1, call);
}

wb_status wb_decoder_logits(const wb_transformer *model, const int64_t *tokens, int64_t count,
                            wb_cache *cache, const wb_tensor *out, wb_call *call) {
    WB_SCRATCH(scratch);
    wb_batch batch;
    WB_REQUIRE(model->is_decoder, call, "this needs a decoder");
    WB_TRY(wb_batch_of_tokens(model, tokens, count, cache, &scratch, &batch, call));
    WB_TRY(wb_result_check(out, count, model->embeddings.rows, call));
    WB_TRY(predict(model, &batch, count, wb_tensor_data(out), call));
    if (cache) {
        wb_cache_advance(cache, count);
    }
    return WB_OK;
}

wb_status wb_decoder_step(const wb_transformer *model, const int64_t *tokens, int64_t count,
                          wb_cache *cache, const wb_sampling *sampling, int64_t *out,
                          wb_call *call) {
    WB_SCRATCH(scratch);
    wb_batch batch;
    float *logits;
    WB_REQUIRE(model->is_decoder && cache, call, "this needs a decoder and a cache");
    WB_TRY(wb_batch_of_tokens(model, tokens, count, cache, &scratch, &batch, call));
    WB_TAKE(logits, &scratch, model->embeddings.rows, call);
    WB_TRY(predict(model, &batch, 1, logits, call));
    int64_t position = wb_cache_length(cache) + count;
    WB_TRY(wb_logits_sample(logits, model->embeddings.rows, sampling, position, out, call));
    wb_cache_advance(cache, count);
    return WB_OK;
}

typedef struct scoring {
    float *logits;
    int64_t vocabulary;
    const int64_t *next_tokens;
    float *out;
    wb_loop exponential;
} scoring;

static wb_status score_row(void *context, int64_t row, int worker, wb_call *call) {
    const scoring *job = context;
    const wb_row_loops *loops = WB_DISPATCH(wb_rows);
    float *logits = job->logits + row * job->vocabulary;
    float peak = loops->peak(logits, job->vocabulary, -INFINITY);
    float chosen = logits[job->next_tokens[row]] - peak;
    loops->shift(logits, job->vocabulary, peak, WB_NEGLIGIBLE_LOGIT);
    job->exponential(job->vocabulary, logits, (const void *[]){logits});
    job->out[row] = chosen - logf(loops->sum(logits, job->vocabulary));
    return WB_OK;
}

wb_status wb_decoder_score(const wb_transformer *model, wb_sequences sequences,
                           const wb_tensor *out, wb_call *call) {
    WB_SCRATCH(scratch);
    wb_batch batch;
    wb_multiplier multiplier;
    float *states;
    WB_REQUIRE(model->is_decoder, call, "this needs a decoder");
    WB_TRY(wb_batch_of_sequences(model, sequences, &scratch, &batch, call));
    WB_TRY(wb_result_check(out, batch.token_count, 1, call));
    WB_TRY(wb_multiplier_prepare(model, false, &scratch, &multiplier, call));
    WB_TRY(wb_forward(model, &batch, &multiplier, NULL, &scratch, &states, call));
    float *scores = wb_tensor_data(out);
    scoring job = {.vocabulary = model->embeddings.rows, .exponential = wb_exponential()};
    WB_TAKE(job.logits, &scratch, wb_min(SCORED_ROWS, batch.token_count) * job.vocabulary, call);
    wb_projection head = {&model->head, job.logits, NULL};
    for (int64_t first = 0; first < batch.token_count - 1; first += SCORED_ROWS) {
        int64_t rows = wb_min(SCORED_ROWS, batch.token_count - 1 - first);
        job.next_tokens = batch.tokens + first + 1;
        job.out = scores + first;
        WB_TRY(wb_project(&multiplier, states + first * model->width, rows, &head, 1, call));
        WB_TRY(wb_pool_run(rows, score_row, &job, call));
    }
    for (int64_t index = 0; index < batch.sequence_count; index++) {
        scores += batch.lengths[index];
        scores[-1] = NAN;
    }
    return WB_OK;
}
