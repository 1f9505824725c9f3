import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import workbench as wb

pytestmark = [
    pytest.mark.usefixtures("every_isa"),
    pytest.mark.filterwarnings("ignore::scipy.stats.ConstantInputWarning"),
]
SCIPY = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}


def ragged(rows, columns=5):
    rng = np.random.default_rng(rows)
    values = rng.normal(size=(rows, columns)) + 0.1 * rng.normal(size=(rows, 1))
    values[:, ::2] = values[:, ::2].round()
    values[rng.random(values.shape) < 0.2 * (np.arange(columns) % 3 > 0)] = np.nan
    values[0, 1] = np.inf
    return pd.DataFrame(values).rename(columns=str)


@pytest.mark.parametrize("method", SCIPY)
@pytest.mark.parametrize("rows", [14, 33, 60, 700, 70_001])
def test_coefficients_counts_and_p_values_equal_scipy(method, rows):
    table = ragged(rows)
    ours = wb.stats.correlation_test(table, method=method)
    for x, y in itertools.permutations(table, 2):
        complete = table[np.isfinite(table[[x, y]]).all(axis=1)]
        coefficient, p_value = SCIPY[method](complete[x], complete[y])
        assert ours.pairs.loc[x, y] == len(complete)
        assert ours.coefficient.loc[x, y] == pytest.approx(coefficient, abs=1e-12)
        assert ours.p_value.loc[x, y] == pytest.approx(p_value, rel=1e-7)


cells = st.none() | st.integers(-3, 3) | st.integers(-(2**40), 2**40)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=70))
def test_kendall_equals_scipy_on_any_pairs(rows):
    table = pd.DataFrame(rows, columns=["x", "y"], dtype=float)
    complete = table.dropna()
    expected = stats.kendalltau(complete.x, complete.y)[0] if len(complete) > 1 else np.nan
    ours = wb.stats.correlation(table, method="kendall").loc["x", "y"]
    assert ours == pytest.approx(expected, abs=1e-12, nan_ok=True)


def test_kendall_tells_apart_integers_that_floats_cannot():
    table = {"x": [2**60, 2**60 + 1, 2**60 + 2], "y": [3, 2, 1]}
    assert wb.stats.correlation(table, method="kendall").loc["x", "y"] == -1


def test_kendall_does_not_depend_on_threads(on_threads):
    first, *others = on_threads(lambda: wb.stats.correlation(ragged(5000), method="kendall"))
    assert all(first.equals(other) for other in others)


@pytest.mark.parametrize("method", SCIPY)
def test_a_constant_or_an_empty_column_has_no_p_value(method):
    table = pd.DataFrame({"x": [1, 2, 3, 4], "flat": 1, "none": np.nan})
    test = wb.stats.correlation_test(table, method=method)
    assert test.p_value.loc["x", ["flat", "none"]].isna().all()
    assert test.pairs.loc["x"].tolist() == [4, 4, 0]
