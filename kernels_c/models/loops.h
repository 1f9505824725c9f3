/* The vectorised loops under the linear models, k-means and principal components. */
#pragma once

#include "models/sweep.h"
#include "tensor/gemm.h"

/* Every build's panels of packed lines divide this many lines. */
#define WB_PANEL_UNIT 48

/* Packed lines are this long at most. */
#define WB_PANEL_DEPTH 256

/* The loops for items of one float dtype. */
typedef struct wb_model_loops {
    /* Writes a tile of a grid of this dtype in float64, centred and scaled. */
    void (*load)(const wb_grid *grid, wb_tile tile, double *out, int64_t out_stride);
    /* Packs the rows of a float64 matrix, as lines from `first` or else as steps from `first`. */
    void (*pack)(wb_lines rows, int64_t length, bool as_lines, int64_t first, void *packed);
    /* Adds the dot products of packed lines to `out`, which has room for whole panels. With
     * `lower`, those above the diagonal may be skipped. */
    void (*add_products)(const void *a, int64_t a_lines, const void *b, int64_t b_lines,
                         int64_t depth, bool lower, double *out, int64_t out_stride);
    /* `scores` has a row for each of `count` choices. Finds the first choice with the least score
     * plus offset in each of `columns` columns, and gives whether all those sums are finite. */
    bool (*find_least)(const void *scores, const void *offsets, int64_t count, int64_t columns,
                       int32_t *out);
} wb_model_loops;

/* The loops for float64 lines, which are padded as a block's are. */
typedef struct wb_line_loops {
    /* Adds each column's weighted sum and sum of squares to two lines. `weights` may be NULL. */
    void (*add_moments)(wb_lines lines, const double *weights, double *out);
    /* Adds `shares' @ lines` to `count` lines. `shares` has a row of `count` for each line. */
    void (*add_combinations)(wb_lines lines, const double *shares, int64_t count, double *out);
    /* The squared distance between two lines. Adds `weight` times their difference to `pull`,
     * unless that is NULL. */
    double (*separation)(const double *line, const double *other, int64_t width, double weight,
                         double *pull);
    /* These three take any length. For the first, see `wb_design_standardize`. */
    void (*standardize)(double *out, const double *values, const double *rules, int64_t length);
    double (*dot)(const double *a, const double *b, int64_t length);
    void (*add_multiple)(double *out, double factor, const double *values, int64_t length);
} wb_line_loops;

typedef struct wb_model_table {
    wb_model_loops by_dtype[2];
    wb_line_loops lines;
} wb_model_table;

WB_DECLARE_VARIANTS(wb_model_table, wb_models);

static inline const wb_model_loops *wb_model_loops_for(wb_dtype dtype) {
    return &WB_DISPATCH(wb_models)->by_dtype[dtype == WB_FLOAT64];
}

static inline const wb_line_loops *wb_line_loops_now(void) {
    return &WB_DISPATCH(wb_models)->lines;
}
