#include "frame/sort.h"
#include "harness.h"
#include "runtime/random.h"
#include "wb_table.h"

static const int64_t LENGTHS[] = {0, 1, 63, 64, 65, 1025, WB_TASK_ROWS + 3};

static bool same(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

/* Shifting by a random amount spreads the keys over every scale, which makes the deepest passes. */
static void sorting_is_stable(int64_t count) {
    uint64_t *original = calloc((size_t)count + 1, sizeof *original);
    uint64_t *keys = calloc((size_t)count + 1, sizeof *keys);
    uint32_t *rows = calloc((size_t)count + 1, sizeof *rows);
    for (int64_t row = 0; row < count; row++) {
        keys[row] = original[row] = wb_random_bits(2, (uint64_t)row) >> draw(64);
        rows[row] = (uint32_t)row;
    }
    SUCCEEDS(wb_keys_sort, keys, rows, count);
    for (int64_t at = 0; at < count; at++) {
        CHECK(keys[at] == original[rows[at]]);
        CHECK(at == 0 || keys[at - 1] < keys[at] ||
              (keys[at - 1] == keys[at] && rows[at - 1] < rows[at]));
    }
    free(original);
    free(keys);
    free(rows);
}

static void factorizing_and_taking_undo_each_other(wb_storage storage, int64_t length,
                                                   int64_t limit) {
    WB_COLUMN(column);
    WB_COLUMN(distinct);
    WB_COLUMN(codes);
    WB_COLUMN(located);
    WB_COLUMN(back);
    column = random_column(storage, length, limit, 5);
    SUCCEEDS(wb_column_factorize, &column, &distinct, &codes);
    WB_COLUMN(groups);
    WB_COLUMN(firsts);
    SUCCEEDS(wb_columns_group, (const wb_column *[]){&distinct}, (const wb_column *[]){&column}, 1,
             &groups, &firsts, &located);
    SUCCEEDS(wb_columns_take, (const wb_column *[]){&distinct}, 1, &codes, (wb_column *[]){&back});
    for (int64_t row = 1; row < distinct.length; row++) {
        CHECK(cell(&distinct, row - 1) < cell(&distinct, row));
    }
    for (int64_t row = 0; row < length; row++) {
        CHECK(same(cell(&back, row), cell(&column, row)));
        CHECK(same(cell(&located, row), cell(&codes, row)));
    }
}

static void operators_keep_gaps(wb_storage storage, int64_t length) {
    WB_COLUMN(left);
    WB_COLUMN(right);
    WB_COLUMN(product);
    WB_COLUMN(less);
    WB_COLUMN(gaps);
    WB_COLUMN(either);
    WB_COLUMN(chosen);
    left = random_column(storage, length, 9, 4);
    right = random_column(WB_INT, length, 9, 4);
    SUCCEEDS(wb_column_calculate, WB_MULTIPLY, &left, &right, &product);
    SUCCEEDS(wb_column_compare, WB_LESS, &left, &right, &less);
    SUCCEEDS(wb_column_find_missing, &less, &gaps);
    SUCCEEDS(wb_column_combine, WB_OR, &less, &gaps, &either);
    SUCCEEDS(wb_column_find_true, &either, &chosen);
    int64_t next = 0;
    for (int64_t row = 0; row < length; row++) {
        CHECK(same(cell(&product, row), cell(&left, row) * cell(&right, row)));
        if (!(cell(&left, row) >= cell(&right, row))) {
            CHECK(cell(&chosen, next++) == row);
        }
    }
    CHECK(next == chosen.length);
}

static void integer_edge_cases_do_not_trap(void) {
    WB_COLUMN(least);
    WB_COLUMN(divisors);
    WB_COLUMN(remainders);
    WB_COLUMN(quotients);
    WB_COLUMN(taken);
    least = make_column(WB_INT, (double[]){-0x1p63}, 1);
    divisors = make_column(WB_INT, (double[]){0, -1}, 2);
    SUCCEEDS(wb_column_calculate, WB_REMAINDER, &least, &divisors, &remainders);
    CHECK(isnan(cell(&remainders, 0)) && cell(&remainders, 1) == 0);
    FAILS(WB_OVERFLOW,
          "-9223372036854775808 // -1 is not a 64-bit integer; "
          "multiply by 1.0 first to compute in floats",
          wb_column_calculate, WB_FLOOR_DIVIDE, &least, &divisors, &quotients);
    FAILS(WB_INDEX, "there is no row -1 among 1", wb_columns_take, (const wb_column *[]){&least}, 1,
          &divisors, (wb_column *[]){&taken});
}

static void foreign_memory_is_read_within_its_bounds(void) {
    WB_COLUMN(flags);
    WB_COLUMN(text);
    const uint8_t bits[] = {0x80, 0x01};
    SUCCEEDS(wb_column_from_bits, 3, ((wb_bits){bits, 7}), ((wb_bits){NULL, 0}), &flags);
    CHECK(cell(&flags, 0) == 1 && cell(&flags, 1) == 1 && cell(&flags, 2) == 0);
    FAILS(WB_INVALID, "string 1 lies outside its 2 bytes", wb_column_from_strings, 2,
          ((int64_t[]){0, 1, 3}), "ab", 2, ((wb_bits){NULL, 0}), &text);
    wb_column_release(&text);
}

void run_tests(void) {
    for (int64_t index = 0; index < COUNT(LENGTHS); index++) {
        sorting_is_stable(LENGTHS[index]);
        for (wb_storage storage = WB_BOOL; storage <= WB_TEXT; storage++) {
            factorizing_and_taking_undo_each_other(storage, LENGTHS[index], 7);
            factorizing_and_taking_undo_each_other(storage, LENGTHS[index] % 9999, 1000000000);
            if (storage != WB_TEXT) {
                operators_keep_gaps(storage, LENGTHS[index]);
            }
        }
    }
    integer_edge_cases_do_not_trap();
    foreign_memory_is_read_within_its_bounds();
}
