"""Workbooks, JSON, archives, limits and writing."""

import bz2
import csv
import datetime as dt
import gzip
import io
import json
import lzma
import math
import zipfile

import openpyxl
import pandas as pd
import pytest

import workbench as wb
from workbench.frames.formats import _archives, _writing


def contents(frame):
    return {name: frame[name].to_list() for name in frame}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


SALES = [
    [None, "Sales by shop"],
    [],
    [None, "zip", "units", "price", "open", "since", "mixed"],
    [None, "00731", 3, 1.5, True, dt.date(2020, 1, 2), 1],
    [],
    [None, "10458", "n/a", 2, False, dt.datetime(2021, 3, 4, 5, 6), "x"],
    [],
    [None, "Source: the till"],
]


def test_a_workbook_with_a_cover_titles_and_notes():
    frame = wb.read(workbook(Cover=[["Read me"], ["first"]], Sales=SALES))
    assert contents(frame) == {
        "zip": ["00731", "10458"],
        "units": [3, None],
        "price": [1.5, 2.0],
        "open": [True, False],
        "since": [dt.datetime(2020, 1, 2), dt.datetime(2021, 3, 4, 5, 6)],
        "mixed": ["1", "x"],
    }
    notes = " ".join(frame.notes)
    assert all(
        part in notes for part in ('sheet "Sales"', "2 lines above", "1 note below", "1 empty row")
    )


def test_sheets_and_options():
    data = workbook(A=[["a", "b"], [1, 2]], B=[["x", "y"], [3, -9], [5, 6]])
    assert wb.read(data, sheet=1).columns == wb.read(data, sheet="B").columns == ["x", "y"]
    frame = wb.read(
        data,
        sheet="B",
        skip_rows=1,
        skip_footer=1,
        header=False,
        null_values=[-9],
        types={"column_1": "text"},
    )
    assert contents(frame) == {"column_1": ["3"], "column_2": [None]}
    with pytest.raises(wb.WorkbenchError, match='no sheet "C"; choose from "A" and "B"'):
        wb.read(data, sheet="C")
    with pytest.raises(wb.WorkbenchError, match="delimiter= does not apply to a workbook"):
        wb.read(data, delimiter=",")


def test_a_stray_far_cell_is_refused_before_it_exhausts_memory():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(out := io.BytesIO())
    with pytest.raises(wb.errors.ReadError, match="a sheet spans more than"):
        wb.read(out.getvalue())


RECORDS = [{"a": 2**53 + 1, "b": "x"}, {"a": None, "b": "007"}]


@pytest.mark.parametrize("orient", ["records", "split", "columns", "table", "lines", "lists"])
def test_the_shapes_that_pandas_writes_json_in(orient):
    table = pd.DataFrame({"a": pd.array([2**53 + 1, None]), "b": ["x", "007"]})
    text = {
        "lines": lambda: "".join(json.dumps(record) + "\r\n\r\n" for record in RECORDS),
        "lists": lambda: json.dumps(contents(wb.Frame(table)), indent=2),
    }.get(
        orient,
        lambda: table.astype(object).to_json(
            orient=orient, index=None if orient != "table" else False
        ),
    )()
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert contents(wb.read(text.encode(encoding))) == {
            "a": [2**53 + 1, None],
            "b": ["x", "007"],
        }


def test_nested_and_uneven_json():
    records = [
        {"user": {"name": "é", "at": "2021-03-02T10:00:00Z"}, "tags": [1, "a"], "n": 1},
        {"user": None, "n": 2**70, "late": True},
    ]
    assert contents(wb.read(json.dumps({"status": "ok", "rows": records}).encode())) == {
        "user.name": ["é", None],
        "user.at": [dt.datetime(2021, 3, 2, 10, tzinfo=dt.UTC), None],
        "tags": ['[1, "a"]', None],
        "n": ["1", str(2**70)],
        "late": [None, True],
    }
    assert wb.read(b"[id],[name]\n1,x\n").columns == ["[id]", "[name]"]


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_any_format_can_be_compressed(pack):
    assert wb.read(pack(json.dumps(RECORDS).encode())).shape == (2, 2)


def zipped(**members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b'{"a": 1}\n{"a": 2\n{"a": 3}', "line 3, character 1: Expecting ','"),
        (lambda: b'{"a": 1}\n{"a": 2, "a": 3}', 'line 2: an object repeats the key "a"'),
        (lambda: b"[" * 100_000, "nested more than 100 deep"),
        (lambda: b'{"a": ' + b"[" * 200 + b"]" * 200 + b', "b": 1}', "nested more than 100 deep"),
        (lambda: json.dumps([{str(n): 1} for n in range(9000)]).encode(), "share too few keys"),
        (lambda: b"a," * 100_001 + b"\n", "more than 100,000 columns"),
        (lambda: b"a" * (17 << 20), "first line is longer than 16 MiB"),
        (lambda: gzip.compress(b"1,2\n" * 2_000_000), "it unpacks to more than"),
        (lambda: zipped(a=b"1,2\n" * 2_000_000), "it unpacks to more than"),
        (
            lambda: zipped(a="x", b="y", README="z"),
            'expected one table in the archive, found "a" and "b"',
        ),
        (lambda: gzip.compress(zipped(a="x")), "it holds another archive"),
        (lambda: workbook(A=[[1]])[:-30], "unpacking it failed"),
        (
            lambda: zipped(**{"[Content_Types].xml": "", "xl/workbook.xml": "<"}),
            "not a workbook that can be opened",
        ),
        (lambda: workbook(A=[]), "the sheet is empty"),
    ],
)
def test_limits_and_damage(monkeypatch, make, message):
    monkeypatch.setattr(_archives, "FREE_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(wb.errors.ReadError, match=message):
        wb.read(make())


FRAME = {
    "n": [1, None, -7, None],
    "x": [0.1 + 0.2 - 0.05, 2.0, -1e-300, None],
    "whole": [1.0, 2.0, 3.5, None],
    "flag": [True, None, False, None],
    "when": [dt.datetime(2020, 1, 2, 3, 4, 5), None, dt.datetime(1999, 12, 31), None],
    'a, "name"': ["=1+1", ' "x",\r\ny; ', "NA", None],
}


@pytest.mark.parametrize("ending", ["csv", "TSV", "csv.gz", "parquet", "arrow", "xlsx"])
def test_what_is_written_reads_back(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(_writing, "_PIECE_CELLS", 12)
    frame = wb.Frame(FRAME)
    # A sheet cannot tell a last row of gaps from no row.
    frame = frame.head(3) if ending == "xlsx" else frame
    frame.write(tmp_path / f"t.{ending}")
    back = wb.read(tmp_path / f"t.{ending}")
    assert back.types == frame.types
    assert contents(back) == contents(frame)


def test_csv_keeps_every_digit_and_zone(tmp_path):
    times = pd.to_datetime(["2020-06-01 12:00:00.000000001", "2020-12-01"], format="ISO8601")
    frame = wb.Frame(
        {
            "n": [2**63 - 1, 0],
            "x": [0.1 + 0.2, math.inf],
            "f": [1.0, 1e22],
            "t": times.tz_localize("CET"),
        }
    )
    frame.write(tmp_path / "t.csv")
    assert contents(wb.read(tmp_path / "t.csv")) == contents(frame)
    assert wb.read(tmp_path / "t.csv").types == frame.types


def test_flights_round_trips_through_csv(flights, tmp_path):
    flights.write(tmp_path / "flights.csv")
    assert wb.read(tmp_path / "flights.csv").to_pandas().equals(flights.to_pandas())


HOSTILE = ["=1+1", "+1", "-1", "@SUM(A1)", "{=A1}", "http://example.org", "007", "<r><t>x</t></r>"]


def test_text_stays_text_in_a_workbook(tmp_path):
    wb.Frame({"=name": HOSTILE, "id": [2**53 + 1] * 8}).write(tmp_path / "t.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "t.xlsx").active for cell in row]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    assert [cell.value for cell in cells[::2]] == ["=name", *HOSTILE]
    assert cells[3].value == "9007199254740993"


def test_formulas_are_escaped_in_csv_on_request(tmp_path):
    wb.Frame({"=name": HOSTILE[:5], "n": [-1] * 5}).write(tmp_path / "t.csv", escape_formulas=True)
    rows = list(csv.reader(io.StringIO((tmp_path / "t.csv").read_text())))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'+1", "'-1", "'@SUM(A1)", "{=A1}"]
    assert rows[1][1] == "-1"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "t.xlsx"
    wb.Frame({"a": ["x"]}).write(path)
    path.chmod(0o600)
    with pytest.raises(ValueError, match="text longer than Excel's 32,767"):
        wb.Frame({"a": ["x" * 40_000]}).write(path)
    assert (list(tmp_path.iterdir()), contents(wb.read(path))) == ([path], {"a": ["x"]})
    wb.Frame({"a": ["y"]}).write(path)
    assert path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(ValueError, match="cannot tell the format"):
        wb.Frame({"a": [1]}).write(tmp_path / "t.txt")
