from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeRegressor

import workbench as wb


def expected_value(tree, row, known, node=0):
    """The mean over the training rows, given only the `known` features of `row`."""
    children = tree.children_left[node], tree.children_right[node]
    if children[0] < 0:
        return tree.value[node, 0, 0]
    if tree.feature[node] in known:
        side = int(row[tree.feature[node]] > tree.threshold[node])
        return expected_value(tree, row, known, children[side])
    values = [expected_value(tree, row, known, child) for child in children]
    return np.average(values, weights=tree.weighted_n_node_samples[list(children)])


def shapley_values(tree, row):
    features = range(len(row))
    worth = {
        frozenset(known): expected_value(tree, row, known)
        for size in range(len(row) + 1)
        for known in combinations(features, size)
    }
    return [
        sum(
            (worth[known | {feature}] - worth[known]) / (len(row) * comb(len(row) - 1, len(known)))
            for known in worth
            if feature not in known
        )
        for feature in features
    ] + [worth[frozenset()]]


@pytest.mark.parametrize("features", [1, 2, 5])
@pytest.mark.parametrize(
    "model",
    [
        wb.models.TreeRegressor(max_depth=7, min_samples_leaf=15),
        wb.models.ForestRegressor(2, max_depth=7, min_samples_leaf=15, bootstrap=False),
        wb.models.BoostingRegressor(1, 1.0, None, max_depth=7, min_samples_leaf=15, max_bins=600),
    ],
    ids=lambda model: type(model).__name__,
)
def test_they_equal_the_definition_on_the_same_tree_from_scikit_learn(model, features):
    rng = np.random.default_rng(features)
    X = rng.integers(0, 2 if features == 5 else 400, (600, features)).astype(float)
    y = X.prod(axis=1) / X.max() + np.sin(X.sum(axis=1)) + rng.normal(size=600)
    tree = DecisionTreeRegressor(max_depth=7, min_samples_leaf=15).fit(X, y).tree_
    expected = [shapley_values(tree, row) for row in X[:3]]
    assert_allclose(model.fit(X, y).contributions(X[:3]), expected, atol=1e-5)


@pytest.mark.parametrize("kind", ["Forest", "Tree"])
def test_each_class_has_a_table_that_adds_up_to_its_probability(kind, penguins):
    X = penguins.drop("species").to_pandas().set_axis(range(1000, 1344))
    model = getattr(wb.models, f"{kind}Classifier")().fit(X, penguins["species"])
    parts = model.contributions(X[::9])
    assert parts["Gentoo"].columns.tolist() == [*X.columns, "baseline"]
    assert parts.index.equals(X[::9].index)
    sums = [parts[label].sum(axis=1) for label in model.classes_]
    assert_allclose(np.transpose(sums), model.predict_proba(X[::9]), atol=1e-12)


def test_a_column_that_no_split_uses_gets_nothing_even_if_it_is_named_baseline():
    table = pd.DataFrame({"baseline": 0, "x": np.arange(100)})
    parts = wb.models.BoostingClassifier(5).fit(table, table["x"] > 70).contributions(table)
    assert parts.columns.tolist() == ["baseline", "x", "baseline_2"]
    assert not parts["baseline"].any()
    assert (parts["x"] > 0).tolist() == (table["x"] > 70).tolist()
