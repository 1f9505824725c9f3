from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sklearn.preprocessing

import workbench as wb
from workbench import preprocessing
from workbench.preprocessing import MinMaxScaler, QuantileTransformer, RobustScaler, StandardScaler

SCALERS = [StandardScaler, MinMaxScaler, RobustScaler, QuantileTransformer]

SETTINGS = [
    ("StandardScaler", {}),
    ("StandardScaler", {"with_mean": False}),
    ("StandardScaler", {"with_std": False}),
    ("MinMaxScaler", {}),
    ("MinMaxScaler", {"feature_range": (-2, 3), "clip": True}),
    ("RobustScaler", {}),
    ("RobustScaler", {"quantile_range": (10, 80), "unit_variance": True, "with_centering": False}),
    ("RobustScaler", {"with_scaling": False}),
    ("QuantileTransformer", {}),
    ("QuantileTransformer", {"n_quantiles": 37, "output_distribution": "normal"}),
]


def sample(rows, seed=0):
    """Smooth, skewed, tied, constant and gappy columns."""
    rng = np.random.default_rng(seed)
    gappy = np.where(np.arange(rows) % 3 == 1, np.nan, rng.normal(size=rows))
    columns = [rng.normal(9, 3, rows), rng.lognormal(size=rows), rng.poisson(2, rows), gappy]
    return np.column_stack([*columns, np.full(rows, 0.1)])


@pytest.mark.filterwarnings("ignore:n_quantiles")
@pytest.mark.parametrize("rows", [2, 129, 9001])
@pytest.mark.parametrize(("name", "options"), SETTINGS)
def test_results_and_what_was_learned_equal_scikit_learn(name, options, rows):
    X, new = sample(rows), sample(200, seed=1)
    every_row = {"subsample": None} if name == "QuantileTransformer" else {}
    theirs = getattr(sklearn.preprocessing, name)(**options, **every_row).fit(X)
    ours = getattr(preprocessing, name)(**options).fit(X)
    for table in (X, new):
        expected = theirs.transform(table)
        np.testing.assert_allclose(ours.transform(table), expected, rtol=1e-9, atol=1e-12)
        back = theirs.inverse_transform(expected)
        np.testing.assert_allclose(ours.inverse_transform(expected), back, rtol=1e-9, atol=1e-12)
    for learned in {name for name in vars(ours) if name.endswith("_")} & set(vars(theirs)):
        if getattr(theirs, learned) is not None:
            np.testing.assert_allclose(getattr(ours, learned), getattr(theirs, learned), atol=1e-12)


@pytest.mark.parametrize("scaler", SCALERS)
def test_every_layout_and_thread_count_gives_the_same_bits(scaler, on_threads):
    X = np.tile(sample(8300), 14)
    X.flags.writeable = False
    expected, *others = on_threads(lambda: scaler().fit_transform(X))
    assert all(other.tobytes() == expected.tobytes() for other in others)
    backwards = np.ascontiguousarray(X[::-1, ::-1])[::-1, ::-1]
    for table in (
        X,
        np.asfortranarray(X),
        backwards,
        X.astype(">f8"),
        pd.DataFrame(X),
        wb.Frame(X),
    ):
        np.testing.assert_array_equal(scaler().fit_transform(table), expected)


@pytest.mark.parametrize("scaler", SCALERS)
def test_integers_booleans_nullable_and_masked_values_are_numbers(scaler):
    expected = scaler().fit_transform(np.array([[1, 1], [np.nan, 0], [4, 1], [9, 0]]))
    table = pd.DataFrame({"n": pd.array([1, None, 4, 9], "Int64"), "b": [True, False] * 2})
    masked = np.ma.masked_equal([[1, 1], [-1, 0], [4, 1], [9, 0]], -1)
    for given in (table, masked):
        np.testing.assert_array_equal(scaler().fit_transform(given), expected)


def test_values_close_together_far_from_zero_keep_their_digits(every_isa):
    x = 1e12 + np.random.default_rng(0).normal(size=3000)
    mean = sum(map(Fraction, x)) / len(x)
    variance = sum((Fraction(value) - mean) ** 2 for value in x) / len(x)
    scaler = StandardScaler().fit(x[:, None])
    assert scaler.mean_[0] == float(mean)
    assert scaler.var_[0] == pytest.approx(float(variance), rel=1e-14)


@pytest.mark.parametrize("size", [2.0**-900, 2.0**1023])
@pytest.mark.parametrize("scaler", SCALERS)
def test_the_unit_does_not_matter(scaler, size):
    x = np.array([[-1.9], [-0.3], [0.1], [0.5], [1.9]])
    fitted = scaler().fit(x * size)
    np.testing.assert_allclose(fitted.transform(x * size), scaler().fit_transform(x), atol=1e-15)
    np.testing.assert_allclose(fitted.inverse_transform(fitted.transform(x * size)), x * size)


def test_weights_count_as_repeats(every_isa):
    X, weights = sample(300), np.arange(300) % 4
    ours = StandardScaler().fit(X, sample_weight=weights)
    repeated = np.repeat(X, weights, axis=0)
    np.testing.assert_allclose(ours.mean_, np.nanmean(repeated, axis=0))
    np.testing.assert_allclose(ours.var_, np.nanvar(repeated, axis=0), atol=1e-20)


@pytest.mark.parametrize("scaler", [StandardScaler, MinMaxScaler])
def test_fitting_in_pieces_equals_fitting_at_once(scaler):
    X, pieces = sample(500)[1:], scaler()
    for piece in np.split(X, [1, 3, 4, 200]):
        pieces.partial_fit(piece)
    np.testing.assert_allclose(pieces.transform(X), scaler().fit_transform(X), atol=1e-12)


@pytest.mark.parametrize("scaler", SCALERS)
def test_a_column_with_no_values_and_a_table_with_no_rows(scaler):
    fitted = scaler().fit({"gap": [None, None], "x": [1, 2]})
    assert np.isnan(fitted.transform({"gap": [3], "x": [1]})).tolist() == [[True, False]]
    assert fitted.transform(np.empty((0, 2))).shape == (0, 2)


@pytest.mark.parametrize("scaler", SCALERS)
def test_infinity_is_named(scaler):
    good = pd.DataFrame({"a": [1.0, 2.0], "b": [1.0, 2.0]})
    for action in (scaler().fit, scaler().fit(good).transform):
        with pytest.raises(wb.errors.InvalidValueError, match='column "b" holds infinity'):
            action(good.assign(b=[1, -np.inf]))


@pytest.mark.parametrize(
    ("scaler", "arguments", "message"),
    [
        (MinMaxScaler((1, 1)), {}, r"feature_range must be two .* not \(1, 1\)"),
        (MinMaxScaler("01"), {}, "feature_range must be two"),
        (RobustScaler(quantile_range=(5, 105)), {}, "from 0 to 100"),
        (RobustScaler(quantile_range=(0, 50), unit_variance=True), {}, "strictly between"),
        (QuantileTransformer(n_quantiles=1), {}, "n_quantiles must be at least 2"),
        (StandardScaler(with_mean="no"), {}, 'with_mean must be True or False, not "no"'),
        (QuantileTransformer(output_distribution="gauss"), {}, '"uniform" or "normal"'),
        (StandardScaler(), {"sample_weight": [1, -2]}, "not negative, not -2"),
        (StandardScaler(), {"sample_weight": [1, "heavy"]}, "a number for each of 2 rows"),
    ],
)
def test_mistakes_are_explained(scaler, arguments, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        scaler.fit([[1], [2]], **arguments)
