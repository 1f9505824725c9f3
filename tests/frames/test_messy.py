"""Files as people, spreadsheets and instruments save them."""

import csv
import datetime as dt
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb


def read(text, **options):
    frame = wb.read(text.encode(), **options)
    return {name: frame[name].to_list() for name in frame}, " ".join(frame.notes)


def column(*fields, **options):
    found, notes = read("\n".join(["v\tn", *(f"{field}\t1" for field in fields)]), **options)
    return found["v"], notes


def test_the_reference_files(reference_data):
    folder = reference_data / "messy"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        frame = wb.read(folder / name)
        assert frame.shape == (expected["rows"], expected["cols"]), name
        numeric = [name for name, kind in frame.types.items() if kind in ("int", "float")]
        assert numeric == expected["numeric_columns"]
        for key, total in expected["column_sums"].items():
            assert frame[key].sum() == pytest.approx(total, rel=1e-12)


BODY = "t,v,site\n1,2.5,a\n2,3.5,b\n3,4.5,c\n"
TABLE = {"t": [1, 2, 3], "v": [2.5, 3.5, 4.5], "site": ["a", "b", "c"]}


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Device,X-200\nOperator,Kim\n" + BODY, "Skipped 2 lines above"),
        ("Device,X-200,v2\nRate,10,Hz\n\n" + BODY, "Skipped 3 lines above"),
        ("".join(f"key{n},value\n" for n in range(25)) + BODY, "Skipped 25 lines above"),
        ("Rain, by day, at three sites, in 2020\n\n" + BODY, "Skipped 2 lines above"),
        ("Readings,,\n" + BODY + ",,\nSource: a gauge,,\n", "Skipped 1 note below"),
        ("# a, b, c\n# more\n" + BODY, "Skipped 2 lines above"),
        ("# " + BODY, ""),
        (
            "/* daily rain, as read\nat three\nsites */\n" + BODY.replace(",", " "),
            "Skipped 3 lines above",
        ),
        ("```csv\n" + BODY + "```\n", "Skipped 1 note below"),
        (BODY + "\nExported,today\n", "Skipped 1 note below"),
        (BODY + "(3 rows affected)\n\x1a", "Skipped 1 note below"),
        (BODY.replace("\n1", "\ns,m/s,\n1"), 'Skipped a row of units, "s m/s"'),
        (
            BODY.replace("\n2", "\n,,\n   \n2") + ",,\n,,\n",
            "Skipped 3 rows of nothing but delimiters",
        ),
        (BODY.replace("\n", ",\n"), "Left out 1 column with no name and no values"),
        (BODY.replace("site", "site,"), ""),
        ("".join(f",{line}\n" for line in BODY.split()), "Left out 1 column"),
        ("  " + BODY.replace(",", "   ").replace("\n", " \n  "), "runs of spaces"),
        ("# " + BODY.replace(",", " ").replace("5 ", "5\t "), "runs of spaces"),
        (BODY.replace(",", " | "), "padded with spaces"),
        (BODY.replace(",", "~"), "tildes"),
    ],
)
def test_the_table_is_found(text, note):
    found, notes = read(text)
    assert found == TABLE
    assert note in notes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "name,age\nAl,unknown\nBo,3\nCy,5\n",
            {"name": ["Al", "Bo", "Cy"], "age": ["unknown", "3", "5"]},
        ),
        (
            "land,a,b\nChad,1,2\nPeru,3,4\nCosta Rica,,\n",
            {"land": ["Chad", "Peru", "Costa Rica"], "a": [1, 3, None], "b": [2, 4, None]},
        ),
        ("a,b\n1,\n,\n,2\n", {"a": [1, None, None], "b": [None, None, 2]}),
        (",a\nx,1\ny,2\n", {"column_1": ["x", "y"], "a": [1, 2]}),
        ("a,b\nx,1,2\ny,3,4\n", {"column_1": ["x", "y"], "a": [1, 3], "b": [2, 4]}),
        (",1.5,3\nx,1,2\ny,3,4\n", {"column_1": ["x", "y"], "1.5": [1, 3], "3": [2, 4]}),
        ("a,b\nNA,NO\nNA,NA\n", {"a": [None, None], "b": ["NO", "NA"]}),
        ("#,name\n1,x\n2,y\n", {"#": [1, 2], "name": ["x", "y"]}),
        (
            "colour,name\n#fff,white\n#000,black\n",
            {"colour": ["#fff", "#000"], "name": ["white", "black"]},
        ),
        ("full name\nAl Green\nBo Diddley\n", {"full name": ["Al Green", "Bo Diddley"]}),
        ("price\n1,5\n2,25\n", {"price": [1.5, 2.25]}),
        ("at\n10:30\n11:45\n", {"at": ["10:30", "11:45"]}),
        ("street\n12 High St\n7 Low Rd\n", {"street": ["12 High St", "7 Low Rd"]}),
        ('a,b\n1,"x\nSource: y"\n', {"a": [1], "b": ["x\nSource: y"]}),
        (
            "a,b,c\n1,2,3\n4\n5,6\n7,8\n9,10,11\n",
            {"a": [1, 4, 5, 7, 9], "b": [2, None, 6, 8, 10], "c": [3, None, None, None, 11]},
        ),
    ],
)
def test_data_is_not_taken_for_decoration(text, expected):
    assert read(text)[0] == expected


@pytest.mark.parametrize("last", ["4,5.5", "4", "d"])
def test_a_file_cut_short_is_an_error_until_an_option_allows_it(last):
    with pytest.raises(wb.errors.ReadError, match=r"line 5: expected 3 fields.*pad_rows=True"):
        read(BODY + last)
    assert read(BODY + last, pad_rows=True)[0]["site"] == ["a", "b", "c", None]
    assert read(BODY + last, skip_footer=1)[0] == TABLE


@pytest.mark.parametrize(
    ("fields", "expected", "note"),
    [
        (["$1,234.50", "-$3", "($4.00)", "$ 5"], [1234.5, -3, -4, 5], 'the sign "$" was dropped'),
        (["1.234,5 €", "12,00 €"], [1234.5, 12], "decimal mark is"),
        (["1\u202f234,5", "\u22127,25", "8-"], [1234.5, -7.25, -8], '" " groups thousands'),
        (["CHF 1\u2019234.50", "CHF 7"], [1234.5, 7], "CHF"),
        (["12,34,567", "1,000"], [1234567, 1000], '"," groups thousands'),
        (["12.5%", "7 %", "0"], [12.5, 7, 0], 'the sign "%" was dropped'),
        (
            ["1.5", "#DIV/0!", "n.a.", "***", "Null"],
            [1.5, None, None, None, None],
            '"***" was read as missing',
        ),
        (["TRUE", "missing"], [True, None], "missing"),
    ],
)
def test_amounts(fields, expected, note):
    found, notes = column(*fields)
    assert found == expected
    assert note in notes


@pytest.mark.parametrize(
    "fields",
    [
        ["$5", "€5"],
        ["12%", "0.5"],
        ["1,2,3", "4,5,6"],
        ["10-20", "30-40"],
        ["192.168.100.200", "192.168.100.201"],
        ["555 123 456", "555 987 654"],
        ["1.2.10", "1.3.11"],
        ["$007", "$008"],
        ["May", "June"],
        ["13/13/2020", "01/01/2020"],
        ["25/03/2021", "03/25/2021"],
    ],
)
def test_codes_and_mixtures_keep_their_spelling(fields):
    assert column(*fields)[0] == fields


@pytest.mark.parametrize(
    "pattern",
    [
        "%d/%m/%Y %H:%M:%S",
        "%m/%d/%y %I:%M:%S %p",
        "%d.%m.%Y, %H:%M:%S",
        "%Y.%m.%d %H:%M:%S",
        "%d-%b-%y %H:%M:%S",
        "%B %d, %Y %I:%M:%S%p",
        "%A, %d %B %Y %H:%M:%S",
        "%a %b %e %H:%M:%S %Y",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%Y-%m-%d %H:%M:%S.%f +0000",
    ],
)
@given(st.lists(st.datetimes(dt.datetime(1969, 1, 1), dt.datetime(2068, 1, 1)), max_size=5))
def test_dates_in_the_usual_spellings(pattern, moments):
    moments = [moment.replace(microsecond=0) for moment in [dt.datetime(2021, 3, 25), *moments]]
    found, _ = column(*(moment.strftime(pattern) for moment in moments))
    assert [moment.replace(tzinfo=None) for moment in found] == moments


def test_zones_are_brought_to_utc():
    found, _ = column("Mar 2nd, 2021 10:00 EST", "2 Mar 2021 17:00 GMT+2", "2021-03-02T16:00+01:00")
    assert found == [dt.datetime(2021, 3, 2, 15, tzinfo=dt.UTC)] * 3


def test_one_date_order_for_a_column_and_a_warning_where_both_fit():
    found, notes = column("02/03/2021", "25/03/2021")
    assert (found, "day first" in notes) == (
        [dt.datetime(2021, 3, 2), dt.datetime(2021, 3, 25)],
        True,
    )
    with pytest.warns(wb.WorkbenchWarning, match='"02/03/2021", could be.*date_order=') as caught:
        assert column("02/03/2021")[0] == [dt.datetime(2021, 2, 3)]
    assert caught[0].filename == __file__
    assert column("02/03/2021", date_order="dmy")[0] == [dt.datetime(2021, 3, 2)]
    assert column("02/03/2021", types={"v": "text"})[0] == ["02/03/2021"]


def test_a_decimal_comma_far_down_settles_the_other_columns():
    found, _ = read("a;b\n" + "1.234;1\n" * 3000 + "5.678;2,5\n")
    assert (found["a"][0], found["b"][-1]) == (1234, 2.5)


def test_a_type_that_is_asked_for_accepts_any_spelling():
    assert column("$007", "1,200.5", types={"v": "float"})[0] == [7, 1200.5]
    with pytest.raises(wb.errors.ReadError, match='row 2, column "v": "x" is not float'):
        column("$7", "x", types={"v": "float"})


cells = {
    "n": st.integers(-(2**63), 2**63 - 1),
    "x": st.floats(allow_nan=False).filter(lambda x: not x.is_integer()),
    "flag": st.booleans(),
    "when": st.datetimes(dt.datetime(1000, 1, 1)),
    "label": st.text('ab é,;|\t"\n', max_size=8).map("w{}w".format),
}
anchor = (7, 0.25, True, dt.datetime(2020, 1, 1), "wew")


@given(
    rows=st.lists(
        st.tuples(cells["n"], *(st.none() | c for c in list(cells.values())[1:])), max_size=12
    ),
    delimiter=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    titles=st.lists(st.sampled_from(["Quarterly report", "", "Made: today"]), max_size=3),
    notes=st.lists(st.sampled_from(["", "Source: the ledger"]), max_size=2),
)
def test_random_tables_survive_random_dialects_with_no_options(
    rows, delimiter, decimal, ending, encoding, quoting, titles, notes
):
    rows = [anchor, *rows]
    lines = []
    for row in [list(cells), *rows]:
        out = io.StringIO()
        fields = [
            repr(cell).replace(".", decimal) if isinstance(cell, float) else cell for cell in row
        ]
        csv.writer(out, delimiter=delimiter, quoting=quoting).writerow(fields)
        lines.append(out.getvalue().removesuffix("\r\n"))
    frame = wb.read(ending.join([*titles, *lines, *notes]).encode(encoding))
    assert frame.columns == list(cells)
    assert list(zip(*(frame[name] for name in frame), strict=True)) == rows
