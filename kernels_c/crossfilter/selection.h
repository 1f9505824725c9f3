/* Reading a selection: see wb_crossfilter.h. */
#pragma once

#include "frame/column.h"
#include "wb_crossfilter.h"

/* Fails unless `selection` is NULL or has a boolean for each of `length` rows. */
wb_status wb_selection_check(const wb_column *selection, int64_t length, wb_call *call);

/* How many rows of a block are selected. Blocks start on a multiple of 64 rows. */
int64_t wb_selection_size(const wb_column *selection, int64_t start, int64_t count);

/* Writes a byte for each row of a block of whole words: zero if it is selected, else all ones. */
void wb_selection_spread(const wb_column *selection, int64_t start, int64_t count, uint8_t *out);

/* Lists the selected rows of a block as distances from its start, and returns how many. */
int64_t wb_selection_list(const wb_column *selection, int64_t start, int64_t count,
                          uint16_t *offsets);
