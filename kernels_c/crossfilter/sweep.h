/* Counting bins by comparing every row with every bin, a register of rows at a time. */
#pragma once

#include "runtime/dispatch.h"

enum {
    /* A lane's count has to fit a byte, with registers as narrow as 16 lanes. */
    WB_SWEEP_ROWS = 63 * 64,
    /* Marks a row that is not selected. No bin has this number. */
    WB_NO_BIN = 0xFF,
};

typedef struct wb_sweep_loops {
    int lanes;
    /* Adds to `rows[bin]` the rows in each of `bin_count` bins. `count` is a multiple of 64, up to
     * WB_SWEEP_ROWS, and `left_out` holds WB_NO_BIN or zero for each row: `selected` are zero. */
    void (*count)(const uint8_t *bins, const uint8_t *left_out, int64_t count, int64_t selected,
                  int64_t bin_count, uint32_t *rows);
} wb_sweep_loops;

WB_DECLARE_VARIANTS(wb_sweep_loops, wb_sweep);
