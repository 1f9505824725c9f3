import gzip
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import workbench as wb
from workbench import errors

pytestmark = pytest.mark.usefixtures("small_pieces")


def assert_same(found, expected):
    assert found.types == expected.types
    assert {name: found[name].to_list() for name in found} == {
        name: expected[name].to_list() for name in expected
    }


def written(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)
    return folder


@pytest.mark.parametrize("ending", ["parquet", "csv", "csv.gz", "arrow"])
def test_files_give_the_rows_of_the_whole(table, spread, ending):
    rows = table[650:900].drop("nothing")
    scan = wb.scan(spread(rows, [0, 3, 3, 100, *range(110, 200, 10)], ending))
    assert scan.shape == rows.shape
    assert_same(scan.collect(), rows)


TRICKY = {
    "text at the end": "a,b\n" + "007,1\n1,2\n" * 90 + "x,3\n",
    "a late fraction": "a,b\n" + "1,2\n" * 200 + "1.5,3\n",
    "numbers then text": "a,b\n" + "1.50,2\n" * 200 + "late,3\n",
    "gaps first": "a,b\n" + ",2\n" * 200 + "true,3\n",
    "a null word among numbers": "a,b\n" + "NA,1\nx,2\n" * 90 + "y,NA\n",
    "a null word as a label": "a,b\n" + "NA,1\n5,2\n" * 90 + "NO,3\n" * 9,
    "a late day": "a,b\n" + "01/02/2020,1\n" * 90 + "25/02/2020,2\n",
    "a late decimal comma": "a;b\n" + "1.234;x\n" * 1200 + "0,5;y\n",
    "quoted lines": "a,b\n" + '"one\n2,""two""\r\nthree",1\n' * 60,
    "a title and a trailing comma": "Report\n\na,b,\n" + "1,x,\n" * 200,
    "no last line end": "a,b\r\n" + "1,2\r\n" * 200 + "3,4",
    "a mark for each column": "a;b\n" + "1,5;1.5\n" * 90,
    "an order for each column": "a,b\n" + "13/01/2020,01/13/2020\n" * 30,
    "dashes before numbers": "a,b\n" + "1,-\n" * 200 + "1,5\n" * 90,
    "dashes before signs": "a,b\n" + "1,-\n" * 200 + "1,+\n" * 90,
    "only names": "a,b\n",
    "finer times": "a,b\n" + "2020-01-01 10:00,1\n" * 90 + "2020-01-01 10:00:00.123456789,2\n",
}


@pytest.mark.parametrize("case", TRICKY)
def test_a_file_in_pieces_reads_as_it_does_whole(tmp_path, case):
    (path := tmp_path / "table.csv").write_bytes(TRICKY[case].encode())
    assert_same(wb.scan(path).collect(), wb.read(path))


@pytest.mark.filterwarnings("ignore:the mark in")
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("early", ["1,250", "1.250"])
@pytest.mark.parametrize("late", ["1,5", "1.5", "1,250,000", "1.250.000", "1,250.5", "1.250,5"])
def test_a_late_number_settles_the_mark_of_those_before_it(tmp_path, delimiter, early, late):
    header, first, last = (f'id{delimiter}"{value}"\n' for value in ("v", early, late))
    (whole := tmp_path / "whole.csv").write_text(header + first * 1100 + last * 3)
    (folder := tmp_path / "parts").mkdir()
    written(folder, a=header + first * 1100, b=header + last * 3)
    expected = wb.read(whole)
    assert expected.types["v"] != "text"
    for path in (whole, folder):
        assert_same(wb.scan(path).collect(), expected)
        assert_same(wb.scan(path, columns="v").collect(), expected.select("v"))


def test_a_column_that_neither_mark_fits_is_text_or_not_of_its_type(tmp_path):
    written(tmp_path, a="id,v\n" + "x,1.5\n" * 200 + "x,\n" * 200 + 'x,"1,5"\n')
    assert wb.scan(tmp_path).collect().drop_missing()["v"].to_list()[-2:] == ["1.5", "1,5"]
    with pytest.raises(errors.ReadError, match=r'row 401, column "v": "1,5" is not float'):
        wb.scan(tmp_path, types={"v": "float"})


def test_files_that_show_different_marks_keep_their_own(tmp_path):
    written(tmp_path, a='v,w\n"1,250",0.5\n', b="v;w\n1,5;0,5\n")
    assert wb.scan(tmp_path).collect()["v"].to_list() == [1250, 1.5]


def test_a_spelling_is_settled_beside_files_that_take_none(tmp_path):
    written(tmp_path, a="n;v\nx;1.250\n", b="n;v\nx;0,5\n")
    wb.Frame({"n": ["x"], "v": [2.5]}).write(tmp_path / "c.parquet")
    assert wb.scan(tmp_path).collect()["v"].to_list() == [1250, 0.5, 2.5]


def test_an_empty_file_is_an_empty_partition_where_there_are_no_names(tmp_path):
    written(tmp_path, a="ann,1\nbob,2\n", b="")
    assert wb.scan(tmp_path, header=False).shape == (2, 2)
    with pytest.raises(errors.ReadError, match=r"b\.csv.* empty"):
        wb.scan(tmp_path)


@pytest.mark.parametrize("text", ["x\n1\n", "x,month\n1,01\n"])
def test_a_folder_s_column_takes_the_type_asked_for(tmp_path, text):
    (folder := tmp_path / "month=01").mkdir()
    written(folder, a=text)
    found = wb.scan(tmp_path, types={"month": "int", "x": "float"}).collect()
    assert_same(found, wb.Frame({"x": [1.0], "month": [1]}))
    with pytest.raises(errors.ColumnNotFoundError, match="mouth"):
        wb.scan(tmp_path, types={"month": "int", "mouth": "int"})


def test_a_time_too_remote_for_another_file_s_unit_names_its_file(tmp_path):
    for name, unit, ticks in [("far", "us", 2**57), ("fine", "ns", 1)]:
        times = pa.table({"x": pa.array([ticks], pa.timestamp(unit))})
        parquet.write_table(times, tmp_path / f"{name}.parquet")
    with pytest.raises(errors.InvalidTypeError, match=r"far\.parquet.* too remote"):
        wb.scan(tmp_path).collect()


@pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")
@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_other_encodings(tmp_path, encoding):
    text = "name,size\n" + "plain,1\n" * 200 + "Größe,2\n"
    (path := tmp_path / "table.csv.gz").write_bytes(gzip.compress(text.encode(encoding)))
    assert_same(wb.scan(path).collect(), wb.read(text.encode()))


def test_folders_patterns_and_keys(tmp_path):
    for number, folder in enumerate(
        ["y=9/c=a%2Fb", "y=10/c=007", "y=__HIVE_DEFAULT_PARTITION__/c=d"]
    ):
        (tmp_path / folder).mkdir(parents=True)
        wb.Frame({"x": [number]}).write(tmp_path / folder / "data.parquet")
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "y=9" / ".data.crc").write_bytes(b"\0")
    expected = wb.Frame({"x": [0, 1, 2], "y": [9, 10, None], "c": ["a/b", "007", "d"]})
    for path in (tmp_path, tmp_path / "**" / "*.parquet", [tmp_path, tmp_path / "y=*"]):
        assert_same(wb.scan(path).collect(), expected)
    assert_same(wb.scan(tmp_path, columns="c").collect(), expected.select("c"))


def test_a_file_that_disagrees_is_named(tmp_path):
    written(tmp_path, a="x,y\nlow,1\n", b="x,y\n1,2\n", c="y,x\n3,2.5\n")
    with pytest.raises(errors.InvalidTypeError, match=r'a\.csv" has text in "x", where .*b\.csv'):
        wb.scan(tmp_path)
    assert wb.scan(tmp_path, types={"x": "text"}).collect()["x"].to_list() == ["low", "1", "2.5"]
    written(tmp_path, a="y\n1\n")
    with pytest.raises(errors.InvalidValueError, match=r'a\.csv" has other columns'):
        wb.scan(tmp_path)
    assert wb.scan(tmp_path, columns=["y"]).collect()["y"].to_list() == [1, 2, 3]


def test_a_date_is_not_guessed_among_files_that_prove_two_orders(tmp_path):
    written(tmp_path, a="d,n\n25/01/2020,1\n", b="d,n\n01/25/2020,1\n")
    assert len(wb.scan(tmp_path).collect().distinct()) == 1
    written(tmp_path, **{"0": "d,n\n01/02/2020,1\n"})
    with pytest.raises(errors.InvalidValueError, match=r'"dmy" in .*a\.csv.*"mdy" in .*b\.csv'):
        wb.scan(tmp_path)


def test_a_blank_column_takes_the_type_of_the_other_files(tmp_path):
    pd.DataFrame({"x": [np.nan]}).to_parquet(tmp_path / "1.parquet")
    pd.DataFrame({"x": ["a"]}).to_parquet(tmp_path / "2.parquet")
    pd.DataFrame({"x": [None]}).to_parquet(tmp_path / "3.parquet")
    assert wb.scan(tmp_path).collect()["x"].to_list() == [None, "a", None]


def test_what_pandas_notes_in_a_file_holds_for_every_piece(tmp_path):
    sizes = pd.Categorical(["S", "L", "M"] * 1000, ["S", "M", "L"], ordered=True)
    years = pd.RangeIndex(-3000, 3000, 2, name="year")
    pd.DataFrame({"size": sizes}, years).to_parquet(path := tmp_path / "t", row_group_size=700)
    scan = wb.scan(path)
    assert_same(scan.collect(), wb.read(path))
    assert scan.select("year").collect()["year"].to_list() == list(years)
    encoder = wb.preprocessing.OrdinalEncoder().fit(scan.select("size"))
    assert encoder.categories_[0].tolist() == ["S", "M", "L"]


def test_an_integer_that_a_float_would_round_is_an_error(tmp_path):
    wb.Frame({"x": [2**60 + 1]}).write(tmp_path / "long.parquet")
    wb.Frame({"x": [0.5]}).write(tmp_path / "short.parquet")
    with pytest.raises(errors.InvalidValueError, match=r"long\.parquet"):
        wb.scan(tmp_path).collect()


def test_only_the_needed_columns_are_read(tmp_path):
    path, rng = tmp_path / "table.parquet", np.random.default_rng(0)
    columns = pa.table({"good": rng.random(900), "bad": rng.random(900)})
    parquet.write_table(columns, path, write_page_checksum=True)
    start = parquet.read_metadata(path).row_group(0).column(1).data_page_offset
    data = path.read_bytes()
    path.write_bytes(data[: start - 500] + bytes(600) + data[start + 100 :])
    scan = wb.scan(path)
    assert scan.select("good").collect()["good"].to_list() == columns["good"].to_pylist()
    with pytest.raises(errors.ReadError, match=r"table\.parquet"):
        wb.stats.describe(scan)


def test_a_broken_line_is_found_with_its_file(tmp_path):
    written(tmp_path, good="a,b\n1,2\n", bad="a,b\n" + "1,2\n" * 2000 + "1,2,3\n" + "1,2\n" * 200)
    with pytest.raises(errors.ReadError, match=r'bad\.csv": line 2002'):
        wb.scan(tmp_path)


def test_notes_count_rows_from_the_start_of_the_file(tmp_path):
    text = "name,x,x\n" + ("a,1,2\n" * 300 + "a,oops,2\n") * 2 + "a,1,2\n" * 27 + "Total,9,9\n"
    (path := tmp_path / "table.csv").write_text(text)
    notes = wb.scan(path).notes
    assert sorted(notes) == sorted(wb.read(path).notes)
    assert len(notes) == 3


def test_a_file_that_has_changed_is_refused(tmp_path):
    scan = wb.scan(written(tmp_path, a="x\n1\n"))
    written(tmp_path, a="x\n1\n2\n")
    with pytest.raises(errors.FileAccessError, match="has changed"):
        scan.collect()


def test_mistakes(tmp_path):
    with pytest.raises(errors.MissingFileError, match="no files"):
        wb.scan(tmp_path / "*.csv")
    with pytest.raises(errors.InvalidTypeError, match="expected a path"):
        wb.scan(3)
    scan = wb.scan(written(tmp_path, a="size,y\n1,0\n"))
    with pytest.raises(errors.ColumnNotFoundError, match="size"):
        wb.scan(tmp_path, columns="sise")
    with pytest.raises(errors.InvalidValueError, match="at least one column"):
        scan.drop(scan.columns)
    for call in (wb.Frame, wb.preprocessing.StandardScaler().fit, wb.stats.association):
        with pytest.raises(errors.InvalidTypeError, match="in memory"):
            call(scan)


@pytest.mark.parametrize(
    ("early", "late", "message"),
    [
        ({"a": [1]}, {"a": [1], "b": [2]}, 'also has "b"'),
        ({"a": [1]}, {"a": [1.5]}, 'column "a"'),
        ({"a": [None]}, {"a": [True]}, "booleans here"),
        ({"a": np.array([1], "M8[s]")}, {"a": np.array([1], "M8[ns]")}, "finer times"),
    ],
)
def test_a_map_loses_nothing_that_its_first_rows_lacked(spread, early, late, message):
    scan = wb.scan(spread(wb.Frame({"row": range(2000)}), [1500]))
    with pytest.raises(wb.WorkbenchError, match=f"unlike the first rows.*{message}"):
        scan.map(lambda piece: late if piece["row"].min() else early).collect()


def test_integers_that_pandas_made_floats_for_their_gaps_are_taken_back():
    left = pytest.importorskip("dask.dataframe").from_pandas(pd.DataFrame({"k": range(9)}), 3)
    merged = left.merge(pd.DataFrame({"k": range(5), "v": range(5)}), how="left")
    assert wb.scan(merged).collect()["v"].to_list() == [*range(5), *[None] * 4]


def test_mapping_sampling_and_writing(table, spread, tmp_path):
    scan = wb.scan(spread(table, [1000, 1001]))

    def change(piece):
        return piece[piece["x"] > 1].assign(one=piece[piece["x"] > 1]["whole"] * 0 + 1)

    changed = scan.map(change).select(["one", "word", "when", "x"])
    expected = change(table).select(changed.columns)
    assert len(changed) == len(expected)
    assert_same(changed.head(7), expected.head(7))
    for name in ("out.parquet", "out.csv.gz"):
        changed.write(tmp_path / name)
        assert_same(wb.read(tmp_path / name), expected)
    with pytest.raises(errors.InvalidValueError, match="in pieces"):
        changed.write(tmp_path / "out.xlsx")

    sample = scan.sample(900, seed=1)
    assert len(sample.distinct("x")) == 900
    assert all(250 < rows < 350 for rows in sample.value_counts("steps")["count"])
    assert_same(sample, scan.sample(900, seed=1))
    assert len(scan.sample(10**6)) == len(table)


@pytest.mark.parametrize(
    "text",
    [
        'a,b,c,d\n1,x,2.5,2020-01-02\nNA,"y,z",,2020-01-03\n3,NA,1e3,\n',
        'a,b,c\n1,"1,5",x\n2,"2,25",y\n',
        "a;b;c\n1.234;x;1,5\n2.345;y;2,25\n",
        "a,b,c\n02/03/2021,25/03/2021,1\n04/05/2021,26/03/2021,2\n",
        "a,b,c\n1,,x\n,,\n2,5,y\n",
        'a,b\n"$1,200",x\n$35,y\n',
        "a,b,c\n1,NA,NA\n2,FR,\n3,DE,\n",
        "a,b\n1,+\n-,-\n2,-\n",
        'a,b,c\n1,"NA",NA\nNA,FR,x\n',
        "a,b\n1,-\n2,01/02/2020\n3,03/04/2020\n",
    ],
)
def test_a_column_read_alone_is_as_among_the_others(tmp_path, text):
    path = tmp_path / "table.csv"
    path.write_text(text)
    with warnings.catch_warnings(action="ignore"):
        scan, whole = wb.scan(path), wb.read(path)
    for name in scan:
        assert scan.select(name).collect()[name].to_list() == whole[name].to_list()


def test_the_fields_of_other_columns_are_not_parsed(tmp_path, monkeypatch):
    (tmp_path / "table.csv").write_text("a,b,c\n1,x,2.5\n2,y,3\n")
    scan = wb.scan(tmp_path / "table.csv")
    monkeypatch.delattr("workbench.frames.formats._csv.read_rows")
    assert scan.select(["c", "b"]).collect().to_pandas().to_numpy().tolist() == [
        [2.5, "x"],
        [3, "y"],
    ]
    with pytest.raises(wb.errors.InvalidTypeError, match="not in memory; use select"):
        scan["a"]


def test_a_dask_frame_may_have_any_labels():
    pandas = pd.DataFrame({True: [1.0, 2.0, 4.0], False: [3, 5, 7]})
    table = pytest.importorskip("dask.dataframe").from_pandas(pandas, npartitions=2)
    assert wb.stats.describe(table)["max"].to_dict() == wb.stats.describe(pandas)["max"].to_dict()


def test_unsigned_integers_that_are_too_large_anywhere_are_text_everywhere(tmp_path):
    for name, hashes in {"a": [1, None], "b": [2**64 - 1, 7]}.items():
        columns = {"hash": pa.array(hashes, pa.uint64()), "small": pa.array([3, 4], pa.uint64())}
        parquet.write_table(pa.table(columns), tmp_path / f"{name}.parquet")
    scan = wb.scan(tmp_path)
    assert scan.types == wb.read(tmp_path / "b.parquet").types == {"hash": "text", "small": "int"}
    assert scan.collect()["hash"].to_list() == ["1", None, str(2**64 - 1), "7"]
    assert "too large" in scan.notes[-1]


def test_the_order_that_one_file_proves_holds_behind_a_gap_in_another(tmp_path):
    (tmp_path / "1.csv").write_text("a,d\n1,25/02/2020\n2,-\n")
    (tmp_path / "2.csv").write_text("a,d\n1,-\n2,01/02/2020\n3,03/04/2020\n")
    assert wb.scan(tmp_path).collect()["d"].date.month().to_list() == [2, None, None, 2, 4]


def test_a_mapped_function_that_fails_names_the_file(tmp_path):
    for name, value in {"a": "1", "b": "oops"}.items():
        wb.Frame({"x": [value] * 1000}).write(tmp_path / f"{name}.parquet")
    numbers = wb.scan(tmp_path).map(lambda piece: piece.cast({"x": "int"}))
    with pytest.raises(errors.InvalidValueError, match=r'piece of ".*b.parquet".*"oops"'):
        numbers.collect()
