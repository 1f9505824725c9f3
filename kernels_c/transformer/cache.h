/* The cache is a list of pages, so it grows without copying. A page holds every layer's keys and
 * values for WB_PAGE_TOKENS tokens, laid out so that attention's two products read them in place.
 */
#pragma once

#include "tensor/gemm.h"
#include "wb_transformer.h"

#define WB_PAGE_TOKENS WB_TILE_COLUMN_UNIT

/* What one head of one layer has for the tokens of a page. */
typedef struct wb_page {
    wb_matrix keys;   /* A column for each token. */
    wb_matrix values; /* A row for each token. */
} wb_page;

bool wb_cache_fits(const wb_cache *cache, const wb_transformer *model);

/* Makes room for `count` tokens after those that it holds. */
wb_status wb_cache_reserve(wb_cache *cache, int64_t count, wb_call *call);

/* Writes every head's key and value for a reserved position. */
void wb_cache_store(wb_cache *cache, int64_t layer, int64_t position, const float *key,
                    const float *value);

/* Counts `count` more tokens as held, once every layer has stored them. */
void wb_cache_advance(wb_cache *cache, int64_t count);

wb_page wb_cache_page(const wb_cache *cache, int64_t layer, int64_t head, int64_t page);
