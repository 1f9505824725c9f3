#include "models/centers.h"

#include <math.h>

/* A distance that is this small a share of the terms that it is made of is measured directly. */
static const double LEAST_SHARE = 1e-5;

wb_status wb_centers_prepare(wb_lines lines, wb_scratch *scratch, wb_centers *centers,
                             wb_call *call) {
    const wb_line_loops *loops = wb_line_loops_now();
    int64_t width = lines.stride;
    double *offsets;
    WB_TAKE_ZEROED(offsets, scratch, (lines.count + 1) * width + 2 * lines.count, call);
    centers->lines = lines;
    centers->offsets = (wb_lines){offsets, lines.count, width};
    centers->mean = offsets + lines.count * width;
    centers->squares = centers->mean + width;
    centers->leans = centers->squares + lines.count;
    for (int64_t line = 0; line < lines.count; line++) {
        loops->add_multiple(centers->mean, 1 / (double)lines.count, lines.values + line * width,
                            width);
    }
    for (int64_t line = 0; line < lines.count; line++) {
        double *offset = offsets + line * width;
        centers->squares[line] =
            loops->separation(lines.values + line * width, centers->mean, width, 1, offset);
        centers->leans[line] = 2 * loops->dot(centers->mean, offset, width);
    }
    return WB_OK;
}

void wb_centers_measure(const wb_centers *centers, wb_lines rows, double *out) {
    const wb_line_loops *loops = wb_line_loops_now();
    int64_t count = centers->lines.count;
    int64_t width = rows.stride;
    wb_lines_dots(rows, centers->offsets, out);
    for (int64_t row = 0; row < rows.count; row++) {
        const double *values = rows.values + row * width;
        double own = loops->separation(values, centers->mean, width, 0, NULL);
        for (int64_t line = 0; line < count; line++) {
            double outer = own + centers->squares[line];
            double square = outer + centers->leans[line] - 2 * out[row * count + line];
            if (square < LEAST_SHARE * (outer + fabs(centers->leans[line]))) {
                const double *center = centers->lines.values + line * width;
                square = loops->separation(values, center, width, 0, NULL);
            }
            out[row * count + line] = square;
        }
    }
}

typedef struct distance_job {
    wb_centers centers;
    const wb_tensor *out;
} distance_job;

static wb_status write_distances(const void *context, const wb_block *block, wb_call *call) {
    const distance_job *job = context;
    int64_t count = job->centers.lines.count;
    int64_t size = block->rows * count;
    wb_dtype dtype = job->out->dtype;
    wb_centers_measure(&job->centers, block->lines, block->work);
    for (int64_t index = 0; index < size; index++) {
        block->work[index] = sqrt(block->work[index]);
    }
    char *out = (char *)wb_tensor_data(job->out) + block->first * count * wb_dtype_size(dtype);
    wb_conversion(dtype, WB_FLOAT64)(size, out, (const void *[]){block->work});
    return WB_OK;
}

wb_status wb_clusters_distances(const wb_tensor *matrix, const wb_tensor *centers, wb_tensor *out,
                                wb_call *call) {
    WB_SCRATCH(scratch);
    wb_grid grid;
    wb_lines lines;
    distance_job job = {.out = out};
    WB_TRY(wb_grid_open(&(wb_design){.matrix = matrix}, &grid, call));
    WB_TRY(wb_lines_pad(&grid, centers, &scratch, &lines, call));
    WB_TRY(wb_centers_prepare(lines, &scratch, &job.centers, call));
    WB_TRY(wb_matrix_reserve(out, grid.dtype, grid.rows, lines.count, call));
    wb_sweep sweep = {write_distances, &job, .work_per_row = lines.count};
    return wb_grid_sweep(&grid, sweep, &scratch, NULL, call);
}
