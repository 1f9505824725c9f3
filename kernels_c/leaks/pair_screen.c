/* The first pass of the search for pairs: every pair, in coarse cells, with no sorting. */
#include <math.h>

#include "frame/codes.h"
#include "runtime/pool.h"
#include "wb_leaks.h"

enum {
    EDGES = 15,
    /* The bins between the edges, and one for gaps. */
    BINS = EDGES + 2,
    MOST_CELLS = WB_MAX_SCREENED_LEVELS * WB_MAX_SCREENED_LEVELS,
};

typedef enum operation {
    DIFFERENCE,
    RATIO,
    SUM,
    PRODUCT,
    OPERATIONS
} operation;

/* Added to both errors of a ratio, as a share of the variation, so that two trifles compare as
 * equal. */
static const double TRIFLE = 0.02;

typedef struct screened {
    const int64_t *levels;
    int64_t level_count;
    const double *numbers;
    double *errors; /* Per outcome, of the column alone. */
} screened;

typedef struct screen {
    screened *columns;
    int64_t rows;
    int64_t outcome_count;
    const int64_t *outcome_of;
    const double *amounts;
    double *squares; /* Per outcome, as are the variations. */
    double *variations;
    double *out;
} screen;

typedef struct workspace {
    float *values;
    int32_t *cells;
    double *totals; /* Per cell: its rows, then the sum of each outcome. */
    double *errors; /* Per outcome: the least so far. */
} workspace;

static wb_status make_workspace(const screen *job, wb_scratch *scratch, workspace *space,
                                wb_call *call) {
    WB_TAKE(space->values, scratch, job->rows, call);
    WB_TAKE(space->cells, scratch, job->rows, call);
    WB_TAKE(space->totals, scratch, MOST_CELLS * (job->outcome_count + 1), call);
    WB_TAKE(space->errors, scratch, job->outcome_count, call);
    return WB_OK;
}

/* Lowers `space->errors` to those of predicting each row by its cell's mean, allowing for the
 * degrees of freedom that the cells use up. */
static void try_cells(const screen *job, int64_t cell_count, workspace *space) {
    int64_t width = job->outcome_count + 1;
    memset(space->totals, 0, (size_t)(cell_count * width) * sizeof *space->totals);
    for (int64_t row = 0; row < job->rows; row++) {
        double *totals = space->totals + space->cells[row] * width;
        totals[0]++;
        totals[1 + job->outcome_of[row]] += job->amounts[row];
    }
    for (int64_t outcome = 0; outcome < job->outcome_count; outcome++) {
        double error = job->squares[outcome];
        int64_t free_rows = job->rows;
        for (int64_t cell = 0; cell < cell_count; cell++) {
            const double *totals = space->totals + cell * width;
            if (totals[0] > 0) {
                error -= totals[1 + outcome] * totals[1 + outcome] / totals[0];
                free_rows--;
            }
        }
        if (2 * free_rows >= job->rows) {
            error *= (double)job->rows / (double)free_rows;
            space->errors[outcome] = fmin(space->errors[outcome], error);
        }
    }
}

/* The rows are in random order, so the first few values are fair edges, and counting the edges
 * below a value does not need them sorted. */
static void try_values(const screen *job, workspace *space) {
    const float *restrict values = space->values;
    int32_t *restrict cells = space->cells;
    float edges[EDGES] = {0};
    for (int64_t row = 0, found = 0; row < job->rows && found < EDGES; row++) {
        edges[found] = values[row];
        found += !isnan(values[row]);
    }
    for (int64_t row = 0; row < job->rows; row++) {
        int32_t cell = (values[row] != values[row]) * (BINS - 1);
        for (int edge = 0; edge < EDGES; edge++) {
            cell += values[row] > edges[edge];
        }
        cells[row] = cell;
    }
    try_cells(job, BINS, space);
}

static void combine(operation how, const double *a, const double *b, int64_t rows, float *out) {
    for (int64_t row = 0; row < rows; row++) {
        out[row] = (float)(how == DIFFERENCE ? a[row] - b[row]
                           : how == RATIO    ? a[row] / b[row]
                           : how == SUM      ? a[row] + b[row]
                                             : a[row] * b[row]);
    }
}

static wb_status screen_column(void *context, int64_t index, int worker, wb_call *call) {
    const screen *job = context;
    const screened *column = &job->columns[index];
    WB_SCRATCH(scratch);
    workspace space;
    WB_TRY(make_workspace(job, &scratch, &space, call));
    space.errors = column->errors;
    memcpy(space.errors, job->variations, (size_t)job->outcome_count * sizeof *space.errors);
    for (int64_t row = 0; row < job->rows; row++) {
        space.cells[row] = (int32_t)column->levels[row];
        space.values[row] = column->numbers ? (float)column->numbers[row] : 0;
    }
    try_cells(job, column->level_count, &space);
    try_values(job, &space);
    return WB_OK;
}

static double screen_pair(const screen *job, const screened *a, const screened *b,
                          workspace *space) {
    memcpy(space->errors, job->variations, (size_t)job->outcome_count * sizeof *space->errors);
    for (int64_t row = 0; row < job->rows; row++) {
        space->cells[row] = (int32_t)(a->levels[row] * b->level_count + b->levels[row]);
    }
    try_cells(job, a->level_count * b->level_count, space);
    for (operation how = 0; a->numbers && b->numbers && how < OPERATIONS; how++) {
        combine(how, a->numbers, b->numbers, job->rows, space->values);
        try_values(job, space);
    }
    double least = INFINITY;
    for (int64_t outcome = 0; outcome < job->outcome_count; outcome++) {
        double trifle = TRIFLE * job->variations[outcome];
        double alone = fmin(a->errors[outcome], b->errors[outcome]);
        least = fmin(least, (space->errors[outcome] + trifle) / (alone + trifle));
    }
    return least;
}

static wb_status screen_earlier(void *context, int64_t index, int worker, wb_call *call) {
    const screen *job = context;
    WB_SCRATCH(scratch);
    workspace space;
    WB_TRY(make_workspace(job, &scratch, &space, call));
    for (int64_t other = 0; other < index; other++) {
        job->out[index * (index - 1) / 2 + other] =
            screen_pair(job, &job->columns[index], &job->columns[other], &space);
    }
    return WB_OK;
}

static wb_status read_column(const screen *job, const wb_column *levels, const wb_column *numbers,
                             wb_scratch *scratch, screened *out, wb_call *call) {
    WB_TRY(wb_codes_check(levels, job->rows, WB_MAX_SCREENED_LEVELS, false, call));
    *out = (screened){.levels = levels->values->data};
    for (int64_t row = 0; row < job->rows; row++) {
        out->level_count = wb_max(out->level_count, out->levels[row] + 1);
    }
    WB_TAKE(out->errors, scratch, job->outcome_count, call);
    if (numbers) {
        WB_REQUIRE(numbers->storage != WB_TEXT && numbers->length == job->rows, call,
                   "expected a number for each row");
        double *block;
        WB_TAKE(block, scratch, job->rows, call);
        out->numbers = wb_column_floats(numbers, 0, job->rows, block);
    }
    return WB_OK;
}

wb_status wb_pairs_screen(const wb_column *const *levels, const wb_column *const *numbers,
                          int64_t count, const wb_column *outcome_of, int64_t outcome_count,
                          const wb_column *amounts, wb_column *out, wb_call *call) {
    WB_REQUIRE(amounts->storage == WB_FLOAT && !amounts->missing && amounts->length > 0, call,
               "expected an amount for each row");
    WB_TRY(wb_codes_check(outcome_of, amounts->length, outcome_count, false, call));
    screen job = {.rows = amounts->length,
                  .outcome_count = outcome_count,
                  .outcome_of = outcome_of->values->data,
                  .amounts = amounts->values->data};
    WB_SCRATCH(scratch);
    double *sums;
    WB_TAKE(job.columns, &scratch, count, call);
    WB_TAKE(job.variations, &scratch, outcome_count, call);
    WB_TAKE_ZEROED(job.squares, &scratch, outcome_count, call);
    WB_TAKE_ZEROED(sums, &scratch, outcome_count, call);
    for (int64_t row = 0; row < job.rows; row++) {
        sums[job.outcome_of[row]] += job.amounts[row];
        job.squares[job.outcome_of[row]] += job.amounts[row] * job.amounts[row];
    }
    for (int64_t at = 0; at < outcome_count; at++) {
        job.variations[at] = job.squares[at] - sums[at] * sums[at] / (double)job.rows;
    }
    for (int64_t at = 0; at < count; at++) {
        WB_TRY(read_column(&job, levels[at], numbers[at], &scratch, &job.columns[at], call));
    }
    WB_TRY(wb_column_start(WB_FLOAT, count * (count - 1) / 2, out, call));
    job.out = out->values->data;
    WB_TRY(wb_pool_run(count, screen_column, &job, call));
    WB_TRY(wb_pool_run(count, screen_earlier, &job, call));
    wb_column_finish(out);
    return WB_OK;
}
