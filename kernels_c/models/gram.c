/* The dot products of a design's columns, or of its rows: the "lines". Unlike the general product,
 * this centres as it packs, and computes one triangle. */
#include <string.h>

#include "models/loops.h"
#include "runtime/pool.h"

enum {
    MAX_GROUP_LINES = 12 * WB_PANEL_UNIT,
    STAGED_ROWS = 16,
    SEGMENT_DEPTH = 4 * WB_PANEL_DEPTH,
    WANTED_TASKS = 16,
};

/* Lines form groups. A task is a pair of groups over one segment of the depth, and has a tile of
 * sums to itself. */
typedef struct gram_job {
    wb_grid grid;
    bool of_rows;
    const wb_model_loops *loops;
    int64_t lines;
    int64_t depth;
    int64_t group_lines;
    int64_t groups;
    int64_t segments;
    int64_t worker_items;
    double *memory;
    double *tiles;
    double *out;
} gram_job;

static int64_t group_size(const gram_job *job, int64_t group) {
    return wb_min(job->group_lines, job->lines - group * job->group_lines);
}

static double *tile_of(const gram_job *job, int64_t high, int64_t low, int64_t segment) {
    int64_t task = (high * (high + 1) / 2 + low) * job->segments + segment;
    return job->tiles + task * job->group_lines * job->group_lines;
}

static void pack_group(const gram_job *job, int64_t group, int64_t first, int64_t steps,
                       double *staged, void *packed) {
    int64_t line = group * job->group_lines;
    int64_t count = group_size(job, group);
    wb_tile whole =
        job->of_rows ? (wb_tile){line, count, first, steps} : (wb_tile){first, steps, line, count};
    int64_t stride = job->of_rows ? WB_PANEL_DEPTH : job->group_lines;
    for (int64_t row = 0; row < whole.rows; row += STAGED_ROWS) {
        wb_tile part = whole;
        part.row += row;
        part.rows = wb_min(STAGED_ROWS, whole.rows - row);
        wb_model_loops_for(job->grid.dtype)->load(&job->grid, part, staged, stride);
        job->loops->pack((wb_lines){staged, part.rows, stride}, part.columns, job->of_rows, row,
                         packed);
    }
}

static wb_status fill_tile(void *context, int64_t task, int worker, wb_call *call) {
    const gram_job *job = context;
    int64_t segment = task % job->segments;
    int64_t low = task / job->segments;
    int64_t high = 0;
    while (low > high) {
        low -= ++high;
    }
    double *a = job->memory + worker * job->worker_items;
    double *b = a + job->group_lines * WB_PANEL_DEPTH;
    double *staged = b + job->group_lines * WB_PANEL_DEPTH;
    double *tile = tile_of(job, high, low, segment);
    /* Lines past the last reach only sums that nobody reads, but must not be slow subnormals. */
    memset(a, 0, (size_t)job->worker_items * sizeof(double));
    memset(tile, 0, (size_t)(job->group_lines * job->group_lines) * sizeof(double));
    int64_t end = job->depth * (segment + 1) / job->segments;
    for (int64_t first = job->depth * segment / job->segments; first < end;
         first += WB_PANEL_DEPTH) {
        WB_TRY(wb_call_check(call));
        int64_t steps = wb_min(WB_PANEL_DEPTH, end - first);
        pack_group(job, high, first, steps, staged, a);
        if (low != high) {
            pack_group(job, low, first, steps, staged, b);
        }
        job->loops->add_products(a, group_size(job, high), low == high ? a : b,
                                 group_size(job, low), steps, low == high, tile, job->group_lines);
    }
    return WB_OK;
}

/* Adds up the segments for a band of rows, and mirrors them. */
static wb_status gather_band(void *context, int64_t band, int worker, wb_call *call) {
    const gram_job *job = context;
    int64_t first = band * WB_PANEL_UNIT;
    int64_t end = wb_min(job->lines, first + WB_PANEL_UNIT);
    int64_t high = first / job->group_lines;
    for (int64_t row = first; row < end; row++) {
        double *sums = job->out + row * job->lines;
        memset(sums, 0, (size_t)(row + 1) * sizeof(double));
        for (int64_t low = 0; low <= high; low++) {
            int64_t column = low * job->group_lines;
            for (int64_t segment = 0; segment < job->segments; segment++) {
                const double *tile = tile_of(job, high, low, segment);
                wb_line_loops_now()->add_multiple(sums + column, 1,
                                                  tile + row % job->group_lines * job->group_lines,
                                                  wb_min(job->group_lines, row + 1 - column));
            }
        }
    }
    for (int64_t column = 0; column < end; column++) {
        for (int64_t row = wb_max(first, column + 1); row < end; row++) {
            job->out[column * job->lines + row] = job->out[row * job->lines + column];
        }
    }
    return WB_OK;
}

wb_status wb_design_gram(const wb_design *design, bool of_rows, wb_dtype precision, wb_tensor *out,
                         wb_call *call) {
    gram_job job = {.of_rows = of_rows, .loops = wb_model_loops_for(precision), .segments = 1};
    WB_TRY(wb_grid_open(design, &job.grid, call));
    WB_REQUIRE(wb_dtype_is_float(precision) && job.grid.rows > 0, call,
               "a Gram matrix needs a row, and a float precision");
    job.lines = of_rows ? job.grid.rows : job.grid.columns;
    job.depth = of_rows ? job.grid.columns : job.grid.rows;
    WB_TRY(wb_matrix_reserve(out, WB_FLOAT64, job.lines, job.lines, call));
    job.out = wb_tensor_data(out);
    int64_t even_share = wb_pieces(job.lines, wb_pieces(job.lines, MAX_GROUP_LINES));
    job.group_lines = wb_pieces(even_share, WB_PANEL_UNIT) * WB_PANEL_UNIT;
    job.groups = wb_pieces(job.lines, job.group_lines);
    int64_t tasks = job.groups * (job.groups + 1) / 2;
    /* Large tiles are dear to clear and add up, so they get longer segments. */
    int64_t least_depth = wb_max(SEGMENT_DEPTH, 4 * job.group_lines);
    while (2 * tasks <= WANTED_TASKS && 2 * job.segments * least_depth <= job.depth) {
        job.segments *= 2;
        tasks *= 2;
    }
    job.worker_items = 2 * job.group_lines * WB_PANEL_DEPTH +
                       STAGED_ROWS * wb_max(job.group_lines, WB_PANEL_DEPTH);
    WB_SCRATCH(scratch);
    WB_TAKE(job.memory, &scratch, wb_pool_size() * job.worker_items, call);
    WB_TAKE(job.tiles, &scratch, tasks * job.group_lines * job.group_lines, call);
    WB_TRY(wb_pool_run(tasks, fill_tile, &job, call));
    return wb_pool_run(wb_pieces(job.lines, WB_PANEL_UNIT), gather_band, &job, call);
}
