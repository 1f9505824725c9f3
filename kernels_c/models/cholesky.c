/* Cholesky's factorisation, a band of columns at a time. It is here rather than LAPACK's so that it
 * can stop at a small pivot, and keeps its bits on any number of threads. */
#include "models/cholesky.h"

#include <math.h>

#include "models/loops.h"
#include "runtime/pool.h"

enum {
    BAND = 3 * WB_LINE_UNIT,
    TASK_ROWS = 4 * BAND,
};

typedef struct factor_job {
    double *matrix;
    int64_t order;
    int64_t first; /* The band's columns. */
    int64_t end;
    double *sides;
} factor_job;

static wb_status open_square(const wb_tensor *matrix, factor_job *job, wb_call *call) {
    WB_REQUIRE(matrix->rank == 2 && matrix->shape[0] == matrix->shape[1], call,
               "Cholesky's method needs a square matrix");
    const double *items;
    WB_TRY(wb_doubles_open(matrix, wb_tensor_size(matrix), "matrix", &items, call));
    *job = (factor_job){.matrix = wb_tensor_data(matrix), .order = matrix->shape[0]};
    return WB_OK;
}

/* Takes from these rows of the band what the earlier bands account for. */
static void deflate(const factor_job *job, int64_t row, int64_t rows) {
    double sums[TASK_ROWS][BAND] = {0};
    wb_lines own = {job->matrix + row * job->order, rows, job->order};
    wb_lines band = {job->matrix + job->first * job->order, job->end - job->first, job->order};
    WB_DISPATCH(wb_products)->add_dots(own, band, job->first, false, sums[0], BAND);
    for (int64_t line = 0; line < rows; line++) {
        for (int64_t column = 0; column < band.count; column++) {
            job->matrix[(row + line) * job->order + job->first + column] -= sums[line][column];
        }
    }
}

/* An item of the band, less what the band's earlier columns account for. */
static double remainder_at(const factor_job *job, int64_t row, int64_t column) {
    const double *own = job->matrix + row * job->order;
    const double *pivot = job->matrix + column * job->order;
    double value = own[column];
    for (int64_t earlier = job->first; earlier < column; earlier++) {
        value -= own[earlier] * pivot[earlier];
    }
    return value;
}

static void eliminate(const factor_job *job, int64_t column, int64_t row, int64_t end) {
    double inverse = 1 / job->matrix[column * job->order + column];
    for (; row < end; row++) {
        job->matrix[row * job->order + column] = remainder_at(job, row, column) * inverse;
    }
}

static wb_status finish_rows(void *context, int64_t index, int worker, wb_call *call) {
    const factor_job *job = context;
    int64_t row = job->end + index * TASK_ROWS;
    int64_t end = wb_min(job->order, row + TASK_ROWS);
    deflate(job, row, end - row);
    for (int64_t column = job->first; column < job->end; column++) {
        eliminate(job, column, row, end);
    }
    return WB_OK;
}

wb_status wb_cholesky_factor(const wb_tensor *matrix, const wb_tensor *floors, bool *is_definite,
                             wb_call *call) {
    factor_job job;
    const double *least;
    WB_TRY(open_square(matrix, &job, call));
    WB_TRY(wb_doubles_open(floors, job.order, "floors", &least, call));
    *is_definite = false;
    for (; job.first < job.order; job.first = job.end) {
        job.end = wb_min(job.order, job.first + BAND);
        deflate(&job, job.first, job.end - job.first);
        for (int64_t column = job.first; column < job.end; column++) {
            double pivot = remainder_at(&job, column, column);
            if (!(pivot > least[column] && pivot < INFINITY)) {
                return WB_OK;
            }
            job.matrix[column * job.order + column] = sqrt(pivot);
            eliminate(&job, column, column + 1, job.end);
        }
        WB_TRY(wb_pool_run(wb_pieces(job.order - job.end, TASK_ROWS), finish_rows, &job, call));
    }
    *is_definite = true;
    return WB_OK;
}

void wb_cholesky_substitute(const double *factor, int64_t order, double *values) {
    const wb_line_loops *loops = wb_line_loops_now();
    for (int64_t row = 0; row < order; row++) {
        const double *line = factor + row * order;
        values[row] = (values[row] - loops->dot(line, values, row)) / line[row];
    }
    for (int64_t row = order - 1; row >= 0; row--) {
        const double *line = factor + row * order;
        values[row] /= line[row];
        loops->add_multiple(values, -values[row], line, row);
    }
}

static wb_status substitute(void *context, int64_t side, int worker, wb_call *call) {
    const factor_job *job = context;
    wb_cholesky_substitute(job->matrix, job->order, job->sides + side * job->order);
    return WB_OK;
}

/* Adds a step to a row of unknowns, and says whether it was small. One with a NaN is not. */
static bool take_step(const wb_refinement *refinement, const factor_job *job, int64_t side) {
    double *unknowns = (double *)wb_tensor_data(refinement->unknowns) + side * job->order;
    const double *step = job->sides + side * job->order;
    double change = 0;
    double size = 0;
    bool has_nan = false;
    for (int64_t at = 0; at < job->order; at++) {
        double scale = refinement->is_scaled ? job->matrix[at * job->order + at] : 1;
        unknowns[at] += step[at];
        change = fmax(change, fabs(step[at] * scale));
        size = fmax(size, fabs(unknowns[at] * scale));
        has_nan |= isnan(unknowns[at]) != 0;
    }
    return !has_nan && change <= size * refinement->tolerance;
}

wb_status wb_cholesky_refine(const wb_refinement *refinement, bool *is_small, wb_call *call) {
    WB_SCRATCH(scratch);
    factor_job job;
    const wb_tensor *matrix = refinement->unknowns;
    const double *unknowns;
    const double *pulls;
    WB_TRY(open_square(refinement->factor, &job, call));
    WB_REQUIRE(matrix->rank == 2 && matrix->shape[1] == job.order, call,
               "each row of unknowns must be as long as the factor is wide");
    int64_t size = wb_tensor_size(matrix);
    WB_TRY(wb_doubles_open(matrix, size, "unknowns", &unknowns, call));
    WB_TRY(wb_doubles_open(refinement->pulls, size, "pulls", &pulls, call));
    WB_TAKE(job.sides, &scratch, size, call);
    for (int64_t at = 0; at < size; at++) {
        job.sides[at] = pulls[at] - refinement->alpha * unknowns[at];
    }
    WB_TRY(wb_pool_run(matrix->shape[0], substitute, &job, call));
    *is_small = true;
    for (int64_t side = 0; side < matrix->shape[0]; side++) {
        *is_small &= take_step(refinement, &job, side);
    }
    return WB_OK;
}
