/* Running trained transformers: Llama-family decoders and BERT-style encoders.
 *
 * A model is a description that borrows its buffers. It is checked by every call and changed by
 * none, so any number of threads may share it. All arithmetic is float32. Results are
 * contiguous tensors that the caller provides. */
#pragma once

#include "wb_weights.h"

typedef struct wb_linear {
    wb_weights weights; /* A row for each output. */
    wb_buffer *bias;    /* Float32, or NULL. */
} wb_linear;

/* Float32. With a bias this is LayerNorm, and with NULL it is RMSNorm, which does not centre. */
typedef struct wb_norm {
    wb_buffer *gain;
    wb_buffer *bias;
} wb_norm;

typedef struct wb_layer {
    wb_linear query;
    wb_linear key;
    wb_linear value;
    wb_linear output;
    wb_norm attention_norm;
    wb_linear gate; /* Decoders only. */
    wb_linear up;
    wb_linear down;
    wb_norm feed_norm;
} wb_layer;

/* A decoder normalises before each half of a layer and once at the end, rotates queries and keys by
 * their position, attends only backwards, and gates its feed-forward half. An encoder adds learned
 * positions, normalises once at the start and after each half, and attends both ways. */
typedef struct wb_transformer {
    bool is_decoder;
    int64_t width;
    int64_t feed_width;
    int64_t heads;
    int64_t key_heads; /* Each serves `heads / key_heads` neighbouring query heads. */
    int64_t head_width;
    int64_t context;    /* The most tokens in a sequence. */
    int64_t activation; /* A float32 function's code, from `wb_function_find`. */
    float epsilon;
    wb_weights embeddings; /* A row for each token of the vocabulary. */
    int64_t layer_count;
    const wb_layer *layers;
    wb_norm norm;
    wb_buffer *positions;   /* Encoders: a float32 row for each place in the context. */
    wb_buffer *frequencies; /* Decoders: float32 radians a token, for each pair of a head. */
    wb_linear head;         /* Decoders: from the last state to the logits. */
} wb_transformer;

/* Sequences laid end to end, with no padding. A sequence's results do not depend on the others. */
typedef struct wb_sequences {
    const wb_tensor *tokens;  /* Int64. */
    const wb_tensor *lengths; /* Int64, each from one up to the context. */
} wb_sequences;

typedef enum wb_pooling {
    WB_POOL_MEAN,
    WB_POOL_FIRST,
    WB_POOL_MAX,
} wb_pooling;

/* A float32 row of `out` for each sequence: its tokens' last states, pooled into one. */
wb_status wb_encoder_embed(const wb_transformer *model, wb_sequences sequences, wb_pooling pooling,
                           const wb_tensor *out, wb_call *call);

/* A float32 item of `out` for each token: the log-probability of the token that follows it in its
 * sequence. The last of each sequence gets NaN. */
wb_status wb_decoder_score(const wb_transformer *model, wb_sequences sequences,
                           const wb_tensor *out, wb_call *call);

/* The keys and values that each layer has computed for one sequence so far. It grows as it fills.
 * One call may use it at a time, and one that fails leaves it as it was. */
typedef struct wb_cache wb_cache;

wb_status wb_cache_create(const wb_transformer *model, wb_cache **out, wb_call *call);

/* NULL is harmless. */
void wb_cache_release(wb_cache *cache);

/* The tokens that it holds. */
int64_t wb_cache_length(const wb_cache *cache);

/* Forgets every token, and keeps the memory. */
void wb_cache_reset(wb_cache *cache);

/* Makes `out`, which is another cache of the same model, hold what `cache` does. */
wb_status wb_cache_copy(const wb_cache *cache, wb_cache *out, wb_call *call);

/* A float32 row of `out` for each of `count` tokens: the logits of the token after it. Unless
 * `cache` is NULL, the tokens follow those in it and are appended to it. */
wb_status wb_decoder_logits(const wb_transformer *model, const int64_t *tokens, int64_t count,
                            wb_cache *cache, const wb_tensor *out, wb_call *call);

/* The attention weights of one sequence, as float32 by layer, head, query and key. */
wb_status wb_transformer_attention(const wb_transformer *model, const int64_t *tokens,
                                   int64_t count, const wb_tensor *out, wb_call *call);

/* Logits are divided by the temperature, cut to the `top_k` largest, and then to the fewest whose
 * probabilities reach `top_p`. Among equals the lower token comes first. */
typedef struct wb_sampling {
    double temperature; /* Zero takes the largest logit. */
    int64_t top_k;
    double top_p;
    uint64_t seed;
} wb_sampling;

/* Draws a token from `count` logits. `step` picks the random number among the seed's. */
wb_status wb_logits_sample(const float *logits, int64_t count, const wb_sampling *sampling,
                           int64_t step, int64_t *out, wb_call *call);

/* Appends `count` tokens to the cache, and draws the one that follows them. */
wb_status wb_decoder_step(const wb_transformer *model, const int64_t *tokens, int64_t count,
                          wb_cache *cache, const wb_sampling *sampling, int64_t *out,
                          wb_call *call);
