"""A single tree, which shows what the shared builder does with each kind of column."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import workbench as wb
from workbench.models import TreeClassifier, TreeRegressor

# Small nodes are left out, because two features often split those equally well.
LIMITS = [
    {"max_depth": 4, "min_samples_leaf": 15},
    {"max_leaves": 12, "min_samples_leaf": 15},
    {"min_weight_fraction_leaf": 0.03},
]


def problem(rows=900, features=11, gaps=0.0):
    rng = np.random.default_rng(rows)
    X = rng.normal(size=(rows, features)).astype("float32")
    y = X[:, 0] * X[:, 1] + np.sin(3 * X[:, -1]) + rng.normal(size=rows) / 3
    X[rng.random(X.shape) < gaps] = np.nan
    return X, y, rng.uniform(0.5, 2, rows)


def theirs(kind, limits):
    return kind(**{name.replace("leaves", "leaf_nodes"): value for name, value in limits.items()})


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("limits", LIMITS, ids=str)
def test_regression_equals_scikit_learns(limits, gaps):
    X, y, weights = problem(gaps=gaps)
    ours = TreeRegressor(**limits).fit(X, y, weights)
    reference = theirs(DecisionTreeRegressor, limits).fit(X, y, weights)
    assert_allclose(ours.predict(X), reference.predict(X), atol=1e-6)
    assert_allclose(ours.feature_importances_, reference.feature_importances_, atol=1e-6)
    assert (ours.depth_, ours.n_leaves_) == (reference.get_depth(), reference.get_n_leaves())


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("limits", LIMITS, ids=str)
def test_classification_equals_scikit_learns(limits, classes):
    X, y, weights = problem(gaps=0.1)
    labels = pd.qcut(y, classes, labels=False)
    ours = TreeClassifier(**limits, class_weight={0: 3}).fit(X, labels, weights)
    reference = theirs(DecisionTreeClassifier, limits).set_params(class_weight={0: 3})
    assert_allclose(
        ours.predict_proba(X), reference.fit(X, labels, weights).predict_proba(X), atol=1e-6
    )


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_full_tree_gives_back_its_targets_exactly(scale, offset):
    X, y, _ = problem()
    y = (y + offset) * scale
    assert_array_equal(TreeRegressor().fit(X, y).predict(X), y)


@pytest.mark.parametrize("scale", [2.0**-300, 2.0**300])
def test_only_the_ratios_of_weights_matter(scale):
    X, y, weights = problem()
    tree = TreeRegressor(max_depth=5)
    assert_array_equal(
        tree.fit(X, y, weights * scale).predict(X), tree.fit(X, y, weights).predict(X)
    )


def test_a_split_that_gains_nothing_can_lead_to_one_that_does():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert TreeClassifier().fit(X, y).predict(X).tolist() == y


def test_categories_are_grouped_as_well_as_any_grouping_could():
    rng = np.random.default_rng(0)
    level = rng.choice(list("abcdefgh"), 400)
    y = pd.Series(level).map(dict(zip("abcdefgh", rng.normal(size=8), strict=True))) + rng.random(
        400
    )
    sides = [np.isin(level, some) for n in range(1, 5) for some in combinations("abcdefgh", n)]
    least = min(((y - y.groupby(side).transform("mean")) ** 2).sum() for side in sides)
    stump = TreeRegressor(max_depth=1).fit({"level": level}, y)
    assert ((y - stump.predict({"level": level})) ** 2).sum() == pytest.approx(least)


def test_what_a_node_never_saw_goes_with_most_of_its_rows():
    y = [1, 1, 1, 5]
    by_text = TreeRegressor().fit({"x": ["b", "b", "b", "a"]}, y)
    assert by_text.predict({"x": ["a", "new", None]}).tolist() == [5, 1, 1]
    for x in ([0, 0, 0, 9], [9, 9, 9, 0]):
        assert TreeRegressor().fit({"x": x}, y).predict({"x": [None]}).tolist() == [1]


@pytest.mark.parametrize("present", [[1.0, 2.0], ["a", "b"], [True, False]])
def test_gaps_alone_can_be_what_matters(present):
    tree = TreeRegressor().fit({"x": [*present, *present, None]}, [0, 0, 0, 0, 7])
    assert tree.predict({"x": [None, *present]}).tolist() == [7, 0, 0]
    assert tree.n_leaves_ == 2


def test_extreme_and_neighbouring_values_are_told_apart():
    x = [-np.inf, -1e308, -5e-324, 0, 1, np.nextafter(1, 2), 1e308, np.inf, np.nan]
    X, y = np.array([x]).T, np.arange(9.0)
    assert_array_equal(TreeRegressor().fit(X, y).predict(X), y)


def test_an_ordered_categorical_is_split_in_its_own_order():
    sizes = pd.CategoricalDtype(["S", "M", "L", "XL", "XXL"], ordered=True)
    table = pd.DataFrame({"size": pd.Series(["S", "M", "M", "L", "XL"], dtype=sizes)})
    stump = TreeRegressor(max_depth=1).fit(table, [0, 3, 3, 3, 1])
    assert stump.predict({"size": ["S", "XL", "XXL"]}).tolist() == [0, 2.5, 2.5]


@pytest.mark.parametrize(
    ("table", "categorical"),
    [
        (pd.DataFrame({"zip": [1, 2, 3]}).astype("category"), None),
        ({"zip": [1, 2, 3]}, ["zip"]),
        (np.array([[1.0], [2], [3]]), [0]),
    ],
)
def test_numbers_can_be_categories(table, categorical):
    stump = TreeRegressor(max_depth=1, categorical=categorical).fit(table, [0, 9, 0])
    assert stump.predict([[2.0], [3], [2.5], [None]]).tolist() == [9, 0, 0, 0]


def test_identifiers_are_not_learned_by_heart():
    table = {"id": [f"row {n}" for n in range(200)], "x": np.arange(200) % 2}
    y = table["x"] + np.random.default_rng(0).random(200)
    assert TreeRegressor().fit(table, y).feature_importances_.tolist() == [0, 1]


def test_times_are_compared_whatever_their_unit():
    days = pd.Series(pd.date_range("2020-01-01", periods=4))
    tree = TreeClassifier().fit({"day": days.astype("datetime64[ns]")}, [0, 0, 1, 1])
    assert tree.predict({"day": days.astype("datetime64[s]")}).tolist() == [0, 0, 1, 1]


def test_bins_hold_equal_shares_and_a_common_value_gets_its_own():
    x = np.concatenate([np.arange(300.0), np.full(700, 99.5)])
    predicted = TreeRegressor(max_bins=4).fit({"x": x}, x).predict({"x": x})
    assert np.unique(predicted, return_counts=True)[1].tolist() == [100, 700, 100, 100]


def test_a_tree_as_deep_as_its_table_is_long():
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    tree = TreeClassifier(max_bins=3000).fit(X, y)
    assert tree.depth_ > 1400
    assert_array_equal(tree.predict(X), y)
    assert_allclose(tree.contributions(X[::500]).sum(axis=1), y[::500], atol=1e-9)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"max_leaves": 1}, "max_leaves must be at least 2, not 1"),
        ({"max_depth": 2.5}, "max_depth must be a whole number, not 2.5"),
        ({"max_bins": 70_000}, "max_bins must be at most 65535"),
        ({"max_features": 2}, "max_features must be at most 1, not 2"),
        ({"max_features": "all"}, 'max_features must be a count, a share, "sqrt", "log2" or None'),
        ({"categorical": ["zap"]}, 'no column "zap"; did you mean "zip"?'),
        ({"categorical": [1]}, "a position in categorical must be at most 0, not 1"),
    ],
)
def test_a_bad_parameter_is_named(parameters, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        TreeRegressor(**parameters).fit({"zip": [1, 2]}, [1, 2])


def test_text_is_matched_by_its_spelling_and_not_by_its_codes():
    sizes = pd.CategoricalDtype(["S", "M", "L"], ordered=True)
    rows = pd.DataFrame({"size": pd.Series([*"SML"] * 8, dtype=sizes), "shop": [*"xy"] * 12})
    y = rows["size"].cat.codes + 10 * (rows["shop"] == "x")
    later = rows[::-1].astype(str)
    assert TreeRegressor().fit(rows, y).predict(later).tolist() == y[::-1].tolist()
