"""What the base classes make of tables, targets and weights, seen through a tree."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.class_weight import compute_sample_weight

import workbench as wb
from workbench._native import runtime
from workbench.models import BoostingRegressor, TreeClassifier, TreeRegressor

TABLE = {"size": [1, 2, 3, 4], "colour": ["red", "blue", "red", None]}
LABELS = ["b", "a", "c", "a"]


@pytest.fixture
def fitted():
    return TreeClassifier().fit(TABLE, LABELS)


@pytest.mark.parametrize("form", [dict, wb.Frame, pd.DataFrame, pl.DataFrame])
def test_columns_are_matched_by_name(form, fitted):
    shuffled = {"extra": [0] * 4, "colour": TABLE["colour"], "size": [1.0, 2, 3, 4]}
    assert fitted.predict(form(shuffled)).tolist() == LABELS
    assert fitted.feature_names_in_.tolist() == ["size", "colour"]


def test_a_path_is_a_table(fitted, tmp_path):
    wb.Frame(TABLE).write(tmp_path / "rows.csv")
    assert fitted.predict(tmp_path / "rows.csv").tolist() == LABELS


@pytest.mark.parametrize(
    "form",
    [np.asfortranarray, np.float32, np.int16, np.ndarray.tolist, pd.DataFrame, wb.tensor],
)
def test_every_form_of_a_matrix_gives_the_same_model(form):
    X = np.random.default_rng(0).integers(0, 50, (300, 6)).astype(float)[::-2, ::2]
    model, y = BoostingRegressor(3), X.prod(axis=1)
    assert_array_equal(model.fit(form(X), y).predict(form(X)), model.fit(X, y).predict(X))


def test_no_rows_give_no_predictions(fitted):
    nothing = wb.Frame(TABLE).head(0)
    assert fitted.predict(nothing).shape == (0,)
    assert fitted.predict_proba(nothing).shape == (0, 3)
    assert fitted.contributions(nothing).shape == (0, 9)


@pytest.mark.parametrize(
    "labels",
    [[True, False, True, True], [7, -1, 7, 3], [2.0, 1.0, 2.0, 2.0], [b"x", b"y", b"x", b"x"]],
)
def test_labels_come_back_as_they_were_and_match_by_position(labels):
    y = pd.Series(labels, index=[9, 2, 0, 5])
    predicted = TreeClassifier().fit(pd.DataFrame(TABLE), y).predict(TABLE)
    assert (predicted.tolist(), predicted.dtype) == (labels, y.dtype)


@pytest.mark.parametrize("class_weight", ["balanced", {"a": 5.0}])
def test_class_weights_are_scikit_learns(class_weight):
    X, expected = np.zeros((4, 1)), compute_sample_weight(class_weight, LABELS)
    shares = TreeClassifier(class_weight=class_weight).fit(X, LABELS).predict_proba(X[:1])
    assert_allclose(
        shares[0], pd.Series(expected).groupby(LABELS).sum() / expected.sum(), rtol=1e-6
    )


def test_intervals_can_be_labels():
    bands = pd.cut(TABLE["size"], 2)
    assert TreeClassifier().fit(TABLE, bands).predict(TABLE).tolist() == list(bands)


def test_a_background_run_does_not_see_later_edits():
    X, y = np.arange(200.0).reshape(100, 2), np.arange(100.0)
    expected = BoostingRegressor(20).fit(X, y).predict(X)
    given = X.copy(), y.copy()
    run = BoostingRegressor(20).start(*given, validation=given)
    for array in given:
        array[:] = 0
    assert_array_equal(run.wait().model.predict(X), expected)
    assert run.metrics["r2"] > 0.9


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"size": [1], "color": ["red"]}, 'no column "colour"; did you mean "color"?'),
        ({"size": ["big"], "colour": ["red"]}, 'column "size" is text, but it was int in training'),
        (np.zeros((1, 2)), 'column "colour" is float, but it was text in training'),
        ([[1]], "X has 1 features, but TreeClassifier is expecting 2"),
    ],
)
def test_a_missing_or_retyped_column_is_named(fitted, table, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        fitted.predict(table)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a", None, "b", "b"],), "y is missing or NaN on 1 row"),
        (([0.5, 1, 2, 3],), "y is continuous; use a regressor"),
        ((["a"] * 4,), 'y has only one class, "a"'),
        ((["a", "b"],), "X has 4 rows, but y has 2"),
        (("colour",), "y needs one value per row"),
        ((np.eye(4),), "y should be a 1d array, but has 4 columns"),
        ((LABELS, [1, 1, -2, 1]), "sample_weight cannot be negative, but holds -2"),
        ((LABELS, [1, np.inf, None, 1]), "sample_weight is missing, NaN or infinite on 2 rows"),
        ((LABELS, [0, 0, 0, 0]), "sample_weight is zero on every row"),
        ((LABELS, LABELS), "sample_weight must be numbers, not text"),
    ],
)
def test_a_refused_fit_says_why_and_keeps_the_last_one(fitted, arguments, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        fitted.fit({"other": [1, 2, 3, 4]}, *arguments)
    assert fitted.predict(TABLE).tolist() == LABELS


def test_other_refusals():
    with pytest.raises(wb.WorkbenchError, match="y must be numbers, not text"):
        TreeRegressor().fit(TABLE, LABELS)
    with pytest.raises(wb.WorkbenchError, match='class_weight names "z", but the classes are'):
        TreeClassifier(class_weight={"z": 2}).fit(TABLE, LABELS)
    with pytest.raises(
        wb.WorkbenchError, match='y holds "z", but the classes are "a", "b" and "c"'
    ):
        wb.models.BoostingClassifier().fit(TABLE, LABELS, validation=(TABLE, list("abcz")))
    with pytest.raises(wb.WorkbenchError, match="TreeRegressor is not fitted yet"):
        TreeRegressor().contributions(TABLE)


def test_too_many_classes_are_refused_before_they_fill_the_memory(monkeypatch):
    X = np.arange(3000.0)[:, None]
    with pytest.raises(wb.WorkbenchError, match="3,000 different values in 3,000 rows"):
        TreeClassifier().fit(X, X[:, 0])
    monkeypatch.setattr(runtime, "installed_memory", lambda: 10**7)
    with pytest.raises(wb.errors.OutOfMemoryError, match="500 classes on 3,000 rows need about"):
        TreeClassifier().fit(X, X[:, 0] % 500)


def test_a_run_and_its_baseline_are_scored_with_the_validation_weights():
    X, y = np.zeros((4, 1)), [0.0, 0, 4, 4]
    run = BoostingRegressor(1).start(X, y, validation=(X[:2], [3, 9], [6, 1])).wait()
    assert run.metrics["mae"] == run.baseline["mae"] == pytest.approx((6 * 1 + 7) / 7)
