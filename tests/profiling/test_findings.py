import datetime
import json

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

import workbench as wb
from workbench.profiling._table_checks import _count_repeats

ROWS = 1000


def noise(seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "x": random.normal(50, 5, ROWS),
            "u": random.random(ROWS),
            "n": random.integers(0, 40, ROWS),
            "city": random.choice(["Oslo", "Lima", "Pune"], ROWS),
            "y": random.random(ROWS) < 0.5,
        }
    )


def found(table, kind, target=None):
    return [item for item in wb.profile(table, target=target).findings if item.kind == kind]


T = noise()
ROW = np.arange(ROWS)
DAYS = pd.Series(pd.date_range("2020-01-01", periods=40).strftime("%Y-%m-%d")[T.n])

PLANTED = {
    "constant": ("constant", {"a": 7}, ["a"], {"rows": ROWS}),
    "row number": ("identifier", {"a": ROW}, ["a"], {"distinct": ROWS}),
    "text key": ("identifier", {"a": [f"k{i}" for i in ROW]}, ["a"], {"distinct": ROWS}),
    "sparse key": ("identifier", {"user_id": ROW * 977}, ["user_id"], {"distinct": ROWS}),
    "no values": ("missing", {"a": np.nan}, ["a"], {"share": {"a": 1}}),
    "heavy gaps": ("missing", {"x": T.x.mask(ROW < 600)}, ["x"], {"share": {"x": 0.6}}),
    "shared gaps": (
        "missing",
        {"x": T.x.mask(ROW < 100), "u": T.u.mask(ROW < 100)},
        ["x", "u"],
        {"rows": 100},
    ),
    "infinite": ("infinite", {"x": T.x.mask(ROW < 3, np.inf)}, ["x"], {"rows": {"x": 3}}),
    "-999": ("sentinel", {"x": T.x.mask(ROW < 30, -999)}, ["x"], {"value": -999, "rows": 30}),
    "9999": ("sentinel", {"n": T.n.mask(ROW < 5, 9999)}, ["n"], {"value": 9999, "rows": 5}),
    "-1": ("sentinel", {"n": (T.n + 18).mask(ROW < 50, -1)}, ["n"], {"value": -1, "rows": 50}),
    "flag": ("sentinel", {"n": (T.n % 2).mask(ROW < 9, -999)}, ["n"], {"rows": 9}),
    "measurements": ("stored_as_text", {"x": T.x.astype(str)}, ["x"], {"type": "float"}),
    "outliers": ("outliers", {"x": T.x.mask(ROW < 2, 5000)}, ["x"], {"furthest": 5000}),
    "skew": ("skew", {"x": np.exp((T.x - 50) / 5)}, ["x"], {}),
    "numbers": ("stored_as_text", {"n": T.n.astype(str)}, ["n"], {"type": "int"}),
    "dates": ("stored_as_text", {"n": DAYS}, ["n"], {}),
    "mostly numbers": (
        "stored_as_text",
        {"n": T.n.astype(str).mask(ROW < 4, "twelve")},
        ["n"],
        {"rows": 4},
    ),
    "spelling": (
        "spelling",
        {"city": T.city.mask(ROW < 5, "oslo").mask(ROW > 995, "Lima ")},
        ["city"],
        {"distinct": 5, "merged": 3},
    ),
    "copy": ("duplicate_columns", {"a": T.x}, ["x", "a"], {"rows": ROWS}),
    "copy as float": ("duplicate_columns", {"a": T.n * 1.0}, ["n", "a"], {}),
    "copy of booleans": ("duplicate_columns", {"b": T.u < 0.3, "c": T.u < 0.3}, ["b", "c"], {}),
    "other unit": ("near_duplicates", {"a": T.x * 1.8 + 32}, ["x", "a"], {}),
    "same order": ("near_duplicates", {"a": T.u**3}, ["u", "a"], {"spearman": pytest.approx(1)}),
    "other labels": ("near_duplicates", {"a": T.city.str[0]}, ["city", "a"], {"distinct": 3}),
    "imbalance": ("imbalance", {"y": ROW < 20}, ["y"], {"class": True, "share": 0.02}),
    "leak by number": ("leak", {"a": T.y + T.u / 2}, ["a"], {"strength": 1}),
    "leak by text": ("leak", {"a": np.where(T.y, "paid", "open")}, ["a"], {}),
}


@pytest.mark.parametrize(("kind", "change", "columns", "evidence"), PLANTED.values(), ids=PLANTED)
def test_a_planted_fault_is_the_only_finding(kind, change, columns, evidence):
    profile = wb.profile(T.assign(**change), target="y")
    assert [(item.kind, item.columns) for item in profile.findings] == [(kind, columns)]
    (finding,) = profile.findings
    assert finding.evidence
    assert {key: finding.evidence[key] for key in evidence} == evidence
    assert all(f'"{name}"' in finding.message for name in columns)
    assert finding.action.endswith(".")
    assert json.loads(profile.to_json())["findings"][0]["message"] == finding.message


def test_a_constant_with_gaps_may_be_a_flag():
    (finding,) = found({"flag": ["yes", None] * 10}, "constant")
    assert "unless being missing" in finding.action


def test_duplicate_rows():
    table = T.assign(x=T.x.mask(ROW % 100 == 0))
    (finding,) = found(pd.concat([table, table.head(25)]), "duplicate_rows")
    assert finding.evidence == {"rows": 25}


def test_duplicate_rows_in_a_narrow_table():
    table = T[["x", "n"]]
    (finding,) = found(pd.concat([table, table.head(10)]), "duplicate_rows")
    assert finding.evidence == {"rows": 10}


def test_a_column_can_leak_through_its_gaps():
    (finding,) = found(T.assign(x=T.x.where(T.y)), "leak", "y")
    assert "whether it is missing explains 100%" in finding.message


def test_rows_that_repeat_by_chance_are_not_duplicates():
    assert not found(T[["n", "city", "y"]], "duplicate_rows")


@pytest.mark.parametrize("gaps", ["", "a", "e", "abcde"])
def test_repeats_are_counted_as_pandas_does(gaps):
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.integers(0, 4, (500, 5)), columns=list("abcde"))
    table = table.astype({"a": float, "b": str, "c": "Int64"})
    for name in gaps:
        table[name] = table[name].mask(random.random(500) < 0.3)
    assert _count_repeats(wb.Frame(table), list("abcde")) == table.duplicated().sum()


def test_booleans_and_their_numbers_can_be_compared():
    profile = wb.profile(T.assign(a=T.y.astype(int)))
    assert [item.columns for item in profile.findings] == [["y", "a"]]


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes"])
def test_a_clean_table_gets_few_findings(name):
    table = getattr(datasets, f"load_{name}")(as_frame=True).frame
    findings = wb.profile(table, target="target").findings
    assert len(findings) <= 3, findings
    assert all(item.severity <= 0.55 for item in findings), findings


@pytest.mark.parametrize("target", ["species", "sex", "body_mass_g"])
def test_penguins_are_clean(penguins, target):
    assert wb.profile(penguins, target=target).findings == []


@pytest.mark.parametrize("seed", range(10))
def test_noise_is_clean(seed):
    assert wb.profile(noise(seed), target="y").findings == []


def test_the_leak_in_flights_comes_first(flights):
    findings = wb.profile(flights, target="late").findings
    assert (findings[0].kind, findings[0].columns) == ("leak", ["arr_delay"])
    assert [item.kind for item in findings[1:]] == [
        "leak",
        "constant",
        "missing",
        "near_duplicates",
        "skew",
    ]


def test_a_quantity_can_leak():
    assert [item.columns for item in found(T.assign(a=T.x * 2), "leak", "x")] == [["a"]]


def test_one_of_many_classes_can_leak():
    table = T.assign(a=T.city.map({"Oslo": 1, "Lima": 2, "Pune": 3}))
    assert [item.columns for item in found(table, "leak", "city")] == [["a"]]


@pytest.mark.parametrize("key", [ROW, [f"k{row}" for row in ROW]], ids=["number", "text"])
@pytest.mark.parametrize("target", ["y", "city", "x"])
def test_an_identifier_is_not_a_leak(key, target):
    profile = wb.profile(T.assign(row=key), target=target)
    assert [item.kind for item in profile.findings] == ["identifier"]
    assert profile.ranking["row"] < 0.02


def test_the_row_number_of_a_table_sorted_by_its_target_is_not_a_leak():
    table = T.sort_values("y").assign(row=ROW)
    findings = wb.profile(table, target="y").findings
    assert [item.kind for item in findings] == ["identifier", "sorted"]
    assert found(table.sample(frac=1, random_state=0), "leak", "y")


ODD = {
    "no values": [None] * 40,
    "all NaN": [np.nan] * 40,
    "all infinite": [np.inf, -np.inf] * 20,
    "one infinity": [np.inf] * 40,
    "some infinite": [np.inf, *range(38), -np.inf],
    "huge": [1.7e308, -1.7e308, 0.0, 1.0] * 10,
    "tiny": [5e-324 * i for i in range(40)],
    "widest integers": [2**63 - 1, -(2**63) + 1, 0, 1] * 10,
    "lists": [[i, i] for i in range(40)],
    "records": [{"k": i % 3} for i in range(40)],
    "mixed": [1, "a", 2.5, None] * 10,
    "blank text": ["", " "] * 20,
    "long text": ["é" * 5000, "b"] * 20,
    "dates": [datetime.date(2020, 1, 1 + i % 9) for i in range(40)],
    "times": pd.date_range("2020", periods=40, freq="h", tz="Europe/Oslo"),
    "durations": pd.to_timedelta(range(40), unit="s"),
    "categories": pd.Categorical(["a", "b"] * 20),
    "one present": [1.5] + [None] * 39,
}


@pytest.mark.parametrize("rows", [0, 1, 2, 40])
@pytest.mark.parametrize("values", ODD.values(), ids=ODD)
def test_an_odd_column_stops_nothing(values, rows):
    table = pd.DataFrame({"odd": values, "twin": values, "y": [True, False] * 20}).head(rows)
    for target in (None, "y", "odd"):
        profile = wb.profile(table, target=target)
        assert list(profile.columns.index) == ["odd", "twin", "y"]
        assert json.loads(profile.to_json())["rows"] == rows
        assert "Findings" in profile._repr_html_()
    if rows:
        comparison = wb.compare(table, table)
        assert comparison.findings == []
        assert json.loads(comparison.to_json())["rows"] == [rows, rows]
        assert "Nothing stands out" in comparison._repr_html_()
    if rows in (0, 40):
        wb.plot(comparison if rows else profile)
        wb.plot(profile)


def test_very_many_distinct_strings():
    profile = wb.profile({"key": [f"k{row}" for row in range(300_000)]})
    assert [item.kind for item in profile.findings] == ["identifier"]
    assert len(profile._repr_html_()) < 100_000


def test_a_very_wide_table_says_what_was_limited(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 5000))).add_prefix("c")
    profile = wb.profile(table, target="c4999")
    assert len(profile.columns) == 5000
    assert "Pearson correlation covers only the first 500 of 5,000" in profile.notes[0]
    assert "c4999" in profile.correlation().index
    assert len(profile.findings) <= 5
    profile.to_html(tmp_path / "wide.html")
    page = (tmp_path / "wide.html").read_text(encoding="utf-8")
    assert profile.notes[0] in page
    assert "Only 500 of the 5,000 columns are drawn" in page


def test_a_fault_in_many_columns_is_one_finding():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(200, 30))).add_prefix("c")
    table.iloc[:2] = 1e4 * (1 + random.random((2, 30)))
    (finding,) = found(table, "outliers")
    assert finding.columns == list(table.columns)


def test_json_is_strict_and_versioned():
    text = wb.profile(T.assign(x=T.x.mask(ROW < 3, np.inf)), target="y").to_json()
    document = json.loads(text, parse_constant=pytest.fail)
    assert (document["format"], document["version"]) == ("workbench.profile", 1)
    assert set(document) == {
        *("format", "version", "rows", "target", "notes", "findings", "columns", "ranking"),
        "texts",
    }
    assert list(document["findings"][0]) == [
        *("kind", "columns", "message", "action", "severity", "evidence")
    ]
    assert document["columns"]["city"]["mean"] is None
    assert document["columns"]["n"]["distinct"] == 40
    assert set(document["ranking"]) == {"x", "u", "n", "city"}


def test_an_unknown_target():
    with pytest.raises(wb.errors.ColumnNotFoundError, match='did you mean "city"'):
        wb.profile(T, target="City")


@pytest.mark.parametrize("kind", [bool, str])
def test_a_copy_of_the_target_with_a_few_errors_is_still_a_leak(kind):
    copy = (T.y ^ (np.arange(ROWS) % 200 == 0)).astype(kind)
    assert [item.columns for item in found(T.assign(a=copy), "leak", "y")] == [["a"]]
