/* Greedy k-means++ (Arthur and Vassilvitskii, 2007): each centre is the best of a few rows, drawn
 * in proportion to their squared distance from the centres so far. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "models/centers.h"
#include "runtime/random.h"

typedef struct seeding {
    wb_grid grid;
    const double *weights;
    bool spread;
    double *chances; /* Each row's weight, times its squared distance once there is a centre. */
    double *running; /* The sums of those so far. */
    bool is_first;
    wb_centers candidates;
    double *outcomes; /* What the chances would be with each candidate, with a row for each. */
} seeding;

static wb_status try_candidates(const void *context, const wb_block *block, wb_call *call) {
    const seeding *job = context;
    int64_t count = job->candidates.lines.count;
    wb_centers_measure(&job->candidates, block->lines, block->work);
    for (int64_t candidate = 0; candidate < count; candidate++) {
        double *outcomes = job->outcomes + candidate * job->grid.rows;
        double total = 0;
        for (int64_t row = block->first; row < block->first + block->rows; row++) {
            double square = block->work[(row - block->first) * count + candidate];
            double chance = (job->weights ? job->weights[row] : 1) *
                            (job->spread ? square : (double)(square > 0));
            double earlier = job->is_first ? INFINITY : job->chances[row];
            outcomes[row] = chance < earlier ? chance : earlier;
            total += outcomes[row];
        }
        block->totals[candidate] += total;
    }
    return WB_OK;
}

/* The first row whose running sum exceeds `share` of the whole. With no chances left, row zero. */
static int64_t draw_row(const seeding *job, double share) {
    int64_t low = 0;
    int64_t high = job->grid.rows - 1;
    double whole = job->running[high];
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (job->running[middle] > share * whole || job->running[middle] == whole) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

/* Draws a candidate into each of `count` padded lines, and keeps the best in `center`. */
static wb_status choose_center(seeding *job, uint64_t key, double *lines, int64_t count,
                               double *center, wb_call *call) {
    const wb_grid *grid = &job->grid;
    double sum = 0;
    for (int64_t row = 0; row < grid->rows; row++) {
        job->running[row] = sum += job->chances[row];
    }
    for (int64_t line = 0; line < count; line++) {
        wb_tile tile = {draw_row(job, wb_random_uniform(key, (uint64_t)line)), 1, 0, grid->columns};
        wb_model_loops_for(grid->dtype)->load(grid, tile, lines + line * grid->width, grid->width);
    }
    WB_SCRATCH(scratch);
    double *totals;
    wb_lines drawn = {lines, count, grid->width};
    WB_TRY(wb_centers_prepare(drawn, &scratch, &job->candidates, call));
    wb_sweep sweep = {try_candidates, job, count, .total_count = count};
    WB_TRY(wb_grid_sweep(grid, sweep, &scratch, &totals, call));
    int64_t best = 0;
    for (int64_t line = 1; line < count; line++) {
        best = totals[line] < totals[best] ? line : best;
    }
    memcpy(center, lines + best * grid->width, (size_t)grid->columns * sizeof(double));
    memcpy(job->chances, job->outcomes + best * grid->rows, (size_t)grid->rows * sizeof(double));
    return WB_OK;
}

wb_status wb_clusters_seed(const wb_tensor *matrix, const wb_tensor *weights, int64_t count,
                           bool spread, uint64_t seed, uint64_t stream, wb_tensor *out,
                           wb_call *call) {
    seeding job = {.spread = spread};
    WB_TRY(wb_grid_open(&(wb_design){.matrix = matrix}, &job.grid, call));
    int64_t rows = job.grid.rows;
    WB_TRY(wb_doubles_open(weights, rows, "weights", &job.weights, call));
    WB_REQUIRE(count > 0 && count <= rows, call,
               "cannot choose %" PRId64 " centers from %" PRId64 " rows", count, rows);
    WB_TRY(wb_matrix_reserve(out, WB_FLOAT64, count, job.grid.columns, call));
    int64_t trials = spread ? 2 + (int64_t)log((double)count) : 1;
    WB_SCRATCH(scratch);
    double *lines;
    WB_TAKE_ZEROED(lines, &scratch, trials * job.grid.width, call);
    WB_TAKE(job.chances, &scratch, rows, call);
    WB_TAKE(job.running, &scratch, rows, call);
    WB_TAKE(job.outcomes, &scratch, trials * rows, call);
    for (int64_t row = 0; row < rows; row++) {
        job.chances[row] = job.weights ? job.weights[row] : 1;
    }
    for (int64_t index = 0; index < count; index++) {
        job.is_first = index == 0;
        uint64_t key = wb_random_key(wb_random_key(seed, stream), (uint64_t)index);
        double *center = (double *)wb_tensor_data(out) + index * job.grid.columns;
        WB_TRY(choose_center(&job, key, lines, job.is_first ? 1 : trials, center, call));
    }
    return WB_OK;
}
