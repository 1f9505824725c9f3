/* The matrix product. Every item of the result is one chain of multiply-adds in order of depth, so
 * its bits do not depend on how the result is cut into tiles. */
#pragma once

#include "runtime/dispatch.h"
#include "wb_tensor.h"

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
    const void *gate; /* Laid out as `out`, or NULL. */
} wb_product;

/* A tile's sides should be multiples of these, which every build's register block divides. */
#define WB_TILE_ROW_UNIT 24
#define WB_TILE_COLUMN_UNIT 32

typedef struct wb_tile {
    int64_t row;
    int64_t rows;
    int64_t column;
    int64_t columns;
} wb_tile;

typedef struct wb_gemm_table {
    /* Computes one tile of the result, on the calling thread. Indexed by float dtype. */
    wb_status (*compute_tile[2])(const wb_product *product, wb_tile tile, wb_call *call);
} wb_gemm_table;

WB_DECLARE_VARIANTS(wb_gemm_table, wb_gemm);
