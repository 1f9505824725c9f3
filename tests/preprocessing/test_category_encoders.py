import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.preprocessing
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from workbench.errors import WorkbenchError
from workbench.preprocessing import FrequencyEncoder, OneHotEncoder, OrdinalEncoder

ENCODERS = [FrequencyEncoder, OneHotEncoder, OrdinalEncoder]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    letters = rng.choice(list("abcdefg"), 500, p=np.arange(1, 8) ** 2 / 140)
    return pd.DataFrame({"letter": letters, "code": rng.geometric(0.4, 500).clip(max=5)})


@pytest.mark.parametrize(
    "options", [{}, {"min_frequency": 40}, {"min_frequency": 0.1}, {"max_categories": 3}]
)
def test_one_hot_equals_scikit_learn(table, options):
    theirs = sklearn.preprocessing.OneHotEncoder(sparse_output=False, **options).fit(table)
    ours = OneHotEncoder(**options).fit(table)
    np.testing.assert_array_equal(ours.transform(table), theirs.transform(table))
    names = [name.removesuffix("_sklearn") for name in theirs.get_feature_names_out()]
    assert ours.get_feature_names_out().tolist() == names


def test_an_unseen_category_is_all_zeros_and_missing_has_a_column():
    encoder = OneHotEncoder().fit({"c": ["red", "blue", None]})
    encoded = encoder.transform({"c": ["blue", "teal", None]})
    assert encoded.tolist() == [[1, 0, 0], [0, 0, 0], [0, 0, 1]]


def test_one_hot_names_are_unique():
    table = {"a": ["b_c", "missing", None], "a_b": ["c", "c", "c"]}
    encoder = OneHotEncoder().fit(table)
    assert len(set(encoder.get_feature_names_out())) == encoder.transform(table).shape[1] == 4


def test_one_hot_refuses_an_identifier_and_says_what_to_do():
    with pytest.raises(WorkbenchError, match=r"id.*max_categories"):
        OneHotEncoder().fit({"id": np.arange(20_000).astype(str)})


def test_frequencies_equal_pandas(table):
    expected = table.apply(lambda column: column.map(column.value_counts()))
    np.testing.assert_array_equal(FrequencyEncoder(normalize=False).fit_transform(table), expected)
    np.testing.assert_allclose(FrequencyEncoder().fit_transform(table), expected / len(table))


def test_ordinals_equal_scikit_learn(table):
    expected = sklearn.preprocessing.OrdinalEncoder().fit_transform(table)
    np.testing.assert_array_equal(OrdinalEncoder().fit_transform(table), expected)


def test_ordinals_follow_an_ordered_categorical():
    sizes = pd.DataFrame({"size": pd.Categorical(list("LSM"), list("SML"), ordered=True)})
    encoder = OrdinalEncoder(unknown_value=9, missing_value=-2).fit(sizes)
    assert encoder.transform({"size": ["S", "L", "XL", None]}).ravel().tolist() == [0, 2, 9, -2]


@pytest.mark.parametrize(("given", "fault"), [(["S"], "lack"), (["S", "L", "S"], "repeat")])
def test_bad_ordinal_categories(given, fault):
    with pytest.raises(WorkbenchError, match=fault):
        OrdinalEncoder(categories={"size": given}).fit({"size": ["S", "L"]})


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_column_that_is_all_missing(encoder):
    fitted = encoder().fit({"c": [None, None], "d": ["a", "b"]})
    encoded = fitted.transform({"c": [None], "d": [None]})
    assert encoded.shape == (1, len(fitted.get_feature_names_out()))


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_pickled_pipeline_finds_columns_by_name(table, encoder):
    model = make_pipeline(encoder(), LogisticRegression(C=1e4)).fit(table, table.letter == "g")
    reopened = pickle.loads(pickle.dumps(model))
    assert reopened.score(table[["code", "letter"]], table.letter == "g") == 1
