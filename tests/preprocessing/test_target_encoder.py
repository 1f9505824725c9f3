import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import preprocessing
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline

import workbench as wb
from workbench.preprocessing import TargetEncoder

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "text": rng.choice([*"qzabcdefgh", None], 600),
        "rare": rng.integers(0, 300, 600),
        "float": rng.choice([0.5, 1.5, np.nan], 600),
    }
)
TARGETS = {
    "binary": rng.choice(["no", "yes"], 600),
    "multiclass": rng.choice(["b", "a", "c"], 600),
    "continuous": rng.normal(size=600) + X.rare % 3,
}


@pytest.mark.parametrize("smooth", ["auto", 0.0, 7.5])
@pytest.mark.parametrize("kind", TARGETS)
def test_equal_to_scikit_learn_given_the_same_folds(kind, smooth):
    options = {"smooth": smooth, "cv": KFold(4, shuffle=True, random_state=1)}
    ours, theirs = TargetEncoder(**options), preprocessing.TargetEncoder(**options)
    y = TARGETS[kind]
    np.testing.assert_allclose(ours.fit_transform(X, y), theirs.fit_transform(X, y), atol=1e-12)
    new = pd.DataFrame({"text": ["a", "new", None], "rare": [5, -1, 7], "float": [0.5, 9, np.nan]})
    np.testing.assert_allclose(ours.transform(new), theirs.transform(new), atol=1e-12)
    assert ours.target_type_ == kind
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


def test_unique_identifiers_do_not_leak_the_target():
    table, y = {"id": [f"r{n}" for n in range(200)]}, [0, 1] * 100
    encoder = TargetEncoder()
    np.testing.assert_allclose(encoder.fit_transform(table, y), 0.5)
    np.testing.assert_allclose(encoder.transform(table).ravel(), y)


def test_a_rows_own_target_never_reaches_its_encoding():
    y = TARGETS["continuous"].to_numpy()
    changed = np.where(np.arange(600) == 17, 1e6, y)
    before, after = (TargetEncoder().fit_transform(X, target) for target in (y, changed))
    np.testing.assert_array_equal(before[17], after[17])
    assert not np.array_equal(before, after)


def test_rows_match_by_position_and_columns_by_name():
    table = pd.DataFrame({"a": ["x", "y", "x"], "b": [1, 1, 2]}, index=[7, 3, 9])
    encoder = TargetEncoder(smooth=0).fit(table, pd.Series([1.0, 5.0, 2.5]))
    found = encoder.transform({"b": [2.0, None], "other": [0, 0], "a": ["y", "x"]})
    np.testing.assert_allclose(found, [[5, 2.5], [1.75, 8.5 / 3]])


def test_it_works_inside_scikit_learn():
    y = X.text.isin(["a", "b", "c"])
    assert cross_val_score(make_pipeline(TargetEncoder(), LogisticRegression()), X, y).min() > 0.95
    encoder = clone(TargetEncoder(smooth=2)).set_output(transform="pandas").fit(X, y)
    restored = pickle.loads(pickle.dumps(encoder))
    pd.testing.assert_frame_equal(restored.transform(X), encoder.transform(X))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: TargetEncoder().fit(X, [0, 1]), "X has 600 rows, but y has 2"),
        (lambda: TargetEncoder().fit(X, ["a"] * 600), "y needs at least two classes"),
        (lambda: TargetEncoder().fit(X, X["float"]), "y is missing or infinite on"),
        (lambda: TargetEncoder(smooth=-1).fit(X, X.rare), "smooth must be at least 0"),
        (
            lambda: TargetEncoder(cv=ShuffleSplit()).fit_transform(X, X.rare),
            "each row exactly once",
        ),
        (
            lambda: TargetEncoder().fit(X, X.rare).transform(X.assign(text=1)),
            "was text in training",
        ),
    ],
)
def test_mistakes_are_explained(action, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        action()


def test_not_fitted():
    with pytest.raises(NotFittedError):
        TargetEncoder().transform(X)
