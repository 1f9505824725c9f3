/* The loss of logistic regression and its gradient, in one pass over the rows. */
#include <math.h>
#include <string.h>

#include "models/cholesky.h"
#include "models/lbfgs.h"
#include "models/loops.h"
#include "tensor/kernels.h"

typedef struct objective {
    wb_grid grid;
    int64_t outputs;
    const int64_t *labels;
    const double *weights;
    const double *scales;
    const double *factor;
    double penalty;
    double tolerance;
    wb_loop exponential;
    wb_loop log1p;
} objective;

/* The totals are a line of slopes for each output, then each intercept's slope, then the loss. */
typedef struct pass {
    const objective *goal;
    wb_lines coefficients;
    const double *intercepts;
} pass;

static void apply(wb_loop loop, double *values, int64_t count) {
    loop(count, values, (const void *[]){values});
}

/* These two turn each row's scores into the slopes of its loss, and write the losses. */
static void judge_two_classes(const objective *goal, const int64_t *labels, int64_t rows,
                              double *scores, double *losses) {
    double mistakes[WB_MAX_BLOCK_ROWS];
    for (int64_t row = 0; row < rows; row++) {
        losses[row] = -fabs(scores[row]);
    }
    apply(goal->exponential, losses, rows);
    for (int64_t row = 0; row < rows; row++) {
        double sign = 1 - 2 * (double)(int32_t)labels[row];
        double against = sign * scores[row];
        double is_wrong = 0.5 + copysign(0.5, against);
        mistakes[row] = is_wrong * against;
        scores[row] = sign * (is_wrong + (1 - is_wrong) * losses[row]) / (1 + losses[row]);
    }
    apply(goal->log1p, losses, rows);
    wb_line_loops_now()->add_multiple(losses, 1, mistakes, rows);
}

static void judge_many_classes(const objective *goal, const int64_t *labels, int64_t rows,
                               double *scores, double *losses) {
    int64_t count = goal->outputs;
    double mistakes[WB_MAX_BLOCK_ROWS];
    for (int64_t row = 0; row < rows; row++) {
        double *own = scores + row * count;
        double peak = own[0];
        for (int64_t output = 1; output < count; output++) {
            peak = own[output] > peak ? own[output] : peak;
        }
        for (int64_t output = 0; output < count; output++) {
            own[output] -= peak;
        }
        mistakes[row] = -own[labels[row]];
    }
    apply(goal->exponential, scores, rows * count);
    for (int64_t row = 0; row < rows; row++) {
        double *own = scores + row * count;
        /* The others are added apart, so that a loss near zero keeps its digits. */
        double right = own[labels[row]];
        double others = own[labels[row]] = 0;
        for (int64_t output = 0; output < count; output++) {
            others += own[output];
        }
        double inverse = 1 / (right + others);
        own[labels[row]] = -others;
        for (int64_t output = 0; output < count; output++) {
            own[output] *= inverse;
        }
        losses[row] = (right - 1) + others;
    }
    apply(goal->log1p, losses, rows);
    wb_line_loops_now()->add_multiple(losses, 1, mistakes, rows);
}

static wb_status visit(const void *context, const wb_block *block, wb_call *call) {
    const pass *job = context;
    const objective *goal = job->goal;
    int64_t count = goal->outputs;
    double *scores = block->work;
    double losses[WB_MAX_BLOCK_ROWS];
    wb_lines_dots(block->lines, job->coefficients, scores);
    for (int64_t output = 0; output < count; output++) {
        for (int64_t row = 0; row < block->rows; row++) {
            scores[row * count + output] += job->intercepts[output];
        }
    }
    (count == 1 ? judge_two_classes : judge_many_classes)(goal, goal->labels + block->first,
                                                          block->rows, scores, losses);
    double *sums = block->totals + count * goal->grid.width;
    for (int64_t output = 0; output <= count; output++) {
        double *values = output < count ? scores + output : losses;
        int64_t stride = output < count ? count : 1;
        double sum = 0;
        for (int64_t row = 0; row < block->rows; row++) {
            values[row * stride] *= goal->weights ? goal->weights[block->first + row] : 1;
            sum += values[row * stride];
        }
        sums[output] += sum;
    }
    wb_line_loops_now()->add_combinations(block->lines, scores, count, block->totals);
    return WB_OK;
}

static wb_status measure(const void *context, const double *point, double *loss, double *gradient,
                         wb_call *call) {
    const objective *goal = context;
    int64_t count = goal->outputs;
    int64_t columns = goal->grid.columns;
    int64_t width = goal->grid.width;
    WB_SCRATCH(scratch);
    double *padded, *totals;
    WB_TAKE_ZEROED(padded, &scratch, count * (width + 1), call);
    for (int64_t output = 0; output < count; output++) {
        const double *own = point + output * (columns + 1);
        memcpy(padded + output * width, own, (size_t)columns * sizeof(double));
        padded[count * width + output] = own[columns];
    }
    pass job = {goal, {padded, count, width}, padded + count * width};
    wb_sweep sweep = {visit, &job, count, .total_count = count * (width + 1) + 1};
    WB_TRY(wb_grid_sweep(&goal->grid, sweep, &scratch, &totals, call));
    double share = 1 / (double)goal->grid.rows;
    *loss = totals[count * (width + 1)] * share +
            goal->penalty / 2 * wb_line_loops_now()->dot(padded, padded, count * width);
    for (int64_t output = 0; output < count; output++) {
        double *slopes = gradient + output * (columns + 1);
        for (int64_t column = 0; column < columns; column++) {
            int64_t at = output * width + column;
            slopes[column] = totals[at] * share + goal->penalty * padded[at];
        }
        slopes[columns] = totals[count * width + output] * share;
    }
    return WB_OK;
}

static void flatten(const void *context, double *values) {
    const objective *goal = context;
    int64_t columns = goal->grid.columns;
    for (int64_t output = 0; output < goal->outputs; output++) {
        double *own = values + output * (columns + 1);
        if (goal->factor) {
            wb_cholesky_substitute(goal->factor, columns, own);
        }
        for (int64_t index = goal->factor ? columns : 0; index <= columns; index++) {
            own[index] *= goal->scales[index];
        }
    }
}

static bool is_flat(const void *context, const double *gradient) {
    const objective *goal = context;
    int64_t length = goal->grid.columns + 1;
    for (int64_t index = 0; index < goal->outputs * length; index++) {
        if (fabs(gradient[index]) * sqrt(goal->scales[index % length]) > goal->tolerance) {
            return false;
        }
    }
    return true;
}

static wb_loop loop_named(const char *name) {
    return wb_function_at(wb_function_find(name, WB_FLOAT64))->loop;
}

wb_status wb_logistic_step(const wb_logistic *problem, const wb_tensor *memory, wb_search *search,
                           wb_call *call) {
    objective goal = {.penalty = problem->penalty,
                      .tolerance = problem->tolerance,
                      .exponential = loop_named("exp"),
                      .log1p = loop_named("log1p")};
    WB_TRY(wb_grid_open(&problem->design, &goal.grid, call));
    int64_t length = goal.grid.columns + 1;
    const double *items;
    WB_REQUIRE(memory->rank == 3 && memory->shape[0] >= 4 && memory->shape[1] > 0 &&
                   memory->shape[2] == length && search->pairs >= 0,
               call, "the search's memory does not fit the rows");
    WB_TRY(wb_doubles_open(memory, wb_tensor_size(memory), "memory", &items, call));
    WB_TRY(wb_doubles_open(problem->weights, goal.grid.rows, "weights", &goal.weights, call));
    WB_TRY(wb_doubles_open(problem->scales, length, "scales", &goal.scales, call));
    int64_t entries = goal.grid.columns * goal.grid.columns;
    WB_TRY(wb_doubles_open(problem->factor, entries, "factor", &goal.factor, call));
    goal.outputs = memory->shape[1];
    WB_TRY(wb_tensor_check(problem->labels, call));
    WB_REQUIRE(wb_tensor_size(problem->labels) == goal.grid.rows, call, "each row needs a label");
    WB_TRY(wb_positions_check(problem->labels, wb_max(goal.outputs, 2), "label", call));
    goal.labels = wb_tensor_data(problem->labels);
    wb_lbfgs descent = {
        .measure = measure,
        .flatten = flatten,
        .is_flat = is_flat,
        .context = &goal,
        .size = goal.outputs * length,
        .memory = wb_tensor_data(memory),
        .capacity = memory->shape[0] / 2 - 1,
    };
    return wb_lbfgs_step(&descent, search, call);
}
