import numpy as np
import pandas as pd
import pytest
import sklearn.impute

import workbench as wb
from workbench.preprocessing import SimpleImputer

MIXED = pd.DataFrame(
    {
        "c": ["b", "a", None, "b"],
        "x": [1, None, 2, 6],
        "t": pd.to_datetime(["2021-01-02", None, "2021-01-01", "2021-01-03"]),
    },
    index=[9, 7, 5, 3],
)


@pytest.mark.parametrize("rows", [6, 9001])
@pytest.mark.parametrize("strategy", ["mean", "median", "most_frequent", "constant"])
def test_numbers_and_names_equal_scikit_learn(strategy, rows):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 4)).round(1)
    table = pd.DataFrame(values, columns=list("abcd")).mask(
        rng.random((rows, 4)) < [0.3, 0, 1, 0.6]
    )
    options = {"strategy": strategy, "fill_value": -7, "add_indicator": True}
    theirs = sklearn.impute.SimpleImputer(**options, keep_empty_features=True).fit(table)
    ours = SimpleImputer(**options).fit(table)
    new = table.assign(b=np.nan)
    np.testing.assert_allclose(ours.transform(new), theirs.transform(new), atol=1e-14)
    np.testing.assert_allclose(ours.statistics_, theirs.statistics_.astype(float), atol=1e-14)
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()


def test_values_that_are_present_keep_their_bits():
    x = np.array([[-0.0], [5e-324], [1.7e308], [1.7e308]])
    assert SimpleImputer().fit_transform(x).tobytes() == x.tobytes()


def test_text_and_times_get_their_commonest_value():
    found = SimpleImputer(add_indicator=True).fit_transform(MIXED)
    expected = MIXED.fillna({"c": "b", "x": 3, "t": pd.Timestamp("2021-01-01")})
    expected = expected.join(MIXED.isna().astype(float).add_prefix("missingindicator_"))
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


@pytest.mark.parametrize("strategy", ["most_frequent", "constant"])
def test_an_array_of_objects_equals_scikit_learn(strategy):
    X = np.array([["b", "y"], ["a", np.nan], [np.nan, "z"], ["b", "x"]], object)
    expected = sklearn.impute.SimpleImputer(strategy=strategy).fit_transform(X)
    np.testing.assert_array_equal(SimpleImputer(strategy=strategy).fit_transform(X), expected)


def test_a_categorical_keeps_new_categories_and_a_constant_that_is_not_among_its_own():
    sizes = pd.DataFrame({"size": pd.Categorical(["S", None], ["S", "L"])})
    assert SimpleImputer(strategy="constant").fit_transform(sizes)["size"][1] == "missing_value"
    found = SimpleImputer().fit(sizes).transform({"size": ["XL", None]})
    assert found["size"].tolist() == ["XL", "S"]


def test_a_frame_of_text_goes_on_to_an_encoder():
    filled = SimpleImputer().fit_transform(wb.Frame(MIXED[["c"]]))
    assert wb.preprocessing.OneHotEncoder().fit_transform(filled).sum(axis=0).tolist() == [1, 3]


@pytest.mark.parametrize(
    ("options", "columns", "message"),
    [
        ({"strategy": "mode"}, ["x"], 'strategy must be "mean"'),
        ({"strategy": "constant", "fill_value": "?"}, ["c", "x"], 'cannot fill the numbers of "x"'),
        ({"strategy": "constant", "fill_value": 0}, ["c"], 'column "c": cannot mix'),
        ({"strategy": "constant"}, ["t"], 'column "t": times have no default'),
    ],
)
def test_mistakes_are_explained(options, columns, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        SimpleImputer(**options).fit(MIXED[columns])


def test_times_that_are_present_keep_their_fractions():
    imputer = SimpleImputer().fit({"t": pd.to_datetime(["2020-01-01"]).as_unit("s")})
    fine = pd.Timestamp("2021-01-01 00:00:00.5")
    assert imputer.transform({"t": [fine, None]}).t.tolist() == [fine, pd.Timestamp("2020-01-01")]
