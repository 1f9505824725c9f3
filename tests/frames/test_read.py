"""What `wb.read` infers about a file, and how its options override that."""

import gzip
import io
import zipfile

import pyarrow as pa
import pytest
from pyarrow import feather, parquet

import workbench as wb

TABLE = {"city": ["Köln", "Oslo"], "rain": [1.5, 2.25], "n": [1, 2]}
PLAIN = "city,rain,n\nKöln,1.5,1\nOslo,2.25,2\n"


def read(source, **options):
    frame = wb.read(source.encode() if isinstance(source, str) else source, **options)
    return {name: frame[name].to_list() for name in frame}, " ".join(frame.notes)


@pytest.mark.parametrize(
    ("source", "note"),
    [
        (PLAIN, ""),
        ("\ufeff" + PLAIN.replace("city", '"city"'), ""),
        (PLAIN.replace("\n", "\r"), ""),
        (PLAIN.replace(",", "\t"), "separated by tabs"),
        (PLAIN.replace(",", "|"), "separated by bars"),
        (PLAIN.replace(",", ";").replace(".", ","), "decimal mark is a comma"),
        ("sep=:\n" + PLAIN.replace(",", ":"), ""),
        (PLAIN.replace(",", ", "), "padded with spaces"),
        ("Rainfall\n\n" + PLAIN, 'Skipped 2 lines above the table, from "Rainfall"'),
        ("Rainfall,,\n,,\n" + PLAIN, "Skipped 2 lines"),
        ("# made by a gauge\n" + PLAIN, "Skipped 1 line"),
        (PLAIN.encode("cp1252"), "read as cp1252"),
        (PLAIN.encode("utf-16"), "read as utf-16"),
        (PLAIN.encode("utf-16-be"), "read as utf-16-be"),
        (gzip.compress(PLAIN.encode(), mtime=0), ""),
        (io.StringIO(PLAIN), ""),
    ],
)
def test_the_same_table_saved_in_many_ways(source, note):
    found, notes = read(source)
    assert found == TABLE
    assert note in notes if note else notes == ""


def test_archives_and_columnar_files(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("folder/a.csv", PLAIN)
        archive.writestr("__MACOSX/folder/._a.csv", "")
    parquet.write_table(pa.table(TABLE), tmp_path / "a.parquet")
    feather.write_feather(pa.table(TABLE), tmp_path / "a.arrow")
    for path in tmp_path.iterdir():
        assert read(path)[0] == read(path.read_bytes())[0] == TABLE
    assert wb.stats.describe(str(tmp_path / "a.zip")).loc["n", "mean"] == 1.5


def test_a_legacy_byte_far_into_the_file():
    found, _ = read(("a,b\n" + "x,1\n" * 100_000 + "Köln,2\n").encode("cp1252"))
    assert found["a"][-1] == "Köln"


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1.5,a\n2.5,b\n", ["column_1", "column_2"], 2),
        ("0,1,2\n5,6,7\n", ["0", "1", "2"], 1),
        ("land,2019,2020\nNO,5,6\n", ["land", "2019", "2020"], 1),
        (",a,a,a_2\n0,1,2,3\n", ["column_1", "a", "a_3", "a_2"], 1),
        ("note\nplain\nwith; a mark\n", ["note"], 2),
    ],
)
def test_headers(text, names, rows):
    frame = wb.read(text.encode())
    assert (frame.columns, len(frame)) == (names, rows)


def test_grouped_thousands():
    assert read('a,b\n"1,234.5",x\n12,y\n')[0]["a"] == [1234.5, 12]
    assert read("a;b\n1.234.567,5;x\n12;y\n")[0]["a"] == [1234567.5, 12]
    assert read("a;b\n1'234;x\n12'34;y\n", thousands="'")[0]["a"] == ["1'234", "12'34"]


def test_an_ambiguous_comma_warns_and_an_option_settles_it():
    with pytest.warns(wb.WorkbenchWarning, match='"1,234" could be.*pass decimal='):
        assert read("k;v\na;1,234\n")[0]["v"] == [1.234]
    assert read("k;v\na;1,234\n", decimal=",")[0]["v"] == [1.234]
    assert read("k;v\na;1,234\n", thousands=",")[0]["v"] == [1234]


def test_options_override_every_guess():
    text = "junk\n1~007~NA~-999\n2~008~x~5\n"
    found, _ = read(
        text.encode("cp500"),
        encoding="cp500",
        delimiter="~",
        skip_rows=1,
        header=False,
        null_values=["-999", "x"],
        types={"column_1": "float", "column_2": "int"},
        columns=["column_2", "column_3", "column_4"],
    )
    assert found == {"column_2": [7, 8], "column_3": ["NA", None], "column_4": [None, 5]}
    assert read("a,b\n1,\nNA,x\n", types="text")[0] == {"a": ["1", "NA"], "b": ["", "x"]}


def test_a_missing_file(tmp_path):
    with pytest.raises(
        FileNotFoundError, match=r'^cannot read ".*nothing.csv": no such file'
    ) as caught:
        wb.read(tmp_path / "nothing.csv")
    assert isinstance(caught.value, wb.WorkbenchError)
    with pytest.raises(wb.WorkbenchError, match="is a directory"):
        wb.read(tmp_path)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (b"", {}, "it is empty"),
        (b"\n\n", {}, "it is empty"),
        (bytes(range(256)), {}, "it is not text"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-9], {}, "unpacking it failed"),
        (b"PAR1\x00\x01broken", {}, "cannot read the data"),
        (b"<html><table>", {}, "it is XML or HTML"),
        (PLAIN.encode("cp1252"), {"encoding": "utf8"}, "it is not utf-8 text"),
        (b"a", {"encoding": "klingon"}, 'there is no encoding "klingon"'),
        (b"a", {"delimiter": "::"}, "delimiter must be one ASCII character"),
        (b"a", {"header": 0}, "header must be True or False"),
        (b"a", {"types": {"b": "int"}}, 'types= has no column "b"'),
        (b"a", {"types": {"a": "integer"}}, 'the type of "a" must be "bool", "int"'),
        (7, {}, "expected a path, bytes or a file object, not int"),
    ],
)
def test_what_cannot_be_read_is_explained(source, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.read(source, **options)
