#include <float.h>
#include <inttypes.h>

#include "frame/column.h"
#include "frame/sort.h"
#include "runtime/accuracy.h"
#include "runtime/pool.h"
#include "tensor/tensor.h"
#include "wb_learning.h"

static double weight_of(const double *weights, int64_t row) {
    return weights ? weights[row] : 1;
}

/* Gives the weights, or NULL if there are none, and their total. */
static wb_status read_weights(const wb_tensor *tensor, int64_t rows, const double **weights,
                              double *total, wb_call *call) {
    *weights = NULL;
    *total = (double)rows;
    if (!tensor) {
        return WB_OK;
    }
    WB_TRY(wb_tensor_check(tensor, call));
    WB_REQUIRE(wb_tensor_holds(tensor, WB_FLOAT64, rows), call,
               "scoring needs one float64 weight for each row");
    *weights = wb_tensor_data(tensor);
    wb_sum sum = {0};
    for (int64_t row = 0; row < rows; row++) {
        double weight = (*weights)[row];
        WB_REQUIRE(weight >= 0 && isfinite(weight), call,
                   "weights must be finite and at least 0, but row %" PRId64 " has %g", row,
                   weight);
        wb_sum_add(&sum, weight);
    }
    *total = wb_sum_total(sum);
    return WB_OK;
}

static wb_status read_labels(const wb_tensor *tensor, int64_t rows, int64_t classes,
                             const int64_t **labels, wb_call *call) {
    WB_TRY(wb_tensor_check(tensor, call));
    WB_REQUIRE(wb_tensor_holds(tensor, WB_INT64, rows), call,
               "scoring needs one int64 label for each row");
    *labels = wb_tensor_data(tensor);
    for (int64_t row = 0; row < rows; row++) {
        if ((*labels)[row] < 0 || (*labels)[row] >= classes) {
            return wb_call_fail(call, WB_INDEX, "label %" PRId64 " is outside 0 to %" PRId64,
                                (*labels)[row], classes - 1);
        }
    }
    return WB_OK;
}

static wb_status check_matrix(const wb_tensor *matrix, wb_call *call) {
    WB_TRY(wb_tensor_check(matrix, call));
    WB_REQUIRE(matrix->rank == 2 && matrix->shape[1] > 0 &&
                   wb_tensor_holds(matrix, WB_FLOAT64, wb_tensor_size(matrix)),
               call, "scoring needs a contiguous float64 matrix with at least one column");
    return WB_OK;
}

/* A model's figure for each row and class, beside the truth. */
typedef struct rated_rows {
    const double *ratings;
    const int64_t *labels;
    const double *weights;
    double total_weight;
    int64_t rows;
    int64_t columns;
    int64_t classes;
    bool is_defined;
    wb_ranking_scores *by_class;
} rated_rows;

static wb_status read_rated(const wb_tensor *ratings, const wb_tensor *labels,
                            const wb_tensor *weights, rated_rows *out, wb_call *call) {
    WB_TRY(check_matrix(ratings, call));
    *out = (rated_rows){.ratings = wb_tensor_data(ratings),
                        .rows = ratings->shape[0],
                        .columns = ratings->shape[1],
                        .classes = wb_max(2, ratings->shape[1])};
    WB_TRY(read_labels(labels, out->rows, out->classes, &out->labels, call));
    WB_TRY(read_weights(weights, out->rows, &out->weights, &out->total_weight, call));
    out->is_defined = out->total_weight > 0;
    for (int64_t at = 0; at < out->rows * out->columns; at++) {
        out->is_defined &= !isnan(out->ratings[at]);
    }
    return WB_OK;
}

/* Lowers a threshold through one class's ratings, taking tied rows together. The last class comes
 * first, as it is the only one needed when there are two. */
static wb_status sweep_class(void *context, int64_t index, int worker, wb_call *call) {
    const rated_rows *job = context;
    int64_t label = job->classes - 1 - index;
    const double *ratings = job->ratings + (job->columns - 1 - index);
    WB_SCRATCH(scratch);
    uint64_t *keys;
    uint32_t *order;
    WB_TAKE(keys, &scratch, job->rows, call);
    WB_TAKE(order, &scratch, job->rows, call);
    for (int64_t row = 0; row < job->rows; row++) {
        keys[row] = wb_key_from_float(ratings[row * job->columns]);
        order[row] = (uint32_t)row;
    }
    WB_TRY(wb_keys_sort(keys, order, job->rows, call));
    double positives = 0;
    double negatives = 0;
    double wins = 0;
    double precisions = 0;
    for (int64_t at = job->rows - 1; at >= 0;) {
        double tied[2] = {0, 0};
        for (uint64_t key = keys[at]; at >= 0 && keys[at] == key; at--) {
            tied[job->labels[order[at]] == label] += weight_of(job->weights, order[at]);
        }
        wins += tied[false] * (positives + tied[true] / 2);
        positives += tied[true];
        negatives += tied[false];
        precisions += tied[true] > 0 ? tied[true] * (positives / (positives + negatives)) : 0;
    }
    job->by_class[index] = (wb_ranking_scores){
        .auc = positives > 0 && negatives > 0 ? wins / positives / negatives : NAN,
        .average_precision = positives > 0 ? precisions / positives : NAN};
    return WB_OK;
}

/* A running mean that leaves out NaN. */
static void include_in_mean(double *mean, int64_t *count, double value) {
    if (!isnan(value)) {
        *mean = ++*count == 1 ? value : *mean + (value - *mean) / (double)*count;
    }
}

wb_status wb_score_ranking(const wb_tensor *ratings, const wb_tensor *labels,
                           const wb_tensor *weights, wb_ranking_scores *out, wb_call *call) {
    rated_rows job;
    WB_TRY(read_rated(ratings, labels, weights, &job, call));
    WB_REQUIRE(job.rows <= UINT32_MAX, call, "cannot rank %" PRId64 " rows", job.rows);
    *out = (wb_ranking_scores){NAN, NAN};
    if (!job.is_defined) {
        return WB_OK;
    }
    WB_SCRATCH(scratch);
    int64_t count = job.classes == 2 ? 1 : job.classes;
    WB_TAKE(job.by_class, &scratch, count, call);
    WB_TRY(wb_pool_run(count, sweep_class, &job, call));
    int64_t areas = 0;
    int64_t precisions = 0;
    for (int64_t index = 0; index < count; index++) {
        include_in_mean(&out->auc, &areas, job.by_class[index].auc);
        include_in_mean(&out->average_precision, &precisions,
                        job.by_class[index].average_precision);
    }
    return WB_OK;
}

wb_status wb_score_probabilities(const wb_tensor *probabilities, const wb_tensor *labels,
                                 const wb_tensor *weights, wb_probability_scores *out,
                                 wb_call *call) {
    rated_rows job;
    WB_TRY(read_rated(probabilities, labels, weights, &job, call));
    *out = (wb_probability_scores){NAN, NAN};
    if (!job.is_defined) {
        return WB_OK;
    }
    wb_sum correct = {0};
    wb_sum loss = {0};
    for (int64_t row = 0; row < job.rows; row++) {
        const double *given = job.ratings + row * job.columns;
        const double pair[] = {1 - given[0], given[0]};
        const double *shares = job.columns == 1 ? pair : given;
        int64_t best = 0;
        for (int64_t column = 0; column < job.columns; column++) {
            WB_REQUIRE(given[column] >= 0 && given[column] <= 1, call,
                       "probabilities must be from 0 to 1, but row %" PRId64 " has %.17g", row,
                       given[column]);
        }
        for (int64_t other = 1; other < job.classes; other++) {
            best = shares[other] > shares[best] ? other : best;
        }
        double weight = weight_of(job.weights, row);
        wb_sum_add(&correct, best == job.labels[row] ? weight : 0);
        wb_sum_add(&loss, -weight * log(fmax(shares[job.labels[row]], DBL_EPSILON)));
    }
    out->accuracy = wb_sum_total(correct) / job.total_weight;
    out->log_loss = wb_sum_total(loss) / job.total_weight;
    return WB_OK;
}

typedef struct label_pairs {
    const int64_t *actual;
    const int64_t *predicted;
    const double *weights;
    double total_weight;
    int64_t rows;
} label_pairs;

static wb_status read_pairs(const wb_tensor *actual, const wb_tensor *predicted,
                            const wb_tensor *weights, int64_t classes, label_pairs *out,
                            wb_call *call) {
    WB_TRY(wb_tensor_check(actual, call));
    out->rows = wb_tensor_size(actual);
    WB_TRY(read_labels(actual, out->rows, classes, &out->actual, call));
    WB_TRY(read_labels(predicted, out->rows, classes, &out->predicted, call));
    return read_weights(weights, out->rows, &out->weights, &out->total_weight, call);
}

wb_status wb_score_confusion(const wb_tensor *actual, const wb_tensor *predicted,
                             const wb_tensor *weights, const wb_tensor *matrix, wb_call *call) {
    WB_TRY(check_matrix(matrix, call));
    int64_t classes = matrix->shape[0];
    WB_REQUIRE(matrix->shape[1] == classes, call, "a confusion matrix must be square");
    label_pairs pairs;
    WB_TRY(read_pairs(actual, predicted, weights, classes, &pairs, call));
    double *cells = wb_tensor_data(matrix);
    for (int64_t row = 0; row < pairs.rows; row++) {
        cells[pairs.actual[row] * classes + pairs.predicted[row]] += weight_of(pairs.weights, row);
    }
    return WB_OK;
}

static double share_or_zero(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

wb_status wb_score_labels(const wb_tensor *actual, const wb_tensor *predicted,
                          const wb_tensor *weights, int64_t classes, int64_t average,
                          wb_label_scores *out, wb_call *call) {
    WB_REQUIRE(classes >= 0 && average >= WB_AVERAGE_WEIGHTED && average < classes, call,
               "cannot score class %" PRId64 " of %" PRId64, average, classes);
    label_pairs pairs;
    WB_TRY(read_pairs(actual, predicted, weights, classes, &pairs, call));
    WB_SCRATCH(scratch);
    struct {
        double right, actual, predicted;
    } *tallies;
    WB_TAKE_ZEROED(tallies, &scratch, classes, call);
    for (int64_t row = 0; row < pairs.rows; row++) {
        double weight = weight_of(pairs.weights, row);
        tallies[pairs.actual[row]].actual += weight;
        tallies[pairs.predicted[row]].predicted += weight;
        tallies[pairs.actual[row]].right += pairs.actual[row] == pairs.predicted[row] ? weight : 0;
    }
    wb_label_scores sums = {0};
    double all_rows = 0;
    double all_parts = 0;
    for (int64_t label = 0; label < classes; label++) {
        double right = tallies[label].right;
        double have = tallies[label].actual;
        double given = tallies[label].predicted;
        double part = average == WB_AVERAGE_WEIGHTED ? have
                      : average == WB_AVERAGE_MACRO  ? have + given > 0
                                                     : label == average;
        sums.accuracy += right;
        sums.precision += part * share_or_zero(right, given);
        sums.recall += part * share_or_zero(right, have);
        sums.f1 += part * share_or_zero(2 * right, have + given);
        all_rows += have;
        all_parts += part;
    }
    *out = all_rows > 0 ? (wb_label_scores){sums.accuracy / all_rows, sums.precision / all_parts,
                                            sums.recall / all_parts, sums.f1 / all_parts}
                        : (wb_label_scores){NAN, NAN, NAN, NAN};
    return WB_OK;
}

wb_status wb_score_values(const wb_tensor *predicted, const wb_tensor *actual,
                          const wb_tensor *row_weights, wb_value_scores *out, wb_call *call) {
    WB_TRY(wb_tensor_check(predicted, call));
    WB_TRY(wb_tensor_check(actual, call));
    int64_t size = wb_tensor_size(actual);
    WB_REQUIRE(actual->rank >= 1 && wb_tensor_same_shape(predicted, actual) &&
                   wb_tensor_holds(predicted, WB_FLOAT64, size) &&
                   wb_tensor_holds(actual, WB_FLOAT64, size),
               call, "scoring needs float64 predictions and true values of one shape");
    int64_t rows = actual->shape[0];
    const double *weights;
    double total_weight;
    WB_TRY(read_weights(row_weights, rows, &weights, &total_weight, call));
    *out = (wb_value_scores){NAN, NAN, NAN};
    if (size == 0 || total_weight == 0) {
        return WB_OK;
    }
    int64_t outputs = size / rows;
    int64_t first_counted = 0;
    while (weight_of(weights, first_counted) == 0) {
        first_counted++;
    }
    wb_value_scores totals = {0};
    for (int64_t output = 0; output < outputs; output++) {
        const double *guesses = (const double *)wb_tensor_data(predicted) + output;
        const double *truths = (const double *)wb_tensor_data(actual) + output;
        /* Measuring from one of the values makes a constant output's variation exactly zero. */
        double origin = truths[first_counted * outputs];
        wb_sum offsets = {0};
        for (int64_t row = 0; row < rows; row++) {
            wb_sum_add(&offsets, weight_of(weights, row) * (truths[row * outputs] - origin));
        }
        double mean = origin + wb_sum_total(offsets) / total_weight;
        wb_sum absolute = {0};
        wb_sum squared = {0};
        wb_sum variation = {0};
        for (int64_t row = 0; row < rows; row++) {
            double weight = weight_of(weights, row);
            double error = guesses[row * outputs] - truths[row * outputs];
            double deviation = truths[row * outputs] - mean;
            wb_sum_add(&absolute, weight * fabs(error));
            wb_sum_add(&squared, weight * error * error);
            wb_sum_add(&variation, weight * deviation * deviation);
        }
        totals.mae += wb_sum_total(absolute);
        totals.rmse += wb_sum_total(squared);
        totals.r2 +=
            wb_sum_total(variation) > 0 ? 1 - wb_sum_total(squared) / wb_sum_total(variation) : NAN;
    }
    out->rmse = sqrt(totals.rmse / (total_weight * (double)outputs));
    out->mae = totals.mae / (total_weight * (double)outputs);
    out->r2 = totals.r2 / (double)outputs;
    return WB_OK;
}
