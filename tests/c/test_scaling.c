#include "harness.h"
#include "wb_scaling.h"

enum {
    COLUMNS = 3
};

static void check_figures(const wb_numbers *numbers, const wb_column *const *columns) {
    wb_spread spreads[COLUMNS];
    double ends[COLUMNS][2], modes[COLUMNS];
    SUCCEEDS(wb_numbers_spread, numbers, NULL, spreads);
    SUCCEEDS(wb_numbers_quantiles, numbers, ((double[]){0, 1}), 2, *ends);
    SUCCEEDS(wb_numbers_modes, numbers, modes);
    for (int column = 0; column < COLUMNS; column++) {
        double count = 0, sum = 0, squares = 0, low = NAN, high = NAN;
        int64_t tallies[50] = {0}, mode = 0;
        for (int64_t row = 0; row < numbers->rows; row++) {
            double value = cell(columns[column], row);
            if (!isnan(value)) {
                count++, sum += value, squares += value * value;
                low = fmin(low, value), high = fmax(high, value);
                tallies[(int)value]++;
            }
        }
        for (int64_t value = 0; value < COUNT(tallies); value++) {
            mode = tallies[value] > tallies[mode] ? value : mode;
        }
        wb_spread found = spreads[column];
        CHECK(found.weight == count && !numbers->infinite[column]);
        if (count == 0) {
            CHECK(isnan(found.mean) && isnan(ends[column][0]) && isnan(modes[column]));
            continue;
        }
        CHECK_CLOSE(found.mean, sum / count, 1e-12);
        CHECK_CLOSE(found.std * found.std, squares / count - sum * sum / count / count, 1e-9);
        CHECK(found.min == low && found.max == high && modes[column] == (double)mode);
        CHECK(ends[column][0] == low && ends[column][1] == high);
    }
}

static bool same(double found, double expected) {
    return isnan(expected) ? isnan(found) : fabs(found - expected) < 1e-3;
}

static void check_rewriting(const wb_numbers *numbers, const wb_column *const *columns,
                            wb_dtype dtype) {
    static const double QUANTILES[] = {0, 7, 49, 0, 1, 1, 0, 20, 49};
    const wb_line line = {1, 4, 2, 3, -INFINITY, 20};
    int64_t rows = numbers->rows;
    TENSOR(scaled) = random_matrix(dtype, rows, COLUMNS);
    TENSOR(shares) = random_matrix(dtype, rows, COLUMNS);
    TENSOR(back) = random_matrix(dtype, rows, COLUMNS);
    TENSOR(filled) = random_matrix(dtype, rows, COLUMNS + 1);
    wb_quantile_scale scale = {QUANTILES, 3, true};
    SUCCEEDS(wb_numbers_rescale, numbers, ((wb_line[]){line, line, line}), &scaled);
    SUCCEEDS(wb_numbers_fill, numbers, ((double[]){-1, -1, -1}), (int64_t[]){2}, 1, &filled);
    SUCCEEDS(wb_numbers_to_shares, numbers, scale, &shares);
    wb_numbers deviates = {rows, COLUMNS, &shares, NULL, numbers->infinite};
    SUCCEEDS(wb_numbers_from_shares, &deviates, scale, &back);
    check_figures(numbers, columns);
    for (int64_t row = 0; row < rows; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            double value = cell(columns[column], row);
            CHECK(same(item(&scaled, row, column), value > 35 ? 20 : (value - 1) / 2 + 3));
            CHECK(item(&filled, row, column) == (isnan(value) ? -1 : value));
            CHECK(same(item(&back, row, column), value));
        }
        CHECK(item(&filled, row, COLUMNS) == !wb_column_has(columns[2], row));
    }
    FAILS(WB_INVALID, "the table has no column at that position", wb_numbers_fill, numbers,
          ((double[]){0, 0, 0}), (int64_t[]){3}, 1, &filled);
    FAILS(WB_INVALID, "expected a float matrix of the table's shape", wb_numbers_to_shares, numbers,
          scale, &filled);
}

static void test_infinity_is_flagged_and_any_quantiles_are_safe(void) {
    WB_COLUMN(column);
    column = make_column(WB_FLOAT, (double[]){1, INFINITY, -INFINITY, 5}, 4);
    bool infinite = false;
    wb_numbers numbers = {4, 1, NULL, (const wb_column *[]){&column}, &infinite};
    TENSOR(out) = random_matrix(WB_FLOAT64, 4, 1);
    wb_quantile_scale disordered = {(double[]){0, NAN, 5, 1, INFINITY}, 5, true};
    SUCCEEDS(wb_numbers_to_shares, &numbers, disordered, &out);
    SUCCEEDS(wb_numbers_from_shares, &numbers, disordered, &out);
    CHECK(infinite);
    FAILS(WB_INVALID, "a share must be from 0 to 1, not 2", wb_numbers_quantiles, &numbers,
          (double[]){2}, 1, (double[1]){0});
}

void run_tests(void) {
    static const int64_t LENGTHS[] = {0, 1, 127, 129, 8200};
    for (int64_t index = 0; index < COUNT(LENGTHS); index++) {
        int64_t rows = LENGTHS[index];
        WB_COLUMN(integers);
        WB_COLUMN(booleans);
        WB_COLUMN(floats);
        integers = random_column(WB_INT, rows, 50, 0);
        booleans = random_column(WB_BOOL, rows, 2, 5);
        floats = random_column(WB_FLOAT, rows, 50, 3);
        const wb_column *columns[] = {&integers, &booleans, &floats};
        bool infinite[COLUMNS] = {0};
        wb_numbers numbers = {rows, COLUMNS, NULL, columns, infinite};
        check_rewriting(&numbers, columns, WB_FLOAT64);

        TENSOR(matrix) = random_matrix(WB_FLOAT32, rows, COLUMNS);
        SUCCEEDS(wb_numbers_fill, &numbers, ((double[]){NAN, NAN, NAN}), NULL, 0, &matrix);
        numbers.matrix = &matrix;
        check_rewriting(&numbers, columns, WB_FLOAT32);
    }
    test_infinity_is_flagged_and_any_quantiles_are_safe();
}
