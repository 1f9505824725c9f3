/* Factorisations, by the LAPACK that the caller lends. It overwrites its operands and reads them by
 * columns, so each is copied first. It also prints or spins on bad input, so that is refused. */
#include <float.h>
#include <limits.h>
#include <math.h>

#include "tensor/kernels.h"

static struct {
    void (*dgesdd)(const char *job, int *rows, int *columns, double *a, int *a_stride,
                   double *values, double *u, int *u_stride, double *vt, int *vt_stride,
                   double *work, int *work_size, int *integers, int *info);
    void (*dsyevd)(const char *job, const char *triangle, int *order, double *a, int *a_stride,
                   double *values, double *work, int *work_size, int *integers, int *integer_count,
                   int *info);
    void (*dsyevr)(const char *job, const char *range, const char *triangle, int *order, double *a,
                   int *a_stride, double *low, double *high, int *first, int *last,
                   double *tolerance, int *found, double *values, double *vectors,
                   int *vector_stride, int *supports, double *work, int *work_size, int *integers,
                   int *integer_count, int *info);
    void (*dgesv)(int *order, int *sides, double *a, int *a_stride, int *pivots, double *b,
                  int *b_stride, int *info);
    void (*dgelsd)(int *rows, int *columns, int *sides, double *a, int *a_stride, double *b,
                   int *b_stride, double *values, double *cutoff, int *rank, double *work,
                   int *work_size, int *integers, int *info);
} lapack;

void wb_lapack_install(wb_lapack routines) {
    lapack.dgesdd = routines.dgesdd;
    lapack.dsyevd = routines.dsyevd;
    lapack.dsyevr = routines.dsyevr;
    lapack.dgesv = routines.dgesv;
    lapack.dgelsd = routines.dgelsd;
}

/* The sizes of the work arrays, which reach several times that of a matrix, must fit an int too. */
static wb_status check_matrices(const wb_instruction *instruction, wb_call *call) {
    const char *name = instruction->kernel->name;
    WB_REQUIRE(lapack.dgesdd, call, "%s needs LAPACK, and none is installed", name);
    for (int input = 0; input < instruction->input_count; input++) {
        const wb_tensor *matrix = &instruction->inputs[input];
        WB_REQUIRE(matrix->rank == 2 && matrix->dtype == WB_FLOAT64 && wb_tensor_size(matrix) > 0 &&
                       matrix->shape[0] == instruction->inputs[0].shape[0],
                   call, "%s needs float64 matrices, not empty and of one height", name);
        WB_REQUIRE(wb_tensor_size(matrix) <= INT_MAX / 8, call,
                   "%s takes a matrix of at most %d items", name, INT_MAX / 8);
    }
    return WB_OK;
}

/* Copies a matrix so that its items lie `row_stride` and `column_stride` apart. */
static wb_status load(const wb_tensor *matrix, double *to, int64_t row_stride,
                      int64_t column_stride, wb_call *call) {
    const double *items = wb_tensor_data(matrix);
    for (int64_t row = 0; row < matrix->shape[0]; row++) {
        for (int64_t column = 0; column < matrix->shape[1]; column++) {
            double item = items[row * matrix->strides[0] + column * matrix->strides[1]];
            WB_REQUIRE(isfinite(item), call, "cannot factorise or solve a matrix that holds %g",
                       item);
            to[row * row_stride + column * column_stride] = item;
        }
    }
    return WB_OK;
}

static void store(const double *columns, int64_t stride, int rows, int count, double *out) {
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < count; column++) {
            out[row * count + column] = columns[column * stride + row];
        }
    }
}

/* Read by columns, the rows of A are A' = V S U', so the factors come back as rows of V' and U. */
wb_status wb_kernel_svd(const wb_instruction *instruction, wb_call *call) {
    WB_TRY(check_matrices(instruction, call));
    const wb_tensor *matrix = &instruction->inputs[0];
    int rows = (int)matrix->shape[0];
    int columns = (int)matrix->shape[1];
    int rank = (int)wb_min(rows, columns);
    WB_TRY(wb_instruction_expect(instruction, WB_FLOAT64, (rows + 1 + columns) * rank, call));
    double *u = wb_tensor_data(&instruction->out);
    double *values = u + rows * rank;
    double *vt = values + rank;
    WB_SCRATCH(scratch);
    double *a;
    int *integers;
    WB_TAKE(a, &scratch, rows * columns, call);
    WB_TAKE(integers, &scratch, 8 * rank, call);
    WB_TRY(load(matrix, a, columns, 1, call));
    double wanted;
    int work_size = -1;
    int info;
    lapack.dgesdd("S", &columns, &rows, a, &columns, values, vt, &columns, u, &rank, &wanted,
                  &work_size, integers, &info);
    double *work;
    work_size = (int)wanted;
    WB_TAKE(work, &scratch, work_size, call);
    lapack.dgesdd("S", &columns, &rows, a, &columns, values, vt, &columns, u, &rank, work,
                  &work_size, integers, &info);
    WB_REQUIRE(info == 0, call, "the singular values did not converge");
    return WB_OK;
}

wb_status wb_kernel_eigh(const wb_instruction *instruction, wb_call *call) {
    WB_TRY(check_matrices(instruction, call));
    const wb_tensor *matrix = &instruction->inputs[0];
    int order = (int)matrix->shape[0];
    WB_REQUIRE(matrix->shape[1] == order, call, "eigh needs a square matrix");
    WB_TRY(wb_instruction_expect(instruction, WB_FLOAT64, (order + 1) * order, call));
    double *values = wb_tensor_data(&instruction->out);
    double *vectors = values + order;
    WB_TRY(load(matrix, vectors, 1, order, call));
    double wanted;
    int integers_wanted;
    int query = -1;
    int info;
    lapack.dsyevd("V", "L", &order, vectors, &order, values, &wanted, &query, &integers_wanted,
                  &query, &info);
    WB_SCRATCH(scratch);
    double *work;
    int *integers;
    int work_size = (int)wanted;
    WB_TAKE(work, &scratch, work_size, call);
    WB_TAKE(integers, &scratch, integers_wanted, call);
    lapack.dsyevd("V", "L", &order, vectors, &order, values, work, &work_size, integers,
                  &integers_wanted, &info);
    WB_REQUIRE(info == 0, call, "the eigenvalues did not converge");
    return WB_OK;
}

wb_status wb_matrix_leading_eigen(const wb_tensor *matrix, int count, wb_tensor *out,
                                  wb_call *call) {
    WB_REQUIRE(lapack.dsyevr, call, "eigenvalues need LAPACK, and none is installed");
    WB_TRY(wb_tensor_check(matrix, call));
    WB_REQUIRE(matrix->rank == 2 && matrix->dtype == WB_FLOAT64 &&
                   matrix->shape[0] == matrix->shape[1] && wb_tensor_size(matrix) <= INT_MAX / 8 &&
                   count > 0 && count <= matrix->shape[0],
               call, "%d eigenvalues need a square float64 matrix at least that wide", count);
    int order = (int)matrix->shape[0];
    int stride = order + 1;
    *out = (wb_tensor){.dtype = WB_FLOAT64, .rank = 2, .shape = {count, stride}};
    WB_TRY(wb_tensor_reserve(out, call));
    WB_SCRATCH(scratch);
    /* Above LAPACK's least sizes, and enough for it to work in blocks of 64. */
    int work_size = 70 * order;
    int integer_count = 10 * order;
    double *a, *values, *work, *rows = wb_tensor_data(out);
    int *supports, *integers;
    WB_TAKE(a, &scratch, order * order, call);
    WB_TAKE(values, &scratch, order, call);
    WB_TAKE(work, &scratch, work_size, call);
    WB_TAKE(supports, &scratch, 2 * order, call);
    WB_TAKE(integers, &scratch, integer_count, call);
    WB_TRY(load(matrix, a, 1, order, call));
    double unused = 0;
    double tolerance = 2 * DBL_MIN;
    int first = order - count + 1;
    int found;
    int info;
    lapack.dsyevr("V", "I", "L", &order, a, &order, &unused, &unused, &first, &order, &tolerance,
                  &found, values, rows, &stride, supports, work, &work_size, integers,
                  &integer_count, &info);
    out->shape[0] = info == 0 && found == count ? count : 0;
    for (int row = 0; row < out->shape[0]; row++) {
        rows[row * stride + order] = values[row];
    }
    return WB_OK;
}

/* AX = B, by columns. X takes the place of B, whose columns are `stride` apart to leave it room. */
typedef struct equations {
    int rows;
    int unknowns;
    int sides;
    int stride;
    double *a;
    double *b;
} equations;

static wb_status load_equations(const wb_instruction *instruction, wb_scratch *scratch,
                                equations *system, wb_call *call) {
    WB_TRY(check_matrices(instruction, call));
    const wb_tensor *a = &instruction->inputs[0];
    const wb_tensor *b = &instruction->inputs[1];
    system->rows = (int)a->shape[0];
    system->unknowns = (int)a->shape[1];
    system->sides = (int)b->shape[1];
    system->stride = (int)wb_max(system->rows, system->unknowns);
    WB_TRY(wb_instruction_expect(instruction, WB_FLOAT64, a->shape[1] * b->shape[1], call));
    WB_TAKE(system->a, scratch, wb_tensor_size(a), call);
    WB_TAKE_ZEROED(system->b, scratch, system->stride * b->shape[1], call);
    WB_TRY(load(a, system->a, 1, system->rows, call));
    return load(b, system->b, 1, system->stride, call);
}

wb_status wb_kernel_solve(const wb_instruction *instruction, wb_call *call) {
    WB_SCRATCH(scratch);
    equations system;
    WB_TRY(load_equations(instruction, &scratch, &system, call));
    WB_REQUIRE(system.rows == system.unknowns, call, "solve needs a square matrix");
    int *pivots;
    WB_TAKE(pivots, &scratch, system.rows, call);
    int info;
    lapack.dgesv(&system.rows, &system.sides, system.a, &system.rows, pivots, system.b,
                 &system.stride, &info);
    WB_REQUIRE(info == 0, call, "the matrix is singular; lstsq gives the closest solution");
    store(system.b, system.stride, system.unknowns, system.sides,
          wb_tensor_data(&instruction->out));
    return WB_OK;
}

wb_status wb_kernel_lstsq(const wb_instruction *instruction, wb_call *call) {
    WB_SCRATCH(scratch);
    equations system;
    WB_TRY(load_equations(instruction, &scratch, &system, call));
    double *values;
    WB_TAKE(values, &scratch, wb_min(system.rows, system.unknowns), call);
    /* NumPy's rule for the singular values that count as zero. */
    double cutoff = DBL_EPSILON * system.stride;
    double wanted;
    int integers_wanted;
    int work_size = -1;
    int rank;
    int info;
    lapack.dgelsd(&system.rows, &system.unknowns, &system.sides, system.a, &system.rows, system.b,
                  &system.stride, values, &cutoff, &rank, &wanted, &work_size, &integers_wanted,
                  &info);
    WB_REQUIRE(wanted >= 1 && wanted <= INT_MAX, call, "these matrices are too large for lstsq");
    double *work;
    int *integers;
    work_size = (int)wanted;
    WB_TAKE(work, &scratch, work_size, call);
    WB_TAKE(integers, &scratch, integers_wanted, call);
    lapack.dgelsd(&system.rows, &system.unknowns, &system.sides, system.a, &system.rows, system.b,
                  &system.stride, values, &cutoff, &rank, work, &work_size, integers, &info);
    WB_REQUIRE(info == 0, call, "the singular values did not converge");
    store(system.b, system.stride, system.unknowns, system.sides,
          wb_tensor_data(&instruction->out));
    return WB_OK;
}
