"""The Python half of the board of runs, and a run's report."""

import gc
import io
import re
import threading
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

import workbench as wb
from tests.widgets.asking import ask, fetch
from tests.widgets.reading import Page
from workbench.plots import Arrangement, runs_scene
from workbench.widgets import RunsBoard


@pytest.fixture(scope="module")
def trained():
    penguins = wb.datasets.penguins()
    return {
        "=short": wb.train(penguins, "sex", epochs=2),
        "long": wb.train(penguins, "sex", epochs=30),
        "reseeded": wb.train(penguins, "sex", epochs=30, seed=1),
        "mass": wb.train(penguins, "body_mass_g", model=KNeighborsRegressor()),
    }


def test_the_best_is_marked_only_among_runs_scored_on_the_same_rows(trained):
    scene = runs_scene(wb.Runs(runs=trained), Arrangement())
    (losses,) = (column for column in scene["columns"] if column["title"] == "Log loss")
    assert [cell["isBest"] for cell in losses["cells"]] == [False, True, False, False]


@pytest.mark.parametrize("descending", [False, True])
def test_any_column_sorts_with_gaps_last(trained, descending):
    runs = wb.Runs(runs=trained)
    for column in runs_scene(runs, Arrangement())["columns"]:
        rows = runs_scene(runs, Arrangement(column["key"], descending))["rows"]
        name = column["key"].rpartition(":")[2]
        expected = runs.table[name].sort_values(ascending=not descending, kind="stable")
        assert [row["name"] for row in rows] == list(expected.index), name


def test_a_request_about_a_run_that_is_gone_gets_an_error(trained):
    board = RunsBoard(wb.Runs(runs=trained))
    ask(board, "open", name="long")
    assert (board.opened, "error" in ask(board, "remove", name="long")) == ("long", False)
    for kind, more in {"open": {}, "remove": {}, "draw": {"value": True}}.items():
        assert 'no run "long"' in ask(board, kind, name="long", **more)["error"]
    assert board.opened is None


def test_the_download_is_the_table_with_no_formula(trained):
    runs = wb.Runs(runs=trained)
    table = pd.read_csv(io.BytesIO(fetch(RunsBoard(runs), "csv")), encoding="utf-8-sig")
    assert table.run.tolist() == ["'=short", *list(runs)[1:]]
    np.testing.assert_allclose(table.auc, runs.table.auc)
    assert fetch(RunsBoard(wb.Runs()), "csv").decode("utf-8-sig").strip() == "run"


def test_a_board_refreshed_a_hundred_times_and_closed_is_freed(trained):
    runs, before = wb.Runs(runs={"short": trained["=short"]}), set(threading.enumerate())
    board = RunsBoard(runs)
    for _ in range(100):
        ask(board, "sort", by="name")
    board.close()
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
    reference = weakref.ref(board)
    del board
    gc.collect()
    assert reference() is None


def test_a_report_has_what_its_kind_of_run_can_give(trained, tmp_path):
    def headings(subject):
        subject.to_html(path := tmp_path / "report.html")
        return set(re.findall(r"<h[24]>([^<]*)", path.read_text())), path.read_text()

    assert {"Split", "Residuals", "Weakest slices", "Code"} <= headings(trained["mass"])[0]
    wb.save(trained["long"], tmp_path / "run.wb")
    found, page = headings(wb.load(tmp_path / "run.wb"))
    assert {"Split", "Code", "Settings"} <= found
    assert "does not keep its held-out rows" in page
    found, _ = headings(wb.Trainer(wb.nn.Linear(1, 2)).fit([[0.0], [1.0]], [0, 1]))
    assert ("Code" in found, "Diagnostics" in found) == (True, False)


def test_the_report_of_flights_is_under_a_megabyte(tmp_path):
    flights = wb.datasets.flights()
    flights = flights.assign(late=flights["arr_delay"] > 15)
    run = wb.train(flights, "late", exclude=["arr_delay"], epochs=3)
    run.to_html(tmp_path / "report.html", profile=wb.profile(flights, target="late"))
    assert "Calibration" in (tmp_path / "report.html").read_text()
    assert (tmp_path / "report.html").stat().st_size < 1_000_000


def test_a_report_keeps_what_was_done_to_dates_out_of_its_split(tmp_path):
    table = {"day": pd.date_range("2020", periods=90), "y": range(90)}
    wb.train(table, "y", model="linear").to_html(path := tmp_path / "report.html")
    before, notes = path.read_text().split("<h2>Notes</h2>")
    assert ("Split at random" in before, "Split into a timestamp" in notes) == (True, True)


def test_regressions_are_overlaid_in_the_targets_own_units(penguins):
    trained = [wb.train(penguins, "body_mass_g", model=m, epochs=3) for m in ("mlp", "boosting")]
    board = RunsBoard(wb.Runs(runs=trained))
    shown = Page(board, board._scene["body"]).text
    board.close()
    assert all(f"1 {run.history.val_rmse.iloc[-1]:.4g}" in shown for run in trained)
