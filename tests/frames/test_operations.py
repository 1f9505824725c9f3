"""Table operations on seeded random tables, against Polars and pandas."""

import datetime as dt
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import workbench as wb

CELLS = {
    "i": (st.integers(-2, 2) | st.sampled_from([2**53, 2**53 + 1]), pl.Int64),
    "f": (st.integers(-4, 4).map(lambda n: n / 2), pl.Float64),
    "s": (st.sampled_from(["", "a", "B", "ab", "é", "a long piece of text"]), pl.String),
    "b": (st.booleans(), pl.Boolean),
    "t": (
        st.integers(-2, 2).map(lambda n: dt.datetime(1970, 1, 1) + dt.timedelta(n)),
        pl.Datetime("us"),
    ),
}
rows = st.tuples(*(st.none() | cell for cell, _ in CELLS.values()))
schema = {name: kind for name, (_, kind) in CELLS.items()}
tables = st.lists(rows, max_size=70).map(lambda data: pl.DataFrame(data, schema, orient="row"))
keys = st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=3, unique=True)


def check(frame, expected, **options):
    assert_frame_equal(pl.DataFrame(frame), expected, check_dtypes=False, **options)


@given(tables, keys, st.lists(st.booleans(), min_size=3, max_size=3))
def test_sort(table, by, descending):
    descending = descending[: len(by)]
    expected = table.sort(by, descending=descending, nulls_last=True, maintain_order=True)
    check(wb.Frame(table).sort(by, descending=descending), expected)


@given(tables, keys)
def test_distinct_duplicates_and_value_counts(table, by):
    frame = wb.Frame(table)
    check(frame.distinct(by), table.unique(by, keep="first", maintain_order=True))
    check(frame.duplicates(by), table.filter(~pl.struct(by).is_first_distinct()))
    counts = table.group_by(by).len("count").sort(by, nulls_last=True)
    check(frame.value_counts(by), counts.sort("count", descending=True, maintain_order=True))
    check(frame.drop_missing(by), table.drop_nulls(by))


@pytest.mark.parametrize("how", ["inner", "left", "outer", "semi", "anti"])
@given(tables, tables, keys)
def test_join(how, left, right, on):
    options = {"how": "full", "coalesce": True} if how == "outer" else {"how": how}
    expected = left.join(right, on=on, maintain_order="left_right", **options)
    check(wb.Frame(left).join(right, on=on, how=how), expected, check_row_order=how != "outer")


@given(tables, keys)
def test_group_by(table, by):
    asked, expected = {}, {}
    for name in CELLS:
        present = pl.col(name).drop_nulls()
        figures = {
            "size": pl.len(),
            "count": present.len(),
            "distinct": present.n_unique(),
            "min": present.min(),
            "max": present.max(),
            "first": present.first(),
            "last": present.last(),
        }
        if name in "ifb":
            figures |= {"sum": present.sum(), "mean": present.mean(), "median": present.median()}
        asked |= {f"{name} {function}": (name, function) for function in figures}
        expected |= {f"{name} {function}": value for function, value in figures.items()}
    asked |= {"std": ("f", "std"), "q": ("f", "quantile", 0.3), "mid": ("t", "median")}
    expected |= {
        "std": pl.col("f").std(),
        "q": pl.col("f").quantile(0.3, "linear"),
        "mid": pl.col("t").median(),
    }
    check(
        wb.Frame(table).group_by(by).agg(**asked),
        table.group_by(by).agg(**expected).sort(by, nulls_last=True),
    )


@given(tables, st.sampled_from(list(CELLS)), st.integers(-80, 80))
def test_operations_on_any_column(table, name, distance):
    ours, theirs = wb.Frame(table)[name], table[name]
    mask = table["b"]
    assert ours.shift(distance).to_list() == theirs.shift(distance).to_list()
    assert (
        ours.where(mask, theirs.reverse()).to_list()
        == theirs.zip_with(mask.fill_null(False), theirs.reverse()).to_list()
    )
    assert ours.is_in(theirs[:3]).to_list() == theirs.is_in(theirs[:3].to_list()).to_list()
    for direction in ("forward", "backward"):
        assert (
            ours.fill_missing(direction=direction).to_list()
            == theirs.fill_null(strategy=direction).to_list()
        )
    for ties in ("average", "min", "max", "dense", "first"):
        expected = theirs.rank(ties.replace("first", "ordinal"), descending=distance > 0)
        assert ours.rank(ties=ties, descending=distance > 0).to_list() == expected.to_list()
    assert (ours.min(), ours.max()) == (theirs.min(), theirs.max())


@given(tables, st.sampled_from("if"))
def test_cumulative_clip_and_fill(table, name):
    ours, theirs = wb.Frame(table)[name], table[name]
    for function in ("sum", "min", "max"):
        assert ours.cumulative(function).to_list() == getattr(theirs, f"cum_{function}")().to_list()
    assert ours.clip(-1, 1).to_list() == theirs.clip(-1, 1).to_list()
    assert ours.fill_missing(7).to_list() == theirs.fill_null(7).to_list()


@pytest.mark.parametrize("function", ["mean", "sum", "std", "min", "max"])
@given(tables, st.integers(1, 80), st.booleans())
def test_rolling(function, table, window, partial):
    least = 1 if partial else None
    expected = table["f"].to_pandas().rolling(window, least).agg(function)
    found = wb.Frame(table)["f"].rolling(window, function, min_rows=least).to_numpy()
    # pandas subtracts as the window moves on, which leaves it a little noise.
    np.testing.assert_allclose(found, expected, atol=1e-7)


def test_a_huge_value_leaves_no_trace_in_later_windows():
    assert wb.Column([1e300, math.inf, 1, 2, 3]).rolling(2, "sum").to_list()[3:] == [3, 5]


@given(
    st.lists(st.none() | st.text("aß É,-\u2003\n"), min_size=1),
    st.text("a,É", min_size=1, max_size=2),
    st.integers(-3, 3),
)
def test_text(values, pattern, part):
    def piece(text):
        parts = text.split(pattern)
        return parts[part] if -len(parts) <= part < len(parts) else None

    text = wb.Column(values).text
    for found, function in [
        (text.length(), len),
        (text.upper(), str.upper),
        (text.lower(), str.lower),
        (text.strip(), str.strip),
        (text.strip(pattern), lambda s: s.strip(pattern)),
        (text.contains(pattern), lambda s: pattern in s),
        (
            text.contains("^a+,", regex=True),
            lambda s: s.lstrip("a").startswith(",") and s[0] == "a",
        ),
        (text.starts_with(pattern), lambda s: s.startswith(pattern)),
        (text.ends_with(pattern), lambda s: s.endswith(pattern)),
        (text.replace(pattern, "<>"), lambda s: s.replace(pattern, "<>")),
        (text.replace("(a)", r"\1\1", regex=True), lambda s: s.replace("a", "aa")),
        (text.split(pattern, part), piece),
    ]:
        assert found.to_list() == [None if value is None else function(value) for value in values]


@pytest.mark.parametrize("zone", [None, "America/New_York"])
def test_date_parts(zone):
    seconds = np.random.default_rng(0).integers(-(2**35) if zone is None else 0, 2**31, 20_000)
    times = pd.Series(seconds.astype("datetime64[s]"))
    times = times.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else times
    parts = wb.Column(times).date
    for name in (
        "year",
        "quarter",
        "month",
        "day",
        "weekday",
        "day_of_year",
        "hour",
        "minute",
        "second",
    ):
        np.testing.assert_array_equal(
            getattr(parts, name)(), getattr(times.dt, name.replace("weekday", "day_of_week")), name
        )
    np.testing.assert_array_equal(parts.week(), times.dt.isocalendar().week)


@given(tables, tables, st.slices(80))
def test_slices_and_concat(table, other, chosen):
    frame = wb.Frame(table)
    assert pl.DataFrame(frame[chosen]).rows() == table.rows()[chosen]
    check(frame.tail(3), table.tail(3))
    check(
        wb.concat([frame, other.drop("s"), table]),
        pl.concat([table, other.drop("s"), table], how="diagonal"),
    )


@given(tables)
def test_melt_and_pivot_undo_each_other(table):
    wide = table.select(x=pl.col("f"), y=pl.col("f") * 2).with_row_index("row")
    long = wb.Frame(wide).melt("row")
    check(long, wide.unpivot(index="row"))
    if len(table):
        check(long.pivot(index="row", columns="variable", values="value"), wide)


def test_flights_against_pandas(flights, flights_by_pandas, on_threads):
    table = flights_by_pandas
    counts = flights.crosstab("carrier", "origin").to_pandas().set_index("carrier")
    np.testing.assert_array_equal(counts, pd.crosstab(table.carrier, table.origin))
    means = flights.pivot(index="dest", columns="month", values="arr_delay", function="mean")
    expected = table.pivot_table("arr_delay", "dest", "month", dropna=False)
    np.testing.assert_allclose(means.drop("dest").to_tensor(dtype="float64"), expected, rtol=1e-12)
    speeds = flights.assign(speed=flights["distance"] / flights["air_time"])
    results = on_threads(lambda: speeds.group_by("origin").agg(s=("speed", "std"))["s"].to_list())
    assert results[0] == results[1] == results[2]
    assert results[0] == pytest.approx(
        (table.distance / table.air_time).groupby(table.origin).std().tolist()
    )


def test_a_sort_large_enough_to_be_parallel():
    values = np.random.default_rng(0).normal(size=2_200_000).round(3)
    ordered = wb.Frame({"v": values, "row": np.arange(len(values))}).sort("v")
    np.testing.assert_array_equal(ordered["row"], np.argsort(values, kind="stable"))


def test_integer_sums_are_exact_or_raise():
    assert wb.Column([2**53, 1, 2]).sum() == 9007199254740995
    assert wb.Column([2**62, 2**62, -(2**62)]).sum() == 2**62
    huge = wb.Frame({"k": [1, 1], "v": [5 * 10**18] * 2})
    with pytest.raises(OverflowError, match='column "v": a sum is not a 64-bit integer'):
        huge.group_by("k").agg(total=("v", "sum"))
    with pytest.raises(OverflowError):
        huge["v"].cumulative()


def test_missing_keys_never_match_but_do_form_a_group():
    frame = wb.Frame({"k": ["a", None, None], "v": [1, 2, 3]})
    assert len(frame.join(frame, on="k")) == 1
    assert frame.group_by("k").agg(v=("v", "sum"))["v"].to_list() == [1, 5]


def test_keys_of_other_names_and_other_number_types():
    left = wb.Frame({"id": [1, 2, 2**53 + 1]})
    joined = left.join(
        {"code": [2.0, 2.5, 2.0**53], "v": list("xyz")}, on={"id": "code"}, how="left"
    )
    assert (joined.columns, joined["v"].to_list()) == (["id", "v"], [None, "x", None])


def test_cast():
    frame = wb.Frame(
        {"n": ["1", " 007", None], "x": [1.0, -2.0, None], "d": ["25/03/2021", "1/4/2021", "-"]}
    )
    cast = frame.cast({"n": "float", "x": "int", "d": "datetime"})
    assert [cast[name].to_list()[1] for name in cast] == [7.0, -2, dt.datetime(2021, 4, 1)]
    texts = cast.cast(dict.fromkeys(cast, "text"))
    assert [texts[name].to_list()[1:] for name in texts] == [
        ["7.0", None],
        ["-2", None],
        ["2021-04-01", None],
    ]
    assert wb.Column([0, 2, None]).cast("bool").to_list() == [False, True, None]
    assert wb.Column(["1.500"]).cast("int", decimal=",").to_list() == [1500]


def test_bins_and_ordered_categories_sort_in_their_own_order():
    values = np.random.default_rng(0).normal(size=400)
    frame = wb.Frame({"q": wb.Column(values).bin(4, labels=["low", "fair", "good", "best"])})
    assert frame["q"].to_list() == list(pd.qcut(values, 4, ["low", "fair", "good", "best"]))
    assert frame.distinct().sort("q")["q"].to_list() == ["low", "fair", "good", "best"]
    days = wb.Column([dt.date(2020, 1, 1), dt.date(2021, 6, 1)])
    assert days.bin(["2021-01-01"], labels=["old", "new"]).to_list() == ["old", "new"]


def test_take_sample_shuffle_and_rename():
    frame = wb.Frame({"a": range(100), "b": range(100)})
    assert frame.take([3, -1, 3])["a"].to_list() == [3, 99, 3]
    shuffled = frame.shuffle(seed=1)["a"].to_list()
    assert sorted(shuffled) == list(range(100)) != shuffled != frame.shuffle(seed=2)["a"].to_list()
    assert frame.sample(5, seed=1)["a"].to_list() == shuffled[:5]
    assert frame.rename({"a": "b", "b": "a"}).columns == ["b", "a"]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda f: f.take([2]), "there is no row 2 among 2"),
        (lambda f: f.take([-3]), "there is no row -3 among 2"),
        (lambda f: f.sample(3), "rows must be at most 2, not 3"),
        (lambda f: f.rename({"n": "s"}), "column names must differ"),
        (lambda f: f.cast({"s": "int"}), 'column "s": "a" in row 0 is not int'),
        (lambda f: f.cast({"x": "int"}), "0.5 is not a 64-bit integer"),
        (lambda f: wb.Column(["01/02/2020"]).cast("datetime"), "fit both orders"),
        (lambda f: f.fill_missing(0), 'column "s": cannot mix int with text'),
        (lambda f: f.sort([]), "name at least one column"),
        (lambda f: f.join({"s": [1]}, on="s"), 'the key "s" is text on one side and int'),
        (lambda f: f.join(f, on="s", how="cross"), 'how must be "inner"'),
        (lambda f: f.join(f, on="s", suffix=""), "still leaves two columns with one name"),
        (lambda f: f.group_by("n").agg(m=("s", "mean")), 'column "s": text has no mean'),
        (lambda f: f.group_by("n").agg(m="x"), r"m= needs \(column, function\)"),
        (lambda f: f.group_by("n").agg(n=("x", "sum")), 'two columns named "n"'),
        (lambda f: f.pivot(index="n", columns="n", values="x"), "several rows fall in one cell"),
        (lambda f: f.melt("n"), "cannot mix float with text"),
        (lambda f: wb.concat([f, {"x": [2**53 + 1]}]), "would be rounded in a float"),
        (lambda f: f.to_tensor(), 'drop or encode "s" first'),
        (lambda f: f["n"].text, ".text needs text, not int"),
        (lambda f: f["s"].text.contains("(", regex=True), "cannot use the pattern"),
        (lambda f: f["x"].bin([2, 1]), "edges must increase"),
    ],
)
def test_mistakes_are_explained(action, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        action(wb.Frame({"n": [1, 1], "x": [0.5, 1], "s": ["a", None]}))


def test_a_join_too_large_for_memory_is_refused():
    frame = wb.Frame({"k": np.zeros(1_000_000, int)})
    with pytest.raises(MemoryError, match="would have 1000000000000 rows"):
        frame.join(frame, on="k")
