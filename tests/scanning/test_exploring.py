import threading

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.scanning.conftest import wait_until
from workbench.plots.explorer import cards_scene
from workbench.profiling import _scanned

CUTS = [0, 700, 701, 1500, 2200]


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    monkeypatch.setattr(_scanned, "_MOST_SAMPLED_ROWS", 1000)


@pytest.fixture
def opened():
    views = []
    yield lambda *a, **k: views.append(wb.explore(*a, **k)) or views[-1]
    for view in views:
        view.close()


def ask(view, kind, **arguments):
    answer = view._handlers()[kind](**arguments)
    while isinstance(answer, dict) and "ticket" in answer:
        answer = view._jobs.poll(answer["ticket"])
    return answer and answer["done"]


def assert_shows_the_same(view, whole):
    for name, counts in view.histograms().items():
        pd.testing.assert_series_equal(counts, whole.histograms()[name])
    names = whole.selection.columns
    ours, theirs = (cards_scene(each._history.current, names) for each in (view, whole))
    for card, expected in zip(ours, theirs, strict=True):
        for key in ("facts", "selectedFacts", "sentence", "brush", "ends"):
            assert card.get(key) == expected.get(key), (card["name"], key)
        assert [bar["tip"] for bar in card["bars"]] == [bar["tip"] for bar in expected["bars"]]
    assert view._status["count"] == whole._status["count"]
    assert view.selected_rows == whole.selected_rows


STEPS = [
    lambda view: None,
    lambda view: view.filter("x", between=(-0.5, 1)),
    lambda view: view.filter("word", values=["a", "größe"], missing=True),
    lambda view: view.set_target("whole"),
    lambda view: view.treat_as_missing("whole", [3, 4]),
    lambda view: view.cast("steps", "text"),
    lambda view: view.exclude(["far", "x"]),
    lambda view: view.undo(),
    lambda view: view.filter("x", between=(50, 60)),
    lambda view: view.reset(),
]


def test_charts_figures_and_code_are_those_of_the_whole_table(table, spread, opened):
    scan = wb.scan(spread(table, CUTS))
    view, whole = opened(scan, target="flag"), opened(table, target="flag")
    for step in STEPS:
        step(view), step(whole)
        assert_shows_the_same(view, whole)
        names = {"wb": wb, "frame": scan}
        exec(view.code, names)
        for rows in (names["frame"], view.selection):
            pd.testing.assert_frame_equal(
                rows.collect().to_pandas().astype(object),
                whole.selection.to_pandas().astype(object),
            )


def test_the_same_on_workers(table, spread, opened, client):
    view, whole = opened(wb.scan(spread(table, CUTS), client=client)), opened(table)
    for each in (view, whole):
        each.treat_as_missing("whole", 3)
        each.filter("holes", between=(0, None))
    assert_shows_the_same(view, whole)


def test_a_dask_frame_is_explored_too(table, opened):
    partitioned = pytest.importorskip("dask.dataframe").from_pandas
    numbers = table.select(["x", "holes", "flag"])
    view, whole = opened(partitioned(numbers.to_pandas(), npartitions=4)), opened(numbers)
    view.filter("flag", values=[True]), whole.filter("flag", values=[True])
    assert_shows_the_same(view, whole)


def test_many_values_are_counted_exactly_under_figures_marked_as_rough(spread, opened):
    values = np.random.default_rng(0).normal(size=200_000)
    scan = wb.scan(spread(wb.Frame({"x": values}), [90_000]))
    view = opened(scan)
    assert view.histograms()["x"].to_dict() == wb.stats.histogram(scan, "x")["count"].to_dict()
    facts = dict(ask(view, "cards", names=["x"])[0]["facts"])
    assert (facts["Median"][0], facts["Distinct"][0]) == ("≈", "≈")
    assert "≈" not in facts["Mean"]


def test_listed_rows_are_a_sample_and_keep_their_own_numbers(spread, opened):
    view = opened(wb.scan(spread(wb.Frame({"row": np.arange(5000)}), [0, 1200, 4000])))
    view.histograms()
    screen = ask(view, "screen", start=900, count=100, names=["row"], charts=[])
    numbers = [int(number.replace(",", "")) for number in screen["numbers"]]
    assert numbers == [int(cell.replace(",", "")) for cell in screen["cells"][0]]
    assert min(numbers) > 4000
    assert "a random sample of 1,000" in view._status["provenance"]
    assert "a random sample of 1,000" in view._still()


class Gate:
    """Holds back the rows from `first` on until it is opened."""

    def __init__(self, first):
        self.first, self.event = first, threading.Event()

    def __call__(self, piece):
        if piece["row"].max() >= self.first:
            self.event.wait(120)
        return piece


def gated(spread, first):
    gate = Gate(first)
    scan = wb.scan(spread(wb.Frame({"row": np.arange(6000)}), [2000, 4000])).map(gate)
    scan._rows = 6000
    return gate, scan


def test_summaries_fill_in_and_say_how_far_they_are(spread, opened):
    gate, scan = gated(spread, 2000)
    view = opened(scan)
    wait_until(lambda: "of the first 2,000 so far" in view._status["provenance"])
    assert view._status["sweep"] == {"state": "working", "share": 1 / 3, "error": None}
    assert dict(ask(view, "cards", names=["row"])[0]["facts"])["Max"] == "1999"
    view.filter("row", between=(900, 5000))
    assert view._status["count"] == "100 of the first 1,000 rows"
    assert "This is of the first rows" in ask(view, "missing")["note"]
    gate.event.set()
    wait_until(lambda: view._status["sweep"]["state"] == "done")
    assert view._status["count"] == "4,101 of 6,000 rows"


def test_a_stopped_view_marks_its_estimates(spread, opened):
    view = opened(wb.scan(spread(wb.Frame({"row": np.arange(6000)}), [2000])))
    view.histograms()
    ask(view, "sweep", action="pause")
    view.filter("row", between=(0, 2999))
    assert view._status["sweep"]["state"] == "paused"
    assert "estimates" in view._status["provenance"]
    estimate = view._status["count"].partition(" of ")[0]
    assert estimate[0] == "≈"
    assert int(estimate[1:].replace(",", "")) == pytest.approx(3000, rel=0.1)
    assert view.selected_rows == 3000
    ask(view, "sweep", action="resume")
    wait_until(lambda: view._status["count"] == "3,000 of 6,000 rows")


def test_panels_are_of_every_row_or_say_that_they_are_not(table, spread, opened):
    view = opened(wb.scan(spread(table, CUTS)), target="flag")
    whole = opened(table, target="flag")
    view.filter("steps", values=[0, 2]), whole.filter("steps", values=[0, 2])
    view.histograms()
    matrix, expected = (ask(each, "matrix", method="pearson") for each in (view, whole))
    assert matrix == expected | {"note": f"This is of the whole table. {expected['note']}"}
    view.compare(wb.scan(spread(table, CUTS)))
    assert len(view._other) == 1000
    assert ask(view, "ranking")["items"] == ask(whole, "ranking")["items"]
    assert view.profile.shape == table.shape
    assert ask(view, "findings", scope="selected")["count"] > 0
    for kind, arguments in {
        "matrix": {"method": "kendall"},
        "density": {"x": "x", "y": "word"},
        "values": {"column": "word", "search": "a"},
        "missing": {},
        "comparison": {"side": "rest"},
    }.items():
        assert ask(view, kind, **arguments)["note"].startswith("This is of a sample of 1,000 rows")
    ask(view, "train")
    assert view._studio.explorer.selected_rows == view._status["rows"]


def test_a_damaged_file_is_named_in_the_view(table, spread, opened):
    folder = spread(table, [1500])
    scan = wb.scan(folder)
    (folder / "part-1.parquet").write_bytes(b"PAR1")
    view = opened(scan)
    with pytest.raises(wb.WorkbenchError, match="part-1"):
        view.histograms()
    wait_until(lambda: view._status["sweep"]["state"] == "failed")
    assert "part-1.parquet" in view._status["sweep"]["error"]


def test_what_needs_all_rows_at_once_is_refused(table, spread, opened):
    view = opened(wb.scan(spread(table, CUTS)))
    with pytest.raises(wb.errors.InvalidValueError, match="cannot be picked from a scan"):
        view.pick([1])
    with pytest.raises(wb.errors.InvalidTypeError, match="in memory"):
        wb.studio(view)
    assert view._status["chips"] == []


def test_a_scan_with_no_rows_opens(table, spread, opened):
    view = opened(wb.scan(spread(table.head(0), [])))
    assert view.histograms()["x"].sum() == view.selected_rows == 0


def test_closing_ends_the_reading(spread):
    gate, scan = gated(spread, 2000)
    view = wb.explore(scan)
    view.close()
    gate.event.set()
    wait_until(lambda: all(thread.name != "scan sweeper" for thread in threading.enumerate()))
    assert not view._sweeper._sweeps.is_random
