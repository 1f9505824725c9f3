import json
import math
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import plots
from workbench.plots import markup

HOSTILE = '"><script>alert(1)</script><img src=x onerror=alert(1)>'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_the_flights_report_is_small_and_self_contained(flights, tmp_path):
    path = tmp_path / "report.html"
    wb.profile(flights, target="late").to_html(path)
    page = Page(path)
    assert {*flights.columns, "12.64", "8,255 (2.5%)", "Always 2013", ".91"} <= set(page.texts)
    assert not page.tags & {"script", "link", "img", "iframe"}
    assert not page.attributes & {"src", "href"}
    assert "url(" not in path.read_text()
    assert path.stat().st_size < 300_000


def test_markup_in_names_cells_and_labels_stays_text(tmp_path):
    table = {
        HOSTILE: [HOSTILE, "b"] * 20,
        "x" + HOSTILE: range(40),
        "n": [HOSTILE, "c"] * 20,
        "m": range(40),
    }
    run = wb.train(table, HOSTILE, epochs=2)
    run.to_html(tmp_path / "run.html", profile=wb.profile(table, target=HOSTILE))
    page = Page(tmp_path / "run.html")
    assert not page.tags & {"script", "img"}
    assert "onerror" not in page.attributes
    assert {HOSTILE, f"{run.metrics['log_loss']:.4f}"} <= set(page.texts)


ODD = {
    "gaps": [None] * 4,
    "infinite": [math.inf, -math.inf, math.inf, None],
    "huge": [-1.7e308, 1.7e308, 0.0, 1.0],
    "tiny": [5e-324, 1e-323, 0.0, 0.0],
    "close": [1.0, np.nextafter(1, 2), 1.0, 1.0],
    "lonely": [0.5, math.inf, 0.5, 0.5],
    "ids": [2**63 - 1, -(2**63), 0, None],
    "nested": [[1], {}, None, "x"],
    "long": ["x" * 100_000, "", " ", None],
    "when": pd.to_datetime(["1677-09-22", "2262-04-11", None, "2000-01-01"]).as_unit("ns"),
    "wait": pd.to_timedelta([1, 2, 3, None], unit="D"),
    "flag": [True, True, None, True],
}


@pytest.mark.parametrize("target", [None, *list(ODD)[1:]])
@pytest.mark.parametrize("rows", [1, 4])
def test_no_odd_column_stops_a_report_or_a_view(target, rows, tmp_path):
    profile = wb.profile(wb.Frame(ODD).head(rows), target=target)
    profile.to_html(tmp_path / "odd.html")
    assert set(ODD) <= set(Page(tmp_path / "odd.html").texts)
    scenes = [plots.column_scene(profile, name) for name in ODD]
    # The browser's parser rejects NaN and infinity.
    json.dumps(
        [scenes, plots.ranking_scene(profile), plots.correlation_scene(profile, "pearson")],
        allow_nan=False,
    )


def test_a_wide_heat_map_says_what_it_leaves_out():
    profile = wb.profile(np.random.default_rng(0).normal(size=(20, 300)), target="299")
    scene = plots.correlation_scene(profile, "spearman")
    assert (len(scene["names"]), "299" in scene["names"]) == (40, True)
    assert "Only 40 of 300 numeric columns" in scene["note"]


def test_a_failed_write_is_explained_and_leaves_nothing(penguins, tmp_path):
    with pytest.raises(FileNotFoundError, match="cannot write"):
        wb.profile(penguins).to_html(tmp_path / "no" / "report.html")
    with pytest.raises(wb.WorkbenchError, match="is a directory"):
        wb.profile(penguins).to_html(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_right_to_left_names_are_set_apart_in_a_sentence_and_stay_text():
    drawn = markup("charts.html", "notes", ['Used: "<i>" and "אי <b>", where גוף רך = 3.'])
    assert (
        '<bdi dir="ltr">Used: &#34;&lt;i&gt;&#34; and &#34;<bdi dir="auto">אי &lt;b&gt;</bdi>'
        '&#34;, where <bdi dir="auto">גוף רך</bdi> = 3.</bdi>'
    ) in drawn
