#include <float.h>
#include <math.h>
#include <string.h>

#include "frame/codes.h"
#include "frame/sort.h"
#include "runtime/pool.h"
#include "runtime/random.h"
#include "tensor/tensor.h"
#include "wb_resampling.h"

/* A resample is never built. It is a weight on each unit, so sums are taken once per unit, and rows
 * are sorted once for all the AUCs. */

enum {
    LANES = WB_RESAMPLE_LANES
};

static wb_status check(const wb_bootstrap *bootstrap, int64_t rows, wb_call *call) {
    WB_REQUIRE(bootstrap->count > 0 && bootstrap->count % LANES == 0 &&
                   bootstrap->count <= INT32_MAX,
               call, "resamples come in multiples of %d", LANES);
    WB_REQUIRE(rows > 0 && rows <= INT32_MAX && bootstrap->unit_count <= rows, call,
               "a bootstrap needs at least one row, and no more units than rows");
    return wb_codes_check(bootstrap->units, rows, bootstrap->unit_count, false, call);
}

wb_status wb_bootstrap_draw(const wb_bootstrap *bootstrap, double *draws, wb_call *call) {
    WB_TRY(check(bootstrap, bootstrap->units->length, call));
    int64_t units = bootstrap->unit_count;
    memset(draws, 0, (size_t)(units * bootstrap->count) * sizeof *draws);
    for (int64_t resample = 0; resample < bootstrap->count; resample++) {
        uint64_t key = wb_random_key(bootstrap->seed, (uint64_t)resample);
        for (int64_t draw = 0; draw < units; draw++) {
            int64_t unit = (int64_t)(wb_random_uniform(key, (uint64_t)draw) * (double)units);
            draws[unit * bootstrap->count + resample]++;
        }
    }
    return WB_OK;
}

/* What both kinds of score need: the draws, and `width` sums for each unit and each resample. */
typedef struct sums {
    double *draws;
    double *by_unit;
    double *by_resample;
    int64_t width;
} sums;

static wb_status start_sums(const wb_bootstrap *bootstrap, int64_t rows, int64_t width,
                            wb_scratch *scratch, sums *out, wb_call *call) {
    WB_TRY(check(bootstrap, rows, call));
    out->width = width;
    WB_TAKE(out->draws, scratch, bootstrap->unit_count * bootstrap->count, call);
    WB_TAKE_ZEROED(out->by_unit, scratch, bootstrap->unit_count * width, call);
    WB_TAKE_ZEROED(out->by_resample, scratch, bootstrap->count * width, call);
    return wb_bootstrap_draw(bootstrap, out->draws, call);
}

static void finish_sums(const wb_bootstrap *bootstrap, sums *totals) {
    for (int64_t unit = 0; unit < bootstrap->unit_count; unit++) {
        for (int64_t resample = 0; resample < bootstrap->count; resample++) {
            double times = totals->draws[unit * bootstrap->count + resample];
            for (int64_t sum = 0; sum < totals->width; sum++) {
                totals->by_resample[resample * totals->width + sum] +=
                    times * totals->by_unit[unit * totals->width + sum];
            }
        }
    }
}

typedef struct area_job {
    const wb_bootstrap *bootstrap;
    const double *draws;
    const double *probabilities;
    const int64_t *labels;
    int64_t rows;
    int64_t classes;
    double *areas; /* A row of resamples for each class, the last class first. */
} area_job;

typedef struct ranked_row {
    int32_t unit;
    bool is_positive;
    bool ends_tie;
} ranked_row;

/* The weighted Mann-Whitney statistic of LANES resamples, whose draws are `stride` apart. */
static void weigh_ranking(const ranked_row *ranking, int64_t rows, const double *draws,
                          int64_t stride, double *areas) {
    double wins[LANES] = {0};
    double positives[LANES] = {0};
    double negatives[LANES] = {0};
    double tied_positives[LANES] = {0};
    double tied_negatives[LANES] = {0};
    for (int64_t index = 0; index < rows; index++) {
        const double *times = draws + ranking[index].unit * stride;
        double is_positive = ranking[index].is_positive;
        for (int lane = 0; lane < LANES; lane++) {
            tied_positives[lane] += is_positive * times[lane];
            tied_negatives[lane] += (1 - is_positive) * times[lane];
        }
        if (!ranking[index].ends_tie) {
            continue;
        }
        for (int lane = 0; lane < LANES; lane++) {
            wins[lane] += tied_positives[lane] * (negatives[lane] + tied_negatives[lane] / 2);
            positives[lane] += tied_positives[lane];
            negatives[lane] += tied_negatives[lane];
            tied_positives[lane] = tied_negatives[lane] = 0;
        }
    }
    for (int lane = 0; lane < LANES; lane++) {
        double pairs = positives[lane] * negatives[lane];
        areas[lane] = pairs > 0 ? wins[lane] / pairs : NAN;
    }
}

static wb_status resample_areas(void *context, int64_t index, int worker, wb_call *call) {
    const area_job *job = context;
    int64_t label = job->classes - 1 - index;
    WB_SCRATCH(scratch);
    uint64_t *keys;
    uint32_t *order;
    ranked_row *ranking;
    WB_TAKE(keys, &scratch, job->rows, call);
    WB_TAKE(order, &scratch, job->rows, call);
    WB_TAKE(ranking, &scratch, job->rows, call);
    for (int64_t row = 0; row < job->rows; row++) {
        keys[row] = wb_key_from_float(job->probabilities[row * job->classes + label]);
        order[row] = (uint32_t)row;
    }
    WB_TRY(wb_keys_sort(keys, order, job->rows, call));
    const int64_t *unit_of = job->bootstrap->units->values->data;
    for (int64_t place = 0; place < job->rows; place++) {
        ranking[place] = (ranked_row){
            .unit = (int32_t)unit_of[order[place]],
            .is_positive = job->labels[order[place]] == label,
            .ends_tie = place + 1 == job->rows || keys[place + 1] != keys[place],
        };
    }
    int64_t count = job->bootstrap->count;
    for (int64_t first = 0; first < count; first += LANES) {
        WB_TRY(wb_call_check(call));
        weigh_ranking(ranking, job->rows, job->draws + first, count,
                      job->areas + index * count + first);
    }
    return WB_OK;
}

static wb_status mean_areas(area_job *job, double *out, wb_call *call) {
    WB_SCRATCH(scratch);
    int64_t curves = job->classes == 2 ? 1 : job->classes;
    int64_t count = job->bootstrap->count;
    WB_TAKE(job->areas, &scratch, curves * count, call);
    WB_TRY(wb_pool_run(curves, resample_areas, job, call));
    for (int64_t resample = 0; resample < count; resample++) {
        double total = 0;
        double defined = 0;
        for (int64_t curve = 0; curve < curves; curve++) {
            double area = job->areas[curve * count + resample];
            total += isnan(area) ? 0 : area;
            defined += !isnan(area);
        }
        out[resample] = defined > 0 ? total / defined : NAN;
    }
    return WB_OK;
}

wb_status wb_bootstrap_classes(const wb_bootstrap *bootstrap, const wb_tensor *probabilities,
                               const wb_tensor *labels, double *scores, wb_call *call) {
    enum {
        ROWS,
        CORRECT,
        LOSS,
        WIDTH
    };
    WB_TRY(wb_tensor_check(probabilities, call));
    WB_TRY(wb_tensor_check(labels, call));
    WB_REQUIRE(probabilities->rank == 2 &&
                   wb_tensor_holds(probabilities, WB_FLOAT64, wb_tensor_size(probabilities)) &&
                   wb_tensor_holds(labels, WB_INT64, probabilities->shape[0]),
               call, "a bootstrap needs a float64 matrix and an int64 label for each of its rows");
    WB_SCRATCH(scratch);
    sums totals;
    WB_TRY(start_sums(bootstrap, probabilities->shape[0], WIDTH, &scratch, &totals, call));
    area_job job = {
        .bootstrap = bootstrap,
        .draws = totals.draws,
        .probabilities = wb_tensor_data(probabilities),
        .labels = wb_tensor_data(labels),
        .rows = probabilities->shape[0],
        .classes = probabilities->shape[1],
    };
    const int64_t *unit_of = bootstrap->units->values->data;
    for (int64_t row = 0; row < job.rows; row++) {
        const double *shares = job.probabilities + row * job.classes;
        int64_t label = job.labels[row];
        WB_REQUIRE(label >= 0 && label < job.classes, call, "label %" PRId64 " has no probability",
                   label);
        int64_t best = 0;
        for (int64_t other = 1; other < job.classes; other++) {
            best = shares[other] > shares[best] ? other : best;
        }
        double *unit = totals.by_unit + unit_of[row] * WIDTH;
        unit[ROWS]++;
        unit[CORRECT] += best == label;
        unit[LOSS] -= log(fmax(shares[label], DBL_EPSILON));
    }
    finish_sums(bootstrap, &totals);
    for (int64_t resample = 0; resample < bootstrap->count; resample++) {
        const double *sum = totals.by_resample + resample * WIDTH;
        scores[bootstrap->count + resample] = sum[CORRECT] / sum[ROWS];
        scores[2 * bootstrap->count + resample] = sum[LOSS] / sum[ROWS];
    }
    return mean_areas(&job, scores, call);
}

wb_status wb_bootstrap_values(const wb_bootstrap *bootstrap, const wb_tensor *predicted,
                              const wb_tensor *actual, double *scores, wb_call *call) {
    enum {
        ROWS,
        SQUARED,
        ABSOLUTE,
        OFFSET,
        OFFSET_SQUARED,
        WIDTH
    };
    WB_TRY(wb_tensor_check(predicted, call));
    WB_TRY(wb_tensor_check(actual, call));
    int64_t rows = wb_tensor_size(actual);
    WB_REQUIRE(wb_tensor_holds(predicted, WB_FLOAT64, rows) &&
                   wb_tensor_holds(actual, WB_FLOAT64, rows),
               call, "a bootstrap needs a float64 prediction for each float64 true value");
    WB_SCRATCH(scratch);
    sums totals;
    WB_TRY(start_sums(bootstrap, rows, WIDTH, &scratch, &totals, call));
    const double *guesses = wb_tensor_data(predicted);
    const double *truths = wb_tensor_data(actual);
    const int64_t *unit_of = bootstrap->units->values->data;
    for (int64_t row = 0; row < rows; row++) {
        double error = guesses[row] - truths[row];
        /* Measuring from one of the values keeps the variation from cancelling away. */
        double offset = truths[row] - truths[0];
        double *unit = totals.by_unit + unit_of[row] * WIDTH;
        unit[ROWS]++;
        unit[SQUARED] += error * error;
        unit[ABSOLUTE] += fabs(error);
        unit[OFFSET] += offset;
        unit[OFFSET_SQUARED] += offset * offset;
    }
    finish_sums(bootstrap, &totals);
    for (int64_t resample = 0; resample < bootstrap->count; resample++) {
        const double *sum = totals.by_resample + resample * WIDTH;
        double variation = sum[OFFSET_SQUARED] - sum[OFFSET] * sum[OFFSET] / sum[ROWS];
        bool varies = variation > 1e-12 * sum[OFFSET_SQUARED];
        scores[resample] = sqrt(sum[SQUARED] / sum[ROWS]);
        scores[bootstrap->count + resample] = sum[ABSOLUTE] / sum[ROWS];
        scores[2 * bootstrap->count + resample] = varies ? 1 - sum[SQUARED] / variation : NAN;
    }
    return WB_OK;
}
