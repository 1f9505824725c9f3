#include "harness.h"
#include "wb_stats.h"

#define COLUMNS 8

static int sign(double difference) {
    return (difference > 0) - (difference < 0);
}

/* A missing value compares as a tie in both columns, which leaves its row out. */
static double naive_kendall(const wb_column *x, const wb_column *y) {
    double agreement = 0, untied_x = 0, untied_y = 0;
    for (int64_t i = 0; i < x->length; i++) {
        for (int64_t j = 0; j < i; j++) {
            double across = cell(x, i) - cell(x, j), down = cell(y, i) - cell(y, j);
            if (!isnan(across + down)) {
                agreement += sign(across) * sign(down);
                untied_x += across != 0;
                untied_y += down != 0;
            }
        }
    }
    return agreement / sqrt(untied_x * untied_y);
}

static double share_up_to(const wb_column *column, double limit) {
    double below = 0, present = 0;
    for (int64_t row = 0; row < column->length; row++) {
        below += cell(column, row) <= limit;
        present += !isnan(cell(column, row));
    }
    return below / present;
}

static void kendall_equals_the_definition(int64_t rows) {
    wb_column columns[4];
    const wb_column *pointers[4];
    double tau[16], z[16];
    bool tied[16];
    for (int index = 0; index < 4; index++) {
        columns[index] =
            random_column((wb_storage)(index % 3), rows, 2 + 90 * index, index % 2 * 4);
        pointers[index] = &columns[index];
    }
    SUCCEEDS(wb_stats_kendall, pointers, 4, tau, z, tied);
    for (int at = 0; at < 16; at++) {
        double expected = naive_kendall(pointers[at / 4], pointers[at % 4]);
        CHECK(at % 5 == 0 || (isnan(expected) ? isnan(tau[at]) : fabs(tau[at] - expected) < 1e-12));
    }
    for (int index = 0; index < 4; index++) {
        wb_column_release(&columns[index]);
    }
}

static void distance_equals_the_definition(wb_storage storage) {
    WB_SCOPED(wb_column_release) wb_column a = random_column(storage, 301, 40, 5);
    WB_SCOPED(wb_column_release) wb_column b = random_column(storage, 67, 50, 0);
    double distance, expected = 0;
    for (int limit = 0; limit < 50; limit++) {
        expected = fmax(expected, fabs(share_up_to(&a, limit) - share_up_to(&b, limit)));
    }
    SUCCEEDS(wb_stats_distance, &a, &b, &distance);
    CHECK_CLOSE(distance, expected, 1e-12);
}

/* Every storage, with few values and with many, against every other. */
static void scores_stay_in_range(int64_t rows) {
    wb_column columns[COLUMNS];
    const wb_column *pointers[COLUMNS];
    for (int index = 0; index < COLUMNS; index++) {
        int64_t limit = index < 4 ? 3 : 100000;
        columns[index] = random_column((wb_storage)(index % 4), rows, limit, 3 * (index % 3));
        pointers[index] = &columns[index];
    }
    double matrix[COLUMNS * COLUMNS] = {0};
    SUCCEEDS(wb_stats_association, pointers, COLUMNS, matrix);
    for (int at = 0; at < COLUMNS * COLUMNS; at++) {
        CHECK(isnan(matrix[at]) || (matrix[at] >= 0 && matrix[at] <= 1));
    }
    for (int index = 0; index < COLUMNS; index++) {
        WB_SCOPED(wb_column_release)
        wb_column target = random_column((wb_storage)(index % 4), rows, index < 4 ? 3 : 9999, 0);
        double scores[COLUMNS];
        int neighbours = index % 2 ? 3 : WB_MAX_NEIGHBOURS;
        SUCCEEDS(wb_stats_neighbour_info, pointers, COLUMNS, &target, neighbours, 4, scores);
        for (int at = 0; at < COLUMNS; at++) {
            CHECK(isnan(scores[at]) || (scores[at] >= 0 && scores[at] <= log((double)rows) + 1e-9));
        }
    }
    for (int index = 0; index < COLUMNS; index++) {
        wb_column_release(&columns[index]);
    }
}

void run_tests(void) {
    const int64_t sizes[] = {1, 2, 9, 65, 400};
    for (int64_t index = 0; index < COUNT(sizes); index++) {
        kendall_equals_the_definition(sizes[index]);
        scores_stay_in_range(sizes[index]);
    }
    distance_equals_the_definition(WB_INT);
    distance_equals_the_definition(WB_FLOAT);
}
