#include "harness.h"
#include "wb_summaries.h"

enum {
    ROWS = 9000
};

static double values[2][ROWS];

static void draw_values(int64_t limit) {
    for (int64_t row = 0; row < ROWS; row++) {
        values[0][row] = row % 11 ? (double)draw(limit) : NAN;
        values[1][row] = row % 7 ? (double)(draw(limit) + row) : NAN;
    }
}

static void two_outlines_merge_into_that_of_the_whole(wb_storage storage, int64_t cut) {
    static uint8_t registers[2][WB_REGISTERS];
    memset(registers, 0, sizeof registers);
    draw_values(500);
    wb_outline outlines[2] = {{.registers = registers[0]}, {.registers = registers[1]}};
    wb_column held[6] = {0};
    for (int side = 0; side < 2; side++) {
        WB_COLUMN(piece);
        piece = make_column(storage, values[0] + side * cut, side ? ROWS - cut : cut);
        wb_counts counts = {&held[2 * side], &held[2 * side + 1]};
        SUCCEEDS(wb_outline_take, &piece, &(int64_t){2}, 0, &outlines[side], counts);
    }
    wb_counts first = {&held[0], &held[1]}, second = {&held[2], &held[3]};
    wb_counts both = {&held[4], &held[5]};
    wb_outline_merge(&outlines[0], &outlines[1]);
    SUCCEEDS(wb_counts_merge, first, second, 1, both);

    WB_COLUMN(whole);
    whole = make_column(storage, values[0], ROWS);
    wb_summary merged, expected;
    SUCCEEDS(wb_outline_describe, &outlines[0], both, &merged);
    SUCCEEDS(wb_stats_describe, (const wb_column *[]){&whole}, 1, &expected);
    CHECK(merged.missing == expected.missing && merged.distinct == expected.distinct);
    CHECK(merged.median == expected.median && merged.max == expected.max);
    CHECK_CLOSE(merged.std, expected.std, 1e-10);
    CHECK_CLOSE(merged.kurtosis, expected.kurtosis, 1e-12);
    CHECK_CLOSE(wb_outline_distinct(&outlines[0]), (double)expected.distinct, 6);
    for (int index = 0; index < COUNT(held); index++) {
        wb_column_release(&held[index]);
    }
}

static void thinning_moves_no_rank_by_more_than_a_grain(void) {
    static uint8_t registers[WB_REGISTERS];
    const int64_t grain = 40;
    draw_values(1000000);
    WB_COLUMN(column);
    column = make_column(WB_FLOAT, values[0], ROWS);
    wb_column held[6] = {0};
    wb_counts exact = {&held[0], &held[1]}, thinned = {&held[2], &held[3]};
    wb_outline outline = {.registers = registers};
    SUCCEEDS(wb_outline_take, &column, &(int64_t){1}, 0, &outline, exact);
    SUCCEEDS(wb_counts_merge, exact, exact, 2 * grain, thinned);
    CHECK(thinned.values->length <= outline.count / grain + 3);
    SUCCEEDS(wb_counts_rank, exact, false, &column, &held[4]);
    SUCCEEDS(wb_counts_rank, thinned, true, &column, &held[5]);
    for (int64_t row = 0; row < ROWS; row++) {
        double missed = fabs(cell(&held[4], row) - cell(&held[5], row)) * (double)outline.count;
        CHECK(isnan(values[0][row]) ? isnan(missed) : missed <= (double)grain);
    }
    for (int index = 0; index < COUNT(held); index++) {
        wb_column_release(&held[index]);
    }
}

static void comoments_merge_into_the_correlation_of_the_whole(int64_t cut) {
    draw_values(5000);
    wb_comoments pairs[2][3];
    double merged[4], expected[4];
    const int64_t starts[] = {0, cut, 0}, lengths[] = {cut, ROWS - cut, ROWS};
    for (int part = 0; part < 3; part++) {
        WB_COLUMN(x);
        WB_COLUMN(y);
        x = make_column(WB_FLOAT, values[0] + starts[part], lengths[part]);
        y = make_column(WB_INT, values[1] + starts[part], lengths[part]);
        const wb_column *both[] = {&x, &y};
        if (part < 2) {
            SUCCEEDS(wb_comoments_take, both, 2, pairs[part]);
        } else {
            SUCCEEDS(wb_stats_pearson, both, 2, expected);
        }
    }
    wb_comoments_merge(pairs[0], pairs[1], 3);
    wb_comoments_correlate(pairs[0], 2, merged);
    for (int entry = 0; entry < 4; entry++) {
        CHECK_CLOSE(merged[entry], expected[entry], 1e-12);
    }
}

void run_tests(void) {
    const int64_t cuts[] = {0, 1, 2, 4000, ROWS};
    for (int index = 0; index < COUNT(cuts); index++) {
        two_outlines_merge_into_that_of_the_whole(WB_FLOAT, cuts[index]);
        two_outlines_merge_into_that_of_the_whole(WB_INT, cuts[index]);
        comoments_merge_into_the_correlation_of_the_whole(cuts[index]);
    }
    thinning_moves_no_rank_by_more_than_a_grain();
}
