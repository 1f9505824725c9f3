#include "models/sweep.h"

#include <inttypes.h>
#include <string.h>

#include "models/loops.h"
#include "runtime/pool.h"

enum {
    BLOCK_ITEMS = 1 << 13,
    BLOCK_ROW_UNIT = 16,
    SEGMENT_ITEMS = 1 << 15,
    MAX_SEGMENTS = 64,
};

wb_status wb_doubles_open(const wb_tensor *tensor, int64_t count, const char *noun,
                          const double **items, wb_call *call) {
    *items = NULL;
    if (tensor) {
        WB_TRY(wb_tensor_check(tensor, call));
        WB_REQUIRE(wb_tensor_holds(tensor, WB_FLOAT64, count), call,
                   "the %s must be %" PRId64 " contiguous float64 items", noun, count);
        *items = wb_tensor_data(tensor);
    }
    return WB_OK;
}

wb_status wb_grid_open(const wb_design *design, wb_grid *grid, wb_call *call) {
    const wb_tensor *matrix = design->matrix;
    WB_TRY(wb_tensor_check(matrix, call));
    WB_REQUIRE(matrix->rank == 2 && wb_dtype_is_float(matrix->dtype) && matrix->shape[1] > 0, call,
               "the rows must be a matrix of floats with at least one column");
    *grid = (wb_grid){
        .data = wb_tensor_data(matrix),
        .dtype = matrix->dtype,
        .rows = matrix->shape[0],
        .columns = matrix->shape[1],
        .row_stride = matrix->strides[0],
        .column_stride = matrix->strides[1],
        .width = wb_pieces(matrix->shape[1], WB_LINE_UNIT) * WB_LINE_UNIT,
    };
    WB_TRY(wb_doubles_open(design->center, grid->columns, "center", &grid->center, call));
    return wb_doubles_open(design->row_scales, grid->rows, "row scales", &grid->row_scales, call);
}

wb_status wb_matrix_reserve(wb_tensor *out, wb_dtype dtype, int64_t rows, int64_t columns,
                            wb_call *call) {
    *out = (wb_tensor){.dtype = dtype, .rank = 2, .shape = {rows, columns}};
    return wb_tensor_reserve(out, call);
}

wb_status wb_lines_pad(const wb_grid *grid, const wb_tensor *matrix, wb_scratch *scratch,
                       wb_lines *lines, wb_call *call) {
    int64_t length = grid->columns;
    WB_REQUIRE(matrix->rank == 2 && matrix->shape[0] > 0 && matrix->shape[1] == length, call,
               "the model needs a matrix with %" PRId64 " columns", length);
    int64_t count = matrix->shape[0];
    const double *items;
    WB_TRY(wb_doubles_open(matrix, count * length, "model", &items, call));
    double *padded;
    WB_TAKE_ZEROED(padded, scratch, count * grid->width, call);
    for (int64_t line = 0; line < count; line++) {
        memcpy(padded + line * grid->width, items + line * length,
               (size_t)grid->columns * sizeof(double));
    }
    *lines = (wb_lines){padded, count, grid->width};
    return WB_OK;
}

void wb_lines_dots(wb_lines a, wb_lines b, double *out) {
    memset(out, 0, (size_t)(a.count * b.count) * sizeof(double));
    WB_DISPATCH(wb_products)->add_dots(a, b, a.stride, false, out, b.count);
}

typedef struct sweep_job {
    const wb_grid *grid;
    wb_sweep sweep;
    int64_t block_rows;
    int64_t blocks;
    int64_t segments;
    int64_t line_items; /* A worker's memory is its lines, then its visitor's work. */
    int64_t worker_items;
    int64_t total_stride;
    double *memory;
    double *totals;
} sweep_job;

static wb_status sweep_segment(void *context, int64_t segment, int worker, wb_call *call) {
    const sweep_job *job = context;
    const wb_grid *grid = job->grid;
    double *values = job->memory + worker * job->worker_items;
    wb_block block = {.work = values + job->line_items,
                      .totals = job->totals + segment * job->total_stride};
    memset(block.totals, 0, (size_t)job->sweep.total_count * sizeof(double));
    for (int64_t row = 0; row * grid->width < job->line_items; row++) {
        memset(values + (row + 1) * grid->width - WB_LINE_UNIT, 0, WB_LINE_UNIT * sizeof(double));
    }
    int64_t end = job->blocks * (segment + 1) / job->segments;
    for (int64_t index = job->blocks * segment / job->segments; index < end; index++) {
        WB_TRY(wb_call_check(call));
        block.first = index * job->block_rows;
        block.rows = wb_min(job->block_rows, grid->rows - block.first);
        if (!job->sweep.skips_lines) {
            wb_tile tile = {block.first, block.rows, 0, grid->columns};
            wb_model_loops_for(grid->dtype)->load(grid, tile, values, grid->width);
            block.lines = (wb_lines){values, block.rows, grid->width};
        }
        WB_TRY(job->sweep.visit(job->sweep.context, &block, call));
    }
    return WB_OK;
}

/* A power of two, which shares out evenly. Each has totals of its own, so large ones mean few. */
static int64_t count_segments(const sweep_job *job) {
    double items = (double)job->grid->rows * (double)job->grid->width;
    int64_t count = 1;
    while (count < MAX_SEGMENTS && 2 * count <= job->blocks &&
           (double)(2 * count * SEGMENT_ITEMS) <= items &&
           (count < 4 || (double)(64 * count) * (double)job->sweep.total_count <= items)) {
        count *= 2;
    }
    return count;
}

wb_status wb_grid_sweep(const wb_grid *grid, wb_sweep sweep, wb_scratch *scratch, double **totals,
                        wb_call *call) {
    sweep_job job = {.grid = grid, .sweep = sweep};
    int64_t units = wb_max(1, BLOCK_ITEMS / BLOCK_ROW_UNIT / grid->width);
    job.block_rows = wb_min(units * BLOCK_ROW_UNIT, WB_MAX_BLOCK_ROWS);
    job.blocks = wb_pieces(grid->rows, job.block_rows);
    job.segments = count_segments(&job);
    job.line_items = sweep.skips_lines ? 0 : wb_min(job.block_rows, grid->rows) * grid->width;
    job.worker_items = job.line_items + job.block_rows * sweep.work_per_row;
    job.total_stride = wb_pieces(sweep.total_count, WB_LINE_UNIT) * WB_LINE_UNIT;
    WB_SCRATCH(own);
    WB_TAKE(job.memory, &own, wb_pool_size() * job.worker_items, call);
    WB_TAKE(job.totals, scratch, job.segments * job.total_stride, call);
    WB_TRY(wb_pool_run(job.segments, sweep_segment, &job, call));
    for (int64_t segment = 1; segment < job.segments; segment++) {
        for (int64_t index = 0; index < sweep.total_count; index++) {
            job.totals[index] += job.totals[segment * job.total_stride + index];
        }
    }
    if (totals) {
        *totals = job.totals;
    }
    return WB_OK;
}
