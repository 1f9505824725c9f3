"""The Python halves of the views. `tests/browser` drives them on screen."""

import json
import threading

import numpy as np
import pytest

import workbench as wb
from workbench.widgets import TrainingBoard


def ask(view, kind, **arguments):
    replies = []
    view.send = replies.append
    view._handle_custom_msg({"id": "a", "kind": kind, "arguments": arguments}, [])
    (reply,) = json.loads(json.dumps(replies, allow_nan=False))
    return reply


def test_cells_travel_as_text_in_tiles():
    view = wb.explore({"id": [2**53 + n for n in range(100)], "x": [0.1, None] * 50})
    assert view._overview["cells"][0][1] == "9007199254740993"
    tile = ask(view, "cells", down=1, across=0)["result"]
    assert (len(tile[0]), tile[0][0], tile[1][:2]) == (36, str(2**53 + 64), ["0.1", None])


def test_a_wide_table_sends_only_its_first_columns():
    view = wb.explore(np.ones((3, 500)))
    assert len(view._overview["columns"]) == 24
    assert [card["name"] for card in ask(view, "columns", across=20)["result"]][-1] == "499"


def test_the_view_does_not_change_with_the_array():
    array = np.arange(200.0)
    view = wb.explore({"x": array})
    array[:] = 0
    assert ask(view, "cells", down=2, across=0)["result"][0][0] == "128.0"


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        ("close", {}),
        (["cells"], {}),
        ("cells", {"down": -1, "across": 0}),
        ("cells", {"down": 10**30, "across": 0}),
        ("cells", {"down": "0"}),
        ("correlation", {"method": "__import__('os')"}),
    ],
)
def test_a_malformed_request_gets_an_error(penguins, kind, arguments):
    assert set(ask(wb.explore(penguins), kind, **arguments)) == {"id", "error"}


def follow(board, condition):
    reached = threading.Event()
    board.observe(lambda change: condition(change.new) and reached.set(), "_scene")
    assert condition(board._scene) or reached.wait(60)


def test_the_board_follows_a_run_and_stops_it(penguins):
    run = wb.train(penguins, "sex", epochs=10**6, background=True)
    board = TrainingBoard(run)
    follow(board, lambda scene: len(scene["chart"]["tips"]) > 1)
    assert ask(board, "stop") == {"id": "a", "result": None}
    follow(board, lambda scene: scene["state"] == "stopped")
    scores = board._scene["results"]["tables"][0]["rows"]
    assert scores[0] == ["AUC", f"{run.metrics['auc']:.4f}", "0.5000"]
    titles = [panel["title"] for panel in board._scene["chart"]["panels"]]
    assert titles == ["Loss", "Validation AUC", "Learning rate"]


def test_a_failure_shows_on_the_board(penguins):
    class Broken(wb.callbacks.Callback):
        def on_epoch_end(self, run):
            raise LookupError("no such thing")

    board = TrainingBoard(wb.train(penguins, "sex", callbacks=[Broken()], background=True))
    follow(board, lambda scene: scene["error"] == "LookupError: no such thing")


def test_a_run_shows_one_board_with_a_stable_text_form(penguins):
    run = wb.train(penguins, "sex", epochs=2)
    first, second = (run._repr_mimebundle_()[0] for _ in range(2))
    assert first == second
    assert first["text/plain"] == 'Run: MLP for "sex", finished after 2 epochs'


def test_showing_and_closing_views_leaves_no_widgets(penguins):
    from ipywidgets.widgets.widget import _instances

    run = wb.train(penguins, "sex", epochs=1)
    run._repr_mimebundle_()
    before = len(_instances)
    for _ in range(5):
        run._repr_mimebundle_()
        wb.explore(penguins).close()
    assert len(_instances) == before
