"""The diagnostics board: its figures, and the rows that it opens."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.svm import LinearSVC

import workbench as wb
from tests.widgets.asking import ask
from tests.widgets.reading import Page


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(2, 4000))
    shop = random.choice(list("abcd"), 4000)
    y = 3 * x + noise * np.where(shop == "d", 8, 1)
    return pd.DataFrame({"x": x, "shop": shop, "y": y, "high": y > 0})


@pytest.fixture(scope="module")
def classifier(table):
    return wb.train(table, "high", exclude="y", epochs=20)


@pytest.fixture(scope="module")
def regressor(table):
    return wb.train(table, "y", exclude="high", epochs=40)


def page_of(board):
    return Page(board, board._scene["markup"])


def opened(board):
    return board.rows["row"].to_list()


@pytest.mark.parametrize("threshold", [0.0, 0.2, 0.5, 1.0])
def test_each_cell_opens_the_rows_that_it_counts(classifier, threshold):
    board, held = classifier.diagnose().view(), classifier.predictions
    ask(board, "set_threshold", value=threshold)
    called = held["P(True)"] >= threshold
    cells = page_of(board).controls("open_cell")
    counts = metrics.confusion_matrix(held.actual, called).ravel()
    assert [cell["aria-label"].rpartition(" ")[2] for cell in cells] == [f"{n:,}" for n in counts]
    assert f"AUC {metrics.roc_auc_score(held.actual, held['P(True)']):.3f}" in page_of(board).text

    # The click is on the matrix that was on screen, though the slider has moved since.
    ask(board, "set_threshold", value=0.9)
    for cell, (actual, predicted) in zip(cells, np.ndindex(2, 2), strict=True):
        rows = held.index[(held.actual == actual) & (called == predicted)].tolist()
        assert ("disabled" in cell) == ("error" in cell.use()) == (not rows)
        assert not rows or opened(board) == rows


def test_the_bars_of_residuals_hold_every_row_once(regressor):
    board, held = regressor.diagnose().view(), regressor.predictions
    residuals, seen = held.actual - held.predicted, []
    for bar in page_of(board).controls("open_residuals"):
        if set(bar.arguments) == {"low", "high"}:
            low, high = bar.arguments["low"], bar.arguments["high"]
            ends = -np.inf if low is None else low, np.inf if high is None else high
            bar.use()
            assert opened(board) == held.index[residuals.between(*ends, "left")].tolist()
            assert re.search(rf"\n{len(board.rows)} rows?$", bar["data-tip"])
            seen += opened(board)
    assert sorted(seen) == held.index.tolist()


def test_a_patch_of_the_density_opens_as_many_rows_as_it_says(regressor):
    board = regressor.diagnose().view()
    patches = [c for c in page_of(board).controls("open_residuals") if "predicted" in c.arguments]
    for patch in patches[::40]:
        patch.use()
        assert re.search(rf"\n{len(board.rows)} rows?$", patch["data-tip"])


@pytest.mark.parametrize("size", [1e307, 1e200, 1e-200, 1e-310])
def test_residuals_of_any_size_fall_in_bars(size):
    model = LinearRegression().fit([[0], [1]], [0, 0])
    board = wb.diagnose(model, np.zeros((4, 1)), np.array([-1, 0.5, 1, 2]) * size).view()
    seen = []
    for bar in page_of(board).controls("open_residuals"):
        if set(bar.arguments) == {"low", "high"}:
            bar.use()
            seen += opened(board)
    assert sorted(seen) == [0, 1, 2, 3]


def test_a_typed_range_includes_only_its_lower_end():
    model = LinearRegression().fit([[0], [1]], [0, 0])
    board = wb.diagnose(model, np.zeros((4, 1)), [-1.0, 0.0, 1.0, 2.0]).view()
    ask(board, "open_residuals", low="0", high=" 2 ")
    assert opened(board) == [1, 2]
    ask(board, "open_residuals", low="", high="0")
    assert opened(board) == [0]
    assert "must be a number" in ask(board, "open_residuals", low="1,5", high="")["error"]
    assert "no row can have" in ask(board, "open_residuals", low=2, high=1)["error"]
    assert "none of the 4 rows" in ask(board, "open_residuals", low=9, high=None)["error"]


def test_slices_and_importance_are_worked_out_once_the_board_is_seen(regressor, table):
    board, changes = regressor.diagnose().view(), []
    board.observe(changes.append, "rows")
    assert "error" in ask(board, "open_slice", number=0)
    ask(board, "appear")
    board._jobs.wait("slices")
    board._jobs.wait("importance")
    slices = regressor.diagnose().slices().table["slice"].tolist()
    page_of(board).controls("open_slice")[slices.index("shop = d")].use()
    held = table.loc[regressor.predictions.index]
    assert changes[0].new["row"].to_list() == held.index[held.shop == "d"].tolist()
    assert len(board._explorer.selection) == len(board.rows)
    for name, cost in regressor.diagnose().importance(repeats=3).table.importance.items():
        assert f"{name} {cost:z.4f}" in page_of(board).text


def test_a_threshold_follows_the_chosen_class(penguins):
    run = wb.train(penguins, "species", features=["flipper_length_mm"])
    board = run.diagnose().view()
    ask(board, "choose_class", value=2)
    ask(board, "set_threshold", value=0.05)
    called = run.predictions["P(Gentoo)"] >= 0.05
    precision = metrics.precision_score(run.predictions.actual == "Gentoo", called)
    assert f"Precision {round(100 * precision, 1):g}%" in page_of(board).text


def test_many_classes_give_a_list_of_mistakes():
    labels = np.arange(1200) % 12
    run = wb.train({"x": labels.clip(1), "y": labels.astype(str)}, "y", epochs=3)
    page = page_of(run.diagnose().view())
    assert "Commonest mistakes" in page.text
    assert [cell["aria-label"][-2:] for cell in page.controls("open_cell")] == ["20"]


def test_a_model_without_probabilities_says_what_it_lacks(table):
    page = page_of(wb.train(table, "high", features="x", model=LinearSVC()).diagnose().view())
    assert "Calibration needs probabilities" in page.text
    assert page.controls("set_threshold") == []


def test_a_perfect_fit_is_drawn():
    model = LinearRegression().fit([[0], [1]], [5, 5])
    assert "RMSE 0" in page_of(wb.diagnose(model, np.zeros((3, 1)), [5, 5, 5]).view()).text


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        ("set_threshold", {"value": 2}),
        ("set_threshold", {"value": "0.5"}),
        ("choose_class", {"value": -1}),
        ("open_cell", {"actual": 2, "predicted": 0, "threshold": None, "position": 1}),
        ("open_residuals", {"low": 0, "high": 1}),
        ("work_out", {"job": "close"}),
    ],
)
def test_a_malformed_request_changes_nothing(classifier, kind, arguments):
    board = classifier.diagnose().view()
    before = board._scene
    assert "error" in ask(board, kind, **arguments)
    assert (board._scene, board.rows) == (before, None)
