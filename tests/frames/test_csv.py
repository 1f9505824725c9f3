"""The parser: values, whole-column types, quoting and broken rows."""

import csv
import datetime as dt
import io
import json
import math
import os
import struct

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from workbench.frames.formats import _csv


def columns(text, **options):
    frame = wb.read(text.encode(), **options)
    return {name: frame[name].to_list() for name in frame}


def values(*fields, **options):
    return columns("\n".join(["v;n", *(f"{field};1" for field in fields)]), **options)["v"]


@pytest.fixture(params=[1, 7, 1 << 18])
def any_chunking(request, monkeypatch):
    monkeypatch.setattr(_csv, "CHUNK_BYTES", request.param)


def test_flights_equals_pandas(flights, flights_by_pandas):
    ours = flights.to_pandas()
    pd.testing.assert_frame_equal(ours.astype(flights_by_pandas.dtypes), flights_by_pandas)
    assert (flights["tailnum"].missing, flights.types["dep_delay"]) == (2512, "int")
    assert '"tailnum"' in flights.notes[0]


@pytest.mark.usefixtures("any_chunking")
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (["00731", "10458"], ["00731", "10458"]),
        (["NO", "NA", "NZ"], ["NO", "NA", "NZ"]),
        (["Mild", "None", "Severe"], ["Mild", "None", "Severe"]),
        (["None", "None"], ["None", "None"]),
        (["1.5", "NA", "2.5"], [1.5, None, 2.5]),
        (["9007199254740993", ""], [9007199254740993, None]),
        (["-9223372036854775808", "9223372036854775807"], [-(2**63), 2**63 - 1]),
        (["1", "9223372036854775808"], ["1", "9223372036854775808"]),
        (["+4915112345678", "+4915112345679"], ["+4915112345678", "+4915112345679"]),
        (["12E3", "45E1", "7E400"], ["12E3", "45E1", "7E400"]),
        (["1", " +2 ", "-.5", "3.", "1e2", "-inf"], [1.0, 2.0, -0.5, 3.0, 100.0, -math.inf]),
        (["1", "NA", "1.50", "x"], ["1", "NA", "1.50", "x"]),
        (["TRUE", "false", "", "True"], [True, False, None, True]),
        (["true", "1"], ["true", "1"]),
        (["", ""], [None, None]),
        (
            ["2020-02-29", "2021/3/1 7:05"],
            [dt.datetime(2020, 2, 29), dt.datetime(2021, 3, 1, 7, 5)],
        ),
        (["2020-01-01", "2021-02-29"], ["2020-01-01", "2021-02-29"]),
        (["2020-01-01T00:00Z", "2020-01-01T00:00"], ["2020-01-01T00:00Z", "2020-01-01T00:00"]),
        (["2020-01-01 05:30:00+05:30"], [dt.datetime(2020, 1, 1, tzinfo=dt.UTC)]),
        (
            ["1960-01-01", "2020-01-01 00:00:00.000000001"],
            [pd.Timestamp("1960-01-01"), pd.Timestamp("2020-01-01 00:00:00.000000001")],
        ),
        (
            ["2020-01-01 00:00:00.000000001", "9999-01-01"],
            ["2020-01-01 00:00:00.000000001", "9999-01-01"],
        ),
    ],
)
def test_the_type_comes_from_the_whole_column(fields, expected):
    found = values(*fields)
    assert found == expected
    assert list(map(type, found)) == list(map(type, expected)) or isinstance(found[0], dt.datetime)


def test_one_late_value_makes_the_column_text():
    frame = wb.read(("v\n" + "1\n" * 200_000 + "C7\n").encode())
    assert frame["v"].to_list() == ["1"] * 200_000 + ["C7"]
    assert frame.notes == [
        '"v" is text because 1 value prevented numbers, such as "C7" in row 200,001.'
    ]


@pytest.mark.usefixtures("any_chunking")
def test_numeric_columns_show_which_word_is_missing_in_text():
    found = columns('code,n\nNA,1\n"NA",NA\nNone,3\n')
    assert found == {"code": [None, "NA", "None"], "n": [1, None, 3]}


float_spellings = st.one_of(
    st.floats(allow_nan=False, allow_infinity=False).map(repr),
    st.floats(-1e9, 1e9).map("{:.25f}".format),
    st.builds("{}e{}".format, st.integers(0, 10**19), st.integers(-30, 30)),
    st.builds("{}.{}e{}".format, st.integers(0, 9), st.integers(0, 10**30), st.integers(-330, 300)),
)


@given(st.lists(float_spellings, min_size=1, max_size=50))
def test_floats_round_as_python_does(spellings):
    assert values(*spellings) == list(map(float, spellings))


def test_floats_on_either_side_of_a_tie():
    rng = np.random.default_rng(0)
    spellings = ["0.30000000000000004", "1234.5678901234567", "9007199254740993.0", "5e-324"]
    spellings += ["9007199254740993." + "0" * 900 + "1", "2.4703282292062327e-324"]
    spellings += [f"{2**53 + 1}{digits}e-3" for digits in ("000", "001")] + [f"{2**53}999e-3"]
    spellings += [
        repr(x) for x in (rng.random(20_000) * 10.0 ** rng.integers(-12, 12, 20_000)).tolist()
    ]
    found = values(*spellings)
    assert struct.pack(f"{len(found)}d", *found) == struct.pack(
        f"{len(found)}d", *map(float, spellings)
    )


@given(st.lists(st.datetimes(), min_size=1))
def test_dates_over_the_whole_calendar(moments):
    assert values(*(moment.isoformat() for moment in moments)) == moments


@pytest.mark.usefixtures("every_isa")
@given(
    rows=st.lists(st.lists(st.text('ab ,;"\r\n\té'), min_size=3, max_size=3), max_size=12),
    delimiter=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    chunk=st.integers(1, 90),
)
def test_any_text_round_trips_through_any_dialect(
    monkeypatch, rows, delimiter, ending, quoting, chunk
):
    monkeypatch.setattr(_csv, "CHUNK_BYTES", chunk)
    lines = []
    for row in [["x", "y", "z"], *rows]:
        out = io.StringIO()
        csv.writer(out, delimiter=delimiter, quoting=quoting).writerow(row)
        lines.append(out.getvalue().removesuffix("\r\n") + ending)
    found = columns("".join(lines), types="text", delimiter=delimiter, skip_rows=0, header=True)
    assert [list(row) for row in zip(*found.values(), strict=True)] == rows


@pytest.mark.usefixtures("any_chunking")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("k,w\n7,20,\n8,21,\n", {"k": [7, 8], "w": [20, 21]}),
        (
            'item,n\npipe 3",1\nnut,2\nrod 5",3\n',
            {"item": ['pipe 3"', "nut", 'rod 5"'], "n": [1, 2, 3]},
        ),
        ('a,n\n"Big" Joe,1\n', {"a": ['"Big" Joe'], "n": [1]}),
        ("a,b\r\n\r\n1,2\r\n\r\n3,4\r\n\r\n", {"a": [1, 3], "b": [2, 4]}),
        ("a\r\n1\r\n\r\n3\r\n", {"a": [1, None, 3]}),
        ("a,b\n1,2", {"a": [1], "b": [2]}),
        ("a,b\n", {"a": [], "b": []}),
        ('a, b\nx, "y, z"\n', {"a": ["x"], "b": ["y, z"]}),
    ],
)
def test_rows(text, expected):
    assert columns(text) == expected


def test_a_quoted_field_longer_than_many_chunks():
    long = "line,with\n" * 100_000
    assert columns(f'a,b\n"{long}",1\nx,2\n') == {"a": [long, "x"], "b": [1, 2]}


@pytest.mark.usefixtures("any_chunking")
@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("k,w\n1,10\n2,20\n3,30,x\n4,40,y\n", {}, "line 4: expected 2 fields, found 3"),
        ('k,w\r\n"a\r\nb",1\r\n2\r\n', {}, "line 4: expected 2 fields, found 1"),
        ('k,w\n1,2\n3,"open\n4,5\n', {}, "line 3: a quote opens here and is never closed"),
        (
            "k,w\n1,2\n3,x\n5,y\n",
            {"types": {"w": "int"}},
            'line 3, column "w": "x" is not a 64-bit',
        ),
    ],
)
def test_a_broken_row_names_its_file_line_and_cause(tmp_path, on_threads, text, options, message):
    path = tmp_path / "broken.csv"
    path.write_bytes(text.encode())

    def failure():
        with pytest.raises(wb.errors.ReadError) as caught:
            wb.read(path, **options)
        return str(caught.value)

    assert all(
        found.startswith(f'cannot read "{path}": {message}') for found in on_threads(failure)
    )


def test_short_rows_under_a_huge_header_are_refused_before_allocating():
    text = ",".join(f"c{n}" for n in range(50_000)) + "\n" + "1\n" * 1_000_000
    with pytest.raises(wb.errors.ReadError, match="line 2: expected 50000 fields"):
        wb.read(text.encode())


def test_the_result_does_not_depend_on_the_threads(on_threads, monkeypatch):
    monkeypatch.setattr(_csv, "CHUNK_BYTES", 500)
    rows = [
        f'{n if n < 4000 else n + 0.5},"t\n{n % 97}",{n if n != 4321 else "x"}' for n in range(5000)
    ]
    first, *others = on_threads(lambda: columns("\n".join(["a,b,c", *rows])))
    assert others == [first, first]
    assert (first["a"][1], first["b"][98], first["c"][4320]) == (1.0, "t\n1", "4320")


def test_a_file_that_shrinks_is_an_error(tmp_path, monkeypatch):
    path = tmp_path / "shrinking.csv"
    path.write_text("a,b\n" + "1,2\n" * 200_000)
    find_end = _csv.sniff

    def then_shrink(*arguments):
        end = find_end(*arguments)
        os.truncate(path, 1000)
        return end

    monkeypatch.setattr(_csv, "sniff", then_shrink)
    with pytest.raises(OSError, match="changed while it was being read"):
        wb.read(path)


def test_csv_spectrum(reference_data):
    paths = sorted((reference_data / "csv-spectrum" / "csvs").glob("*.csv"))
    assert paths
    for path in paths:
        expected = json.loads((path.parents[1] / "json" / f"{path.stem}.json").read_text())
        assert wb.read(path, types="text").to_pandas().to_dict("records") == expected, path.name
