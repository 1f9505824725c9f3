/* Checking the rows that trees learn from, and fitting their numbers into floats. */
#pragma once

#include "runtime/call.h"
#include "wb_trees.h"

/* Targets less `center`, and weights, are multiplied by these to make pairs. They are powers of
 * two, which change no digit, and 1 unless the numbers are very large or very small. */
typedef struct wb_units {
    double center;
    double target;
    double weight;
} wb_units;

wb_status wb_examples_check(const wb_examples *examples, wb_call *call);

wb_units wb_examples_units(const wb_examples *examples);

static inline int64_t wb_examples_outputs(const wb_examples *examples) {
    return examples->classes > 2 ? examples->classes : 1;
}

static inline double wb_examples_weight(const wb_examples *examples, int64_t row) {
    return examples->weights ? examples->weights[row] : 1;
}
