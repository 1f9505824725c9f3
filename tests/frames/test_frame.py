import datetime as dt
import decimal
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import workbench as wb

EVERY_DTYPE = pd.DataFrame(
    {
        "int": [1, 2**53 + 1, -3],
        "int8": np.array([1, 2, 3], "int8"),
        "uint32": np.array([1, 2, 2**32 - 1], "uint32"),
        "float": [1.5, np.nan, np.inf],
        "float32": np.array([0.1, np.nan, 3], "float32"),
        "bool": [True, False, True],
        "nullable int": pd.array([2**53 + 1, None, 3], "Int64"),
        "nullable bool": pd.array([True, None, False], "boolean"),
        "nullable float": pd.array([0.5, None, 1], "Float64"),
        "text": ["Köln", None, ""],
        "string": pd.array(["a", None, "a"], "string"),
        "category": pd.Categorical(["low", None, "high"], ["low", "mid", "high"], ordered=True),
        "numbered category": pd.Categorical([3, 1, None]),
        "naive": pd.to_datetime(
            ["2020-01-01 00:00:00.000000001", None, "1960-05-05"], format="ISO8601"
        ),
        "zoned": pd.to_datetime(["2020-06-01", None, "2020-12-01"]).tz_localize("Asia/Kolkata"),
        "duration": pd.to_timedelta([1, None, -3], unit="h"),
    }
)


@pytest.mark.parametrize("rows", [slice(None), slice(1, None), slice(None, None, -2), slice(0)])
def test_pandas_comes_back_as_it_went_in(rows):
    table = EVERY_DTYPE.iloc[rows]
    pd.testing.assert_frame_equal(wb.Frame(table).to_pandas(), table.reset_index(drop=True))


def test_filter_agrees_with_pandas_for_every_dtype():
    frame = wb.Frame(EVERY_DTYPE)
    expected = EVERY_DTYPE.iloc[[1, 2]].reset_index(drop=True)
    pd.testing.assert_frame_equal(frame.filter([False, True, True]).to_pandas(), expected)
    assert frame.filter(frame["nullable bool"])["int"].to_list() == [1]
    assert frame.filter([None] * 3).shape == (0, 16)


@pytest.mark.parametrize(
    "make",
    [dict, pd.DataFrame, pl.DataFrame, pa.table, wb.Frame, lambda d: pl.DataFrame(d).to_arrow()],
)
def test_any_kind_of_table(make):
    data = {
        "n": [1, None, 3],
        "x": [0.5, 1.5, None],
        "s": ["a", None, "b"],
        "b": [True, None, False],
    }
    frame = wb.Frame(make(data))
    assert {name: frame[name].to_list() for name in frame} == data
    assert pa.table(frame).to_pydict() == data


def test_arrays_and_rows_get_numbered_columns():
    for table in (
        np.arange(6).reshape(3, 2),
        [[0, 1], [2, 3], [4, 5]],
        wb.tensor([[0, 1], [2, 3], [4, 5]]),
    ):
        frame = wb.Frame(table)
        assert (frame.columns, frame["1"].to_list()) == (["0", "1"], [1, 3, 5])


@pytest.mark.parametrize("offset", [0, 1, 7, 63, 65])
def test_sliced_and_chunked_arrow_arrays(offset):
    numbers = [None if n % 3 == 0 else n for n in range(200)]
    data = {
        "n": numbers,
        "b": [n and n % 2 == 0 for n in numbers],
        "s": [n and str(n % 5) for n in numbers],
    }
    table = pa.table(data).slice(offset, 130)
    table = table.append_column("d", table["s"].dictionary_encode())
    for form in (table, pa.concat_tables([table, table])):
        assert pa.table(wb.Frame(form)).to_pydict() == form.to_pydict()


def test_arrow_numbers_are_shared_both_ways():
    table = pa.table({"x": np.arange(100.0)})
    back = pa.table(wb.Frame(table))
    assert back["x"].chunk(0).buffers()[1].address == table["x"].chunk(0).buffers()[1].address


def test_a_frame_does_not_change_with_its_source_or_its_copies():
    array = np.array([1.0, 2.0])
    frame = wb.Frame({"a": array}).assign(b=array)
    array[0] = np.nan
    copy = frame.to_pandas()
    copy.loc[1, "a"] = 9
    assert frame["a"].to_list() == frame["b"].to_list() == [1, 2]


def test_values_that_no_type_holds_are_converted_with_a_note():
    frame = wb.Frame(
        {
            "mixed": [1, "a", None],
            "nested": [[1], [2, 3], None],
            "huge": np.array([2**64 - 1, 1, 2], "uint64"),
            "money": [decimal.Decimal("0.10"), None, decimal.Decimal("2.30")],
            "period": pd.period_range("2020-01", periods=3, freq="M"),
            "cut": pd.cut([1, 2, 9], [0, 5, 10]),
        }
    )
    assert frame["mixed"].to_list() == ["1", "a", None]
    assert frame["nested"].to_list() == ["[1]", "[2, 3]", None]
    assert frame["huge"].to_list()[0] == str(2**64 - 1)
    assert frame["money"].to_list() == [0.1, None, 2.3]
    assert frame["period"].to_list()[0] == "2020-01"
    assert frame["cut"].to_list() == ["(0, 5]", "(0, 5]", "(5, 10]"]
    assert [note.split('"')[1] for note in frame.notes] == frame.columns


def test_select_drop_assign_head():
    frame = wb.Frame({"a": [1, 2], "b": ["x", "y"]})
    assert frame.select(["b", "a"]).columns == ["b", "a"]
    assert frame.select("a").columns == frame.drop("b").columns == frame[["a"]].columns == ["a"]
    changed = frame.assign(a=frame["a"] * 0.5, self="same", n=range(2))
    assert changed.types == {"a": "float", "b": "text", "self": "text", "n": "int"}
    assert changed["self"].to_list() == ["same", "same"]
    assert frame.types == {"a": "int", "b": "text"}
    assert (frame.head(1).shape, frame.head(9).shape) == ((1, 2), (2, 2))


@pytest.mark.parametrize(
    ("action", "kind", "message"),
    [
        (
            lambda f: f["arr_dealy"],
            KeyError,
            '^no column "arr_dealy"; did you mean "arr_delay"\\?$',
        ),
        (lambda f: f.drop("zzz"), KeyError, 'no column "zzz"; choose from "arr_delay"'),
        (lambda f: f.select(["arr_delay"] * 2), ValueError, "column names must differ"),
        (lambda f: f.assign(b=[1]), ValueError, 'column "b" has 1 row, but the table has 2'),
        (lambda f: f.filter([True]), ValueError, "the mask has 1 row, but the table has 2"),
        (lambda f: f.filter([1, 0]), TypeError, "a mask holds booleans, not int"),
        (lambda f: wb.Frame({"a": [1], "b": [1, 2]}), ValueError, 'column "b" has 2 rows'),
        (lambda f: wb.Frame({"a": 1}), TypeError, 'column "a": a column needs'),
        (lambda f: wb.Frame(np.zeros(3)), TypeError, "expected a table"),
        (lambda f: wb.Frame(pd.Series([1])), TypeError, "expected a table"),
        (lambda f: wb.Frame(None), TypeError, "not NoneType"),
    ],
)
def test_mistakes_are_explained(action, kind, message):
    with pytest.raises(kind, match=message) as caught:
        action(wb.Frame({"arr_delay": [1, 2]}))
    assert isinstance(caught.value, wb.WorkbenchError)


def test_pickle():
    frame = pickle.loads(pickle.dumps(wb.Frame(EVERY_DTYPE)))
    pd.testing.assert_frame_equal(frame.to_pandas(), EVERY_DTYPE)


def test_markup_stays_text_in_the_notebook_form():
    page = wb.Frame({"<b>": ["<script>x</script>"]})._repr_html_()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<b>" not in page


ODD_DTYPES = {
    "mixed": pd.Series([1, "1", 1.5, None, (1, 2)]),
    "bools and numbers": pd.Series([True, 1, 0, None, False], dtype=object),
    "object ints": pd.Series([1, None, 2**53 + 1, 4, 5], dtype=object),
    "object text": pd.Series(["a", None, "b", "", "a"], dtype=object),
    "bytes": pd.Series([b"a", b"\xff", None, b"", b"a"]),
    "dates": pd.Series([dt.date(2020, 1, n) for n in range(1, 6)]),
    "clock": pd.Series([dt.time(n) for n in range(5)]),
    "zones": pd.Series([pd.Timestamp("2020", tz=z) for z in ("UTC", "CET", "UTC", "EST", None)]),
    "decimal": pd.Series([decimal.Decimal(n) / 8 for n in range(5)]),
    "long decimal": pd.Series([decimal.Decimal(n) / 7 for n in range(5)]),
    "uint64": pd.Series([0, 1, 2, 3, 2**64 - 1], dtype="uint64"),
    "complex": pd.Series([1j, 2, 3, 4, 5]),
    "half": pd.Series([0.1, 1, 2, 3, None], dtype="float16"),
    "period": pd.Series(
        pd.PeriodIndex(["2020-01", None, "2020-03", "2020-04", "2020-05"], freq="M")
    ),
    "interval": pd.Series(pd.interval_range(0, 5)),
    "cut": pd.Series(pd.cut([1, 2, 9, np.nan, 3], [0, 5, 10])),
    "sparse": pd.Series([0, 0, 1, 0, 2], dtype="Sparse[int]"),
    "arrow": pd.Series([1, None, 3, 4, 5], dtype="int32[pyarrow]"),
    "arrow lists": pd.Series(
        [[1], None, [], [2, 3], [1]], dtype=pd.ArrowDtype(pa.list_(pa.int64()))
    ),
}


@pytest.mark.parametrize("name", ODD_DTYPES)
def test_every_other_pandas_type_comes_back(name):
    table = ODD_DTYPES[name].to_frame(name)
    back = wb.Frame(table).take([4, 3, 2, 1, 0]).to_pandas()[::-1].reset_index(drop=True)
    pd.testing.assert_frame_equal(back, table)
    assert list(map(type, back[name])) == list(map(type, table[name]))


@pytest.mark.parametrize(
    "labels",
    [
        [0, 1],
        [1.5, "b"],
        pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]),
        pd.to_datetime(["2020", "2021"]),
    ],
)
def test_labels_that_are_not_text_come_back(labels):
    table = pd.DataFrame([[1, 2]], columns=labels)
    pd.testing.assert_frame_equal(wb.Frame(table).head().to_pandas(), table)


def test_gaps_made_by_a_join_do_not_break_the_way_back():
    joined = wb.Frame({"k": [1, 2]}).join(EVERY_DTYPE.assign(k=[1, 5, 6]), on="k", how="left")
    assert joined.to_pandas().iloc[1, 1:].isna().all()
