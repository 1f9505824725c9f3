"""Parquet, Arrow and archives, as other programs write them."""

import bz2
import datetime as dt
import io
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import feather, parquet

import workbench as wb

CSV = b"a,b\n1,x\n2,y\n"

both_formats = pytest.mark.parametrize("write", [parquet.write_table, feather.write_feather])


def stored(table, write=parquet.write_table, **options):
    write(pa.table(table), out := io.BytesIO(), **options)
    return out.getvalue()


def zipped(names):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, CSV if name.endswith("t.csv") else b"other")
    return out.getvalue()


def tarred(names, mode="w:gz"):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode=mode) as archive:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = len(CSV) * name.endswith("t.csv")
            archive.addfile(member, io.BytesIO(CSV))
    return out.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        zipped(["./t.csv", "./README.txt"]),
        zipped(["out\\t.csv", "out\\Thumbs.db", "desktop.ini", "~$t.xlsx", "out/_SUCCESS"]),
        tarred(["./._t.csv", "./t.csv"]),
        tarred(["t.csv"], "w"),
        pa.compress(CSV, "zstd", asbytes=True),
        pa.compress(CSV, "lz4", asbytes=True),
    ],
    ids=range(6),
)
def test_the_one_table_is_found_in_any_wrapping(data, tmp_path):
    (tmp_path / "data").write_bytes(data)
    for source in (data, tmp_path / "data"):
        assert wb.read(source).to_pandas().to_dict("list") == {"a": [1, 2], "b": ["x", "y"]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (tarred(["t.csv", "u.csv"]), 'found "t.csv" and "u.csv"'),
        (tarred(["t.csv"], "w")[:515], "unpacking it failed"),
        (pa.compress(CSV, "zstd", asbytes=True)[:-3], "unpacking it failed"),
        (bz2.compress(b""), "empty"),
        (b"PARE\x15\x04", "an encrypted Parquet file"),
        (stored({"t": pa.array([0], pa.timestamp("ms", "Mars/Base"))}), 'unknown zone "Mars/Base"'),
        (stored(pa.table({"a": [1]}, metadata={"pandas": "[1]"})), "cannot read"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_explained(data, message):
    with pytest.raises(wb.errors.ReadError, match=message):
        wb.read(data)


def test_the_times_of_spark_keep_their_century_and_their_nanoseconds():
    far, fine = dt.datetime(9999, 12, 31), pd.Timestamp("2020-01-01 00:00:00.000000001")
    table = {"far": [far], "fine": pa.array([fine], pa.timestamp("ns"))}
    frame = wb.read(stored(table, use_deprecated_int96_timestamps=True))
    assert (frame["far"].to_list(), frame["fine"].to_list()) == ([far], [fine])


def test_a_page_that_fails_its_checksum_is_an_error():
    data = stored({"a": np.arange(100)}, write_page_checksum=True, compression="none")
    with pytest.raises(wb.errors.ReadError, match="checksum"):
        wb.read(data.replace((50).to_bytes(8, "little"), (7).to_bytes(8, "little"), 1))


@both_formats
def test_what_pandas_meant_is_kept(write):
    table = pd.DataFrame(
        {
            "month": pd.period_range("2020-01", periods=2, freq="M"),
            "size": pd.Categorical(["L", "S"], ["S", "L"], ordered=True),
        },
        index=pd.RangeIndex(2020, 2030, 5, name="year"),
    )
    frame = wb.read(stored(table, write)).sort("size")
    assert {name: frame[name].to_list() for name in frame} == {
        "month": ["2020-02", "2020-01"],
        "size": ["S", "L"],
        "year": [2025, 2020],
    }


@both_formats
def test_text_stored_as_bytes_and_repeated_names_are_read_with_a_note(write):
    frame = wb.read(stored(pa.table([["Köln".encode()], [2]], names=["a", "a"]), write))
    assert (frame["a"].to_list(), frame["a_2"].to_list()) == (["Köln"], [2])
    assert len(frame.notes) == 2
