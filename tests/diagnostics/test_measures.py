import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.inspection import partial_dependence, permutation_importance


def each_class(case):
    shares = case.model.predict_proba(case.X)
    return [(label, case.y == label, shares[:, at]) for at, label in enumerate(case.model.classes_)]


def test_roc_curves_are_scikit_learns(two, three):
    for case in (two, three):
        for label, is_member, shares in each_class(case):
            result = case.diagnosis.roc(label=label)
            expected = metrics.roc_curve(is_member, shares, drop_intermediate=False)
            columns = ["false_positive_rate", "true_positive_rate", "threshold"]
            assert_allclose(result.table[columns].T, expected)
            assert result.auc == pytest.approx(metrics.roc_auc_score(is_member, shares))


def test_curves_are_of_the_later_of_two_classes_or_of_each_of_more(two, three):
    assert list(two.diagnosis.roc().scores.index) == ["malignant"]
    expected = metrics.roc_auc_score(three.y, three.model.predict_proba(three.X), multi_class="ovr")
    assert three.diagnosis.roc().auc == pytest.approx(expected)


def test_precision_and_recall_are_scikit_learns(two, three):
    for case in (two, three):
        for label, is_member, shares in each_class(case):
            result = case.diagnosis.precision_recall(label=label)
            precision, recall, thresholds = metrics.precision_recall_curve(is_member, shares)
            found = result.table[["precision", "recall", "threshold"]][::-1].T
            assert_allclose(found, [precision[:-1], recall[:-1], thresholds])
            expected = metrics.average_precision_score(is_member, shares)
            assert result.average_precision == pytest.approx(expected)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("bins", [1, 5, 10])
def test_calibration_is_scikit_learns(two, three, strategy, bins):
    for case in (two, three):
        for label, is_member, shares in each_class(case):
            table = case.diagnosis.calibration(bins=bins, strategy=strategy, label=label).table
            expected = calibration_curve(is_member, shares, n_bins=bins, strategy=strategy)
            assert_allclose(table[["observed", "predicted"]].T, expected)


def test_calibration_has_wilsons_intervals_and_a_weighted_error(two):
    result = two.diagnosis.calibration()
    table = result.table
    for row in table.itertuples():
        test = binomtest(round(row.observed * row.rows), row.rows)
        assert (row.low, row.high) == pytest.approx(test.proportion_ci(method="wilson"))
    gaps = (table.observed - table.predicted).abs()
    assert result.error == pytest.approx(np.average(gaps, weights=table.rows))


def test_confusion_follows_the_model_by_default(two, three):
    for case in (two, three):
        result, predicted = case.diagnosis.confusion(), case.model.predict(case.X)
        assert_array_equal(result.table, metrics.confusion_matrix(case.y, predicted))
        assert_allclose(result.scores.T, metrics.precision_recall_fscore_support(case.y, predicted))
        assert result.accuracy == metrics.accuracy_score(case.y, predicted)


@pytest.mark.parametrize("threshold", [0, 0.3, 0.5, 1])
def test_a_threshold_calls_its_class_and_otherwise_the_likeliest_other(two, three, threshold):
    for case in (two, three):
        classes = case.model.classes_
        for at, (label, _, shares) in enumerate(each_class(case)):
            others = case.model.predict_proba(case.X)
            others[:, at] = -1
            predicted = np.where(shares >= threshold, label, classes[others.argmax(axis=1)])
            result = case.diagnosis.confusion(threshold=threshold, label=label)
            assert_array_equal(result.table, metrics.confusion_matrix(case.y, predicted))


def test_the_rows_of_a_cell_can_be_opened(two):
    rows = two.diagnosis.confusion(threshold=0.2).rows("benign", "malignant").to_pandas()
    shares = two.model.predict_proba(two.X)[:, 1]
    expected = np.flatnonzero((two.y == "benign") & (shares >= 0.2))
    assert_array_equal(rows["row"], expected)
    assert_array_equal(rows[two.X.columns], two.X.iloc[expected])
    assert_array_equal(rows["P(malignant)"], shares[expected])
    assert set(rows["predicted"]) == {"malignant"}


def test_residuals_and_their_rows(quantity):
    result, predicted = quantity.diagnosis.residuals(), quantity.model.predict(quantity.X)
    residuals = quantity.y.to_numpy() - predicted
    assert_allclose(result.table["residual"], residuals)
    assert result.scores == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(quantity.y, predicted),
            "mae": metrics.mean_absolute_error(quantity.y, predicted),
            "r2": metrics.r2_score(quantity.y, predicted),
            "bias": residuals.mean(),
        }
    )
    by_bin = pd.Series(residuals).groupby(pd.qcut(predicted, len(result.trend)), observed=True)
    assert_allclose(result.trend["mean"], by_bin.mean(), atol=5)  # An edge's row may change sides.
    opened = result.rows(between=(50, None), predicted=(0, 150))["row"].to_numpy()
    assert_array_equal(opened, np.flatnonzero((residuals >= 50) & (predicted <= 150)))


@pytest.mark.parametrize(
    ("name", "metric", "scoring"),
    [
        ("three", None, "roc_auc_ovr"),
        ("three", "accuracy", "accuracy"),
        ("three", "log_loss", "neg_log_loss"),
        ("quantity", None, "r2"),
        ("quantity", "mae", "neg_mean_absolute_error"),
    ],
)
def test_importance_agrees_with_scikit_learns(request, name, metric, scoring):
    case, repeats = request.getfixturevalue(name), 20
    result = case.diagnosis.importance(metric=metric, repeats=repeats)
    expected = permutation_importance(
        case.model, case.X, case.y, scoring=scoring, n_repeats=repeats, random_state=0
    )
    assert result.score == pytest.approx(
        abs(metrics.get_scorer(scoring)(case.model, case.X, case.y))
    )
    assert result.table["importance"].is_monotonic_decreasing
    # The shuffles differ, so the means agree to within four standard errors.
    gaps = result.table["importance"][case.X.columns] - expected.importances_mean
    assert (gaps.abs() < 4 * expected.importances_std * np.sqrt(2 / repeats)).all()


def test_importance_repeats_with_its_seed_whichever_columns_are_asked_for(quantity):
    importance = quantity.diagnosis.importance
    alone = importance("bmi", seed=3).repeats.loc["bmi"]
    assert alone.equals(importance(seed=3).repeats.loc["bmi"])
    assert not alone.equals(importance("bmi", seed=4).repeats.loc["bmi"])


@pytest.mark.parametrize("name", ["two", "three", "quantity"])
def test_partial_dependence_is_scikit_learns(request, name):
    case = request.getfixturevalue(name)
    column = case.X.columns[1]
    table = case.diagnosis.partial_dependence(column, points=6).table
    assert len(table) == 6
    assert table.index.isin(case.X[column]).all()
    grid = {column: table.index.to_numpy()}
    expected = partial_dependence(case.model, case.X, [column], custom_values=grid, method="brute")
    assert_allclose(table.T, expected["average"])


def test_partial_dependence_on_two_columns(quantity):
    grid = {"bmi": [-0.05, 0, 0.1], "bp": [0.0, 0.02]}
    table = quantity.diagnosis.partial_dependence(list(grid), values=grid).table
    expected = partial_dependence(quantity.model, quantity.X, list(grid), custom_values=grid)
    assert_allclose(table["target"].unstack(), expected["average"][0])
