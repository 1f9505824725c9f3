/* The layout of a binned table.
 *
 * Features lie side by side in strips of eight. One load then brings a row's bins for a whole
 * strip, whose histograms fit the first-level cache together. */
#pragma once

#include "frame/column.h"
#include "wb_trees.h"

enum {
    WB_STRIP = 8
};

typedef struct wb_bin_kind {
    int64_t count; /* Of bins, that of missing values included. */
    int64_t first; /* Where they start among those of all features. */
    bool is_category;
} wb_bin_kind;

/* A feature's bin for row 0. Each later row's is WB_STRIP further on. */
static inline const uint16_t *wb_bins_of(const wb_bins *bins, int64_t feature) {
    const uint16_t *cells = bins->cells->data;
    return cells + (feature & -WB_STRIP) * bins->rows + (feature & (WB_STRIP - 1));
}

static inline const wb_bin_kind *wb_bins_kind(const wb_bins *bins, int64_t feature) {
    return (const wb_bin_kind *)bins->kinds->data + feature;
}

/* The number of bins over all features. */
static inline int64_t wb_bins_total(const wb_bins *bins) {
    const wb_bin_kind *last = wb_bins_kind(bins, bins->features - 1);
    return last->first + last->count;
}
