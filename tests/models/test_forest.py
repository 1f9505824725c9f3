import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets, metrics
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import workbench as wb
from workbench.models import ForestClassifier, ForestRegressor, TreeRegressor


@pytest.fixture(scope="module")
def friedman():
    return datasets.make_friedman1(1600, noise=1, random_state=0)


def test_regression_and_its_out_of_bag_loss_are_level_with_scikit_learns(friedman):
    X, y = friedman
    ours = ForestRegressor(40).fit(X[::2], y[::2])
    theirs = RandomForestRegressor(40, oob_score=True, random_state=0).fit(X[::2], y[::2])
    assert ours.score(X[1::2], y[1::2]) > theirs.score(X[1::2], y[1::2]) - 0.01
    out_of_bag = metrics.mean_squared_error(y[::2], theirs.oob_prediction_)
    assert ours.history_["loss"].iloc[-1] == pytest.approx(out_of_bag, rel=0.08)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.02)


def test_classification_is_level_with_scikit_learns():
    X, y = datasets.load_digits(return_X_y=True)
    ours, theirs = (
        metrics.log_loss(y[1::2], model.fit(X[::2], y[::2]).predict_proba(X[1::2]))
        for model in (ForestClassifier(), RandomForestClassifier(random_state=0))
    )
    assert ours < 1.05 * theirs


def test_with_nothing_random_it_is_one_tree(friedman):
    X, y = friedman
    forest = ForestRegressor(3, bootstrap=False, max_depth=3).fit(X, y)
    expected = TreeRegressor(max_depth=3).fit(X, y).predict(X)
    assert_allclose(forest.predict(X), expected)
    assert_allclose(forest.history_["loss"], metrics.mean_squared_error(y, expected))


@pytest.mark.parametrize("subsample", [1.0, 0.3])
def test_a_tree_draws_the_share_of_rows_that_a_bootstrap_does(subsample):
    X = np.arange(5000.0)[:, None]
    forest = ForestRegressor(1, subsample=subsample, max_bins=5000).fit(X, X[:, 0])
    assert len(np.unique(forest.predict(X))) / 5000 == pytest.approx(
        1 - np.exp(-subsample), abs=0.02
    )


def test_constant_columns_do_not_use_up_the_draw():
    X = np.zeros((40, 30))
    X[:, 17] = y = np.arange(40) % 2
    assert_allclose(ForestClassifier(10, max_features=1).fit(X, y).predict_proba(X)[:, 1], y)


def test_the_validation_loss_is_the_brier_score():
    X, y = datasets.load_iris(return_X_y=True)
    forest = ForestClassifier(5).fit(X[::2], y[::2], validation=(X[1::2], y[1::2]))
    errors = forest.predict_proba(X[1::2]) - np.eye(3)[y[1::2]]
    assert forest.history_["val_loss"].iloc[-1] == pytest.approx((errors**2).sum(axis=1).mean())


def test_one_row_is_enough():
    assert ForestRegressor(5, subsample=0.01).fit([[1]], [4]).predict([[9]]).tolist() == [4]


def test_subsampling_needs_the_bootstrap():
    with pytest.raises(wb.WorkbenchError, match=r"subsample=0\.5 needs bootstrap=True"):
        ForestRegressor(subsample=0.5, bootstrap=False).fit([[1]], [4])
