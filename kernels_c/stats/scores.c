#include <float.h>
#include <inttypes.h>

#include "frame/column.h"
#include "frame/sort.h"
#include "runtime/accuracy.h"
#include "runtime/pool.h"
#include "tensor/tensor.h"
#include "wb_learning.h"

typedef struct class_job {
    const double *probabilities;
    const int64_t *labels;
    int64_t rows;
    int64_t classes;
    double *areas;
} class_job;

/* The chance that a row of the class outscores a row of any other, with ties counted as half. The
 * last class comes first, as it is the only one needed when there are two. */
static wb_status area_under_curve(void *context, int64_t index, int worker, wb_call *call) {
    const class_job *job = context;
    int64_t label = job->classes - 1 - index;
    WB_SCRATCH(scratch);
    uint64_t *keys;
    WB_TAKE(keys, &scratch, job->rows, call);
    int64_t positives = 0;
    int64_t negatives = 0;
    for (int64_t row = 0; row < job->rows; row++) {
        int64_t place = job->labels[row] == label ? positives++ : job->rows - ++negatives;
        keys[place] = wb_key_from_float(job->probabilities[row * job->classes + label]);
    }
    uint64_t *others = keys + positives;
    WB_TRY(wb_keys_sort(keys, NULL, positives, call));
    WB_TRY(wb_keys_sort(others, NULL, negatives, call));
    int64_t below = 0;
    int64_t not_above = 0;
    double wins = 0;
    for (int64_t positive = 0; positive < positives; positive++) {
        while (below < negatives && others[below] < keys[positive]) {
            below++;
        }
        while (not_above < negatives && others[not_above] <= keys[positive]) {
            not_above++;
        }
        wins += (double)(below + not_above) / 2;
    }
    job->areas[index] = positives && negatives ? wins / (double)positives / (double)negatives : NAN;
    return WB_OK;
}

static wb_status mean_area(class_job *job, double *out, wb_call *call) {
    WB_SCRATCH(scratch);
    int64_t count = job->classes == 2 ? 1 : job->classes;
    WB_TAKE(job->areas, &scratch, count, call);
    WB_TRY(wb_pool_run(count, area_under_curve, job, call));
    double total = 0;
    double defined = 0;
    for (int64_t index = 0; index < count; index++) {
        if (!isnan(job->areas[index])) {
            total += job->areas[index];
            defined++;
        }
    }
    *out = defined > 0 ? total / defined : NAN;
    return WB_OK;
}

wb_status wb_score_classes(const wb_tensor *probabilities, const wb_tensor *labels,
                           wb_class_scores *out, wb_call *call) {
    WB_TRY(wb_tensor_check(probabilities, call));
    WB_TRY(wb_tensor_check(labels, call));
    WB_REQUIRE(probabilities->rank == 2 &&
                   wb_tensor_holds(probabilities, WB_FLOAT64, wb_tensor_size(probabilities)) &&
                   wb_tensor_holds(labels, WB_INT64, probabilities->shape[0]),
               call, "scoring needs a float64 matrix and an int64 label for each of its rows");
    class_job job = {wb_tensor_data(probabilities), wb_tensor_data(labels), probabilities->shape[0],
                     probabilities->shape[1], NULL};
    *out = (wb_class_scores){NAN, NAN, NAN};
    int64_t correct = 0;
    wb_sum loss = {0};
    for (int64_t row = 0; row < job.rows; row++) {
        const double *shares = job.probabilities + row * job.classes;
        int64_t label = job.labels[row];
        if (label < 0 || label >= job.classes) {
            return wb_call_fail(call, WB_INDEX, "label %" PRId64 " is outside 0 to %" PRId64, label,
                                job.classes - 1);
        }
        int64_t best = 0;
        for (int64_t other = 0; other < job.classes; other++) {
            if (isnan(shares[other])) {
                return WB_OK;
            }
            best = shares[other] > shares[best] ? other : best;
        }
        correct += best == label;
        wb_sum_add(&loss, -log(fmax(shares[label], DBL_EPSILON)));
    }
    if (job.rows == 0) {
        return WB_OK;
    }
    out->accuracy = (double)correct / (double)job.rows;
    out->log_loss = wb_sum_total(loss) / (double)job.rows;
    return mean_area(&job, &out->auc, call);
}

wb_status wb_score_values(const wb_tensor *predicted, const wb_tensor *actual, wb_value_scores *out,
                          wb_call *call) {
    WB_TRY(wb_tensor_check(predicted, call));
    WB_TRY(wb_tensor_check(actual, call));
    int64_t size = wb_tensor_size(actual);
    WB_REQUIRE(actual->rank >= 1 && wb_tensor_same_shape(predicted, actual) &&
                   wb_tensor_holds(predicted, WB_FLOAT64, size) &&
                   wb_tensor_holds(actual, WB_FLOAT64, size),
               call, "scoring needs float64 predictions and true values of one shape");
    *out = (wb_value_scores){NAN, NAN, NAN};
    if (size == 0) {
        return WB_OK;
    }
    const double *guesses = wb_tensor_data(predicted);
    const double *truths = wb_tensor_data(actual);
    int64_t outputs = size / actual->shape[0];
    wb_value_scores totals = {0};
    for (int64_t output = 0; output < outputs; output++) {
        /* Measuring from the first value makes a constant output's variation exactly zero. */
        wb_sum offsets = {0};
        for (int64_t at = output; at < size; at += outputs) {
            wb_sum_add(&offsets, truths[at] - truths[output]);
        }
        double mean = truths[output] + wb_sum_total(offsets) / (double)actual->shape[0];
        wb_sum absolute = {0};
        wb_sum squared = {0};
        wb_sum variation = {0};
        for (int64_t at = output; at < size; at += outputs) {
            double error = guesses[at] - truths[at];
            wb_sum_add(&absolute, fabs(error));
            wb_sum_add(&squared, error * error);
            wb_sum_add(&variation, (truths[at] - mean) * (truths[at] - mean));
        }
        totals.mae += wb_sum_total(absolute);
        totals.rmse += wb_sum_total(squared);
        totals.r2 +=
            wb_sum_total(variation) > 0 ? 1 - wb_sum_total(squared) / wb_sum_total(variation) : NAN;
    }
    out->rmse = sqrt(totals.rmse / (double)size);
    out->mae = totals.mae / (double)size;
    out->r2 = totals.r2 / (double)outputs;
    return WB_OK;
}
