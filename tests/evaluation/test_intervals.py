import math

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import workbench as wb
from workbench import _native as native
from workbench.evaluation._intervals import intervals, resample
from workbench.training import score_classes, score_values


def row_weights(units, seed):
    """Each row's weight in the first few resamples."""
    column, draws = wb.Column(units), np.empty((units.max() + 1, 8))
    bootstrap = native.ffi.new("wb_bootstrap *", (column._handle, *draws.shape, seed))
    native.call(native.lib.wb_bootstrap_draw, bootstrap, native.pointer(draws))
    assert (draws.sum(axis=0) == len(draws)).all()
    return draws[units].T


def interval_of(name, outputs, actual, clusters=None):
    outputs, actual = wb.tensor(outputs), wb.tensor(actual)
    scores = (score_classes if outputs.numpy().ndim == 2 else score_values)(outputs, actual)
    return intervals(scores, outputs, actual, clusters and wb.Column(clusters), 0)[name]


@pytest.mark.parametrize("classes", [2, 3])
def test_resampled_class_scores_equal_scikit_learns_weighted_ones(classes):
    rng = np.random.default_rng(0)
    shares = rng.integers(1, 5, (200, classes)).astype(float)
    shares /= shares.sum(axis=1, keepdims=True)
    labels, units = rng.integers(0, classes, 200), np.arange(200) % 30
    found = resample(wb.tensor(shares), wb.tensor(labels), wb.Column(units), 30, 7)
    for index, weights in enumerate(row_weights(units, 7)):
        ranked = shares[:, 1] if classes == 2 else shares
        expected = [
            metrics.roc_auc_score(labels, ranked, sample_weight=weights, multi_class="ovr"),
            metrics.accuracy_score(labels, shares.argmax(axis=1), sample_weight=weights),
            metrics.log_loss(labels, shares, sample_weight=weights),
        ]
        assert [scores.to_list()[index] for scores in found.values()] == pytest.approx(expected)


def test_resampled_value_scores_equal_scikit_learns_weighted_ones():
    rng = np.random.default_rng(0)
    actual = 1e9 + rng.normal(size=200)
    guess, units = actual + rng.normal(size=200), np.arange(200) % 30
    found = resample(wb.tensor(guess), wb.tensor(actual), wb.Column(units), 30, 7)
    references = (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
    for index, weights in enumerate(row_weights(units, 7)):
        expected = [score(actual, guess, sample_weight=weights) for score in references]
        assert [scores.to_list()[index] for scores in found.values()] == pytest.approx(expected)


def test_many_rows_get_the_textbook_interval_on_any_number_of_threads(on_threads):
    errors = np.random.default_rng(0).normal(size=20_000)
    first, *others = on_threads(lambda: interval_of("mae", errors, np.zeros(20_000)))
    assert first.high - first.low == pytest.approx(2 * 1.96 * stats.sem(abs(errors)), rel=0.12)
    assert others == [first, first]


def test_intervals_cover_the_truth_only_if_dependent_rows_are_resampled_together():
    rng = np.random.default_rng(0)
    groups = np.arange(240) // 20
    covered = np.zeros(2)
    for _ in range(100):
        errors = 10 + rng.normal(size=12)[groups] + rng.normal(size=240)
        for index, clusters in enumerate([groups.tolist(), None]):
            low, high = interval_of("mae", errors, np.zeros(240), clusters)
            covered[index] += low <= 10 <= high
    assert covered[0] >= 90
    assert covered[1] < 65


def test_a_perfect_score_on_few_rows_is_not_certain():
    labels = np.arange(40) % 2
    wilson = stats.binomtest(40, 40).proportion_ci(method="wilson")
    assert interval_of("accuracy", np.eye(2)[labels], labels) == pytest.approx(wilson)
    assert 0.85 < interval_of("auc", np.eye(2)[labels], labels).low < 0.95


def test_an_undefined_score_has_no_interval():
    assert all(map(math.isnan, interval_of("auc", np.full((9, 2), 0.5), np.zeros(9, int))))
    assert all(map(math.isnan, interval_of("mae", np.ones(1), np.zeros(1))))
