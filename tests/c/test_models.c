#include "harness.h"
#include "wb_models.h"

static void check_products(const wb_design *design) {
    const wb_tensor *matrix = design->matrix;
    int64_t rows = matrix->shape[0], columns = matrix->shape[1];
    TENSOR(lines) = random_matrix(WB_FLOAT64, 4, columns);
    TENSOR(shares) = random_matrix(WB_FLOAT64, rows, 4);
    TENSOR(projected) = {0};
    TENSOR(combined) = {0};
    TENSOR(moments) = {0};
    TENSOR(gram) = {0};
    SUCCEEDS(wb_design_project, design, &lines, NULL, &projected);
    SUCCEEDS(wb_design_combine, design, &shares, &combined);
    SUCCEEDS(wb_matrix_moments, matrix, NULL, (double)rows, &moments);
    SUCCEEDS(wb_design_gram, design, columns > rows, matrix->dtype, &gram);
    int64_t row = rows - 1, column = draw(columns), line = draw(4);
    double along = 0, mixed = 0, sum = 0, squares = 0, across = 0, down = 0;
    for (int64_t at = 0; at < columns; at++) {
        double value = item(matrix, row, at) - item(design->center, 0, at);
        along += value * item(&lines, line, at);
        across += value * (item(matrix, 0, at) - item(design->center, 0, at));
    }
    for (int64_t at = 0; at < rows; at++) {
        double value = item(matrix, at, column) - item(design->center, 0, column);
        mixed += value * item(&shares, at, line);
        sum += value;
        squares += value * value;
        down += value * (item(matrix, at, columns - 1) - item(design->center, 0, columns - 1));
    }
    CHECK(item(&projected, row, line) == along && item(&combined, line, column) == mixed);
    double mean = sum / (double)rows;
    CHECK_CLOSE(item(&moments, 0, column), mean + item(design->center, 0, column), 1e-9);
    CHECK_CLOSE(item(&moments, 1, column), squares / (double)rows - mean * mean, 1e-9);
    CHECK(columns > rows ? item(&gram, 0, row) == across
                         : item(&gram, column, columns - 1) == down);
}

static void check_standardizing(const wb_design *design) {
    int64_t row = design->matrix->shape[0] - 1, columns = design->matrix->shape[1];
    TENSOR(rules) = random_matrix(WB_FLOAT64, 3, columns);
    TENSOR(out) = {0};
    SUCCEEDS(wb_design_standardize, design, &rules, WB_FLOAT32, &out);
    for (int64_t at = 0; at < columns; at++) {
        double value = item(design->matrix, row, at) - item(design->center, 0, at);
        value = fmin(fmax(value, item(&rules, 0, at)), item(&rules, 1, at));
        CHECK(item(&out, row, at) == value * item(&rules, 2, at));
    }
}

static void check_cholesky(int64_t order) {
    TENSOR(matrix) = random_matrix(WB_FLOAT64, order + 9, order);
    TENSOR(side) = random_matrix(WB_FLOAT64, 1, order);
    TENSOR(floors) = {.dtype = WB_FLOAT64, .rank = 1, .shape = {order}};
    TENSOR(gram) = {0};
    TENSOR(product) = {0};
    TENSOR(solution) = {.dtype = WB_FLOAT64, .rank = 2, .shape = {1, order}};
    bool is_definite, is_small;
    *(double *)wb_tensor_data(&side) = 1;
    SUCCEEDS(wb_tensor_allocate, &solution);
    SUCCEEDS(wb_tensor_allocate, &floors);
    SUCCEEDS(wb_design_gram, &(wb_design){.matrix = &matrix}, false, WB_FLOAT64, &gram);
    SUCCEEDS(wb_design_project, &(wb_design){.matrix = &side}, &gram, NULL, &product);
    SUCCEEDS(wb_cholesky_factor, &gram, &floors, &is_definite);
    wb_refinement refinement = {&gram, &solution, &product, .tolerance = 0.5, .is_scaled = true};
    SUCCEEDS(wb_cholesky_refine, &refinement, &is_small);
    CHECK(is_definite && !is_small);
    for (int64_t index = 0; index < order; index++) {
        CHECK_CLOSE(item(&solution, 0, index), item(&side, 0, index), 1e-8);
    }
    refinement.tolerance = 0.6; /* The same step again is half of what it leads to. */
    SUCCEEDS(wb_cholesky_refine, &refinement, &is_small);
    CHECK(is_small);
    ((double *)wb_tensor_data(&floors))[order - 1] = INFINITY;
    SUCCEEDS(wb_cholesky_factor, &gram, &floors, &is_definite);
    CHECK(!is_definite);
}

static void check_logistic(const wb_tensor *matrix, int64_t outputs) {
    int64_t rows = matrix->shape[0], length = matrix->shape[1] + 1;
    TENSOR(labels) = {.dtype = WB_INT64, .rank = 1, .shape = {rows}};
    TENSOR(scales) = {.dtype = WB_FLOAT64, .rank = 1, .shape = {length}};
    TENSOR(memory) = {.dtype = WB_FLOAT64, .rank = 3, .shape = {6, outputs, length}};
    SUCCEEDS(wb_tensor_allocate, &labels);
    SUCCEEDS(wb_tensor_allocate, &scales);
    SUCCEEDS(wb_tensor_allocate, &memory);
    int64_t classes = wb_max(outputs, 2);
    for (int64_t row = 0; row < rows; row++) {
        ((int64_t *)wb_tensor_data(&labels))[row] = draw(classes);
    }
    for (int64_t index = 0; index < length; index++) {
        ((double *)wb_tensor_data(&scales))[index] = 1;
    }
    wb_logistic problem = {{.matrix = matrix}, &labels, .scales = &scales, .penalty = 0.1};
    wb_search search = {0};
    double before = log((double)classes);
    for (int step = 0; step < 4; step++) {
        SUCCEEDS(wb_logistic_step, &problem, &memory, &search);
        CHECK(search.loss <= before + 1e-12);
        before = search.loss;
    }
    CHECK(search.iterations == 4 && search.loss < log((double)classes));
    problem.scales = &memory;
    CHECK(wb_logistic_step(&problem, &memory, &search, &(wb_call){0}) == WB_INVALID);
}

static void check_clusters(const wb_tensor *matrix) {
    int64_t rows = matrix->shape[0], count = wb_min(rows, 5);
    int32_t *labels = malloc((size_t)rows * sizeof *labels);
    int32_t *again = malloc((size_t)rows * sizeof *again);
    TENSOR(centers) = {0};
    TENSOR(distances) = {0};
    TENSOR(moved) = {0};
    wb_clustering outcome;
    bool is_finite;
    SUCCEEDS(wb_clusters_seed, matrix, NULL, count, true, 1, 0, &centers);
    /* No row is near this one, so it has to be refilled. */
    *(double *)wb_tensor_data(&centers) = count > 1 ? 500 : 0;
    SUCCEEDS(wb_clusters_distances, matrix, &centers, &distances);
    SUCCEEDS(wb_clusters_assign, matrix, &centers, labels, &is_finite);
    SUCCEEDS(wb_clusters_improve, matrix, NULL, &centers, labels, again, &outcome, &moved);
    CHECK(is_finite && outcome.changed == 0 && outcome.empty == (count > 1));
    CHECK(outcome.refilled == outcome.empty && fabs(item(&moved, 0, 0)) < 100);
    double inertia = 0;
    for (int64_t row = 0; row < rows; row++) {
        double own = item(&distances, row, labels[row]);
        CHECK(own <= item(&distances, row, draw(count)) + 1e-2);
        inertia += own * own;
    }
    CHECK_CLOSE(outcome.inertia, inertia, 1e-6 * inertia);
    free(labels);
    free(again);
}

void run_tests(void) {
    static const int64_t SHAPES[][2] = {{1, 1}, {7, 3}, {2100, 33}, {19, 610}};
    for (int64_t shape = 0; shape < COUNT(SHAPES); shape++) {
        int64_t rows = SHAPES[shape][0], columns = SHAPES[shape][1];
        wb_dtype dtype = shape % 2 ? WB_FLOAT64 : WB_FLOAT32;
        TENSOR(matrix) = random_matrix(dtype, rows, columns);
        TENSOR(center) = random_matrix(WB_FLOAT64, 1, columns);
        TENSOR(other_center) = random_matrix(WB_FLOAT64, 1, rows);
        wb_tensor flipped = {matrix.buffer, dtype, 2, 0, {columns, rows}, {1, columns}};
        check_products(&(wb_design){.matrix = &matrix, .center = &center});
        check_products(&(wb_design){.matrix = &flipped, .center = &other_center});
        check_standardizing(&(wb_design){.matrix = &matrix, .center = &center});
        check_logistic(&matrix, 1);
        check_logistic(&flipped, 4);
        check_clusters(&matrix);
        check_clusters(&flipped);
    }
    TENSOR(large) = random_matrix(WB_FLOAT32, 580, 581);
    TENSOR(center) = random_matrix(WB_FLOAT64, 1, 581);
    check_products(&(wb_design){.matrix = &large, .center = &center});
    check_cholesky(1);
    check_cholesky(131);
}
