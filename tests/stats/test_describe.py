import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb

FIGURES = ["mean", "std", "min", "q25", "median", "q75", "max", "skew", "kurtosis"]


def by_pandas(values):
    series = pd.Series(values).astype(float)
    series = series[np.isfinite(series)]
    quantiles = series.quantile([0, 0.25, 0.5, 0.75, 1])
    return [series.mean(), series.std(), *quantiles, series.skew(), series.kurt()]


def one(values):
    return wb.stats.describe({"x": values}).loc["x"]


def test_flights_equals_pandas(flights, flights_by_pandas):
    ours = wb.stats.describe(flights)
    assert ours["count"].equals(flights_by_pandas.count())
    assert ours["distinct"].equals(flights_by_pandas.nunique())
    assert ours["missing"].equals(flights_by_pandas.isna().sum())
    numeric = flights_by_pandas.select_dtypes(["number", "boolean"])
    assert numeric.shape[1] == 15
    for name in numeric:
        found = ours.loc[name, FIGURES].astype(float)
        np.testing.assert_allclose(found, by_pandas(numeric[name]), rtol=1e-9, err_msg=name)
    assert ours.loc[["carrier", "time_hour"], FIGURES].isna().all(axis=None)


cell = st.integers(-50, 50).map(lambda n: n / 4) | st.sampled_from([math.nan, math.inf, -math.inf])


@given(st.lists(cell, min_size=1, max_size=60))
def test_small_columns_with_gaps_and_infinities(values):
    found = one(np.array(values))
    np.testing.assert_allclose(
        found[FIGURES].astype(float), by_pandas(values), rtol=1e-9, atol=1e-9
    )
    assert found["infinite"] == sum(map(math.isinf, values))
    assert found["missing"] == sum(map(math.isnan, values))
    assert found["distinct"] == pd.Series(values).nunique()


@pytest.mark.parametrize("rows", [25, 1000, 70_001])
@pytest.mark.parametrize("kind", ["normal", "lognormal", "clustered", "wide integers", "sorted"])
def test_exact_quantiles_of_any_distribution(kind, rows):
    rng = np.random.default_rng(rows)
    values = {
        "normal": rng.normal(size=rows),
        "lognormal": rng.lognormal(sigma=9, size=rows) * rng.choice([-1, 1], rows),
        "clustered": np.append(1 + rng.integers(0, 99, rows) * 2.0**-40, 1e9),
        "wide integers": rng.integers(-(2**52), 2**52, rows),
        "sorted": np.sort(rng.random(rows))[::-1],
    }[kind]
    found = one(values)
    np.testing.assert_allclose(found[FIGURES].astype(float), by_pandas(values), rtol=1e-9)
    assert found["distinct"] == len(np.unique(values))


def test_extreme_magnitudes():
    for scale in (1e-300, 1e300):
        assert one([scale, 2 * scale, 3 * scale])["std"] == pytest.approx(scale, rel=1e-14, abs=0)
    assert one([-1.7e308, 1.7e308])["median"] == 0
    assert one([1e16, 1.0, -1e16])["mean"] == pytest.approx(1 / 3, rel=1e-15)
    assert one([2**62 + 1, 2**62 + 2, 2**62 + 3])[["distinct", "std"]].tolist() == [3, 1]
    assert one([0.1] * 7)[["mean", "std"]].tolist() == [0.1, 0]
    assert one([0.0, -0.0])["distinct"] == 1


def test_nist(reference_data):
    folder = reference_data / "nist"
    certified = json.loads((folder / "certified.json").read_text())
    for name in ("Lew", "Michelso", "NumAcc1", "NumAcc3"):
        entry = certified[name + ".dat"]
        values = np.loadtxt(folder / f"{name}.dat", skiprows=entry["first_data_line"] - 1)
        found = one(values)
        assert found["mean"] == pytest.approx(entry["mean"], rel=1e-14)
        # NumAcc3's values are not exact in float64, which limits its deviation to 3.5e-10.
        assert found["std"] == pytest.approx(
            entry["std"], rel=4e-10 if name == "NumAcc3" else 1e-13
        )


@pytest.mark.parametrize("table", [{}, pd.DataFrame()])
@pytest.mark.parametrize(
    "function", [wb.stats.describe, wb.stats.correlation, wb.profile, wb.explore]
)
def test_an_empty_table_is_one_clear_error(function, table):
    with pytest.raises(wb.errors.InvalidValueError, match=r"^the table is empty: it has no "):
        function(table)


def test_zeros_outliers_top_values_lengths_and_ranges_equal_pandas(flights, flights_by_pandas):
    ours = wb.stats.describe(flights)
    for name, column in flights_by_pandas.items():
        counts, row = column.value_counts(), ours.loc[name]
        assert (row.top, row.top_count) == (
            counts[counts == counts.max()].index.min(),
            counts.max(),
        )
        if row.type in ("int", "float"):
            low, high = column.quantile([0.25, 0.75])
            inside = column.between(low - 1.5 * (high - low), high + 1.5 * (high - low))
            assert (row.zeros, row.outliers) == ((column == 0).sum(), column.count() - inside.sum())
        elif row.type == "text":
            lengths = column.str.len().agg(["min", "mean", "max"]).tolist()
            assert [row.min_length, row.mean_length, row.max_length] == pytest.approx(lengths)
        elif row.type == "datetime":
            assert (row.earliest, row.latest) == (column.min(), column.max())


def test_text_length_counts_characters():
    row = wb.stats.describe({"t": ["é😀", "", None]}).loc["t"]
    assert (row.min_length, row.mean_length, row.max_length) == (0, 1, 2)
