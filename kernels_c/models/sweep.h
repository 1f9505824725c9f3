/* Reading a design a block of rows at a time, in parallel, and adding up what each block gives. */
#pragma once

#include "stats/products.h"
#include "tensor/tensor.h"
#include "wb_models.h"

#define WB_MAX_BLOCK_ROWS 256

/* A design that has been checked. */
typedef struct wb_grid {
    const char *data;
    wb_dtype dtype;
    int64_t rows;
    int64_t columns;
    int64_t row_stride;
    int64_t column_stride;
    const double *center;
    const double *row_scales;
    int64_t width; /* `columns`, rounded up to a multiple of WB_LINE_UNIT. */
} wb_grid;

wb_status wb_grid_open(const wb_design *design, wb_grid *grid, wb_call *call);

/* Points `*items` at those of `tensor`, which must be `count` contiguous float64s, or at NULL if
 * `tensor` is NULL. */
wb_status wb_doubles_open(const wb_tensor *tensor, int64_t count, const char *noun,
                          const double **items, wb_call *call);

/* Makes `out` a new matrix, with its items uninitialised. */
wb_status wb_matrix_reserve(wb_tensor *out, wb_dtype dtype, int64_t rows, int64_t columns,
                            wb_call *call);

/* Copies the rows of `matrix`, which must have the grid's columns, to lines of its width. */
wb_status wb_lines_pad(const wb_grid *grid, const wb_tensor *matrix, wb_scratch *scratch,
                       wb_lines *lines, wb_call *call);

typedef struct wb_block {
    int64_t first;
    int64_t rows;
    wb_lines lines; /* The rows in float64, padded with zeros to the grid's width. */
    double *work;   /* The visitor's own. */
    double *totals; /* To be added to. */
} wb_block;

typedef struct wb_sweep {
    wb_status (*visit)(const void *context, const wb_block *block, wb_call *call);
    const void *context;
    int64_t work_per_row;
    int64_t total_count;
    bool skips_lines; /* Whether the visitor reads the grid by itself. */
} wb_sweep;

/* Visits every row once, and points `*totals`, unless it is NULL, at the sums in `scratch`. */
wb_status wb_grid_sweep(const wb_grid *grid, wb_sweep sweep, wb_scratch *scratch, double **totals,
                        wb_call *call);

/* Writes the dot product of each line of `a` with each of `b`, with a row for each of `a`. */
void wb_lines_dots(wb_lines a, wb_lines b, double *out);
