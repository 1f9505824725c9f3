/* Prediction from two numbers at once, by repeated cross-validation of a regression tree. */
#include "frame/sort.h"
#include "leaks/outcomes.h"
#include "runtime/pool.h"
#include "runtime/random.h"
#include "wb_leaks.h"

enum {
    /* Averaging the repeats smooths the staircase that one tree makes of a curve. */
    REPEATS = 3,
    FOLDS = 5,
    FEWEST_IN_LEAF = 2,
    /* Each side of a cut gets at least one row in so many, which bounds the depth. */
    MOST_LOPSIDED = 16,
};

typedef struct plane {
    int64_t rows;
    int64_t width;
    uint32_t *sorted[2]; /* The rows in the order of each axis. */
    uint32_t *ranks[2];  /* Per row. Equal numbers share one. */
    double *values;      /* A row of centred outcomes per row. */
    float *guesses;      /* The same shape, for each repeat. */
} plane;

/* A node is a range of places, which holds the same rows in both orders. */
typedef struct tree {
    const plane *data;
    uint32_t *sorted[2];
    uint32_t *spare;
    bool *is_held_out;
    double *totals; /* Per outcome, over the node's training rows. */
    double *lower;  /* Likewise, over those below a cut. */
    float *guesses;
} tree;

typedef struct cut {
    double gain;
    int axis;
    uint32_t last_rank; /* Of the lower side. */
} cut;

/* Fills `totals`, and returns the number of training rows. */
static int64_t add_up(tree *grown, int64_t start, int64_t end) {
    int64_t width = grown->data->width;
    int64_t count = 0;
    memset(grown->totals, 0, (size_t)width * sizeof *grown->totals);
    for (int64_t place = start; place < end; place++) {
        uint32_t row = grown->sorted[0][place];
        if (!grown->is_held_out[row]) {
            count++;
            for (int64_t outcome = 0; outcome < width; outcome++) {
                grown->totals[outcome] += grown->data->values[row * width + outcome];
            }
        }
    }
    return count;
}

/* How much the squared error falls if the `below` rows in `lower` get a mean of their own. */
static double gain_of(const tree *grown, int64_t below, int64_t count) {
    double share = (double)below / (double)count;
    double squares = 0;
    for (int64_t outcome = 0; outcome < grown->data->width; outcome++) {
        double excess = grown->lower[outcome] - share * grown->totals[outcome];
        squares += excess * excess;
    }
    return squares / (share * (double)(count - below));
}

static void try_axis(tree *grown, int axis, int64_t start, int64_t end, int64_t count, cut *best) {
    const plane *data = grown->data;
    int64_t fewest = wb_max(FEWEST_IN_LEAF, count / MOST_LOPSIDED);
    int64_t below = 0;
    uint32_t previous = 0;
    memset(grown->lower, 0, (size_t)data->width * sizeof *grown->lower);
    for (int64_t place = start; place < end && count - below >= fewest; place++) {
        uint32_t row = grown->sorted[axis][place];
        if (grown->is_held_out[row]) {
            continue;
        }
        uint32_t rank = data->ranks[axis][row];
        double gain = below >= fewest && rank > previous ? gain_of(grown, below, count) : 0;
        if (gain > best->gain) {
            *best = (cut){gain, axis, previous + (rank - previous) / 2};
        }
        for (int64_t outcome = 0; outcome < data->width; outcome++) {
            grown->lower[outcome] += data->values[row * data->width + outcome];
        }
        below++;
        previous = rank;
    }
}

/* Moves the lower side first, keeping the order of both, and returns where the upper starts. */
static int64_t divide(tree *grown, cut at, int64_t start, int64_t end) {
    uint32_t *rows = grown->sorted[!at.axis];
    int64_t middle = start;
    int64_t above = 0;
    for (int64_t place = start; place < end; place++) {
        uint32_t row = rows[place];
        bool is_lower = grown->data->ranks[at.axis][row] <= at.last_rank;
        rows[middle] = grown->spare[above] = row;
        middle += is_lower;
        above += !is_lower;
    }
    memcpy(rows + middle, grown->spare, (size_t)above * sizeof *rows);
    return middle;
}

static wb_status grow(tree *grown, int64_t start, int64_t end, wb_call *call) {
    /* Outcomes are about one in size, so a lesser gain is rounding. */
    const double negligible = 1e-9;
    int64_t width = grown->data->width;
    int64_t count = add_up(grown, start, end);
    cut best = {.gain = negligible};
    try_axis(grown, 0, start, end, count, &best);
    try_axis(grown, 1, start, end, count, &best);
    if (best.gain > negligible) {
        WB_TRY(end - start > WB_BLOCK_ROWS ? wb_call_check(call) : WB_OK);
        int64_t middle = divide(grown, best, start, end);
        WB_TRY(grow(grown, start, middle, call));
        return grow(grown, middle, end, call);
    }
    for (int64_t place = start; place < end; place++) {
        uint32_t row = grown->sorted[0][place];
        for (int64_t outcome = 0; grown->is_held_out[row] && outcome < width; outcome++) {
            double mean = grown->totals[outcome] / (double)wb_max(1, count);
            grown->guesses[row * width + outcome] = (float)mean;
        }
    }
    return WB_OK;
}

static wb_status grow_tree(void *context, int64_t index, int worker, wb_call *call) {
    const plane *data = context;
    int64_t repeat = index / FOLDS;
    tree grown = {.data = data, .guesses = data->guesses + repeat * data->rows * data->width};
    WB_SCRATCH(scratch);
    for (int axis = 0; axis < 2; axis++) {
        WB_TAKE(grown.sorted[axis], &scratch, data->rows, call);
        memcpy(grown.sorted[axis], data->sorted[axis], (size_t)data->rows * sizeof(uint32_t));
    }
    WB_TAKE(grown.spare, &scratch, data->rows, call);
    WB_TAKE(grown.is_held_out, &scratch, data->rows, call);
    WB_TAKE(grown.totals, &scratch, data->width, call);
    WB_TAKE(grown.lower, &scratch, data->width, call);
    uint64_t key = wb_random_key(0, (uint64_t)repeat);
    for (int64_t row = 0; row < data->rows; row++) {
        uint64_t point = (uint64_t)data->ranks[0][row] << 32 | data->ranks[1][row];
        grown.is_held_out[row] = wb_random_bits(key, point) % FOLDS == (uint64_t)index % FOLDS;
    }
    return grow(&grown, 0, data->rows, call);
}

static wb_status sort_axis(const wb_column *column, int axis, wb_scratch *scratch, plane *data,
                           wb_call *call) {
    WB_REQUIRE(column->storage != WB_TEXT && !column->missing && column->length == data->rows, call,
               "an axis needs a number on every row");
    uint64_t *keys;
    uint32_t *rows;
    WB_TRY(wb_column_all_keys(column, scratch, &keys, call));
    WB_TAKE(rows, scratch, data->rows, call);
    WB_TAKE(data->ranks[axis], scratch, data->rows, call);
    for (int64_t row = 0; row < data->rows; row++) {
        rows[row] = (uint32_t)row;
    }
    WB_TRY(wb_keys_sort(keys, rows, data->rows, call));
    for (int64_t place = 0, rank = 0; place < data->rows; place++) {
        rank += place > 0 && keys[place] != keys[place - 1];
        data->ranks[axis][rows[place]] = (uint32_t)rank;
    }
    data->sorted[axis] = rows;
    return WB_OK;
}

/* Stores one outcome with a mean of zero, and returns its variation. */
static double centre(const double *by_row, int64_t outcome, plane *data) {
    double mean = 0;
    for (int64_t row = 0; row < data->rows; row++) {
        mean += (by_row[row] - by_row[0]) / (double)data->rows;
    }
    double variation = 0;
    for (int64_t row = 0; row < data->rows; row++) {
        double value = by_row[row] - by_row[0] - mean;
        data->values[row * data->width + outcome] = value;
        variation += value * value;
    }
    return variation;
}

wb_status wb_plane_score(const wb_column *first, const wb_column *second,
                         const wb_column *const *outcomes, int64_t outcome_count, double *errors,
                         double *variations, wb_call *call) {
    WB_TRY(wb_outcomes_check(outcomes, outcome_count, call));
    plane data = {.rows = outcomes[0]->length, .width = outcome_count};
    int64_t size = data.rows * data.width;
    WB_SCRATCH(scratch);
    double *block;
    WB_TRY(sort_axis(first, 0, &scratch, &data, call));
    WB_TRY(sort_axis(second, 1, &scratch, &data, call));
    WB_TAKE(block, &scratch, data.rows, call);
    WB_TAKE(data.values, &scratch, size, call);
    WB_TAKE(data.guesses, &scratch, REPEATS * size, call);
    for (int64_t outcome = 0; outcome < outcome_count; outcome++) {
        const double *by_row = wb_column_floats(outcomes[outcome], 0, data.rows, block);
        variations[outcome] = centre(by_row, outcome, &data);
        errors[outcome] = 0;
    }
    WB_TRY(wb_pool_run(REPEATS * FOLDS, grow_tree, &data, call));
    for (int64_t at = 0; at < size; at++) {
        double miss = data.values[at];
        for (int64_t repeat = 0; repeat < REPEATS; repeat++) {
            miss -= (double)data.guesses[repeat * size + at] / REPEATS;
        }
        errors[at % outcome_count] += miss * miss;
    }
    return WB_OK;
}
