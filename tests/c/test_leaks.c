#include "harness.h"
#include "wb_leaks.h"

enum {
    MOST_ROWS = 1500,
    LIMIT = 16
};

/* Whether `a` exceeds `b`, for columns with no gaps. */
static wb_column exceeds(const wb_column *a, const wb_column *b, wb_storage storage) {
    static double values[MOST_ROWS];
    for (int64_t row = 0; row < a->length; row++) {
        values[row] = cell(a, row) > cell(b, row);
    }
    return make_column(storage, values, a->length);
}

static void lineups_take_any_storage_and_leave_out_gaps(int64_t rows) {
    for (int storage = 0; storage < 4; storage++) {
        WB_COLUMN(categories);
        WB_COLUMN(numbers);
        WB_COLUMN(outcome);
        categories = random_column((wb_storage)storage, rows, 5, 4);
        numbers = random_column((wb_storage)(storage % 3), rows, 300, 3);
        outcome = random_column((wb_storage)(storage % 3), rows, 2, 0);
        wb_lineup lineups[] = {{&categories, NULL}, {NULL, &numbers}, {&categories, &numbers}};
        double errors[3], variations[3], used[3];
        SUCCEEDS(wb_lineups_score, lineups, 3, (const wb_column *[]){&outcome}, 1, errors,
                 variations, used);
        CHECK(used[0] == rows - categories.missing && used[1] == rows - numbers.missing);
        for (int at = 0; at < 3; at++) {
            CHECK(errors[at] <= variations[at]);
            CHECK(used[at] < 500 || errors[at] > 0.9 * variations[at]);
        }
    }
}

static void only_the_pair_behind_an_outcome_foretells_it(int64_t rows) {
    wb_column columns[3];
    for (int index = 0; index < 3; index++) {
        columns[index] = random_column(WB_INT, rows, LIMIT, 0);
    }
    WB_COLUMN(outcome);
    WB_COLUMN(ones);
    WB_COLUMN(left);
    outcome = exceeds(&columns[0], &columns[2], WB_INT);
    ones = exceeds(&columns[0], &columns[0], WB_FLOAT);
    for (int64_t row = 0; row < rows; row++) {
        ((double *)ones.values->data)[row] = 1;
    }
    const wb_column *all[] = {&columns[0], &columns[1], &columns[2]};
    const wb_column *outcomes[] = {&outcome};
    double errors[2], variation;
    SUCCEEDS(wb_pairs_screen, all, all, 3, &outcome, 2, &ones, &left);
    SUCCEEDS(wb_plane_score, all[0], all[2], outcomes, 1, &errors[0], &variation);
    SUCCEEDS(wb_plane_score, all[0], all[1], outcomes, 1, &errors[1], &variation);
    if (rows == MOST_ROWS) {
        CHECK(cell(&left, 1) < 0.1 && cell(&left, 0) > 0.8 && cell(&left, 2) > 0.8);
        CHECK(errors[0] < 0.3 * variation && errors[1] > 0.5 * variation);
    }
    for (int index = 0; index < 3; index++) {
        wb_column_release(&columns[index]);
    }
}

static void gaps_are_refused_where_numbers_are_needed(void) {
    WB_COLUMN(whole);
    WB_COLUMN(gappy);
    whole = make_column(WB_FLOAT, (double[]){1, 2}, 2);
    gappy = make_column(WB_FLOAT, (double[]){1, NAN}, 2);
    double error, variation;
    FAILS(WB_INVALID, "an axis needs a number on every row", wb_plane_score, &whole, &gappy,
          (const wb_column *[]){&whole}, 1, &error, &variation);
    FAILS(WB_INVALID, "an outcome needs a number on every row", wb_plane_score, &whole, &whole,
          (const wb_column *[]){&gappy}, 1, &error, &variation);
}

void run_tests(void) {
    const int64_t lengths[] = {1, 2, 65, MOST_ROWS};
    for (int64_t at = 0; at < COUNT(lengths); at++) {
        lineups_take_any_storage_and_leave_out_gaps(lengths[at]);
        only_the_pair_behind_an_outcome_foretells_it(lengths[at]);
    }
    gaps_are_refused_where_numbers_are_needed();
}
