#include "transformer/cache.h"

#include <stdlib.h>
#include <string.h>

#include "transformer/model.h"

struct wb_cache {
    int64_t layers;
    int64_t heads;
    int64_t head_width;
    int64_t length;
    float **pages;
    int64_t page_count;
    int64_t page_capacity;
};

wb_status wb_cache_create(const wb_transformer *model, wb_cache **out, wb_call *call) {
    WB_TRY(wb_transformer_check(model, call));
    WB_REQUIRE(model->is_decoder, call, "only a decoder has a cache");
    *out = wb_memory_allocate(1, sizeof **out, call);
    if (!*out) {
        return WB_NO_MEMORY;
    }
    **out = (wb_cache){
        .layers = model->layer_count,
        .heads = model->key_heads,
        .head_width = model->head_width,
    };
    return WB_OK;
}

void wb_cache_release(wb_cache *cache) {
    if (!cache) {
        return;
    }
    for (int64_t page = 0; page < cache->page_count; page++) {
        free(cache->pages[page]);
    }
    free(cache->pages);
    free(cache);
}

int64_t wb_cache_length(const wb_cache *cache) {
    return cache->length;
}

void wb_cache_reset(wb_cache *cache) {
    cache->length = 0;
}

void wb_cache_advance(wb_cache *cache, int64_t count) {
    cache->length += count;
}

bool wb_cache_fits(const wb_cache *cache, const wb_transformer *model) {
    return cache->layers == model->layer_count && cache->heads == model->key_heads &&
           cache->head_width == model->head_width;
}

enum {
    /* One item of a head's keys and of its values, for each token of a page. */
    LINE_BYTES = 2 * WB_PAGE_TOKENS * sizeof(float)
};

static int64_t lines_of(const wb_cache *cache) {
    return cache->layers * cache->heads * cache->head_width;
}

/* Pages start as zeros, since a product reads whole registers of keys, past the last token. */
wb_status wb_cache_reserve(wb_cache *cache, int64_t count, wb_call *call) {
    int64_t lines = lines_of(cache);
    int64_t needed = wb_pieces(cache->length + count, WB_PAGE_TOKENS);
    WB_TRY(wb_memory_reserve((void **)&cache->pages, &cache->page_capacity, needed,
                             sizeof *cache->pages, call));
    while (cache->page_count < needed) {
        float *page = wb_memory_allocate(lines, LINE_BYTES, call);
        if (!page) {
            return WB_NO_MEMORY;
        }
        cache->pages[cache->page_count++] = memset(page, 0, (size_t)(lines * LINE_BYTES));
    }
    return WB_OK;
}

wb_status wb_cache_copy(const wb_cache *cache, wb_cache *out, wb_call *call) {
    WB_REQUIRE(out != cache && lines_of(out) == lines_of(cache), call,
               "a cache can be copied only to another of its model");
    WB_TRY(wb_cache_reserve(out, wb_max(0, cache->length - out->length), call));
    for (int64_t page = 0; page < wb_pieces(cache->length, WB_PAGE_TOKENS); page++) {
        memcpy(out->pages[page], cache->pages[page], (size_t)(lines_of(cache) * LINE_BYTES));
    }
    out->length = cache->length;
    return WB_OK;
}

static float *keys_of(const wb_cache *cache, int64_t layer, int64_t head, int64_t page) {
    int64_t earlier_heads = layer * cache->heads + head;
    return cache->pages[page] + earlier_heads * 2 * WB_PAGE_TOKENS * cache->head_width;
}

void wb_cache_store(wb_cache *cache, int64_t layer, int64_t position, const float *key,
                    const float *value) {
    int64_t width = cache->head_width;
    int64_t slot = position % WB_PAGE_TOKENS;
    for (int64_t head = 0; head < cache->heads; head++, key += width, value += width) {
        float *keys = keys_of(cache, layer, head, position / WB_PAGE_TOKENS);
        for (int64_t item = 0; item < width; item++) {
            keys[item * WB_PAGE_TOKENS + slot] = key[item];
        }
        memcpy(keys + (WB_PAGE_TOKENS + slot) * width, value, (size_t)width * sizeof *value);
    }
}

wb_page wb_cache_page(const wb_cache *cache, int64_t layer, int64_t head, int64_t page) {
    const float *keys = keys_of(cache, layer, head, page);
    return (wb_page){
        .keys = {keys, WB_PAGE_TOKENS, 1},
        .values = {keys + WB_PAGE_TOKENS * cache->head_width, cache->head_width, 1},
    };
}
