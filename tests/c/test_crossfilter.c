#include "harness.h"
#include "wb_crossfilter.h"

enum {
    COLUMNS = 5,
    LIMIT = 7,
    MOST_BINS = COLUMNS * (LIMIT + 2),
};

static bool is_selected(const wb_column *selection, int64_t row) {
    return cell(selection, row) == 1;
}

static int bin_of(const wb_places *places, int64_t row) {
    return ((const uint8_t *)places->bins->data)[row];
}

static void check_counts(const wb_places *places, const wb_column *selection,
                         const wb_column *target) {
    const wb_places *all[COLUMNS];
    for (int column = 0; column < COLUMNS; column++) {
        all[column] = &places[column];
    }
    wb_bin counted[MOST_BINS];
    SUCCEEDS(wb_places_count, all, COLUMNS, selection, target, counted);
    const wb_bin *bins = counted;
    for (int column = 0; column < COLUMNS; bins += places[column++].bin_count) {
        int64_t rows[LIMIT + 2] = {0};
        double sums[LIMIT + 2] = {0};
        for (int64_t row = 0; row < places->length; row++) {
            if (is_selected(selection, row)) {
                rows[bin_of(&places[column], row)]++;
                sums[bin_of(&places[column], row)] += target ? fmax(0, cell(target, row)) : 0;
            }
        }
        for (int bin = 0; bin < places[column].bin_count; bin++) {
            CHECK(bins[bin].rows == rows[bin]);
            CHECK_CLOSE(fmax(0, bins[bin].target_mean * bins[bin].target_rows), sums[bin], 1e-6);
        }
    }
}

static void counts_agree_with_a_plain_loop(int64_t rows) {
    wb_places places[COLUMNS] = {0};
    WB_COLUMN(selection);
    WB_COLUMN(target);
    selection = random_column(WB_BOOL, rows, 2, 5);
    target = random_column(WB_FLOAT, rows, 100, 9);
    for (int index = 0; index < COLUMNS; index++) {
        WB_COLUMN(column);
        WB_COLUMN(cuts);
        WB_COLUMN(codes);
        column = random_column((wb_storage)(index % 4), rows, index % 4 ? LIMIT : 2, 4);
        SUCCEEDS(wb_column_factorize, &column, &cuts, &codes);
        SUCCEEDS(wb_places_find, &column, &cuts, &places[index]);
        for (int64_t row = 0; row < rows; row++) {
            CHECK(bin_of(&places[index], row) == 1 + fmin(cell(&codes, row), cuts.length));
        }
    }
    check_counts(places, &selection, NULL);
    check_counts(places, &selection, &target);
    int64_t cells[(LIMIT + 2) * (LIMIT + 2)] = {0};
    SUCCEEDS(wb_places_cross, &places[0], &places[1], &selection, cells);
    for (int64_t row = 0; row < rows; row++) {
        int64_t at = bin_of(&places[1], row) * places[0].bin_count + bin_of(&places[0], row);
        cells[at] -= is_selected(&selection, row);
    }
    for (int64_t at = 0; at < COUNT(cells); at++) {
        CHECK(cells[at] == 0);
    }
    for (int index = 0; index < COLUMNS; index++) {
        wb_places_release(&places[index]);
    }
}

static void windows_and_gaps_follow_the_order(int64_t rows) {
    WB_COLUMN(selection);
    WB_COLUMN(backwards);
    WB_COLUMN(first);
    WB_COLUMN(last);
    selection = random_column(WB_BOOL, rows, 2, 5);
    int64_t selected, gaps[2] = {0};
    SUCCEEDS(wb_column_sequence, rows - 1, -1, rows, &backwards);
    SUCCEEDS(wb_selection_count, &selection, &selected);
    int64_t skip = selected / 2;
    SUCCEEDS(wb_selection_window, &selection, NULL, 0, selected - skip, &first);
    SUCCEEDS(wb_selection_window, &selection, &backwards, skip, INT64_MAX, &last);
    CHECK(first.length == selected - skip && last.length == first.length);
    for (int64_t at = 0; at < first.length; at++) {
        CHECK(is_selected(&selection, (int64_t)cell(&first, at)));
        CHECK(cell(&first, at) == cell(&last, last.length - 1 - at));
    }
    SUCCEEDS(wb_columns_count_gaps, (const wb_column *[]){&selection}, 1, &backwards,
             wb_min(2, rows), gaps);
    CHECK(gaps[0] + gaps[1] == selection.missing);
}

static void positions_and_lengths_are_checked(void) {
    WB_COLUMN(selection);
    WB_COLUMN(stray);
    WB_COLUMN(out);
    selection = make_column(WB_BOOL, (double[]){1, 0}, 2);
    stray = make_column(WB_INT, (double[]){2}, 1);
    int64_t gaps;
    FAILS(WB_INDEX, "there is no row 2", wb_selection_window, &selection, &stray, 0, 1, &out);
    FAILS(WB_INDEX, "there is no row 2", wb_columns_count_gaps, (const wb_column *[]){&selection},
          1, &stray, 1, &gaps);
    WB_SCOPED(wb_places_release) wb_places places = {0};
    wb_bin bins[3];
    SUCCEEDS(wb_places_find, &stray, &stray, &places);
    FAILS(WB_INVALID, "a selection needs a boolean for each row", wb_places_count,
          (const wb_places *[]){&places}, 1, &selection, NULL, bins);
}

void run_tests(void) {
    const int64_t lengths[] = {0, 1, 64, 1025, WB_TASK_ROWS + 65};
    for (int64_t at = 0; at < COUNT(lengths); at++) {
        counts_agree_with_a_plain_loop(lengths[at]);
        windows_and_gaps_follow_the_order(lengths[at]);
    }
    positions_and_lengths_are_checked();
}
