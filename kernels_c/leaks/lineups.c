/* Leave-one-out prediction from a row's neighbours along one axis. */
#include <math.h>

#include "frame/sort.h"
#include "leaks/outcomes.h"
#include "runtime/pool.h"
#include "wb_leaks.h"

enum {
    /* A number on at least one row in so many is a category in its own right, as zero often is. */
    COMMON = 10,
    /* The neighbours tried on each side. Few suit an exact rule, and many a noisy one. */
    REACHES = 4,
};

static const int64_t reaches[REACHES] = {1, 4, 16, 64};

/* Rows that share a category and a number. Places count along the lineup. */
typedef struct tie {
    uint32_t start, end;
    uint32_t category_start, category_end;
    bool is_common;
} tie;

typedef struct lined_up {
    int64_t count;
    uint32_t *rows;
    int64_t tie_count;
    tie *ties;
} lined_up;

typedef struct scoring {
    const wb_lineup *lineups;
    const wb_column *const *outcomes;
    int64_t outcome_count;
    double *errors;
    double *variations;
    double *rows;
} scoring;

static wb_status sort_by(const wb_column *column, lined_up *line, uint64_t *keys, wb_call *call) {
    for (int64_t place = 0; place < line->count; place++) {
        keys[place] = column ? wb_column_key(column, line->rows[place]) : 0;
    }
    return column ? wb_keys_sort(keys, line->rows, line->count, call) : WB_OK;
}

static int64_t run_end(const uint64_t *keys, int64_t start, int64_t count) {
    int64_t end = start + 1;
    while (end < count && keys[end] == keys[start]) {
        end++;
    }
    return end;
}

static wb_status line_up(wb_lineup lineup, int64_t length, wb_scratch *scratch, lined_up *line,
                         wb_call *call) {
    uint64_t *keys;
    uint32_t *number_of;
    bool *is_common;
    WB_TAKE(line->rows, scratch, length, call);
    WB_TAKE(line->ties, scratch, length, call);
    WB_TAKE(keys, scratch, length, call);
    WB_TAKE(number_of, scratch, length, call);
    WB_TAKE(is_common, scratch, length, call);
    for (int64_t row = 0; row < length; row++) {
        if ((!lineup.categories || wb_column_has(lineup.categories, row)) &&
            (!lineup.numbers || wb_column_has(lineup.numbers, row))) {
            line->rows[line->count++] = (uint32_t)row;
        }
    }
    WB_TRY(sort_by(lineup.numbers, line, keys, call));
    for (int64_t start = 0, end; start < line->count; start = end) {
        end = run_end(keys, start, line->count);
        is_common[start] = (end - start) * COMMON >= line->count;
        for (int64_t place = start; place < end; place++) {
            number_of[line->rows[place]] = (uint32_t)start;
        }
    }
    WB_TRY(sort_by(lineup.categories, line, keys, call));
    for (int64_t first = 0, last; first < line->count; first = last) {
        last = run_end(keys, first, line->count);
        for (int64_t start = first, end = first; start < last; start = end) {
            uint32_t number = number_of[line->rows[start]];
            while (end < last && number_of[line->rows[end]] == number) {
                end++;
            }
            line->ties[line->tie_count++] = (tie){(uint32_t)start, (uint32_t)end, (uint32_t)first,
                                                  (uint32_t)last, is_common[number]};
        }
    }
    return WB_OK;
}

/* The error on one tie. `values` are centred, and `sums` are their running totals with each tie's
 * rows evened out, so that the order within a tie does not matter. */
static double tie_error(tie at, int64_t reach, const double *values, const double *sums) {
    int64_t size = at.end - at.start;
    int64_t before = wb_min(reach, at.start - at.category_start);
    int64_t after = wb_min(reach, at.category_end - at.end);
    double below = before ? (sums[at.start] - sums[at.start - before]) / (double)before : 0;
    double above = after ? (sums[at.end + after] - sums[at.end]) / (double)after : below;
    below = before ? below : above;
    if (size == 1) {
        double miss = values[at.start] - (below + above) / 2;
        return miss * miss;
    }
    /* The rest of a rare tie may choose between its neighbours, which places a step exactly, but
     * may not go beyond them, which would be memorising. */
    double low = at.is_common ? -INFINITY : fmin(below, above);
    double high = at.is_common ? INFINITY : fmax(below, above);
    double total = sums[at.end] - sums[at.start];
    double error = 0;
    for (int64_t place = at.start; place < at.end; place++) {
        double guess = (total - values[place]) / (double)(size - 1);
        double miss = values[place] - (guess < low ? low : guess > high ? high : guess);
        error += miss * miss;
    }
    return error;
}

/* Fills `values` and `sums` for `tie_error`, and returns the variation. */
static double gather(const wb_column *outcome, const lined_up *line, double *values, double *sums) {
    const double *by_row = wb_column_floats(outcome, 0, outcome->length, sums);
    /* Measuring from the first value makes a constant's variation exactly zero. */
    double mean = 0;
    for (int64_t place = 0; place < line->count; place++) {
        values[place] = by_row[line->rows[place]] - by_row[line->rows[0]];
        mean += values[place] / (double)line->count;
    }
    double variation = 0;
    sums[0] = 0;
    for (const tie *at = line->ties; at < line->ties + line->tie_count; at++) {
        double total = 0;
        for (int64_t place = at->start; place < at->end; place++) {
            values[place] -= mean;
            variation += values[place] * values[place];
            total += values[place];
        }
        for (int64_t place = at->start; place < at->end; place++) {
            sums[place + 1] = sums[place] + total / (at->end - at->start);
        }
    }
    return variation;
}

static wb_status score_lineup(void *context, int64_t index, int worker, wb_call *call) {
    const scoring *job = context;
    int64_t length = job->outcomes[0]->length;
    WB_SCRATCH(scratch);
    lined_up line = {0};
    double *values;
    double *sums;
    WB_TRY(line_up(job->lineups[index], length, &scratch, &line, call));
    WB_TAKE(values, &scratch, length, call);
    WB_TAKE(sums, &scratch, length + 1, call);
    job->rows[index] = (double)line.count;
    for (int64_t outcome = 0; outcome < job->outcome_count; outcome++) {
        double variation = gather(job->outcomes[outcome], &line, values, sums);
        double least = variation;
        for (int tried = 0; tried < (job->lineups[index].numbers ? REACHES : 1); tried++) {
            double error = 0;
            for (int64_t at = 0; at < line.tie_count && error < least; at++) {
                error += tie_error(line.ties[at], reaches[tried], values, sums);
            }
            least = fmin(least, error);
        }
        job->errors[index * job->outcome_count + outcome] = least;
        job->variations[index * job->outcome_count + outcome] = variation;
        WB_TRY(wb_call_check(call));
    }
    return WB_OK;
}

wb_status wb_lineups_score(const wb_lineup *lineups, int64_t count,
                           const wb_column *const *outcomes, int64_t outcome_count, double *errors,
                           double *variations, double *rows, wb_call *call) {
    WB_TRY(wb_outcomes_check(outcomes, outcome_count, call));
    int64_t length = outcomes[0]->length;
    for (const wb_lineup *lineup = lineups; lineup < lineups + count; lineup++) {
        WB_REQUIRE((lineup->categories || lineup->numbers) &&
                       (!lineup->categories || lineup->categories->length == length) &&
                       (!lineup->numbers || lineup->numbers->length == length),
                   call, "a lineup needs categories or numbers, as long as the outcomes");
    }
    scoring job = {lineups, outcomes, outcome_count, errors, variations, rows};
    return wb_pool_run(count, score_lineup, &job, call);
}
