/* Reading a binned table. */
#pragma once

#include <string.h>

#include "frame/column.h"
#include "wb_trees.h"

typedef struct wb_bin_kind {
    int64_t count; /* Of bins, that of missing values included. */
    int64_t first; /* Where they start among those of all features. */
    bool is_category;
} wb_bin_kind;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrow cell is a wide one's low byte");

/* One feature's cells. */
typedef struct wb_cells {
    uint8_t *first;
    int64_t stride;
    uint16_t mask;
} wb_cells;

static inline wb_cells wb_bins_of(const wb_bins *bins, int64_t feature) {
    int64_t width = bins->cell_bytes;
    int64_t place = (feature & -WB_STRIP) * bins->rows + (feature & (WB_STRIP - 1));
    return (wb_cells){(uint8_t *)bins->cells->data + place * width, WB_STRIP * width,
                      (uint16_t)((1 << 8 * width) - 1)};
}

/* Always loads two bytes, so that one loop serves both widths. The buffer has room for that. */
static inline uint16_t wb_cells_at(wb_cells cells, int64_t row) {
    uint16_t bin;
    memcpy(&bin, cells.first + row * cells.stride, sizeof bin);
    return bin & cells.mask;
}

static inline const wb_bin_kind *wb_bins_kind(const wb_bins *bins, int64_t feature) {
    return (const wb_bin_kind *)bins->kinds->data + feature;
}

/* The number of bins over all features. */
static inline int64_t wb_bins_total(const wb_bins *bins) {
    const wb_bin_kind *last = wb_bins_kind(bins, bins->features - 1);
    return last->first + last->count;
}
