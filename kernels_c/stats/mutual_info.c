#include <math.h>

#include "runtime/pool.h"
#include "stats/distribution.h"

/* Each row's bin, with the missing rows in bin `count - 1`. */
typedef struct binning {
    int64_t count;
    uint32_t *bin_of;
} binning;

/* The result lives in `tally`. A group of equal values goes to the bin that its middle falls in. */
static wb_status bin_column(const wb_column *column, int64_t bins, int64_t most_values,
                            wb_tally *tally, binning *out, wb_call *call) {
    WB_TRY(wb_tally_column(column, true, tally, call));
    *out = (binning){tally->size + 1, tally->codes};
    if (column->storage == WB_TEXT || tally->size <= wb_max(bins, most_values)) {
        return WB_OK;
    }
    uint32_t *merged;
    WB_TAKE(merged, &tally->memory, tally->size + 1, call);
    double present = (double)(column->length - column->missing);
    double before = 0;
    for (int64_t value = 0; value < tally->size; value++) {
        double count = (double)tally->counts[value];
        merged[value] = (uint32_t)fmin((before + count / 2) * (double)bins / present, bins - 1);
        before += count;
    }
    merged[tally->size] = (uint32_t)bins;
    for (int64_t row = 0; row < column->length; row++) {
        out->bin_of[row] = merged[out->bin_of[row]];
    }
    out->count = bins + 1;
    return WB_OK;
}

/* What a cell of `count` rows adds, when its margins are `a` and `b` of `n` rows. */
static inline double cell_information(double count, double a, double b, double n) {
    return count > 0 ? count / n * log(n * count / (a * b)) : 0;
}

/* The mean of that when the target is shuffled, which makes the count hypergeometric (Vinh, Epps
 * and Bailey, 2010). The weights are built outwards from the mode until they stop mattering. */
static double expected_cell_information(double a, double b, double n) {
    const double negligible = 1e-18;
    double least = fmax(0, a + b - n);
    double most = fmin(a, b);
    double mode = fmax(least, fmin(most, floor((a + 1) * (b + 1) / (n + 2))));
    double weights = 1;
    double total = cell_information(mode, a, b, n);
    for (double k = mode, weight = 1; k < most && weight > negligible; k++) {
        weight *= (a - k) * (b - k) / ((k + 1) * (n - a - b + k + 1));
        weights += weight;
        total += weight * cell_information(k + 1, a, b, n);
    }
    for (double k = mode, weight = 1; k > least && weight > negligible; k--) {
        weight *= k * (n - a - b + k) / ((a - k + 1) * (b - k + 1));
        weights += weight;
        total += weight * cell_information(k - 1, a, b, n);
    }
    return total / weights;
}

/* Bins of equal size contribute equally, and n rows allow only about sqrt(2n) different sizes. */
static wb_status expected_information(const wb_column margins[2], double n, double *out,
                                      wb_call *call) {
    WB_TALLY(down);
    WB_TALLY(across);
    WB_TRY(wb_tally_column(&margins[0], false, &down, call));
    WB_TRY(wb_tally_column(&margins[1], false, &across, call));
    *out = 0;
    for (int64_t i = 0; i < down.size; i++) {
        WB_TRY(wb_call_check(call));
        for (int64_t j = 0; j < across.size; j++) {
            *out += (double)down.counts[i] * (double)across.counts[j] *
                    expected_cell_information(wb_key_to_number(WB_INT, down.keys[i]),
                                              wb_key_to_number(WB_INT, across.keys[j]), n);
        }
    }
    return WB_OK;
}

typedef struct information_job {
    const wb_column *const *columns;
    const wb_column *target;
    binning target_bins;
    int64_t bins;
    int64_t most_values;
    bool corrected;
    double *out;
} information_job;

/* The occupied cells of the table of bin against target bin, numbered row by row. */
static wb_status tally_cells(const information_job *job, binning own, wb_tally *out,
                             wb_call *call) {
    const wb_column *target = job->target;
    WB_COLUMN(cells);
    WB_TRY(wb_column_start(WB_INT, target->length - target->missing, &cells, call));
    int64_t *next = cells.values->data;
    for (int64_t row = 0; row < target->length; row++) {
        if (wb_column_has(target, row)) {
            *next++ = own.bin_of[row] * job->target_bins.count + job->target_bins.bin_of[row];
        }
    }
    wb_column_finish(&cells);
    return wb_tally_column(&cells, false, out, call);
}

static wb_status score_cells(const wb_tally *cells, int64_t height, int64_t width, bool corrected,
                             double *out, wb_call *call) {
    WB_COLUMN(rows);
    WB_COLUMN(columns);
    WB_TRY(wb_column_start(WB_INT, height, &rows, call));
    WB_TRY(wb_column_start(WB_INT, width, &columns, call));
    const wb_column margins[2] = {rows, columns};
    int64_t *down = memset(margins[0].values->data, 0, (size_t)margins[0].values->size);
    int64_t *across = memset(margins[1].values->data, 0, (size_t)margins[1].values->size);
    double n = 0;
    for (int64_t cell = 0; cell < cells->size; cell++) {
        int64_t number = wb_key_to_integer(cells->keys[cell]);
        down[number / width] += cells->counts[cell];
        across[number % width] += cells->counts[cell];
        n += (double)cells->counts[cell];
    }
    double information = 0;
    for (int64_t cell = 0; cell < cells->size; cell++) {
        int64_t number = wb_key_to_integer(cells->keys[cell]);
        information += cell_information((double)cells->counts[cell], (double)down[number / width],
                                        (double)across[number % width], n);
    }
    double chance = 0;
    if (corrected && n > 0) {
        WB_TRY(expected_information(margins, n, &chance, call));
    }
    /* For an identifier the two are equal but for rounding. */
    bool beats_chance = information > 0 && information - chance > 1e-9 * chance;
    *out = n == 0 ? NAN : beats_chance ? information - chance : 0;
    return WB_OK;
}

static wb_status score_column(void *context, int64_t index, int worker, wb_call *call) {
    const information_job *job = context;
    WB_TALLY(values);
    WB_TALLY(cells);
    binning own;
    WB_TRY(bin_column(job->columns[index], job->bins, job->most_values, &values, &own, call));
    WB_TRY(tally_cells(job, own, &cells, call));
    return score_cells(&cells, own.count, job->target_bins.count, job->corrected, &job->out[index],
                       call);
}

wb_status wb_counts_information(wb_counts cells, int64_t height, int64_t width, bool corrected,
                                double *out, wb_call *call) {
    WB_TALLY(tally);
    WB_TRY(wb_tally_of_counts(cells, &tally, call));
    for (int64_t cell = 0; cell < tally.size; cell++) {
        int64_t number = wb_key_to_integer(tally.keys[cell]);
        WB_REQUIRE(width > 0 && number >= 0 && number / width < height, call,
                   "a cell lies outside its contingency table");
    }
    return score_cells(&tally, height, width, corrected, out, call);
}

wb_status wb_stats_mutual_info(const wb_column *const *columns, int64_t count,
                               const wb_column *target, int64_t bins, int64_t most_values,
                               bool corrected, double *out, wb_call *call) {
    WB_REQUIRE(bins >= 2 && bins < INT32_MAX, call, "mutual information needs at least two bins");
    for (int64_t index = 0; index < count; index++) {
        WB_REQUIRE(columns[index]->length == target->length, call,
                   "mutual information needs columns as long as the target");
    }
    information_job job = {columns, target, {0}, bins, most_values, corrected, out};
    WB_TALLY(target_values);
    WB_TRY(bin_column(target, bins, most_values, &target_values, &job.target_bins, call));
    return wb_pool_run(count, score_column, &job, call);
}
