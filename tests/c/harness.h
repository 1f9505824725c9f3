/* Each test program defines `run_tests`. The harness calls it once for every instruction set and
 * for several pool sizes, and checks that no buffer outlives it. Buffers are allocated at their
 * exact size, so that AddressSanitizer sees any access past the end. */
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "frame/column.h"
#include "tensor/tensor.h"

void run_tests(void);

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition);                        \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

#define CHECK_CLOSE(found, expected, tolerance) CHECK(fabs((found) - (expected)) <= (tolerance))

/* These call `function` with a new `wb_call` after the other arguments. */
#define SUCCEEDS(function, ...) FAILS(WB_OK, "", function, __VA_ARGS__)
#define FAILS(status, text, function, ...)                                                         \
    do {                                                                                           \
        wb_call attempt = {0};                                                                     \
        wb_status found = function(__VA_ARGS__, &attempt);                                         \
        if (found != (status) || strcmp(attempt.message, text) != 0) {                             \
            fprintf(stderr, "%s:%d: status %d, \"%s\"\n", __FILE__, __LINE__, found,               \
                    attempt.message);                                                              \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

#define COUNT(array) ((int64_t)(sizeof(array) / sizeof *(array)))

#define TENSOR(name) WB_SCOPED(wb_tensor_release) wb_tensor name

/* The next of a fixed sequence of integers below `limit`. */
int64_t draw(int64_t limit);

/* A column of any storage, in which NaN is missing. Text spells the number. */
wb_column make_column(wb_storage storage, const double *values, int64_t length);

/* Random values below `limit`, one in `gap_rate` of them missing if that is not zero. */
wb_column random_column(wb_storage storage, int64_t length, int64_t limit, int64_t gap_rate);

/* A row's value, or the number that its text spells; NaN if it is missing. */
double cell(const wb_column *column, int64_t row);

/* A matrix of small random integers, which floats hold and multiply exactly. */
wb_tensor random_matrix(wb_dtype dtype, int64_t rows, int64_t columns);

double item(const wb_tensor *matrix, int64_t row, int64_t column);
