/* Scaled dot-product attention, with grouped queries. */
#pragma once

#include "transformer/model.h"
#include "wb_host.h"

/* Some rows of one sequence's queries. A row is one query head of one token, among the heads that
 * share a key head, so those heads read each key together. */
typedef struct wb_query_tile {
    int64_t start;  /* The sequence's first token, in the batch. */
    int64_t length; /* Its tokens in the batch. */
    int64_t row;
    int64_t rows;
} wb_query_tile;

/* The matrices have a row for each token of the batch, with the heads side by side. */
typedef struct wb_attention {
    const wb_transformer *model;
    const wb_cache *cache; /* If there is one, the keys and values are read from there. */
    float *queries;        /* Running replaces each with the values that it attends to. */
    float *keys;
    float *values;
    /* For a batch of one sequence with no cache: gets the weights by layer, head, query and key. */
    float *weights;
    int64_t layer;
    wb_query_tile *tiles;
    int64_t tile_count;
    int64_t most_rows;
    float *workspaces;
    wb_loop exponential;
} wb_attention;

/* Makes the matrices and whatever else the layers of one call share. `weights` may be NULL. */
wb_status wb_attention_prepare(const wb_transformer *model, const wb_batch *batch, float *weights,
                               wb_scratch *scratch, wb_attention *out, wb_call *call);

wb_status wb_attention_run(wb_attention *attention, int64_t layer, wb_call *call);
