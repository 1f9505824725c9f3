import math

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn import metrics

import workbench as wb

ROWS = 3000
ours = wb.metrics


@pytest.fixture(params=[False, True], ids=["plain", "weighted"])
def weights(request):
    return np.random.default_rng(1).integers(0, 5, ROWS) / 3 if request.param else None


def problem(names):
    """Labels, and probabilities with many ties."""
    rng = np.random.default_rng(0)
    codes = rng.choice(len(names), ROWS, p=special.softmax(np.arange(len(names)) / 2))
    shares = special.softmax(rng.integers(0, 3, (ROWS, len(names))) + np.eye(len(names))[codes], 1)
    return np.array(names)[codes], np.array(names)[shares.argmax(1)], shares


LABELS = [[0, 1], [False, True], ["no", "yes"], [-3.0, 2.0, 7.0], list("abcde")]


@pytest.mark.parametrize("names", LABELS)
def test_label_scores_equal_scikit_learn(names, weights):
    actual, predicted, _ = problem(names)
    assert ours.accuracy(actual, predicted, weights=weights) == pytest.approx(
        metrics.accuracy_score(actual, predicted, sample_weight=weights), rel=1e-12
    )
    matrix = ours.confusion_matrix(actual, predicted, weights=weights)
    assert list(matrix.index) == list(matrix.columns) == names
    np.testing.assert_allclose(
        matrix, metrics.confusion_matrix(actual, predicted, sample_weight=weights)
    )
    default = {"pos_label": names[1]} if len(names) == 2 else {"average": "macro"}
    cases = [({"average": kind},) * 2 for kind in ("macro", "micro", "weighted")]
    cases += [({}, default), ({"positive": names[0]}, {"labels": names[:1], "average": "macro"})]
    for options, theirs in cases:
        found = [
            score(actual, predicted, weights=weights, **options)
            for score in (ours.precision, ours.recall, ours.f1)
        ]
        expected = metrics.precision_recall_fscore_support(
            actual, predicted, sample_weight=weights, **{"average": "binary", **theirs}
        )
        assert found == pytest.approx(expected[:3], rel=1e-12)


@pytest.mark.parametrize("names", LABELS)
def test_probability_scores_equal_scikit_learn(names, weights):
    actual, _, shares = problem(names)
    hot = actual[:, None] == np.array(names)
    pair = (hot[:, 1], shares[:, 1]) if len(names) == 2 else (hot, shares)
    expected = [
        metrics.roc_auc_score(*pair, sample_weight=weights),
        metrics.average_precision_score(*pair, sample_weight=weights),
        metrics.log_loss(actual, shares, sample_weight=weights),
    ]
    for given in (shares, pd.DataFrame(shares), wb.tensor(pair[1])):
        found = [
            score(actual, given, weights=weights)
            for score in (ours.auc, ours.average_precision, ours.log_loss)
        ]
        assert found == pytest.approx(expected, rel=1e-11)
    reversed_order = ours.log_loss(actual, shares[:, ::-1], weights=weights, labels=names[::-1])
    assert reversed_order == pytest.approx(expected[2])


@pytest.mark.parametrize("shape", [(ROWS,), (ROWS, 3)])
def test_value_scores_equal_scikit_learn(shape, weights):
    actual, noise = np.random.default_rng(0).normal(size=(2, *shape))
    pair = actual + 1e6, actual + noise + 1e6
    assert [score(*pair, weights=weights) for score in (ours.rmse, ours.mae, ours.r2)] == (
        pytest.approx(
            [
                metrics.mean_squared_error(*pair, sample_weight=weights) ** 0.5,
                metrics.mean_absolute_error(*pair, sample_weight=weights),
                metrics.r2_score(*pair, sample_weight=weights),
            ]
        )
    )


def test_rows_match_by_position_whatever_holds_them():
    actual = pd.Series([True, False, True], index=[7, 3, 9])
    for predicted in ([1, 0, 0], wb.Column([1.0, 0.0, 0.0]), wb.tensor([[1], [0], [0]])):
        assert ours.accuracy(actual, predicted) == pytest.approx(2 / 3)
        assert ours.mae(actual, predicted) == pytest.approx(1 / 3)


def test_edge_cases():
    undefined = [
        ours.auc([1, 1], [0.2, 0.3]),
        ours.auc([0, 1], [0.2, math.nan]),
        ours.average_precision([0, 0], [0.2, 0.3]),
        ours.r2([5, 0.1, 0.1], [1, 2, 3], weights=[0, 1, 2]),
        ours.accuracy([1], [1], weights=[0]),
        ours.accuracy([], []),
        ours.rmse([], []),
    ]
    assert all(map(math.isnan, undefined))
    assert (ours.precision([0, 1], [0, 0]), ours.f1([0, 0], [0, 0])) == (0, 0)
    assert ours.auc([0, 1, 0], [-0.0, 0.0, -math.inf]) == 0.75
    assert ours.log_loss([1, 1], [0.0, 1.0]) == pytest.approx(
        metrics.log_loss([1, 1], [0.0, 1.0], labels=[0, 1])
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ours.accuracy([1, 2], [1]), "actual has 2 rows, but predicted has 1"),
        (lambda: ours.accuracy(["a", None], ["a", "b"]), "actual has 1 missing value"),
        (lambda: ours.accuracy(["1"], [1]), "actual is text, but predicted is int"),
        (lambda: ours.f1([0, 1], [0.2, 0.9]), "takes labels, not shares"),
        (lambda: ours.f1([0, 1], [0, 1], positive=2), "positive is 2, but the labels are 0 and 1"),
        (lambda: ours.mae([1], [1], weights=[-1]), "weights must be finite and at least 0"),
        (lambda: ours.auc([0, 1, 2], [1, 2, 3]), "is for 2 classes, but actual has 3 classes"),
        (lambda: ours.log_loss([0, 1], [0.5, 3]), "from 0 to 1, but row 1 has 3"),
        (lambda: ours.confusion_matrix([0, 2], [0, 0], labels=[0, 1]), "actual holds 2"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        call()
