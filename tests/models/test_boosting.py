import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets, metrics
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from workbench.models import BoostingClassifier, BoostingRegressor


@pytest.fixture(autouse=True)
def _one_openmp_thread():
    """On small tables, scikit-learn's booster spends its time waiting for its other threads."""
    with threadpool_limits(1, "openmp"):
        yield


def problem(rows=2000, features=10):
    """Few distinct values, so that every library makes the same bins."""
    rng = np.random.default_rng(0)
    X = rng.integers(0, 30, (rows, features)).astype(float)
    y = np.sin(X[:, 0] / 4) * X[:, 1] / 10 + (X[:, -1] > 20) + rng.normal(size=rows)
    X[rng.random(X.shape) < 0.1] = np.nan
    return X, y, rng.uniform(0.5, 2, rows)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("features", [3, 8, 13])
def test_regression_equals_scikit_learns(features):
    X, y, weights = problem(features=features)
    shared = {"learning_rate": 0.3, "l2_regularization": 2.0, "max_depth": 5}
    ours = BoostingRegressor(8, max_leaves=12, **shared).fit(X, y, weights)
    theirs = HistGradientBoostingRegressor(max_iter=8, max_leaf_nodes=12, **shared)
    assert_allclose(ours.predict(X), theirs.fit(X, y, weights).predict(X), atol=1e-5)
    loss = metrics.mean_squared_error(y, ours.predict(X), sample_weight=weights)
    assert ours.history_["loss"].iloc[-1] == pytest.approx(loss, rel=1e-6)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("classes", [2, 4])
def test_classification_equals_scikit_learns(classes):
    X, y, weights = problem()
    labels = pd.qcut(y, classes, labels=False)
    ours = BoostingClassifier(6, 0.3, 8).fit(X, labels, weights)
    # With more classes, scikit-learn leaves out Friedman's factor on the step.
    rate = 0.3 if classes == 2 else 0.3 * (classes - 1) / classes
    theirs = HistGradientBoostingClassifier(max_iter=6, learning_rate=rate, max_leaf_nodes=8)
    expected = theirs.fit(X, labels, weights).predict_proba(X)
    assert_allclose(ours.predict_proba(X), expected, atol=1e-5)
    loss = metrics.log_loss(labels, expected, sample_weight=weights)
    assert ours.history_["loss"].iloc[-1] == pytest.approx(loss, rel=1e-5)


def test_a_table_large_enough_to_be_shared_among_threads_equals_scikit_learns():
    X, y, _ = problem(70_001, 9)
    theirs = HistGradientBoostingRegressor(max_iter=3, early_stopping=False).fit(X, y)
    assert_allclose(BoostingRegressor(3).fit(X, y).predict(X), theirs.predict(X), atol=1e-6)


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({}, 4),
        ({"l2_regularization": 2}, 8 / (2 + 2)),
        ({"l1_regularization": 3}, (8 - 3) / 2),
        ({"l1_regularization": 8}, 0),
        ({"min_gain": 63.9}, 4),
        ({"min_gain": 64.1}, 0),
        ({"min_weight_leaf": 2.1}, 0),
        ({"min_samples_leaf": 3}, 0),
    ],
    ids=str,
)
def test_penalties_follow_their_formulas(parameters, expected):
    X = [[0], [0], [1], [1]]
    model = BoostingRegressor(1, 1.0, min_samples_leaf=1).set_params(**parameters)
    assert model.fit(X, [-4, -4, 4, 4]).predict([[1]]).tolist() == [expected]


@pytest.mark.parametrize("scale", [2.0**-200, 2.0**200])
def test_the_targets_unit_does_not_matter(scale):
    X, y, _ = problem(300)
    model = BoostingRegressor(5)
    assert_array_equal(model.fit(X, y * scale).predict(X), model.fit(X, y).predict(X) * scale)


def test_rows_without_weight_have_no_effect():
    X, y, _ = problem(600)
    X[::3], y[::3] = X[::3] + 0.5, 1e6
    kept = np.arange(600) % 3 > 0
    model = BoostingRegressor(5)
    assert_array_equal(model.fit(X, y, kept).predict(X), model.fit(X[kept], y[kept]).predict(X))


def test_subsampling_depends_on_the_seed_and_still_updates_every_row():
    X, y, _ = problem()
    first, again, other = (
        BoostingRegressor(10, random_state=seed, subsample=0.3).fit(X, y) for seed in (1, 1, 2)
    )
    assert_array_equal(first.predict(X), again.predict(X))
    assert np.abs(first.predict(X) - other.predict(X)).mean() > 0.05
    loss = metrics.mean_squared_error(y, first.predict(X))
    assert first.history_["loss"].iloc[-1] == pytest.approx(loss, rel=1e-6)


def test_sampling_columns_lets_weaker_ones_be_chosen():
    X = np.random.default_rng(0).normal(size=(500, 4))
    model = BoostingRegressor(20, 0.01, 2)
    assert np.count_nonzero(model.fit(X, X[:, 0]).feature_importances_) == 1
    assert (
        np.count_nonzero(model.set_params(max_features=1).fit(X, X[:, 0]).feature_importances_) == 4
    )


def test_hundreds_of_categories_are_each_learned():
    rng = np.random.default_rng(0)
    codes, effects = rng.integers(0, 600, 24_000), rng.normal(size=600)
    table = {"shop": np.char.add("shop ", codes.astype(str))}
    assert BoostingRegressor(60, 0.3).fit(table, effects[codes]).score(table, effects[codes]) > 0.97


def test_rare_classes_do_not_make_it_diverge():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 4))
    labels = np.where(rng.random(3000) < 0.01, rng.integers(2, 8, 3000), X[:, 0] > 0)
    losses = BoostingClassifier(30, 0.5).fit(X, labels).history_["loss"]
    assert losses.iloc[-1] < losses.iloc[0] / 10


def test_scores_do_not_depend_on_which_rows_come_along():
    """Many rows are scored by masks, a few by walking, and those of a tiny model unbinned."""
    X, y, _ = problem()
    table = pd.DataFrame(X).add_prefix("x").astype({"x0": "category"})
    for rounds, classes in [(1, 2), (40, 2), (20, 3)]:
        model = BoostingClassifier(rounds).fit(table, pd.qcut(y, classes, labels=False))
        scores = model.decision_function(table)
        assert_array_equal(model.decision_function(table[:40]), scores[:40])
        parts = model.contributions(table[:40]).to_numpy().reshape(*scores[:40].shape, -1)
        assert_allclose(parts.sum(axis=-1), scores[:40], atol=1e-12)


@pytest.mark.parametrize("name", ["breast_cancer", "wine", "diabetes"])
def test_defaults_are_level_with_scikit_learns_on_held_out_rows(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    if name == "diabetes":
        models, score = (BoostingRegressor(), HistGradientBoostingRegressor()), "r2"
    else:
        models, score = (BoostingClassifier(), HistGradientBoostingClassifier()), "roc_auc_ovr"
    scorer = metrics.get_scorer(score)
    ours, theirs = (scorer(model.fit(X[::2], y[::2]), X[1::2], y[1::2]) for model in models)
    assert ours > theirs - 0.005
