"""The explorer as a widget: its requests, its observers and its end."""

import gc
import threading
import tracemalloc
import weakref

import ipywidgets
import numpy as np
import pytest
import traitlets
from ipywidgets.widgets.widget import _instances

import workbench as wb
from tests.widgets.asking import ask, exchange, fetch, finished
from workbench._native import lib
from workbench.widgets._jobs import Jobs


def test_only_the_first_screen_is_sent_and_big_integers_travel_as_text():
    view = wb.explore(np.arange(2**53, 2**53 + 100 * 500).reshape(100, 500))
    cells = view._opening["cells"]
    assert (len(cells), len(cells[0]), cells[1][0]) == (12, 40, "9007199254740993")
    screen = finished(view, "screen", start=98, count=9, names=["499"], charts=[])
    assert screen["cells"] == [[str(2**53 + 49_499), str(2**53 + 49_999)]]


@pytest.mark.parametrize("sort", [None, "dep_delay", "dest"])
@pytest.mark.parametrize("start", [0, 70_001, 120_800])
def test_a_screen_holds_the_rows_that_pandas_has_there(flights, flights_by_pandas, sort, start):
    view = wb.explore(flights.select(["origin", "dest", "dep_delay"]))
    view.filter("origin", values=["EWR"])
    view.sort(sort, descending=True)
    table = flights_by_pandas.query("origin == 'EWR'")
    table = table.sort_values(sort, ascending=False, kind="stable") if sort else table
    screen = finished(view, "screen", start=start, count=50, names=["dest"], charts=[])
    assert screen["numbers"] == [f"{row:,}" for row in table.index[start : start + 50]]
    assert screen["cells"] == [table.dest[start : start + 50].tolist()]


def test_the_view_does_not_change_with_the_array():
    array = np.arange(200.0)
    view = wb.explore({"x": array})
    array[:] = 0
    assert view.selection["x"].to_list()[128] == 128


def test_it_can_be_laid_out_observed_and_linked(penguins):
    view, label, seen = wb.explore(penguins), ipywidgets.Label(), []
    assert ipywidgets.VBox([view, label]).children[0] is view
    view.observe(lambda change: seen.append((len(change.old), len(change.new))), "selection")
    traitlets.dlink((view, "selected_rows"), (label, "value"), str)
    ask(view, "brush", edition=0, bars={"year": [0]})
    view.filter("year", values=[2007])
    view.set_target("sex")
    assert (seen, label.value) == ([(344, 110)], "110")
    with pytest.raises(traitlets.TraitError, match="read-only"):
        view.code = ""


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        ("close", {}),
        ("filter", {"column": "year"}),
        ("screen", {"start": -1, "count": 1, "names": [], "charts": []}),
        ("screen", {"start": 10**30, "count": 1, "names": [], "charts": []}),
        ("screen", {"start": 0, "count": 10**6, "names": [], "charts": []}),
        ("screen", {"start": 0, "count": 1, "names": ["sex"], "charts": []}),
        ("matrix", {"method": "__import__('os')"}),
        ("brush", {"edition": 0, "bars": {"year": [0]}}),
        ("brush", {"edition": 1, "bars": {"year": [-1]}}),
        ("brush", {"edition": 1, "bars": {"island": [0], "year": [3]}}),
        ("brush", {"edition": 1, "bars": {"year": [True]}}),
        ("bound", {"column": "year", "low": "1+1", "high": ""}),
        ("bound", {"column": "year", "low": "nan", "high": ""}),
        ("toggle", {"column": "year", "value": "2007"}),
        ("cast", {"column": "year", "kind": "int); x = (1"}),
        ("remove", {"edition": 0, "kind": "edit", "key": 0}),
        ("remove", {"edition": 1, "kind": "edit", "key": 1}),
        ("mend", {"token": "0"}),
        ("job.poll", {"ticket": 99}),
    ],
)
def test_a_malformed_or_stale_request_gets_an_error_and_changes_nothing(penguins, kind, arguments):
    view = wb.explore(penguins)
    view.exclude("sex")
    before = view.code
    reply = ask(view, kind, **arguments)
    assert "Error: " not in reply["error"]
    assert exchange(view, [kind]) == []
    assert view.code == before


def test_a_download_holds_the_selection():
    view = wb.explore({"n": [1, 2, 3], "text": ["=1+1", "b", "c"]})
    view.filter("n", between=(1, 2))
    view.sort("n", descending=True)
    assert fetch(view, "csv").decode("utf-8-sig") == "n,text\n2,b\n1,'=1+1\n"
    view.filter("n", values=[])
    assert fetch(view, "csv").decode("utf-8-sig") == "n,text\n"


def test_the_static_form_keeps_the_exponent_of_a_long_float():
    page = wb.explore({"x": [1e-8 / 3, 0.125, None]})._still()
    assert "<bdi>3.333333e-09</bdi>" in page
    assert "<bdi>0.125</bdi>" in page


def test_the_static_form_shows_the_selection_as_text():
    view = wb.explore({"<i>": ["<script>", "b", None], "n": [1, 2, 3]}, target="n")
    view.filter("<i>", values=["<script>"], missing=True)
    still = view._still()
    assert "2 of 3 rows" in still
    assert "&lt;script&gt; or missing" in still
    assert "<script>" not in still
    assert "<bdi><i>" not in still


def test_cancelling_a_job_ends_its_thread():
    column, ended, jobs = wb.Column(np.arange(100_000)), threading.Event(), Jobs()

    def endless():
        try:
            while True:
                column.rank()
        finally:
            ended.set()

    ticket = jobs.handler(endless, patience=0)()["ticket"]
    assert jobs.poll(ticket)["ticket"] == ticket
    jobs.cancel(ticket)
    assert ended.wait(60)
    with pytest.raises(wb.WorkbenchError, match="is over"):
        jobs.poll(ticket)


def test_a_view_refreshed_100_times_and_closed_leaves_nothing(penguins):
    def use(times):
        view = wb.explore(penguins.to_pandas(), target="sex")
        for turn in range(times):
            view.filter("body_mass_g", between=(3000, 4000 + turn))
            finished(view, "screen", start=0, count=20, names=["year"], charts=["year"])
        view._repr_mimebundle_()
        view.close()
        return view

    def level():
        for thread in threading.enumerate():
            if thread.name == "view job":
                thread.join()
        gc.collect()
        return len(_instances), lib.wb_buffer_count()

    use(1)
    before = level()
    tracemalloc.start()
    try:
        view = use(100)
        assert level() == before
        with pytest.raises(wb.WorkbenchError, match="closed"):
            view.clear()
        view = weakref.ref(view)
        level()
        assert view() is None
        assert tracemalloc.get_traced_memory()[0] < 100_000
    finally:
        tracemalloc.stop()
