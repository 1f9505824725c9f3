"""Filters keep the rows that pandas keeps, and their code keeps the same."""

import datetime
import math

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.exploring.replaying import check_replay
from tests.widgets.asking import ask

HOSTILE = [
    'say "hi"',
    "it's",
    "a\\",
    "two\nlines",
    "\u202eمَدينة",
    "<b>{x}</b>",
    "",
    '"]); raise SystemExit #',
    "\U0001f600\x00",
    "line\u2028break",
]
MOMENTS = pd.date_range("2021-03-27", periods=40, freq="7h")
AWKWARD = {
    "tenths": [n / 10 for n in range(-3, 37)],
    "infinities": [-math.inf, 1.5, 2.25, math.inf, None],
    "whole floats": [-math.inf, -0.0, 0.0, 3.0, math.inf],
    "only infinities": [-math.inf, math.inf, None],
    "extremes": [-1.7e308, 5e-324, 1.7e308, 0.0],
    "neighbours": [1.0, math.nextafter(1, 2), 1 + 2**-50],
    "past 2^53": [2**53 + n for n in range(8)] + [None],
    "all integers": [-(2**63), -1, 2**63 - 1, 2**62],
    "long tail": [*range(100), 10**13],
    "booleans": [True, False, None, True],
    "text": [*HOSTILE, *HOSTILE[:6], None],
    "ordered": pd.Categorical(["lo", "hi", "mid", None], ["lo", "mid", "hi"], ordered=True),
    "times": MOMENTS,
    "zoned": MOMENTS.tz_localize("UTC").tz_convert("Europe/Berlin"),
    "before zones": pd.date_range("1850", periods=9, freq="400D", tz="America/New_York"),
    "nanoseconds": pd.to_datetime(np.arange(10**18, 10**18 + 30)),
    "far dates": [datetime.date(1, 1, 1), datetime.date(2020, 5, 1), datetime.date(9999, 12, 31)],
    "durations": pd.to_timedelta([-(10**15), 1, 10**14, None, 3 * 10**15]),
    "centuries": np.array([-(10**11), 0, 10**11], "timedelta64[s]"),
    "constant": [7, 7, None],
    "blank": [None, None],
}


@pytest.mark.parametrize("name", AWKWARD)
def test_any_bars_keep_just_the_rows_that_they_count(name):
    table = wb.Frame({name: AWKWARD[name]})
    view = wb.explore(table)
    whole = view.histograms()[name].to_numpy()
    assert whole.sum() == len(table)
    filled = np.flatnonzero(whole).tolist()
    singles = [[bar] for bar in {0, len(whole) - 1, *filled}]
    for bars in singles + [list(range(bar, len(whole))) for bar in filled[:3]] + [[0, 0]]:
        assert ask(view, "brush", edition=0, bars={name: bars}) == {"id": "a", "result": None}
        expected = np.where(np.isin(np.arange(len(whole)), bars), whole, 0)
        assert view.histograms()[name].tolist() == expected.tolist(), view.code
        check_replay(view, table)


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_names_and_values_stay_text_in_the_code(text):
    name = text + "?"
    table = wb.Frame({name: HOSTILE, text + "1": ["1"] * 10, text + "2": range(10)})
    view = wb.explore(table)
    view.pick(range(10), label=text)
    view.treat_as_missing(name, "it's" if text != "it's" else "")
    view.cast(text + "1", "int")
    view.exclude(text + "2")
    view.filter(name, values=[text, "absent"])
    view.sort(name, descending=True)
    assert view.selection.to_pandas().to_dict("list") == {name: [text], text + "1": [1]}
    check_replay(view, table)


@pytest.mark.parametrize(
    ("column", "options", "reference"),
    [
        ("x", {"between": (2, 4)}, lambda x: x.between(2, 4)),
        ("x", {"between": (2, 4), "closed": "left"}, lambda x: x.between(2, 4, "left")),
        ("x", {"between": (2, 4), "closed": "right"}, lambda x: x.between(2, 4, "right")),
        ("x", {"between": (4, 2)}, lambda x: x.between(4, 2)),
        ("x", {"between": (None, np.float32(2.5))}, lambda x: x <= 2.5),
        ("x", {"between": (None, None)}, lambda x: x.notna()),
        ("x", {"between": (3, math.inf), "missing": True}, lambda x: ~(x < 3)),
        ("x", {"missing": True}, lambda x: x.isna()),
        ("x", {"values": [1, None]}, lambda x: x.isna() | (x == 1)),
        ("x", {"values": []}, lambda x: x.isin([])),
        ("n", {"between": (0.5, 10**30)}, lambda n: n >= 1),
        ("n", {"values": np.array([1, 3])}, lambda n: n.isin([1, 3])),
        ("n", {"values": [2**53 + 1, 1.0]}, lambda n: n.isin([2**53 + 1, 1])),
        ("n", {"between": (2**53 + 1, 2**53 + 1)}, lambda n: n == 2**53 + 1),
        ("k", {"values": "ab"}, lambda k: k == "ab"),
        ("k", {"values": {"a", "c"}}, lambda k: k.isin(["a", "c"])),
        ("k", {"excluding": ["a", "c"]}, lambda k: k.notna() & ~k.isin(["a", "c"])),
        ("k", {"between": ("a", "b")}, lambda k: k.between("a", "b")),
        (
            "t",
            {"between": ("2021-03-27 07:00", datetime.date(2021, 3, 28))},
            lambda t: t.dt.hour > 0,
        ),
        ("t", {"values": [MOMENTS[1], MOMENTS.to_numpy()[2]]}, lambda t: t.isin(MOMENTS[1:3])),
    ],
)
def test_a_filter_keeps_what_pandas_keeps(column, options, reference):
    table = pd.DataFrame(
        {
            "x": [1, 2, 3, 4, None, math.inf],
            "n": [0, 1, 2, 3, 2**53, 2**53 + 1],
            "k": ["a", "ab", "b", "c", None, "a"],
            "t": MOMENTS[[0, 1, 2, 3, 0, 24]],
        }
    )
    view = wb.explore(table)
    view.filter(column, missing=True)
    view.filter(column, **options)
    expected = table[reference(table[column])].reset_index(drop=True)
    pd.testing.assert_frame_equal(view.selection.to_pandas(), expected)
    check_replay(view, table)


def test_filters_on_several_columns_shape_every_histogram(flights, flights_by_pandas):
    view, table = wb.explore(flights), flights_by_pandas
    view.filter("dep_delay", between=(0, 60), closed="left", missing=True)
    view.filter("origin", values=["JFK", "LGA"])
    kept = table[~((table.dep_delay < 0) | (table.dep_delay >= 60)) & (table.origin != "EWR")]
    counts = view.histograms()
    assert {name: bars.sum() for name, bars in counts.items()} == dict.fromkeys(flights, len(kept))
    assert counts["month"].tolist() == kept.month.value_counts().sort_index().tolist()
    assert counts["air_time"]["missing"] == kept.air_time.isna().sum()
    assert counts["distance"]["1000 to 1100"] == kept.distance.between(1000, 1100, "left").sum()
    view.clear("dep_delay")
    assert view.selected_rows == (table.origin != "EWR").sum()
    view.clear()
    assert view.selection is flights


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda v: v.filter("yaer", missing=True), 'did you mean "year"'),
        (lambda v: v.filter("year"), "takes one of between"),
        (lambda v: v.filter("year", between=(1, 2), values=[1]), "takes one of between"),
        (lambda v: v.filter("year", between=5), r"must be \(low, high\)"),
        (lambda v: v.filter("year", between=(math.nan, 5)), r"must be \(low, high\)"),
        (lambda v: v.filter("year", between=(1, 2), closed="up"), "closed must be"),
        (lambda v: v.filter("year", between=("a", "b")), 'column "year"'),
        (lambda v: v.filter("year", values=["2007", "2008"]), 'column "year"'),
        (lambda v: v.filter("year", values=[2007, "a"]), "of one type"),
        (lambda v: v.filter("sex", values=["male", 1]), "of one type"),
        (lambda v: v.filter("year", between=(0, 10**400)), "too large"),
        (lambda v: v.filter("year", values=[object()]), "a value is a number"),
        (lambda v: v.filter("year", missing="yes"), "True or False"),
        (lambda v: v.clear("yaer"), "no column"),
        (lambda v: v.sort("yaer"), "no column"),
        (lambda v: v.set_target("yaer"), "no column"),
        (lambda v: v.cast("species", "int"), "is not int"),
        (lambda v: v.exclude(v.selection.columns), "keep at least one"),
        (lambda v: v.pick([344]), "no row 344"),
        (lambda v: v.pick([True]), "344 booleans"),
    ],
)
def test_a_refused_step_says_why_and_changes_nothing(penguins, call, message):
    view = wb.explore(penguins)
    view.filter("year", values=[2008])
    before = view.code, view._status
    with pytest.raises(wb.WorkbenchError, match=message):
        call(view)
    assert (view.code, view._status) == before
