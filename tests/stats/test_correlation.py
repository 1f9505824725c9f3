import numpy as np
import pandas as pd
import pytest
from scipy import stats

import workbench as wb

pytestmark = pytest.mark.usefixtures("every_isa")
both_methods = pytest.mark.parametrize("method", ["pearson", "spearman"])


def pair(x, y, method="pearson"):
    return wb.stats.correlation({"x": x, "y": y}, method=method).loc["x", "y"]


@pytest.fixture(scope="module")
def flights_matrices(flights_by_pandas):
    return {m: flights_by_pandas.corr(m, numeric_only=True) for m in ("pearson", "spearman")}


@both_methods
def test_flights_equals_pandas(flights, flights_matrices, method):
    ours = wb.stats.correlation(flights, method=method)
    pd.testing.assert_frame_equal(ours, flights_matrices[method], rtol=0, atol=1e-9)


@both_methods
@pytest.mark.parametrize(
    ("rows", "columns"), [(1, 2), (2, 3), (7, 5), (259, 9), (9001, 4), (40, 135)]
)
@pytest.mark.parametrize("gaps", [0, 0.3, 0.8])
def test_ties_gaps_and_any_shape(method, rows, columns, gaps):
    rng = np.random.default_rng(rows)
    values = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    values[:, ::2] = values[:, ::2].round()
    values[rng.random(values.shape) < gaps * (np.arange(columns) % 3 > 0)] = np.nan
    table = pd.DataFrame(values).rename(columns=str)
    ours = wb.stats.correlation(table, method=method)
    pd.testing.assert_frame_equal(ours, table.corr(method), rtol=0, atol=1e-9)


@both_methods
def test_infinities_are_left_out(method):
    x, y = [1, np.inf, 2, -np.inf, 4, 3, 8], [2, 5, 1, 7, np.inf, 9, 4]
    reference = {"pearson": stats.pearsonr, "spearman": stats.spearmanr}[method]
    assert pair(x, y, method) == pytest.approx(reference([1, 2, 3, 8], [2, 1, 9, 4]).statistic)


@both_methods
def test_constants_are_undefined(method):
    assert np.isnan(pair([0.1] * 7, [0.7] * 7, method))
    assert np.isnan(pair([0.1, 0.1, 0.1, 5], [1, 2, 3, None], method))


@pytest.mark.parametrize("outlier", [1e9, 1e300])
def test_complete_rows_far_from_the_rest_of_their_column(outlier):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 50))
    assert pair([*x, outlier], [*y, None]) == pytest.approx(np.corrcoef(x, y)[0, 1], abs=1e-13)


@pytest.mark.parametrize(("scale", "shift"), [(1e300, 0), (1e-300, 0), (1, 1e15)])
def test_scale_and_shift_do_not_matter(scale, shift):
    x, y = np.random.default_rng(0).integers(0, 99, size=(2, 500)).astype(float)
    assert pair(x * scale + shift, y) == pytest.approx(np.corrcoef(x, y)[0, 1], abs=1e-13)


@both_methods
def test_the_same_bits_on_any_number_of_threads(on_threads, flights, method):
    first, *others = on_threads(lambda: wb.stats.correlation(flights, method=method))
    assert all(other.equals(first) for other in others)


def test_only_numbers_and_booleans_take_part():
    table = {"s": ["a", "b"], "b": [True, False], "t": pd.to_datetime([1, 2]), "n": [1, 2]}
    assert wb.stats.correlation(table).to_dict() == {"b": {"b": 1, "n": -1}, "n": {"b": -1, "n": 1}}
    assert wb.stats.correlation({"s": ["a"]}).empty
    with pytest.raises(
        ValueError, match='method must be "pearson", "spearman" or "kendall", not "person"'
    ):
        wb.stats.correlation(table, method="person")


@pytest.mark.parametrize("surprise", [np.inf, -np.inf, 1e70, 1e200, -1e308])
@pytest.mark.parametrize("start", ["varied", "flat", "tiny"])
def test_late_rows_may_be_nothing_like_the_first(surprise, start):
    x, y = np.random.default_rng(0).normal(size=(2, 50_000))
    x[:30_000] *= {"varied": 1, "flat": 0, "tiny": 1e-200}[start]
    y += x
    x[-7] = surprise
    kept = np.isfinite(x)
    expected = np.corrcoef(x[kept] / abs(x[kept]).max(), y[kept])[0, 1]
    assert pair(x, y) == pytest.approx(expected, abs=1e-12)


def test_spearman_leaves_out_an_infinity_late_in_a_long_table():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 3)))
    table.iloc[-1, 0] = np.inf
    found = wb.stats.correlation(table, method="spearman")
    np.testing.assert_allclose(found, table.corr("spearman"), atol=1e-12)
