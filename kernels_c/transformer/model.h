/* Checking a model, and the tokens that it is given. */
#pragma once

#include "runtime/memory.h"
#include "wb_transformer.h"

/* Checked tokens. With a cache they are one sequence, which continues the one that it holds. */
typedef struct wb_batch {
    const int64_t *tokens;
    int64_t token_count;
    const int64_t *lengths;
    int64_t sequence_count;
    wb_cache *cache;
} wb_batch;

static inline int64_t wb_query_width(const wb_transformer *model) {
    return model->heads * model->head_width;
}

static inline int64_t wb_key_width(const wb_transformer *model) {
    return model->key_heads * model->head_width;
}

/* Fails unless every buffer is as large as the sizes say. */
wb_status wb_transformer_check(const wb_transformer *model, wb_call *call);

/* Checks the model too. The batch holds copies, which no other thread can change. */
wb_status wb_batch_of_sequences(const wb_transformer *model, wb_sequences sequences,
                                wb_scratch *scratch, wb_batch *out, wb_call *call);

/* The same for one sequence, with a cache or NULL. */
wb_status wb_batch_of_tokens(const wb_transformer *model, const int64_t *tokens, int64_t count,
                             wb_cache *cache, wb_scratch *scratch, wb_batch *out, wb_call *call);

/* Fails unless `tensor` is `rows` times `columns` contiguous float32 items. */
wb_status wb_result_check(const wb_tensor *tensor, int64_t rows, int64_t columns, wb_call *call);
