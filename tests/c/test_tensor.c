#include "harness.h"
#include "tensor/functions.h"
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

static wb_tensor integers(const int64_t *values, int64_t count) {
    wb_tensor vector = {.dtype = WB_INT64, .rank = 1, .shape = {count}};
    SUCCEEDS(wb_tensor_allocate, &vector);
    memcpy(vector.buffer->data, values, (size_t)count * sizeof *values);
    return vector;
}

static wb_tensor converted(wb_tensor source, wb_dtype dtype) {
    const char *names[] = {"from_float32", "from_float64", "from_int64", "from_bool", "from_int8"};
    TENSOR(program) = integers((int64_t[4]){wb_function_find(names[source.dtype], dtype)}, 4);
    return compute(APPLY("map", 2, program, source), dtype, source.shape[0], source.shape[1]);
}

static void products_equal_the_definition(wb_dtype dtype, int64_t rows, int64_t depth,
                                          int64_t columns, bool flip) {
    TENSOR(a) =
        flip ? transposed(random_matrix(dtype, depth, rows)) : random_matrix(dtype, rows, depth);
    TENSOR(b) = draw(2) ? transposed(random_matrix(dtype, columns, depth))
                        : random_matrix(dtype, depth, columns);
    TENSOR(bias) = random_matrix(dtype, 1, columns);
    TENSOR(gate) = random_matrix(dtype, rows, columns);
    bool both = draw(2);
    wb_instruction plain = APPLY("matmul", 2, a, b);
    plain.attributes[2] = -1;
    wb_instruction fused = APPLY("matmul", 4, a, b, bias, gate);
    fused.attributes[0] = fused.attributes[1] = 1;
    fused.attributes[2] = (double)wb_function_find("relu", dtype);
    fused.attributes[3] = both;
    TENSOR(product) = compute(plain, dtype, rows, columns);
    TENSOR(out) = compute(fused, dtype, rows << both, columns);
    for (int64_t at = 0; at < rows * columns; at++) {
        int64_t row = at / columns;
        int64_t column = at % columns;
        double sum = 0;
        for (int64_t step = 0; step < depth; step++) {
            sum += item(&a, row, step) * item(&b, step, column);
        }
        CHECK(item(&product, row, column) == sum);
        sum = item(&gate, row, column) <= 0 ? 0 : sum + item(&bias, 0, column);
        CHECK(item(&out, row + both * rows, column) == fmax(sum, 0));
        CHECK(!both || item(&out, row, column) == sum);
    }
}

static void quantized_products_equal_the_definition(int64_t rows, int64_t depth, int64_t columns) {
    TENSOR(in) = random_matrix(WB_FLOAT32, rows, depth);
    TENSOR(weights) = random_matrix(WB_FLOAT32, columns, depth);
    TENSOR(codes) = converted(weights, WB_INT8);
    TENSOR(scales) = random_matrix(WB_FLOAT32, columns, wb_pieces(depth, WB_QUANT_BLOCK));
    TENSOR(out) =
        compute(APPLY("quantized_matmul", 3, in, codes, scales), WB_FLOAT32, rows, columns);
    for (int64_t at = 0; at < rows * columns; at++) {
        double sum = 0;
        for (int64_t step = 0; step < depth; step++) {
            sum += item(&in, at / columns, step) * item(&weights, at % columns, step) *
                   item(&scales, at % columns, step / WB_QUANT_BLOCK);
        }
        CHECK(item(&out, at / columns, at % columns) == sum);
    }
}

/* Every function meets every pair of hard values, and a strided operand must change nothing. */
static void functions_are_defined_for_any_item(void) {
    const double hard[] = {0, -1, 3, -128, 0.3, 1e-310, 1e7, -0x1p63, 1e300, INFINITY, NAN};
    TENSOR(grid) = random_matrix(WB_FLOAT64, COUNT(hard), COUNT(hard));
    for (int64_t at = 0; at < COUNT(hard) * COUNT(hard); at++) {
        ((double *)grid.buffer->data)[at] = hard[at % COUNT(hard)];
    }
    for (wb_dtype dtype = 0; dtype < WB_DTYPE_COUNT; dtype++) {
        for (int64_t code = dtype; wb_function_at(code); code += WB_DTYPE_COUNT) {
            const wb_function *function = wb_function_at(code);
            TENSOR(program) = integers((int64_t[]){code, 0, 1, 1}, 4);
            TENSOR(a) = converted(grid, function->operands[0]);
            TENSOR(strided) = transposed(converted(grid, dtype));
            TENSOR(dense) = converted(strided, dtype);
            TENSOR(first) = compute(APPLY("map", 3, program, a, strided), function->result,
                                    COUNT(hard), COUNT(hard));
            TENSOR(second) = compute(APPLY("map", 3, program, a, dense), function->result,
                                     COUNT(hard), COUNT(hard));
            CHECK(memcmp(first.buffer->data, second.buffer->data, (size_t)first.buffer->size) == 0);
        }
    }
}

static void strided_and_row_kernels_equal_the_definition(wb_dtype dtype, int64_t rows,
                                                         int64_t columns) {
    TENSOR(a) = random_matrix(dtype, rows, columns);
    TENSOR(b) = transposed(random_matrix(dtype, columns, rows));
    TENSOR(labels) = labels_below(wb_min(rows, columns), rows);
    int64_t steps[] = {wb_function_find("multiply", dtype), 0, 1, 0,
                       wb_function_find("add", dtype),      2, 0, 0};
    TENSOR(program) = integers(steps, COUNT(steps));
    wb_instruction chain = APPLY("map", 3, program, a, b);
    TENSOR(sums) = chain.out = transposed(random_matrix(dtype, columns, rows));
    SUCCEEDS(wb_instruction_run, &chain);
    TENSOR(totals) = compute(APPLY("sum", 1, a), dtype, 1, columns);
    TENSOR(peaks) = compute(APPLY("max", 1, a), dtype, 1, columns);
    TENSOR(taken) = compute(APPLY("take", 2, a, labels), dtype, rows, columns);
    TENSOR(spread) = compute(APPLY("scatter_add", 2, a, labels), dtype, rows, columns);
    TENSOR(best) = compute(APPLY("argmax", 1, a), WB_INT64, rows, 1);
    TENSOR(shares) = compute(APPLY("softmax", 1, a), dtype, rows, columns);
    TENSOR(losses) = compute(APPLY("cross_entropy", 2, a, labels), dtype, rows, 1);
    for (int64_t column = 0; column < columns; column++) {
        double total = 0;
        double first_total = 0;
        double peak = -INFINITY;
        for (int64_t row = 0; row < rows; row++) {
            int64_t label = (int64_t)item(&labels, row, 0);
            double value = item(&a, row, column);
            total += value;
            first_total += label == 0 ? value : 0;
            peak = fmax(peak, value);
            CHECK(item(&sums, row, column) == value * item(&b, row, column) + value);
            CHECK(item(&taken, row, column) == item(&a, label, column));
            CHECK(item(&a, row, (int64_t)item(&best, row, 0)) >= value);
            CHECK_CLOSE(item(&losses, row, 0), -log(item(&shares, row, label)), 1e-5);
        }
        CHECK(item(&totals, 0, column) == total && item(&peaks, 0, column) == peak);
        CHECK(item(&spread, 0, column) == first_total);
    }
}

static void malformed_instructions_are_refused(void) {
    TENSOR(a) = random_matrix(WB_FLOAT32, 2, 3);
    TENSOR(program) = integers((int64_t[4]){wb_function_find("relu", WB_FLOAT32)}, 4);
    int64_t *fields = program.buffer->data;
    wb_instruction instruction = APPLY("map", 2, program, a);
    instruction.out = a;
    instruction.inputs[1].offset = 1;
    FAILS(WB_INVALID, "a tensor reaches items 1 to 6 of a buffer of 6", wb_instruction_run,
          &instruction);
    instruction.inputs[1] = transposed(a);
    FAILS(WB_INVALID, "map needs operands of one shape", wb_instruction_run, &instruction);
    instruction.inputs[1] = a;
    fields[1] = 1;
    FAILS(WB_INVALID, "relu cannot take value 1", wb_instruction_run, &instruction);
    fields[0] = wb_function_find("relu", WB_INT8);
    FAILS(WB_INVALID, "there is no function -1", wb_instruction_run, &instruction);
    instruction = APPLY("svd", 1, a);
    instruction.out = a;
    FAILS(WB_INVALID, "svd needs LAPACK, and none is installed", wb_instruction_run, &instruction);
}

/* With a constant gradient, each Adam step moves a weight by the rate, against its sign. */
static void a_plan_keeps_its_buffers_and_resumes_at_its_cursor(void) {
    TENSOR(weights) = {.dtype = WB_FLOAT32, .rank = 2, .shape = {1, 37}};
    TENSOR(rates) = random_matrix(WB_FLOAT64, 3, 1);
    TENSOR(history) = random_matrix(WB_FLOAT32, 3, 37);
    wb_tensor parts[] = {weights, weights, weights, {.dtype = WB_FLOAT64}, {.dtype = WB_INT64}};
    SUCCEEDS(wb_tensor_allocate, &weights);
    for (int part = 0; part < COUNT(parts); part++) {
        SUCCEEDS(wb_tensor_allocate, &parts[part]);
    }
    for (int index = 0; index < 37; index++) {
        ((float *)parts[0].buffer->data)[index] = (float)(1 + draw(9));
    }
    *(int64_t *)parts[4].buffer->data = 1;
    wb_instruction update =
        APPLY("adam", 6, weights, parts[0], parts[3], parts[4], parts[1], parts[2]);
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
        products_equal_the_definition(dtype, 2, 8300, 3, true);
        products_equal_the_definition(dtype, 790, 17, 2, true);
        strided_and_row_kernels_equal_the_definition(dtype, 4100, 3);
        strided_and_row_kernels_equal_the_definition(dtype, 1, 1);
        strided_and_row_kernels_equal_the_definition(dtype, 131, 259);
    }
    for (int trial = 0; trial < 20; trial++) {
        quantized_products_equal_the_definition(draw(70), draw(100), draw(9));
    }
    functions_are_defined_for_any_item();
    malformed_instructions_are_refused();
    a_plan_keeps_its_buffers_and_resumes_at_its_cursor();
}
