#include "harness.h"
#include "wb_table.h"
#include "wb_values.h"

#define LIST(...) ((const wb_column *[]){__VA_ARGS__})

static bool same(double a, double b) {
    return a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= 1e-9 * fabs(b);
}

/* The reduction of the rows from `first` up to `end` that are in `group`, by its definition. */
static double naive(wb_reduction reduction, const wb_column *column, const wb_column *groups,
                    int64_t group, int64_t first, int64_t end) {
    double count = 0;
    double sum = 0;
    double squares = 0;
    double low = NAN;
    double high = NAN;
    for (int64_t row = first; row < end; row++) {
        double value = cell(column, row);
        if (!isnan(value) && (!groups || cell(groups, row) == group)) {
            count++;
            sum += value;
            squares += value * value;
            low = fmin(low, value);
            high = fmax(high, value);
        }
    }
    double std = count > 1 ? sqrt((count * squares - sum * sum) / count / (count - 1)) : NAN;
    double figures[] = {[WB_COUNT] = count, [WB_SUM] = sum,       [WB_MEAN] = sum / count,
                        [WB_STD] = std,     [WB_QUANTILE] = high, [WB_MIN] = low,
                        [WB_MAX] = high};
    return figures[reduction];
}

static void groups_reduce_as_defined(wb_storage storage, int64_t length, int64_t limit) {
    WB_COLUMN(major);
    WB_COLUMN(minor);
    WB_COLUMN(values);
    WB_COLUMN(groups);
    WB_COLUMN(firsts);
    major = random_column(storage, length, limit, 9);
    minor = random_column(WB_BOOL, length, 2, 9);
    values = random_column(storage == WB_TEXT ? WB_INT : storage, length, 99, 3);
    SUCCEEDS(wb_columns_group, LIST(&major, &minor), NULL, 2, &groups, &firsts, NULL);
    for (int64_t row = 0; row < length; row++) {
        int64_t first = (int64_t)cell(&firsts, (int64_t)cell(&groups, row));
        CHECK(first <= row && same(cell(&major, row), cell(&major, first)));
        CHECK(same(cell(&minor, row), cell(&minor, first)));
    }
    for (wb_reduction reduction = WB_COUNT; reduction <= WB_MAX; reduction++) {
        WB_COLUMN(out);
        SUCCEEDS(wb_groups_reduce, reduction, 1, &values, &groups, firsts.length, &out);
        for (int64_t group = 0; group < wb_min(3, firsts.length); group++) {
            double found = cell(&out, group);
            found = reduction < WB_FIRST || isnan(found) ? found : cell(&values, (int64_t)found);
            CHECK(reduction == WB_FIRST || reduction == WB_LAST ||
                  same(found, naive(reduction, &values, &groups, group, 0, length)));
        }
    }
}

static void joins_find_every_equal_pair(wb_storage left_storage, wb_storage right_storage) {
    WB_COLUMN(left);
    WB_COLUMN(right);
    WB_COLUMN(groups);
    WB_COLUMN(firsts);
    WB_COLUMN(matches);
    WB_COLUMN(left_rows);
    WB_COLUMN(right_rows);
    left = random_column(left_storage, 1100, 90, 9);
    right = random_column(right_storage, 70, 60, 9);
    SUCCEEDS(wb_columns_group, LIST(&right), LIST(&left), 1, &groups, &firsts, &matches);
    SUCCEEDS(wb_groups_pair, &matches, &groups, firsts.length, true, &left_rows, &right_rows);
    int64_t pair = 0;
    for (int64_t row = 0; row < left.length; row++) {
        int64_t before = pair;
        for (int64_t other = 0; other < right.length; other++) {
            if (cell(&left, row) == cell(&right, other)) {
                CHECK(cell(&left_rows, pair) == row && cell(&right_rows, pair++) == other);
            }
        }
        CHECK(pair > before || isnan(cell(&right_rows, pair++)));
    }
    CHECK(pair == left_rows.length);
}

static void order_agrees_with_rank(wb_storage storage, int64_t length, bool descending) {
    WB_COLUMN(column);
    WB_COLUMN(rows);
    WB_COLUMN(ranks);
    column = random_column(storage, length, length / 2 + 1, 99);
    SUCCEEDS(wb_columns_order, LIST(&column), &descending, 1, &rows);
    SUCCEEDS(wb_column_rank, &column, WB_TIES_FIRST, descending, &ranks);
    for (int64_t place = 0; place < length; place++) {
        double rank = cell(&ranks, (int64_t)cell(&rows, place));
        CHECK(place < length - column.missing ? rank == place + 1 : isnan(rank));
    }
}

static void windows_equal_the_definition(wb_reduction reduction, int64_t window) {
    WB_COLUMN(column);
    WB_COLUMN(rolled);
    WB_COLUMN(sums);
    column = random_column(WB_INT, 67, 99, 4);
    SUCCEEDS(wb_column_roll, reduction, &column, window, 1, &rolled);
    SUCCEEDS(wb_column_accumulate, WB_SUM, &column, &sums);
    for (int64_t row = 0; row < column.length; row++) {
        int64_t first = wb_max(0, row + 1 - window);
        bool any = naive(WB_COUNT, &column, NULL, 0, first, row + 1) > 0;
        CHECK(same(cell(&rolled, row),
                   any ? naive(reduction, &column, NULL, 0, first, row + 1) : NAN));
        CHECK(isnan(cell(&column, row)) ||
              cell(&sums, row) == naive(WB_SUM, &column, NULL, 0, 0, row + 1));
    }
}

static void choosing_takes_from_both(wb_storage storage) {
    WB_COLUMN(mask);
    WB_COLUMN(yes);
    WB_COLUMN(no);
    WB_COLUMN(out);
    mask = random_column(WB_BOOL, 131, 2, 5);
    yes = random_column(storage, 131, 50, 5);
    no = random_column(storage, 131, 99, 5);
    SUCCEEDS(wb_column_choose, &mask, &yes, &no, &out);
    for (int64_t row = 0; row < mask.length; row++) {
        CHECK(same(cell(&out, row), cell(cell(&mask, row) == 1 ? &yes : &no, row)));
    }
}

static wb_column text_of(const char *text) {
    wb_column column = {0};
    int64_t size = (int64_t)strlen(text);
    SUCCEEDS(wb_column_from_strings, 1, ((int64_t[]){0, size}), text, size, (wb_bits){0}, &column);
    return column;
}

static double edited(wb_text_operation operation, const char *text, const char *pattern,
                     int64_t part) {
    WB_COLUMN(column);
    WB_COLUMN(old);
    WB_COLUMN(new);
    WB_COLUMN(out);
    column = text_of(text);
    old = text_of(pattern);
    new = text_of("00");
    SUCCEEDS(wb_text_apply, operation, &column, &old, &new, part, &out);
    return cell(&out, 0);
}

static void text_and_extreme_values_stay_in_bounds(void) {
    CHECK(edited(WB_TEXT_LENGTH, "é€", "", 0) == 2 && edited(WB_TEXT_ENDS_WITH, "a", "ba", 0) == 0);
    CHECK(edited(WB_TEXT_STRIP, "€é12é", "é€", 0) == 12 &&
          edited(WB_TEXT_STRIP, "éé", "é", 0) == 0);
    CHECK(edited(WB_TEXT_REPLACE, "1--2--", "--", 0) == 100200);
    CHECK(edited(WB_TEXT_TRANSLATE, "1é", "é", 0) == 100);
    CHECK(edited(WB_TEXT_SPLIT, "1, 2, 3", ", ", -2) == 2 &&
          isnan(edited(WB_TEXT_SPLIT, "1", ",", -2)));

    WB_COLUMN(extremes);
    WB_COLUMN(integers);
    extremes = make_column(WB_FLOAT, (double[]){-0x1p63, 0x1p63 - 1024, NAN}, 3);
    SUCCEEDS(wb_column_convert, &extremes, WB_INT, false, &integers);
    WB_COLUMN(rounded);
    WB_COLUMN(overflowing);
    SUCCEEDS(wb_column_round, &extremes, 308, &rounded);
    CHECK(cell(&rounded, 0) == -0x1p63 && isnan(cell(&rounded, 2)));
    FAILS(WB_OVERFLOW, "-9223372036854775808 rounds to more than 64 bits hold", wb_column_round,
          &integers, -19, &overflowing);
    for (wb_date_part part = WB_MONTH; part <= WB_SECOND; part++) {
        WB_COLUMN(parts);
        SUCCEEDS(wb_times_part, part, &integers, 1, &parts);
        CHECK(cell(&parts, 0) >= 0 && cell(&parts, 1) <= 366 && isnan(cell(&parts, 2)));
    }
}

void run_tests(void) {
    for (wb_storage storage = WB_BOOL; storage <= WB_TEXT; storage++) {
        groups_reduce_as_defined(storage, 0, 5);
        groups_reduce_as_defined(storage, 5000, 1000000000);
        choosing_takes_from_both(storage);
        joins_find_every_equal_pair(storage, storage);
    }
    groups_reduce_as_defined(WB_FLOAT, 2 * WB_TASK_ROWS + 1, 5);
    joins_find_every_equal_pair(WB_INT, WB_FLOAT);
    joins_find_every_equal_pair(WB_FLOAT, WB_INT);
    order_agrees_with_rank(WB_INT, 0, false);
    order_agrees_with_rank(WB_BOOL, 999, true);
    if (wb_isa_current() == WB_ISA_BASELINE) {
        order_agrees_with_rank(WB_FLOAT, 2200000, true);
    }
    wb_reduction rolling[] = {WB_SUM, WB_MEAN, WB_STD, WB_MIN, WB_MAX};
    for (int64_t index = 0; index < 4 * COUNT(rolling); index++) {
        windows_equal_the_definition(rolling[index / 4], (int64_t[]){1, 5, 67, 999}[index % 4]);
    }
    text_and_extreme_values_stay_in_bounds();
}
