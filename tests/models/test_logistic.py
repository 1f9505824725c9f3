import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets, linear_model, metrics

import workbench as wb
from workbench.models import LogisticRegression


def problem(rows, columns, classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns)) + rng.normal(size=columns)
    scores = X @ rng.normal(size=(columns, classes)) / columns**0.5
    y = (scores - scores.mean(axis=0) + rng.gumbel(size=scores.shape)).argmax(axis=1)
    return X, y, rng.uniform(0, 2, rows) * (rng.random(rows) > 0.1)


def optimum(**options):
    return linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-12, **options)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("shape", [(600, 11, 2), (600, 37, 5), (40, 90, 3)])
@pytest.mark.parametrize(
    "options", [{}, {"C": 0.02, "class_weight": "balanced"}, {"fit_intercept": False}], ids=str
)
def test_reaches_the_optimum_of_scikit_learn(shape, options):
    X, y, weights = problem(*shape)
    weights = weights if options else None
    theirs = optimum(**options).fit(X, y, weights)
    ours = LogisticRegression(**options).fit(X, y, weights)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-4)
    ours.set_params(tol=0).fit(X, y, weights)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-8)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-8)
    for method in ("decision_function", "predict_log_proba", "predict"):
        assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-7)


@pytest.mark.parametrize("load", [datasets.load_breast_cancer, datasets.load_wine])
def test_converges_on_columns_in_their_raw_units(load):
    X, y = load(return_X_y=True)
    ours, theirs = LogisticRegression().fit(X, y), optimum().fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=5e-4)


def test_with_no_penalty_units_change_nothing():
    X, y, _ = problem(500, 3, 2)
    expected = optimum(C=math.inf).fit(X, y).predict_proba(X)
    X = np.column_stack([X * [1e-9, 1, 1e12] + [0, 1e7, 0], np.ones(500)])
    assert_allclose(LogisticRegression(math.inf).fit(X, y).predict_proba(X), expected, atol=1e-5)


def test_separable_classes_end_with_finite_coefficients():
    model = LogisticRegression(math.inf).fit([[0], [1], [2], [3]], ["a", "a", "b", "b"])
    assert model.predict([[1.4], [1.6]]).tolist() == ["a", "b"]
    assert -math.inf < model.predict_log_proba([[1e6]])[0, 0] < -1e6


def test_the_history_has_the_penalised_loss_and_validation_scores():
    X, y, _ = problem(400, 5, 3)
    model = LogisticRegression(0.5).fit(X[:300], y[:300], validation=(X[300:], y[300:]))
    last, shares = model.history_.iloc[-1], model.predict_proba(X)
    penalty = (model.coef_**2).sum() / 300
    assert last["loss"] == pytest.approx(metrics.log_loss(y[:300], shares[:300]) + penalty)
    assert last["val_loss"] == pytest.approx(metrics.log_loss(y[300:], shares[300:]))
    assert model.history_["loss"].is_monotonic_decreasing
    assert len(model.history_) == model.n_iter_


def test_too_few_iterations_warn_and_a_warm_start_goes_on():
    X, y, _ = problem(400, 5, 3)
    with pytest.warns(wb.WorkbenchWarning, match="not converged after 2 iterations"):
        model = LogisticRegression(max_iter=2, warm_start=True).fit(X, y)
    model.set_params(max_iter=100).fit(X, y)
    assert_allclose(model.coef_, optimum().fit(X, y).coef_, atol=1e-4)
    assert model.fit(X, y).n_iter_ == 1


@pytest.mark.parametrize("classes", [2, 4])
def test_the_bits_do_not_depend_on_the_threads(on_threads, classes):
    X, y, weights = problem(9000, 20, classes)
    first, *others = on_threads(lambda: LogisticRegression().fit(X, y, weights).predict_proba(X))
    for other in others:
        assert_array_equal(other, first)
