#include "models/lbfgs.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "models/loops.h"

enum {
    MAX_TRIALS = 30
};

static const double SUFFICIENT_DECREASE = 1e-4;

/* A step that promises less than this share of the loss follows rounding errors in the gradient. */
static const double LEAST_FALL = 1e-27;

typedef struct trial {
    double *point;
    double *gradient;
    double loss;
} trial;

/* The step of a pair, which its change follows. */
static double *pair_at(const wb_lbfgs *problem, int64_t number) {
    return problem->memory + (2 + 2 * (number % problem->capacity)) * problem->size;
}

/* The two-loop recursion, which gives the way uphill. */
static wb_status find_direction(const wb_lbfgs *problem, int64_t pairs, double *direction,
                                wb_call *call) {
    const wb_line_loops *loops = wb_line_loops_now();
    int64_t size = problem->size;
    int64_t count = wb_min(pairs, problem->capacity);
    WB_SCRATCH(scratch);
    double *curvatures, *shares, *scaled;
    WB_TAKE(curvatures, &scratch, count, call);
    WB_TAKE(shares, &scratch, count, call);
    WB_TAKE(scaled, &scratch, size, call);
    memcpy(direction, problem->memory + size, (size_t)size * sizeof(double));
    for (int64_t age = 0; age < count; age++) {
        const double *step = pair_at(problem, pairs - 1 - age);
        curvatures[age] = loops->dot(step, step + size, size);
        shares[age] = loops->dot(step, direction, size) / curvatures[age];
        loops->add_multiple(direction, -shares[age], step + size, size);
    }
    double factor = 1;
    if (count > 0) {
        const double *change = pair_at(problem, pairs - 1) + size;
        memcpy(scaled, change, (size_t)size * sizeof(double));
        problem->flatten(problem->context, scaled);
        factor = curvatures[0] / loops->dot(change, scaled, size);
    }
    problem->flatten(problem->context, direction);
    for (int64_t index = 0; index < size; index++) {
        direction[index] *= factor;
    }
    for (int64_t age = count - 1; age >= 0; age--) {
        const double *step = pair_at(problem, pairs - 1 - age);
        double excess = shares[age] - loops->dot(step + size, direction, size) / curvatures[age];
        loops->add_multiple(direction, excess, step, size);
    }
    return WB_OK;
}

/* Backtracks from a whole step. Close to the minimum, the loss changes by less than its rounding,
 * and a step is judged by its slope instead (Hager and Zhang, 2005). */
static wb_status search_line(const wb_lbfgs *problem, double loss, const double *direction,
                             trial *next, bool *is_found, wb_call *call) {
    const wb_line_loops *loops = wb_line_loops_now();
    int64_t size = problem->size;
    double fall = loops->dot(problem->memory + size, direction, size);
    double length = 1;
    *is_found = false;
    for (int attempt = 0; attempt < MAX_TRIALS && fall > 0 && !*is_found; attempt++) {
        memcpy(next->point, problem->memory, (size_t)size * sizeof(double));
        loops->add_multiple(next->point, -length, direction, size);
        WB_TRY(problem->measure(problem->context, next->point, &next->loss, next->gradient, call));
        double rise = next->loss - loss;
        *is_found = fabs(rise) <= 64 * DBL_EPSILON * loss
                        ? fabs(loops->dot(next->gradient, direction, size)) <= 0.9 * fall &&
                              length * fall > LEAST_FALL * loss
                        : rise < -SUFFICIENT_DECREASE * length * fall;
        double parabola = length * fall / (2 * (rise + length * fall));
        length *= fmin(fmax(parabola, 0.1), 0.5);
    }
    return WB_OK;
}

/* Moves to `next`, which is left holding the step and the change. */
static void accept(const wb_lbfgs *problem, trial next, wb_search *search) {
    int64_t size = problem->size;
    for (int64_t index = 0; index < 2 * size; index++) {
        double value = next.point[index];
        next.point[index] = value - problem->memory[index];
        problem->memory[index] = value;
    }
    if (wb_line_loops_now()->dot(next.point, next.gradient, size) > DBL_MIN) {
        memcpy(pair_at(problem, search->pairs++), next.point, (size_t)(2 * size) * sizeof(double));
    }
    search->loss = next.loss;
}

wb_status wb_lbfgs_step(const wb_lbfgs *problem, wb_search *search, wb_call *call) {
    double *gradient = problem->memory + problem->size;
    if (!search->is_measured) {
        WB_TRY(problem->measure(problem->context, problem->memory, &search->loss, gradient, call));
        search->is_measured = true;
    }
    WB_SCRATCH(scratch);
    double *direction;
    trial next;
    WB_TAKE(direction, &scratch, problem->size, call);
    WB_TAKE(next.point, &scratch, 2 * problem->size, call);
    next.gradient = next.point + problem->size;
    bool is_found = false;
    /* If the remembered steps mislead, it tries once more without them. */
    for (int64_t pairs = search->pairs; !problem->is_flat(problem->context, gradient); pairs = 0) {
        WB_TRY(find_direction(problem, pairs, direction, call));
        WB_TRY(search_line(problem, search->loss, direction, &next, &is_found, call));
        if (is_found || pairs == 0) {
            search->pairs = pairs;
            break;
        }
    }
    if (is_found) {
        accept(problem, next, search);
    }
    search->iterations++;
    search->converged = !is_found || problem->is_flat(problem->context, gradient);
    return WB_OK;
}
