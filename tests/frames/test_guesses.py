"""A guess never loses a row or changes a value unannounced."""

import datetime as dt
import io
import json

import openpyxl
import pandas as pd
import pytest

import workbench as wb


def read(text, **options):
    frame = wb.read(text if isinstance(text, bytes) else text.encode(), **options)
    return {name: frame[name].to_list() for name in frame}, " ".join(frame.notes)


def first_column(text, **options):
    return next(iter(read(text, **options)[0].values()))


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("options", [{}, {"header": True}, {"types": "text"}])
@pytest.mark.parametrize(
    "text",
    [
        "company,revenue\nAcme,10\nGlobex,20\nInitech Inc.,",
        "company,revenue\n" + "Acme,10\n" * 200 + "Initech Inc.,",
        "title,year,rating\nUp,2009,8.3\nHeat,1995,8.3\nThe Lord of the Rings,,",
        "title,year\nUp,2009\nHeat,\nJaws,1975\nSource: Code,",
        "phone,price\nPixel,1\nNokia,2\nNote 10,",
        "name,city,zip,phone\nAnn,Rome,1,2\nBob,Oslo,3,4\n\nCy,Bern,,\nDi,Linz,,",
        "name,age\nAnn,30\nBob,31\n\nCy,unknown\nDi,40\nEd,41",
        "student,grade\nAnn,90\nBob,85\nCy,absent\n1042,77\n1043,80",
        "name,age\r\r\nAnn,30\r\r\nCy,unknown\r\r\nDi,40\r\r\nEd,41\r\r\nFay,\r\r\n",
        "sample,ph,lead,zinc\nBlank,ND,<0.01,<0.01\nS1,7.1,0.2,0.3\nS2,7.2,0.4,0.5\nS3,7.0,0.1,0.2",
        "name,age,mark\nAnn,unknown,absent\nBo,1,2\nCy,3,4\nDi,5,6",
        "#colour,n\n#ff0000,255\n#00ff00,12\n#0000ff,3",
    ],
)
def test_every_row_is_kept(text, options):
    labels = [line.split(",")[0] for line in text.splitlines()[1:] if line]
    assert first_column(text, **options) == labels


def test_a_last_row_cut_short_is_an_error():
    with pytest.raises(wb.errors.ReadError, match="line 4: expected 3 fields"):
        read("name,v,w\nAnn,1,2\nBob,2,3\nMary Ann")


@pytest.mark.parametrize("labels", [["#ff0000", "#00ff00", "#00f"], [f"#{n}" for n in range(50)]])
def test_rows_that_start_with_a_hash(labels):
    assert first_column("".join(f"{label},7\n" for label in labels)) == labels


def test_many_comments():
    found, notes = read("# c\n" * 1200 + "a,b\n1,2\n3,4")
    assert found == {"a": [1, 3], "b": [2, 4]}
    assert "Skipped 1,200 lines" in notes


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Ann,1990,2010\nBob,1985,2005\nCy,1970,1999", "header="),
        ("a,0,1\nb,1,0\nc,1,1", "header="),
        ("Ann,30\nBob,31\n\nCy,unknown\nDi,40\nEd,41", "skip_rows="),
        ("product name\niPhone 12\nPixel 7\nGalaxy 22", "delimiter="),
        ("Tags\na;b\nc;d\ne;f", "delimiter="),
        ("sev,age\nNone,3\nMild,None\nSevere,4", "null_values="),
        ("name,n\nKočka,1".encode("cp1250"), "encoding="),
    ],
)
def test_an_ambiguity_warns(text, option):
    with pytest.warns(wb.WorkbenchWarning, match=option):
        read(text)


def test_numbers_as_names_are_noted():
    assert "numbers for names" in read("land,2019,2020\nNO,5,6\n")[1]


@pytest.mark.parametrize("options", [{}, {"header": True}])
@pytest.mark.parametrize(
    "text",
    [
        "name\nSmith, John\nDoe, Jane\nLee, Kim",
        "tags\na;b\nc;d\ne;f",
        "date\n25 Mar 2021\n26 Mar 2021\n27 Mar 2021",
        "Due Date\nMarch 25, 2021\nMarch 26, 2021",
        "score\n2:1\n0:3\n1:1",
    ],
)
def test_one_column(text, options):
    name, *rows = text.splitlines()
    assert {n: len(c) for n, c in read(text, **options)[0].items()} == {name: len(rows)}


def test_a_tie_between_delimiters():
    text = "1,Toy Story,Animation|Comedy\n2,Heat,Action|Crime\n3,Up,Kids|Fun"
    assert first_column(text) == [1, 2, 3]


def test_addresses_and_symbols_stay_text():
    assert first_column("ip,n\n192.168.100.101,1\n10.100.200.150,2")[1] == "10.100.200.150"
    found, _ = read("strand,score\n+,1\n-,-\n-,3")
    assert found == {"strand": ["+", "-", "-"], "score": [1, None, 3]}


@pytest.mark.parametrize(
    "text",
    [
        "id,name\n--,----\n1,Ann\n2,Bob",
        "| id | name |\n|---|---|\n| 1 | Ann |\n| 2 | Bob |",
        " id | name\n----+------\n  1 | Ann\n  2 | Bob\n(2 rows)\n",
        "+----+------+\n| id | name |\n+----+------+\n|  1 | Ann  |\n|  2 | Bob  |\n+----+------+",
    ],
)
def test_a_rule_under_the_header(text):
    found, notes = read(text)
    assert found == {"id": [1, 2], "name": ["Ann", "Bob"]}
    assert "a rule" in notes


@pytest.mark.filterwarnings("ignore:the text was read as")
@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("Größe", "cp1252"),
        ("situação", "cp1252"),
        ("situação Conceição ação João", "cp1252"),
        ("José Müller Søren François Muñoz crème £5 m² 20°C", "cp1252"),
        ("Müller Köln Jörg Düsseldorf", "cp850"),
        ("Müller Köln Jörg Düsseldorf", "mac-roman"),
        ("Małgorzata Kraków", "cp1250"),
        ("Łódź", "cp1250"),
        ("Dvořák", "cp1250"),
        ("Ayşe", "cp1254"),
        ("Иван Петров живёт в Москве и работает на заводе", "cp1251"),
        ("東京都の人口は増えています", "cp932"),
    ],
)
def test_code_pages(word, encoding):
    assert first_column(f"name,n\n{word},1\nAl,2".encode(encoding))[0] == word


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('["a",1]\n["b",2]', {"column_1": ["a", "b"], "column_2": [1, 2]}),
        ("[true,false]", {"value": [True, False]}),
        (json.dumps(list(range(2000))), {"value": list(range(2000))}),
        ('{"columns":["a","a"],"data":[[1,2],[3,4]]}', {"a": [1, 3], "a_2": [2, 4]}),
        ('{"columns":["a"],"index":["x"],"data":[[1]]}', {"a": [1], "index": ["x"]}),
        ('{"fields":[{"id":"a"},{"id":"b"}],"records":[{"a":1,"b":2}]}', {"a": [1], "b": [2]}),
        ('{"columns":[{"name":"a"},{"name":"b"}],"rows":[[1,2]]}', {"a": [1], "b": [2]}),
        ('{"status":"ok","data":{"items":[{"a":1},{"a":2}]}}', {"a": [1, 2]}),
    ],
    ids=range(8),
)
def test_json_shapes(text, expected):
    assert read(text)[0] == expected


@pytest.mark.parametrize("text", ['// made\n{"a":1}\n{"a":2}', '```json\n[{"a":1}]\n```'])
def test_json_under_a_comment_is_an_error(text):
    with pytest.raises(wb.errors.ReadError, match="comment or a Markdown fence"):
        read(text)


def test_a_repeated_key_in_a_wide_object():
    keys = "".join(f'"k{n}":1,' for n in range(50_000))
    with pytest.raises(wb.errors.ReadError, match='repeats the key "k7"'):
        read(f'{{{keys}"k7":2}}')


def test_workbooks_keep_their_rows(tmp_path):
    wb.Frame({"a": [None, 1, None, 3]}).write(tmp_path / "a.xlsx")
    assert wb.read(tmp_path / "a.xlsx")["a"].to_list() == [None, 1, None, 3]
    rows = [["company", "revenue"], ["Acme", 10], ["Globex", 20], ["Initech Inc."]]
    assert first_column(workbook(rows))[-1] == "Initech Inc."
    assert "no saved value" in read(workbook([["a", "b"], [1, "=A2*2"], [2, 4]]))[1]


def test_ordered_categoricals_compare_by_level():
    levels = ["lo", "mid", "hi"]
    column = wb.Column(pd.Categorical(levels, levels, ordered=True))
    assert (column > "lo").to_list() == [False, True, True]
    assert column.clip("mid").to_list() == ["mid", "mid", "hi"]
    assert column.clip("mid", "mid").to_list() == ["mid"] * 3
    assert (wb.Column([5, 18, 70]).bin([18, 65]) >= "18 to 65").to_list() == [False, True, True]
    with pytest.raises(wb.errors.InvalidValueError, match='"top" is not one of'):
        column.clip("top")


def test_durations_as_text(tmp_path):
    frame = wb.Frame({"a": [dt.timedelta(1), None]})
    assert frame["a"].cast("text").to_list() == ["1 days", None]
    frame.write(tmp_path / "a.csv")
    assert "1 days" in (tmp_path / "a.csv").read_text()


def test_arguments_are_checked():
    frame = wb.Frame({"a": [1], "b": [2]})
    with pytest.raises(wb.errors.InvalidValueError, match="at least one column"):
        frame.sort([], descending=[])
    with pytest.raises(wb.errors.InvalidTypeError, match="suffix must be text"):
        frame.join(frame, on="a", suffix=None)
    with pytest.raises(wb.errors.InvalidTypeError, match="name must be text"):
        frame.melt("a", name=None)
