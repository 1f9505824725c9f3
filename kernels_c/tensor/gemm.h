/* The matrix product. Every item of the result adds up the same chains of multiply-adds in order of
 * depth, so its bits do not depend on how the result is cut into tiles. */
#pragma once

#include "tensor/functions.h"

typedef struct wb_matrix {
    const void *data;
    int64_t row_stride;
    int64_t column_stride;
} wb_matrix;

/* `out = a @ b + bias`, then ReLU, then zero wherever `gate` is not positive. */
typedef struct wb_product {
    int64_t rows;
    int64_t columns;
    int64_t depth;
    wb_matrix a;
    wb_matrix b;
    void *out;        /* Contiguous. */
    const void *bias; /* One contiguous row, or NULL. */
    bool relu;
    const void *gate;   /* Laid out as `out`, or NULL. */
    wb_loop activation; /* Applied to each part of `out` while it is in cache, unless NULL. */
    void *activated;    /* Where that goes. It may be `out`. */
} wb_product;

/* A tile's sides should be multiples of these, which suit every build's register block. */
#define WB_TILE_ROW_UNIT 6
#define WB_TILE_COLUMN_UNIT 64

/* As many rows as a thread can hold packed. */
#define WB_MAX_TILE_ROWS 768

typedef struct wb_tile {
    int64_t row;
    int64_t rows;
    int64_t column;
    int64_t columns;
} wb_tile;

typedef struct wb_gemm_table {
    /* Computes one tile of the result, on the calling thread. NULL for dtypes of one byte. */
    wb_status (*compute_tile[WB_DTYPE_COUNT])(const wb_product *product, wb_tile tile,
                                              wb_call *call);
} wb_gemm_table;

WB_DECLARE_VARIANTS(wb_gemm_table, wb_gemm);
