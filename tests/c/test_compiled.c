/* The routines here stand in for generated code. */
#include <string.h>

#include "harness.h"
#include "wb_compiled.h"

enum {
    ROWS = 5,
    COLUMNS = 1001,
    ADDITIONS = 300007
};

static bool scatter(wb_host *host, const void *captured, int64_t start, int64_t stop,
                    void *totals) {
    const wb_field *grid = &host->fields[0];
    for (int64_t index = start; index < stop; index++) {
        if (index == *(const int64_t *)captured) {
            return host->fail(host, 0, index, ROWS);
        }
        int64_t at = index % ROWS * grid->strides[0] + index % COLUMNS * grid->strides[1];
        ((double *)grid->starts[0])[at] += 1;
        ((double *)grid->starts[1])[at] -= 2;
    }
    int64_t *tape = host->reserve(host, 1, stop - start, sizeof *tape);
    CHECK(tape && start % WB_SLOTS == 0);
    tape[stop - start - 1] = stop - start;
    ((wb_word *)totals)->whole = tape[stop - start - 1];
    return true;
}

static int64_t failing_index;

static bool scatter_all(wb_host *host) {
    wb_parallel loop = {
        .piece = scatter,
        .captured = &failing_index,
        .count = ADDITIONS,
        .cost = 100,
        .total_size = sizeof(wb_word),
        .shared = (int[]){0},
        .shared_count = 1,
    };
    if (!host->distribute(host, &loop)) {
        return false;
    }
    int64_t count = 0;
    for (int64_t piece = 0; piece < loop.pieces; piece++) {
        count += ((const wb_word *)loop.totals)[piece].whole;
    }
    CHECK(loop.pieces > 2 && count == ADDITIONS);
    return true;
}

static void copies_are_summed_into_a_strided_field(void) {
    double (*items)[COLUMNS][ROWS] = calloc(2, sizeof *items);
    wb_field fields[2] = {{
        .rank = 2,
        .components = 2,
        .item_size = sizeof(double),
        .is_float = true,
        .shape = {ROWS, COLUMNS},
        .strides = {-1, ROWS},
        .starts = (void *[]){&items[0][0][ROWS - 1], &items[1][0][ROWS - 1]},
    }};
    wb_routine routine = {.entry = scatter_all, .sites = &(wb_site){true, "grid", "line 7"}};
    wb_launch launch = {.routine = &routine, .fields = fields, .field_count = 2};
    failing_index = -1;
    SUCCEEDS(wb_launch_run, &launch);
    for (int64_t index = 0; index < ROWS * COLUMNS; index++) {
        int64_t expected = (ADDITIONS - 1 - index) / (ROWS * COLUMNS) + 1;
        CHECK(items[0][index % COLUMNS][ROWS - 1 - index % ROWS] == (double)expected);
        CHECK(items[1][index % COLUMNS][ROWS - 1 - index % ROWS] == -2 * (double)expected);
    }
    failing_index = 200000;
    FAILS(WB_INDEX, "index 200000 is outside grid, whose length is 5\nline 7", wb_launch_run,
          &launch);
    free(items);
}

static int64_t wanted_shape[2];

static bool copy_a_local_field(wb_host *host) {
    if (!host->allocate(host, 0, wanted_shape, NULL)) {
        return false;
    }
    int64_t last = wanted_shape[0] * wanted_shape[1] * 3 - 3;
    ((float *)host->fields[0].starts[2])[last] += 7;
    CHECK(host->allocate(host, 1, wanted_shape, &host->fields[0]));
    CHECK(((float *)host->fields[1].starts[2])[last] == 7);
    return true;
}

static void local_fields_are_zeroed_copied_or_refused(void) {
    wb_field local = {.rank = 2, .components = 3, .item_size = sizeof(float), .is_float = true};
    wb_routine routine = {.entry = copy_a_local_field};
    wb_launch launch = {
        .routine = &routine, .fields = (wb_field[]){local, local}, .field_count = 2};
    memcpy(wanted_shape, (int64_t[]){4, 9}, sizeof wanted_shape);
    SUCCEEDS(wb_launch_run, &launch);
    wanted_shape[1] = -1;
    FAILS(WB_INVALID, "a field cannot have an axis of length -1", wb_launch_run, &launch);
    memcpy(wanted_shape, (int64_t[]){0, INT64_MAX}, sizeof wanted_shape);
    FAILS(WB_NO_MEMORY, "a field cannot have an axis of length 9223372036854775807", wb_launch_run,
          &launch);
}

void run_tests(void) {
    copies_are_summed_into_a_strided_field();
    local_fields_are_zeroed_copied_or_refused();
}
