"""Each panel shows the selected rows, with the figures that pandas gives."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.exploring.test_filters import AWKWARD
from tests.widgets.asking import ask, finished, upload


@pytest.fixture
def view(penguins):
    view = wb.explore(penguins, target="body_mass_g")
    view.filter("island", excluding=["Dream"])
    return view


@pytest.fixture
def kept(penguins):
    return penguins.to_pandas().query("island != 'Dream'")


def test_a_card_has_the_selection_over_the_whole_and_the_target_of_the_selection(view, kept):
    year, length = finished(view, "cards", names=["year", "bill_length_mm"])
    assert [bar["rows"] for bar in year["bars"]] == [110, 114, 120]
    groups = kept.groupby("year").body_mass_g
    assert [bar["selected"] for bar in year["bars"]] == groups.size().tolist()
    assert [bar["target"]["text"] for bar in year["bars"]] == [f"{m:.0f}" for m in groups.mean()]
    assert dict(length["selectedFacts"])["Mean"] == f"{kept.bill_length_mm.mean():.4g}"


@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
def test_the_heat_map_is_of_the_selection(view, kept, method):
    scene = finished(view, "matrix", method=method)
    found = [[float(cell["exact"].replace("−", "-")) for cell in row] for row in scene["cells"]]
    # The figures are sent with four decimals.
    np.testing.assert_allclose(found, kept[scene["names"]].corr(method), atol=5.1e-5)
    assert len(found) == 5


def test_the_heat_map_puts_related_columns_side_by_side_and_keeps_them_among_many():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 60))
    values[:, [20, 59]] += 3 * values[:, [1]] * [1, -1]
    scene = finished(wb.explore(values), "matrix", method="association")
    places = sorted(scene["names"].index(name) for name in ("1", "20", "59"))
    assert (places[2] - places[0], len(scene["names"])) == (2, 40)
    assert set(scene["pair"]) < {"1", "20", "59"}
    assert "Only 40 of 60 columns" in scene["note"]


def test_a_density_counts_each_pair_of_bars(view, kept, penguins):
    scene = finished(view, "density", x="year", y="sex")
    for counts, table in [(scene["selected"], kept), (scene["rows"], penguins.to_pandas())]:
        expected = pd.crosstab(table.sex.fillna("missing"), table.year)
        assert counts == expected.loc[scene["y"]["labels"]].to_numpy().tolist()


def test_the_missing_map_follows_the_rows_as_they_are_sorted(view, kept):
    view.sort("year", descending=True)
    scene, table = (
        finished(view, "missing"),
        kept.sort_values("year", ascending=False, kind="stable"),
    )
    assert {line["name"] for line in scene["lines"]} == set(table.columns[table.isna().any()])
    for line in scene["lines"]:
        gaps = np.add.reduceat(table[line["name"]].isna().to_numpy(int), scene["bounds"][:-1])
        assert line["gaps"] == gaps.tolist()
    assert sum(line["sharesGaps"] for line in scene["lines"]) == 3


def test_the_ranking_is_of_the_selection_and_of_the_columns_searched_for(view, kept):
    scene = finished(view, "ranking", names=["year", "species"])
    expected = wb.stats.mutual_info(kept, "body_mass_g")[["species", "year"]]
    assert {item["name"]: item["text"] for item in scene["items"]} == expected.map(
        "{:.4f}".format
    ).to_dict()
    assert [chart["name"] for chart in scene["charts"]] == ["species", "year"]


def shares(scene, name):
    (card,) = (card for card in scene["cards"] if card["name"] == name)
    return {bar["label"]: bar["shares"] for bar in card["bars"]}


def test_the_selection_is_compared_with_all_the_other_rows(penguins):
    view, table = wb.explore(penguins), penguins.to_pandas()
    assert "Brush a histogram" in finished(view, "comparison", side="rest")["note"]
    view.filter("sex", values=["male"])
    scene = finished(view, "comparison", side="rest")
    assert scene["keys"] == ["Unselected, 176 rows", "Selected, 168 rows"]
    rest, own = (table.species == "Gentoo").groupby(table.sex.eq("male").fillna(False)).mean()
    assert shares(scene, "species")["Gentoo"] == f"{rest:.1%} → {own:.1%}"
    assert scene["cards"][-1]["name"] == "sex"


def test_a_second_table_goes_through_the_same_steps(view):
    view.cast("year", "text")
    view.filter("sex", values=["male"])
    csv = b"island,year\nBiscoe,2007\nDream,2007\nBiscoe,2031\nBiscoe,2031\nBiscoe,2031\n"
    assert upload(view, "upload", "new.csv", csv) == {"id": "a", "result": None}
    scene = finished(view, "comparison", side="other")
    assert shares(scene, "year")["2031"] == "75% → 0%"
    assert 'except those on "sex"' in scene["note"]


def test_any_text_can_be_found_and_kept():
    view = wb.explore({"k": [f"Key {n % 500}" for n in range(1200)]})
    assert [
        item["rows"] for item in finished(view, "values", column="k", search="key 49")["items"]
    ] == ["3"] + ["2"] * 10
    for value in ("Key 499", "Key 7", "Key 8", "Key 7"):
        ask(view, "toggle", column="k", value=value)
    assert set(view.selection["k"]) == {"Key 499", "Key 8"}


@pytest.mark.parametrize("rows", [0, 1, 40])
@pytest.mark.parametrize("target", [None, "infinities", "extremes", "text", "times", "blank"])
def test_no_odd_column_or_empty_selection_stops_a_panel(target, rows):
    columns = {name: wb.Frame({"x": values}) for name, values in AWKWARD.items()}
    table = wb.Frame({n: c.take(np.arange(40) % len(c))["x"] for n, c in columns.items()})
    picked, cut = (
        wb.explore(table, target=target, against=table),
        wb.explore(table.head(rows), target=target),
    )
    picked.pick(range(rows))
    for view in (picked, cut):
        screen = finished(
            view, "screen", start=0, count=50, names=table.columns, charts=table.columns
        )
        assert len(screen["numbers"]) == rows
        finished(view, "cards", names=table.columns)
        finished(view, "density", x="blank", y="only infinities")
        finished(view, "matrix", method="association")
        finished(view, "findings", scope="selected")
        finished(view, "comparison", side="other" if rows == 40 else "rest")
        finished(view, "missing")
        finished(view, "ranking")
        assert view._status["count"] in view._still()
