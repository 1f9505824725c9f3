import datetime as dt
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import workbench as wb


def counts(values, **options):
    return wb.stats.histogram({"x": values}, "x", **options)["count"].to_dict()


def assert_bins_hold_their_rows(values):
    bins = wb.stats.histogram({"x": values}, "x")
    assert bins["count"].sum() == len(values)
    assert len(bins) <= 64
    present = [value for value in values if not pd.isna(value)]
    for item in bins[~bins.kind.isin(["missing", "other"])].itertuples():
        if item.kind == "value":
            inside = [value for value in present if value == item.low]
        else:
            inside = [
                value
                for value in present
                if (item.low is None or value >= item.low)
                and (item.high is None or value < item.high)
            ]
        assert item.count == len(inside), item


@given(
    st.lists(st.floats(), min_size=1)
    | st.lists(st.floats(-5, 5), min_size=1)
    | st.lists(st.none() | st.integers(-(2**63), 2**63 - 1), min_size=1)
    | st.lists(st.integers(2**63 - 90, 2**63 - 1), min_size=1)
    | st.lists(
        st.none() | st.datetimes(dt.datetime(999, 1, 1), dt.datetime(8999, 1, 1)), min_size=1
    )
    | st.lists(st.timedeltas(pd.Timedelta(days=-9999), pd.Timedelta(days=9999)), min_size=1)
    | st.lists(st.none() | st.booleans(), min_size=1)
    | st.lists(st.none() | st.text("abc", max_size=3), min_size=1)
)
def test_every_row_is_in_the_right_bin(values):
    assert_bins_hold_their_rows(values)


def test_flights_agrees_with_numpy(flights, flights_by_pandas):
    bins = wb.stats.histogram(flights, "dep_delay")
    inner = bins[bins.kind == "range"]
    edges = [*inner.low, inner.high.iloc[-1] - 0.5]
    assert (
        inner["count"].tolist()
        == np.histogram(flights_by_pandas.dep_delay.dropna(), edges)[0].tolist()
    )
    assert bins.loc["≥ 200", "count"] == (flights_by_pandas.dep_delay >= 200).sum()
    assert bins.loc["missing", "count"] == 8255


def test_small_integer_ranges_get_a_bin_per_value(flights, flights_by_pandas):
    expected = flights_by_pandas.month.value_counts().sort_index().rename(str).to_dict()
    assert counts(flights["month"]) == counts(flights["month"] * 1.0) == expected


def test_wild_values_go_to_an_overflow_bin():
    assert counts([1, 2, math.inf]) == {"1": 1, "2": 1, "≥ 3": 1}
    found = counts([*range(8), 1e13])
    assert max(found.values()) == 1
    assert list(found)[-1].startswith("≥")


def test_text_shows_its_commonest_values(flights, flights_by_pandas):
    found = counts(flights["tailnum"])
    expected = flights_by_pandas.tailnum.value_counts()
    assert list(found.values())[:8] == expected.iloc[:8].tolist()
    assert list(found.items())[8:] == [("4,035 others", expected.iloc[8:].sum()), ("missing", 2512)]


def test_own_edges_are_closed_on_the_left():
    assert counts([0, 1, 2, 3], edges=[1, 2.5, 3]) == {
        "< 1": 1,
        "1 to 2.5": 2,
        "2.5 to 3": 0,
        "≥ 3": 1,
    }
    with pytest.raises(ValueError, match="edges must increase"):
        counts([1], edges=[2, 1])


def test_target_rates_and_means_with_intervals(flights, flights_by_pandas):
    groups = flights_by_pandas.groupby("origin")
    rates = wb.stats.histogram(flights, "origin", target="late").loc["JFK"]
    late = groups.get_group("JFK").late.dropna()
    interval = stats.binomtest(int(late.sum()), len(late)).proportion_ci(method="wilson")
    assert rates.iloc[-3:].tolist() == pytest.approx([late.mean(), *interval], rel=1e-9)

    means = wb.stats.histogram(flights, "origin", target="air_time").loc["LGA"]
    minutes = groups.get_group("LGA").air_time.dropna()
    interval = stats.norm.interval(0.95, minutes.mean(), minutes.sem())
    assert means.iloc[-3:].tolist() == pytest.approx([minutes.mean(), *interval], rel=1e-9)


def test_two_dimensions_equal_numpy_on_given_edges():
    x, y = np.random.default_rng(0).random((2, 5000))
    across, down = [0, 0.1, 0.5, 1], [0, 0.7, 1]
    ours = wb.stats.histogram2d({"x": x, "y": y}, "x", "y", x_edges=across, y_edges=down)
    np.testing.assert_array_equal(ours, np.histogram2d(y, x, [down, across])[0])


@pytest.mark.parametrize(("x", "y"), [("dep_delay", "tailnum"), ("time_hour", "late")])
def test_the_margins_of_two_dimensions_are_the_histograms(flights, x, y):
    grid = wb.stats.histogram2d(flights, x, y)
    for name, margin in [(x, grid.sum()), (y, grid.sum(axis=1))]:
        assert margin.to_dict() == wb.stats.histogram(flights, name)["count"].to_dict()
