import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import workbench as wb


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("digits", [0, 1, 12])
def test_ks_is_scipys(random, digits):
    a, b = random.normal(size=700).round(digits), random.normal(0.3, 2, 450).round(digits)
    a[:20], b[:3] = np.nan, np.inf
    expected = stats.ks_2samp(a[20:], b).statistic
    assert wb.compare({"x": a}, {"x": b}).columns.loc["x", "ks"] == pytest.approx(expected)


def test_psi_of_numbers_is_over_the_first_tables_deciles(random):
    a, b = random.normal(size=2000), random.normal(0.6, 1, 3000)
    edges = [-np.inf, *np.sort(a)[200::200], np.inf]
    p, q = (np.histogram(side, edges)[0] / len(side) for side in (a, b))
    (finding,) = wb.compare({"x": a}, {"x": b}).findings
    assert (finding.kind, finding.columns) == ("drift", ["x"])
    assert finding.evidence["psi"] == pytest.approx(((q - p) * np.log(q / p)).sum())
    assert finding.action


def test_psi_of_categories():
    comparison = wb.compare({"c": ["a"] * 500 + ["b"] * 500}, {"c": ["a"] * 900 + ["b"] * 100})
    assert comparison.columns.loc["c", "psi"] == pytest.approx(0.4 * np.log(9))
    assert np.isnan(comparison.columns.loc["c", "ks"])
    assert comparison.histogram("c").to_dict("list") == {"a": [500, 500], "b": [900, 100]}


def test_a_rare_flag_that_becomes_common():
    (finding,) = wb.compare({"x": [0] * 970 + [1] * 30}, {"x": [0] * 700 + [1] * 300}).findings
    assert finding.evidence["psi"] > 0.5


def test_new_categories():
    old = ["a", "b"] * 500
    (finding,) = wb.compare({"c": old}, {"c": old[:985] + ["z"] * 15 + [None] * 9}).findings
    assert finding.evidence == {"new_categories": 1, "share": 0.015}
    assert '"z"' in finding.message


def test_a_stray_value_is_counted_but_is_not_a_finding():
    comparison = wb.compare({"c": ["a", "b"] * 500}, {"c": ["a", "b"] * 500 + ["z"]})
    assert comparison.findings == []
    assert comparison.columns.loc["c", "new_categories"] == 1


def test_new_identifiers_are_expected():
    a, b = ({"key": [f"{side}{row}" for row in range(2000)]} for side in "ab")
    assert wb.compare(a, b).findings == []


@pytest.mark.parametrize("share", [0.25, 1])
@pytest.mark.parametrize("values", [[1.5, 2.5] * 200, ["a", "b"] * 200], ids=["float", "text"])
def test_changed_gaps(values, share):
    gaps = int(400 * share)
    (finding,) = wb.compare({"x": values}, {"x": [None] * gaps + values[gaps:]}).findings
    assert finding.evidence == {"missing_a": 0, "missing_b": share}


def test_a_first_table_with_no_values():
    (finding,) = wb.compare({"x": [None] * 50}, {"x": [1.5, 2.5] * 25}).findings
    assert finding.evidence == {"missing_a": 1, "missing_b": 0}


def test_schema():
    comparison = wb.compare({"old": [1], "x": [1], "n": [1]}, {"x": ["a"], "n": [1.0], "new": [1]})
    assert [(item.kind, item.columns, item.evidence) for item in comparison.findings] == [
        ("schema", ["old"], {"only_in": "first"}),
        ("schema", ["new"], {"only_in": "second"}),
        ("schema", ["x"], {"type_a": "int", "type_b": "text"}),
    ]
    assert list(comparison.columns.index) == ["n"]
    with pytest.raises(wb.errors.ColumnNotFoundError, match='"x" was not compared'):
        comparison.histogram("x")


def test_no_shared_columns():
    comparison = wb.compare({"a": [1]}, {"b": [1]})
    assert comparison.columns.empty
    assert "Only the first table" in comparison._repr_html_()
    assert not comparison.plot().axes


def test_times_drift():
    a, b = ({"t": pd.date_range(start, periods=200, freq="D")} for start in ("2020", "2021"))
    (finding,) = wb.compare(a, b).findings
    assert finding.evidence["ks"] == 1


@pytest.mark.parametrize("rows", [60, 1000, 40_000])
@pytest.mark.parametrize("seed", range(3))
def test_two_halves_of_flights_do_not_differ(flights, rows, seed):
    order = np.random.default_rng(seed).permutation(len(flights))[:rows]
    assert wb.compare(flights.take(order[::2]), flights.take(order[1::2])).findings == []


def test_json():
    text = wb.compare({"c": ["a"] * 50}, {"c": ["b"] * 60}).to_json()
    document = json.loads(text, parse_constant=pytest.fail)
    assert (document["format"], document["version"]) == ("workbench.comparison", 1)
    assert document["rows"] == [50, 60]
    assert document["columns"]["c"]["ks"] is None
    assert {item["kind"] for item in document["findings"]} == {"drift"}


def test_an_empty_table_is_refused():
    with pytest.raises(wb.errors.InvalidValueError, match="no rows"):
        wb.compare({"x": [1]}, {"x": []})
