/* Lloyd's iteration. The nearest centre comes from a matrix product in the rows' own dtype, and the
 * inertia and the means from the differences themselves, in float64. */
#include <math.h>

#include "models/centers.h"

/* The totals start with these. For an iteration, there follow each cluster's weighted sum of
 * differences from its centre, then each one's weight, and then each one's number of rows. */
enum {
    UNPLACED,
    INERTIA,
    CHANGED,
    FIGURES = WB_LINE_UNIT,
};

typedef struct lloyd_job {
    wb_grid grid;
    wb_centers centers;
    /* In the rows' dtype. A row's dot product with a line, plus its offset, is half its squared
     * distance from that centre, less something that is the same for all of them. */
    char *lines;
    char *offsets;
    const double *weights;
    const int32_t *earlier;
    int32_t *labels;
    double *squares; /* Each row's squared distance from its centre, if they are wanted. */
} lloyd_job;

typedef struct cluster_sums {
    double *pulls;
    double *weights;
    double *sizes;
} cluster_sums;

static cluster_sums sums_in(const lloyd_job *job, double *totals) {
    int64_t count = job->centers.lines.count;
    double *weights = totals + FIGURES + count * job->grid.width;
    return (cluster_sums){totals + FIGURES, weights, weights + count};
}

static wb_status set_up(const wb_tensor *matrix, const wb_tensor *centers, wb_scratch *scratch,
                        lloyd_job *job, wb_call *call) {
    wb_lines lines;
    WB_TRY(wb_grid_open(&(wb_design){.matrix = matrix}, &job->grid, call));
    WB_TRY(wb_lines_pad(&job->grid, centers, scratch, &lines, call));
    WB_REQUIRE(lines.count <= INT32_MAX, call, "there are too many centers");
    WB_TRY(wb_centers_prepare(lines, scratch, &job->centers, call));
    int64_t size = lines.count * lines.stride;
    int64_t item_size = wb_dtype_size(job->grid.dtype);
    double *terms;
    WB_TAKE(terms, scratch, size + lines.count, call);
    WB_TAKE(job->lines, scratch, (size + lines.count) * item_size, call);
    for (int64_t index = 0; index < size; index++) {
        terms[index] = -job->centers.offsets.values[index];
    }
    for (int64_t line = 0; line < lines.count; line++) {
        terms[size + line] = (job->centers.squares[line] + job->centers.leans[line]) / 2;
    }
    wb_conversion(job->grid.dtype, WB_FLOAT64)(size + lines.count, job->lines,
                                               (const void *[]){terms});
    job->offsets = job->lines + size * item_size;
    return WB_OK;
}

static wb_status assign(const void *context, const wb_block *block, wb_call *call) {
    const lloyd_job *job = context;
    const wb_grid *grid = &job->grid;
    int64_t count = job->centers.lines.count;
    const char *rows = grid->data + block->first * grid->row_stride * wb_dtype_size(grid->dtype);
    wb_product product = {
        .rows = count,
        .columns = block->rows,
        .depth = grid->columns,
        .a = {job->lines, grid->width, 1},
        .b = {rows, grid->column_stride, grid->row_stride},
        .out = block->work,
    };
    for (int64_t first = 0; first < count; first += WB_MAX_TILE_ROWS) {
        wb_tile tile = {first, wb_min(WB_MAX_TILE_ROWS, count - first), 0, block->rows};
        WB_TRY(WB_DISPATCH(wb_gemm)->compute_tile[grid->dtype](&product, tile, call));
    }
    block->totals[UNPLACED] += !wb_model_loops_for(grid->dtype)
                                    ->find_least(block->work, job->offsets, count, block->rows,
                                                 job->labels + block->first);
    return WB_OK;
}

wb_status wb_clusters_assign(const wb_tensor *matrix, const wb_tensor *centers, int32_t *labels,
                             bool *is_finite, wb_call *call) {
    WB_SCRATCH(scratch);
    lloyd_job job = {.labels = labels};
    double *totals;
    WB_TRY(set_up(matrix, centers, &scratch, &job, call));
    wb_sweep sweep = {assign, &job, job.centers.lines.count, FIGURES, .skips_lines = true};
    WB_TRY(wb_grid_sweep(&job.grid, sweep, &scratch, &totals, call));
    *is_finite = totals[UNPLACED] == 0;
    return WB_OK;
}

static wb_status assign_and_add(const void *context, const wb_block *block, wb_call *call) {
    const lloyd_job *job = context;
    const wb_line_loops *loops = wb_line_loops_now();
    int64_t width = job->grid.width;
    cluster_sums sums = sums_in(job, block->totals);
    WB_TRY(assign(job, block, call));
    double inertia = 0;
    int64_t changed = 0;
    for (int64_t row = block->first; row < block->first + block->rows; row++) {
        int64_t label = job->labels[row];
        double weight = job->weights ? job->weights[row] : 1;
        double square = loops->separation(block->lines.values + (row - block->first) * width,
                                          job->centers.lines.values + label * width, width, weight,
                                          sums.pulls + label * width);
        inertia += weight * square;
        changed += !job->earlier || job->earlier[row] != label;
        sums.weights[label] += weight;
        sums.sizes[label] += weight > 0;
        if (job->squares) {
            job->squares[row] = weight > 0 ? square : 0;
        }
    }
    block->totals[INERTIA] += inertia;
    block->totals[CHANGED] += (double)changed;
    return WB_OK;
}

/* Moves to an empty cluster the farthest row that another can spare. Gives whether there is one.
 * `line` is padded room for it. */
static bool refill(const lloyd_job *job, cluster_sums sums, int64_t cluster, double *line) {
    const wb_grid *grid = &job->grid;
    int64_t farthest = -1;
    double most = 0;
    for (int64_t row = 0; row < grid->rows; row++) {
        if (job->squares[row] > most && sums.sizes[job->labels[row]] > 1) {
            most = job->squares[farthest = row];
        }
    }
    if (farthest < 0) {
        return false;
    }
    wb_model_loops_for(grid->dtype)->load(grid, (wb_tile){farthest, 1, 0, grid->columns}, line, 0);
    double weight = job->weights ? job->weights[farthest] : 1;
    const int64_t clusters[] = {job->labels[farthest], cluster};
    for (int side = 0; side < 2; side++) {
        int64_t at = clusters[side] * grid->width;
        double sign = side ? 1 : -1;
        wb_line_loops_now()->separation(line, job->centers.lines.values + at, grid->width,
                                        sign * weight, sums.pulls + at);
        sums.weights[clusters[side]] += sign * weight;
        sums.sizes[clusters[side]] += sign;
    }
    job->squares[farthest] = 0;
    return true;
}

/* Gives the sum of the squares of the moves. */
static double move_centers(const lloyd_job *job, cluster_sums sums, double *out) {
    const wb_grid *grid = &job->grid;
    double movement = 0;
    for (int64_t cluster = 0; cluster < job->centers.lines.count; cluster++) {
        const double *center = job->centers.lines.values + cluster * grid->width;
        const double *pull = sums.pulls + cluster * grid->width;
        double weight = sums.weights[cluster];
        for (int64_t column = 0; column < grid->columns; column++) {
            double mean = center[column] + (weight > 0 ? pull[column] / weight : 0);
            mean = grid->dtype == WB_FLOAT32 ? (float)mean : mean;
            movement += (mean - center[column]) * (mean - center[column]);
            out[cluster * grid->columns + column] = mean;
        }
    }
    return movement;
}

wb_status wb_clusters_improve(const wb_tensor *matrix, const wb_tensor *weights,
                              const wb_tensor *centers, const int32_t *earlier, int32_t *labels,
                              wb_clustering *found, wb_tensor *out, wb_call *call) {
    WB_SCRATCH(scratch);
    lloyd_job job = {.earlier = earlier, .labels = labels};
    WB_TRY(set_up(matrix, centers, &scratch, &job, call));
    WB_TRY(wb_doubles_open(weights, job.grid.rows, "weights", &job.weights, call));
    int64_t count = job.centers.lines.count;
    WB_TRY(wb_matrix_reserve(out, WB_FLOAT64, count, job.grid.columns, call));
    double *totals;
    wb_sweep sweep = {assign_and_add, &job, count,
                      .total_count = FIGURES + count * (job.grid.width + 2)};
    WB_TRY(wb_grid_sweep(&job.grid, sweep, &scratch, &totals, call));
    cluster_sums sums = sums_in(&job, totals);
    *found = (wb_clustering){.inertia = totals[UNPLACED] > 0 ? NAN : totals[INERTIA],
                             .changed = (int64_t)totals[CHANGED]};
    for (int64_t cluster = 0; cluster < count; cluster++) {
        found->empty += sums.sizes[cluster] == 0;
    }
    if (found->empty > 0) {
        /* This is rare, so the distances are found again rather than always kept. */
        double *line;
        WB_TAKE_ZEROED(line, &scratch, job.grid.width, call);
        WB_TAKE(job.squares, &scratch, job.grid.rows, call);
        WB_TRY(wb_grid_sweep(&job.grid, sweep, &scratch, NULL, call));
        for (int64_t cluster = 0; cluster < count; cluster++) {
            WB_TRY(wb_call_check(call));
            found->refilled += sums.sizes[cluster] == 0 && refill(&job, sums, cluster, line);
        }
    }
    found->movement = move_centers(&job, sums, wb_tensor_data(out));
    return WB_OK;
}
