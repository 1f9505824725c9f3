#include "harness.h"
#include "wb_resampling.h"

enum {
    ROWS = 90,
    UNITS = 7,
    RESAMPLES = 2 * WB_RESAMPLE_LANES
};

static void every_part_gets_a_group(void) {
    WB_COLUMN(sizes);
    WB_COLUMN(strata);
    WB_COLUMN(parts);
    sizes = make_column(WB_INT, (double[]){97, 1, 2}, 3);
    strata = make_column(WB_INT, (double[]){0, 1, 0}, 3);
    SUCCEEDS(wb_groups_deal, &sizes, &strata, 2, ((double[]){0.5, 0.25, 0.25}), 3, 4, &parts);
    int used = 0;
    for (int64_t group = 0; group < 3; group++) {
        used |= 1 << (int)cell(&parts, group);
    }
    CHECK(used == 7);
}

/* The share of pairs of a positive and a negative row that are in the right order. */
static double naive_area(const wb_tensor *ratings, const int64_t *labels, const double *weights) {
    double wins = 0;
    double pairs = 0;
    for (int64_t positive = 0; positive < ROWS; positive++) {
        for (int64_t negative = 0; negative < ROWS; negative++) {
            double gap = item(ratings, positive, 1) - item(ratings, negative, 1);
            double weight = weights[positive] * weights[negative];
            weight *= labels[positive] > labels[negative];
            wins += weight * ((gap > 0) + (gap >= 0)) / 2;
            pairs += weight;
        }
    }
    return wins / pairs;
}

static void resampled_scores_equal_the_definition(void) {
    TENSOR(ratings) = random_matrix(WB_FLOAT64, ROWS, 2);
    TENSOR(guesses) = random_matrix(WB_FLOAT64, ROWS, 1);
    TENSOR(truths) = random_matrix(WB_FLOAT64, ROWS, 1);
    TENSOR(labels) = {.dtype = WB_INT64, .rank = 1, .shape = {ROWS}};
    SUCCEEDS(wb_tensor_allocate, &labels);
    int64_t *label_of = labels.buffer->data;
    for (int64_t row = 0; row < ROWS; row++) {
        label_of[row] = draw(2);
    }
    WB_COLUMN(units);
    units = random_column(WB_INT, ROWS, UNITS, 0);
    wb_bootstrap bootstrap = {&units, UNITS, RESAMPLES, 3};
    double draws[UNITS * RESAMPLES], classes[3 * RESAMPLES], values[3 * RESAMPLES];
    SUCCEEDS(wb_bootstrap_draw, &bootstrap, draws);
    SUCCEEDS(wb_bootstrap_classes, &bootstrap, &ratings, &labels, classes);
    SUCCEEDS(wb_bootstrap_values, &bootstrap, &guesses, &truths, values);
    for (int64_t resample = 0; resample < RESAMPLES; resample++) {
        double weights[ROWS], total = 0, errors = 0;
        for (int64_t row = 0; row < ROWS; row++) {
            weights[row] = draws[(int64_t)cell(&units, row) * RESAMPLES + resample];
            total += weights[row];
            errors += weights[row] * fabs(item(&guesses, row, 0) - item(&truths, row, 0));
        }
        CHECK_CLOSE(classes[resample], naive_area(&ratings, label_of, weights), 1e-12);
        CHECK_CLOSE(values[RESAMPLES + resample], errors / total, 1e-12);
    }
    label_of[5] = 2;
    FAILS(WB_INVALID, "label 2 has no probability", wb_bootstrap_classes, &bootstrap, &ratings,
          &labels, classes);
    bootstrap.count = 3;
    FAILS(WB_INVALID, "resamples come in multiples of 8", wb_bootstrap_draw, &bootstrap, draws);
}

void run_tests(void) {
    every_part_gets_a_group();
    resampled_scores_equal_the_definition();
}
