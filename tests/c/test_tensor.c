#include "harness.h"
#include "wb_graph.h"

static wb_tensor transposed(wb_tensor matrix) {
    return (wb_tensor){matrix.buffer,
                       matrix.dtype,
                       2,
                       matrix.offset,
                       {matrix.shape[1], matrix.shape[0]},
                       {matrix.strides[1], matrix.strides[0]}};
}

static wb_tensor labels_below(int64_t limit, int64_t count) {
    wb_tensor labels = {.dtype = WB_INT64, .rank = 1, .shape = {count}};
    SUCCEEDS(wb_tensor_allocate, &labels);
    for (int64_t index = 0; index < count; index++) {
        ((int64_t *)labels.buffer->data)[index] = draw(limit);
    }
    return labels;
}

/* Runs an instruction whose result is a new matrix. */
static wb_tensor compute(wb_instruction instruction, wb_dtype dtype, int64_t rows,
                         int64_t columns) {
    instruction.out = (wb_tensor){.dtype = dtype, .rank = 2, .shape = {rows, columns}};
    SUCCEEDS(wb_instruction_run, &instruction);
    return instruction.out;
}

#define APPLY(name, count, ...)                                                                    \
    ((wb_instruction){                                                                             \
        .kernel = wb_kernel_find(name), .input_count = count, .inputs = {__VA_ARGS__}})

static void products_equal_the_definition(wb_dtype dtype, int64_t rows, int64_t depth,
                                          int64_t columns, bool flip) {
    TENSOR(a) =
        flip ? transposed(random_matrix(dtype, depth, rows)) : random_matrix(dtype, rows, depth);
    TENSOR(b) = draw(2) ? transposed(random_matrix(dtype, columns, depth))
                        : random_matrix(dtype, depth, columns);
    TENSOR(bias) = random_matrix(dtype, 1, columns);
    TENSOR(gate) = random_matrix(dtype, rows, columns);
    wb_instruction fused = APPLY("matmul", 4, a, b, bias, gate);
    fused.attributes[0] = fused.attributes[2] = 1;
    fused.attributes[1] = flip;
    TENSOR(out) = compute(fused, dtype, rows, columns);
    for (int64_t at = 0; at < rows * columns; at++) {
        int64_t row = at / columns;
        int64_t column = at % columns;
        double sum = item(&bias, 0, column);
        for (int64_t step = 0; step < depth; step++) {
            sum += item(&a, row, step) * item(&b, step, column);
        }
        CHECK(item(&out, row, column) ==
              (item(&gate, row, column) <= 0 || (flip && sum < 0) ? 0 : sum));
    }
}

static void strided_and_row_kernels_equal_the_definition(wb_dtype dtype, int64_t rows,
                                                         int64_t columns) {
    TENSOR(a) = random_matrix(dtype, rows, columns);
    TENSOR(b) = transposed(random_matrix(dtype, columns, rows));
    TENSOR(labels) = labels_below(wb_min(rows, columns), rows);
    TENSOR(product) = compute(APPLY("multiply", 2, a, b), dtype, rows, columns);
    TENSOR(whole) = compute(APPLY("copy", 1, b), WB_INT64, rows, columns);
    TENSOR(totals) = compute(APPLY("sum", 1, a), dtype, 1, columns);
    TENSOR(taken) = compute(APPLY("take", 2, a, labels), dtype, rows, columns);
    TENSOR(hot) = compute(APPLY("one_hot", 1, labels), dtype, rows, columns);
    TENSOR(best) = compute(APPLY("argmax", 1, hot), WB_INT64, rows, 1);
    TENSOR(shares) = compute(APPLY("softmax", 1, a), dtype, rows, columns);
    TENSOR(losses) = compute(APPLY("cross_entropy", 2, a, labels), dtype, rows, 1);
    for (int64_t column = 0; column < columns; column++) {
        double total = 0;
        for (int64_t row = 0; row < rows; row++) {
            int64_t label = (int64_t)item(&labels, row, 0);
            total += item(&a, row, column);
            CHECK(item(&product, row, column) == item(&a, row, column) * item(&b, row, column));
            CHECK(item(&whole, row, column) == item(&b, row, column));
            CHECK(item(&taken, row, column) == item(&a, label, column));
            CHECK(item(&best, row, 0) == label);
            CHECK_CLOSE(item(&losses, row, 0), -log(item(&shares, row, label)), 1e-5);
        }
        CHECK(item(&totals, 0, column) == total);
    }
}

static void views_outside_their_buffer_are_refused(void) {
    TENSOR(a) = random_matrix(WB_FLOAT32, 2, 3);
    wb_instruction instruction = APPLY("relu", 1, a);
    instruction.out = a;
    instruction.inputs[0].offset = 1;
    FAILS(WB_INVALID, "a tensor reaches items 1 to 6 of a buffer of 6", wb_instruction_run,
          &instruction);
    instruction.inputs[0] = transposed(a);
    FAILS(WB_INVALID, "relu needs operands of one shape", wb_instruction_run, &instruction);
}

/* With a constant gradient, each Adam step moves a weight by the rate, against its sign. */
static void a_plan_keeps_its_buffers_and_resumes_at_its_cursor(void) {
    TENSOR(weights) = {.dtype = WB_FLOAT32, .rank = 2, .shape = {1, 37}};
    TENSOR(rates) = random_matrix(WB_FLOAT64, 3, 1);
    TENSOR(history) = random_matrix(WB_FLOAT32, 3, 37);
    wb_tensor parts[] = {weights, weights, weights, {.dtype = WB_FLOAT64}, {.dtype = WB_FLOAT64}};
    SUCCEEDS(wb_tensor_allocate, &weights);
    for (int part = 0; part < COUNT(parts); part++) {
        SUCCEEDS(wb_tensor_allocate, &parts[part]);
    }
    SUCCEEDS(wb_tensor_fill_uniform, &parts[0], 1, 2, 0, 0);
    *(double *)parts[4].buffer->data = 1;
    wb_instruction update =
        APPLY("adamw", 6, weights, parts[0], parts[1], parts[2], parts[3], parts[4]);
    update.out = weights;
    wb_plan *plan;
    SUCCEEDS(wb_plan_create, &update, 1, &plan);
    wb_port ports[] = {{parts[3], rates, false}, {weights, history, true}};
    for (int part = 0; part < COUNT(parts); part++) {
        wb_tensor_release(&parts[part]);
    }
    int64_t cursor = 0;
    SUCCEEDS(wb_plan_run, plan, ports, 2, &cursor, 3, 0);
    CHECK(cursor == 1);
    SUCCEEDS(wb_plan_run, plan, ports, 2, &cursor, 3, INFINITY);
    double expected = 0;
    for (int64_t step = 0; step < 3; step++) {
        expected -= item(&rates, step, 0);
        CHECK_CLOSE(item(&history, step, 36), expected, 1e-5);
    }
    FAILS(WB_INVALID, "a stream is too short for 4 steps", wb_plan_run, plan, ports, 2, &cursor, 4,
          0);
    wb_plan_free(plan);
}

void run_tests(void) {
    for (wb_dtype dtype = WB_FLOAT32; dtype <= WB_FLOAT64; dtype++) {
        for (int trial = 0; trial < 40; trial++) {
            products_equal_the_definition(dtype, draw(20), draw(20), draw(70), trial % 2);
        }
        products_equal_the_definition(dtype, 197, 300, 35, true);
        products_equal_the_definition(dtype, 26, 520, 261, false);
        strided_and_row_kernels_equal_the_definition(dtype, 1, 1);
        strided_and_row_kernels_equal_the_definition(dtype, 131, 259);
    }
    views_outside_their_buffer_are_refused();
    a_plan_keeps_its_buffers_and_resumes_at_its_cursor();
}
