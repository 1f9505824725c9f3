#include "harness.h"
#include "wb_learning.h"
#include "wb_stats.h"

static bool is_complete(const wb_column *pair[2], int64_t row) {
    return !isnan(cell(pair[0], row)) && !isnan(cell(pair[1], row));
}

/* A value, or twice its average rank among the complete rows. */
static double score(const wb_column *pair[2], int side, int64_t row, bool ranked) {
    double own = cell(pair[side], row);
    double rank = 0;
    for (int64_t other = 0; ranked && other < pair[0]->length; other++) {
        double value = cell(pair[side], other);
        rank += is_complete(pair, other) ? (value < own) + (value <= own) : 0;
    }
    return ranked ? rank : own;
}

/* The inputs are small integers, so these sums are exact. */
static double naive_correlation(const wb_column *pair[2], bool ranked) {
    double n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    for (int64_t row = 0; row < pair[0]->length; row++) {
        if (is_complete(pair, row)) {
            double a = score(pair, 0, row, ranked);
            double b = score(pair, 1, row, ranked);
            n++, x += a, y += b, xx += a * a, yy += b * b, xy += a * b;
        }
    }
    return (n * xy - x * y) / sqrt((n * xx - x * x) * (n * yy - y * y));
}

static void correlations_equal_the_definition(int64_t rows, int64_t count, bool ranked) {
    wb_column columns[70];
    const wb_column *pointers[70];
    double matrix[70 * 70];
    for (int64_t index = 0; index < count; index++) {
        columns[index] = random_column((wb_storage)(index % 3), rows, 2 + 4 * index, index % 2 * 4);
        pointers[index] = &columns[index];
    }
    SUCCEEDS((ranked ? wb_stats_spearman : wb_stats_pearson), pointers, count, matrix);
    for (int64_t at = 0; at < count * count; at++) {
        const wb_column *pair[] = {pointers[at / count], pointers[at % count]};
        double expected = naive_correlation(pair, ranked);
        CHECK(isnan(expected) ? isnan(matrix[at]) : fabs(matrix[at] - expected) < 1e-12);
    }
    for (int64_t index = 0; index < count; index++) {
        wb_column_release(&columns[index]);
    }
}

static void summaries_and_bins_leave_out_gaps_and_infinities(void) {
    WB_COLUMN(column);
    WB_COLUMN(edges);
    WB_COLUMN(top);
    column = make_column(WB_FLOAT, (double[]){2, NAN, 6, -INFINITY, 2, INFINITY, 10}, 7);
    edges = make_column(WB_FLOAT, (double[]){2, 6}, 2);
    wb_summary summary;
    SUCCEEDS(wb_stats_describe, (const wb_column *[]){&column}, 1, &summary);
    CHECK(summary.count == 6 && summary.infinite == 2 && summary.distinct == 5);
    CHECK(summary.mean == 5 && summary.median == 4 && summary.q75 == 7);
    wb_bin bins[4];
    SUCCEEDS(wb_stats_histogram, &column, &edges, &column, bins);
    CHECK(bins[0].rows == 1 && bins[1].rows == 2 && bins[2].rows == 3 && bins[3].rows == 1);
    CHECK(bins[2].target_rows == 2 && bins[2].target_mean == 8);
    SUCCEEDS(wb_stats_top_values, &column, 9, &top);
    CHECK(top.length == 5 && cell(&top, 0) == 2);
}

static void a_column_tells_all_about_itself(wb_storage storage) {
    WB_COLUMN(column);
    WB_COLUMN(noise);
    column = random_column(storage, 3000, 2, 9);
    noise = random_column(storage, 3000, 100000, 9);
    double scores[2];
    SUCCEEDS(wb_stats_mutual_info, ((const wb_column *[]){&column, &noise}), 2, &column, 16, 0,
             true, scores);
    CHECK_CLOSE(scores[0], log(2), 0.005);
    CHECK_CLOSE(scores[1], 0, 0.01);
}

static void each_row_is_encoded_from_the_other_folds(void) {
    WB_COLUMN(codes);
    WB_COLUMN(target);
    WB_COLUMN(folds);
    WB_COLUMN(encoded);
    WB_COLUMN(applied);
    codes = make_column(WB_INT, (double[]){0, 0, NAN, NAN}, 4);
    target = make_column(WB_FLOAT, (double[]){1, 3, 10, 30}, 4);
    SUCCEEDS(wb_rows_deal, 4, NULL, 0, ((double[]){0.25, 0.25, 0.25, 0.25}), 4, false, 5, &folds);
    double encodings[3];
    SUCCEEDS(wb_target_encoding_fit, &codes, 1, &target, 0, &folds, 4, encodings, &encoded);
    SUCCEEDS(wb_target_encoding_apply, &codes, &codes, encodings, 1, &applied);
    for (int64_t row = 0; row < 4; row++) {
        CHECK_CLOSE(cell(&encoded, row), cell(&target, row ^ 1), 1e-12);
        CHECK_CLOSE(cell(&applied, row), row < 2 ? 2 : 20, 1e-12);
    }
    FAILS(WB_INDEX, "code 0 is outside 0 to -1", wb_target_encoding_fit, &codes, 0, &target, 0,
          NULL, 0, encodings, NULL);
}

static void features_are_packed_and_scored(void) {
    WB_COLUMN(column);
    column = random_column(WB_INT, 1100, 9, 3);
    wb_feature features[] = {{&column, 4, 1, 7, 4, 2}, {&column, 0, 0, 9, 0, 1}};
    TENSOR(matrix) = random_matrix(WB_FLOAT64, 1100, 2);
    SUCCEEDS(wb_features_pack, features, 2, &matrix);
    for (int64_t row = 0; row < 1100; row++) {
        double value = cell(&column, row);
        CHECK(item(&matrix, row, 0) == (isnan(value) ? 0 : (fmin(7, fmax(1, value)) - 4) / 2));
    }
    wb_value_scores values;
    SUCCEEDS(wb_score_values, &matrix, &matrix, NULL, &values);
    CHECK(values.rmse == 0 && values.r2 == 1);

    TENSOR(labels) = {.dtype = WB_INT64, .rank = 1, .shape = {1100}};
    SUCCEEDS(wb_tensor_allocate, &labels);
    for (int64_t row = 0; row < 1100; row++) {
        ((int64_t *)labels.buffer->data)[row] = item(&matrix, row, 1) > 5;
    }
    wb_ranking_scores ranking;
    SUCCEEDS(wb_score_ranking, &matrix, &labels, NULL, &ranking);
    CHECK(ranking.auc == 1 && ranking.average_precision == 1);
    wb_label_scores scores;
    SUCCEEDS(wb_score_labels, &labels, &labels, NULL, 3, WB_AVERAGE_MACRO, &scores);
    CHECK(scores.accuracy == 1 && scores.f1 == 1);
    TENSOR(cells) = {.dtype = WB_FLOAT64, .rank = 2, .shape = {2, 2}};
    SUCCEEDS(wb_tensor_allocate, &cells);
    SUCCEEDS(wb_score_confusion, &labels, &labels, NULL, &cells);
    CHECK(item(&cells, 0, 0) + item(&cells, 1, 1) == 1100);
}

void run_tests(void) {
    for (int ranked = 0; ranked < 2; ranked++) {
        correlations_equal_the_definition(0, 3, ranked);
        correlations_equal_the_definition(9, 70, ranked);
        correlations_equal_the_definition(ranked ? 259 : 17001, 5, ranked);
    }
    summaries_and_bins_leave_out_gaps_and_infinities();
    a_column_tells_all_about_itself(WB_FLOAT);
    a_column_tells_all_about_itself(WB_TEXT);
    each_row_is_encoded_from_the_other_folds();
    features_are_packed_and_scored();
}
