/* The passes over a design that take about as long as reading it does. */
#include <inttypes.h>
#include <string.h>

#include "models/loops.h"

/* Sweeps for totals that are `count` padded lines, and gives them as a matrix. */
static wb_status total_lines(const wb_grid *grid, wb_sweep sweep, int64_t count, wb_tensor *out,
                             wb_call *call) {
    WB_TRY(wb_matrix_reserve(out, WB_FLOAT64, count, grid->columns, call));
    WB_SCRATCH(scratch);
    double *totals;
    sweep.total_count = count * grid->width;
    WB_TRY(wb_grid_sweep(grid, sweep, &scratch, &totals, call));
    for (int64_t line = 0; line < count; line++) {
        memcpy((double *)wb_tensor_data(out) + line * grid->columns, totals + line * grid->width,
               (size_t)grid->columns * sizeof(double));
    }
    return WB_OK;
}

static wb_status add_moments(const void *context, const wb_block *block, wb_call *call) {
    const double *weights = context;
    wb_line_loops_now()->add_moments(block->lines, weights ? weights + block->first : NULL,
                                     block->totals);
    return WB_OK;
}

/* The sums are taken about the first row, so that a column far from zero keeps its digits. */
wb_status wb_matrix_moments(const wb_tensor *matrix, const wb_tensor *weights, double weight,
                            wb_tensor *out, wb_call *call) {
    WB_SCRATCH(scratch);
    wb_grid grid;
    const double *items;
    double *first;
    WB_TRY(wb_grid_open(&(wb_design){.matrix = matrix}, &grid, call));
    WB_REQUIRE(grid.rows > 0, call, "moments need at least one row");
    WB_TRY(wb_doubles_open(weights, grid.rows, "weights", &items, call));
    WB_TAKE(first, &scratch, grid.columns, call);
    wb_loop widen = wb_conversion(WB_FLOAT64, grid.dtype);
    for (int64_t at = 0; at < grid.columns; at++) {
        const char *item = grid.data + at * grid.column_stride * wb_dtype_size(grid.dtype);
        widen(1, first + at, (const void *[]){item});
    }
    grid.center = first;
    WB_TRY(total_lines(&grid, (wb_sweep){.visit = add_moments, .context = items}, 2, out, call));
    double *means = wb_tensor_data(out);
    double *variances = means + grid.columns;
    for (int64_t at = 0; at < grid.columns; at++) {
        double shift = means[at] / weight;
        double variance = variances[at] / weight - shift * shift;
        means[at] = first[at] + shift;
        variances[at] = variance < 0 ? 0 : variance;
    }
    return WB_OK;
}

typedef struct projection {
    wb_lines lines;
    const double *biases;
    double *out;
} projection;

static wb_status project(const void *context, const wb_block *block, wb_call *call) {
    const projection *job = context;
    int64_t count = job->lines.count;
    double *out = job->out + block->first * count;
    wb_lines_dots(block->lines, job->lines, out);
    for (int64_t line = 0; job->biases && line < count; line++) {
        for (int64_t row = 0; row < block->rows; row++) {
            out[row * count + line] += job->biases[line];
        }
    }
    return WB_OK;
}

wb_status wb_design_project(const wb_design *design, const wb_tensor *lines,
                            const wb_tensor *biases, wb_tensor *out, wb_call *call) {
    WB_SCRATCH(scratch);
    wb_grid grid;
    projection job;
    WB_TRY(wb_grid_open(design, &grid, call));
    WB_TRY(wb_lines_pad(&grid, lines, &scratch, &job.lines, call));
    WB_TRY(wb_doubles_open(biases, job.lines.count, "intercepts", &job.biases, call));
    WB_TRY(wb_matrix_reserve(out, WB_FLOAT64, grid.rows, job.lines.count, call));
    job.out = wb_tensor_data(out);
    wb_sweep sweep = {.visit = project, .context = &job};
    return wb_grid_sweep(&grid, sweep, &scratch, NULL, call);
}

static wb_status combine(const void *context, const wb_block *block, wb_call *call) {
    const wb_lines *shares = context;
    wb_line_loops_now()->add_combinations(block->lines,
                                          shares->values + block->first * shares->stride,
                                          shares->stride, block->totals);
    return WB_OK;
}

wb_status wb_design_combine(const wb_design *design, const wb_tensor *shares, wb_tensor *out,
                            wb_call *call) {
    wb_grid grid;
    WB_TRY(wb_grid_open(design, &grid, call));
    WB_REQUIRE(shares->rank == 2 && shares->shape[0] == grid.rows, call,
               "the shares must be a matrix with %" PRId64 " rows", grid.rows);
    wb_lines rows = {NULL, grid.rows, shares->shape[1]};
    WB_TRY(wb_doubles_open(shares, wb_tensor_size(shares), "shares", &rows.values, call));
    wb_sweep sweep = {.visit = combine, .context = &rows};
    return total_lines(&grid, sweep, rows.stride, out, call);
}

typedef struct standardizing {
    const double *rules;
    const wb_tensor *out;
} standardizing;

static wb_status standardize(const void *context, const wb_block *block, wb_call *call) {
    const standardizing *job = context;
    int64_t columns = job->out->shape[1];
    int64_t row_size = columns * wb_dtype_size(job->out->dtype);
    wb_loop convert = wb_conversion(job->out->dtype, WB_FLOAT64);
    const wb_line_loops *loops = wb_line_loops_now();
    for (int64_t row = 0; row < block->rows; row++) {
        const double *line = block->lines.values + row * block->lines.stride;
        loops->standardize(block->work, line, job->rules, columns);
        convert(columns, (char *)wb_tensor_data(job->out) + (block->first + row) * row_size,
                (const void *[]){block->work});
    }
    return WB_OK;
}

wb_status wb_design_standardize(const wb_design *design, const wb_tensor *rules, wb_dtype dtype,
                                wb_tensor *out, wb_call *call) {
    WB_SCRATCH(scratch);
    wb_grid grid;
    standardizing job = {.out = out};
    WB_TRY(wb_grid_open(design, &grid, call));
    WB_REQUIRE(wb_dtype_is_float(dtype), call, "standardised values must be floats");
    WB_TRY(wb_doubles_open(rules, 3 * grid.columns, "rules", &job.rules, call));
    WB_TRY(wb_matrix_reserve(out, dtype, grid.rows, grid.columns, call));
    wb_sweep sweep = {standardize, &job, .work_per_row = grid.columns};
    return wb_grid_sweep(&grid, sweep, &scratch, NULL, call);
}
