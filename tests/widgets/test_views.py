"""The Python halves of the views. `tests/browser` drives them on screen."""

import threading

import pytest

import workbench as wb
from tests.widgets.asking import ask
from workbench.widgets import DiagnosticsBoard, Explorer, RunsBoard, Studio, TrainingBoard


def follow(board, condition):
    reached = threading.Event()
    board.observe(lambda change: condition(change.new) and reached.set(), "_scene")
    assert condition(board._scene) or reached.wait(60)


def test_the_board_follows_a_run_and_stops_it(penguins):
    run = wb.train(penguins, "sex", model="mlp", epochs=10**6, background=True)
    board = TrainingBoard(run)
    follow(board, lambda scene: len(scene["chart"]["tips"]) > 1)
    assert ask(board, "stop") == {"id": "a", "result": None}
    follow(board, lambda scene: scene["state"] == "stopped")
    scores = board._scene["results"]["tables"][0]["rows"]
    assert [*scores[0][:2], scores[0][-1]] == ["AUC", f"{run.metrics['auc']:.4f}", "0.5000"]
    titles = [panel["title"] for panel in board._scene["chart"]["panels"]]
    assert titles == ["Loss", "Validation AUC", "Learning rate"]


@pytest.mark.parametrize("kind", [DiagnosticsBoard, Explorer, RunsBoard, Studio, TrainingBoard])
def test_a_view_that_refuses_its_subject_is_collected_quietly(kind):
    view = kind.__new__(kind)
    with pytest.raises(wb.WorkbenchError, match="not int"):
        view.__init__(3)
    view.__del__()


def test_a_failure_shows_on_the_board(penguins):
    class Broken(wb.callbacks.Callback):
        def on_epoch_end(self, run):
            raise LookupError("no such thing")

    board = TrainingBoard(wb.train(penguins, "sex", callbacks=[Broken()], background=True))
    follow(board, lambda scene: scene["error"] == "LookupError: no such thing")


def test_a_run_shows_one_board_with_a_stable_text_form(penguins):
    run = wb.train(penguins, "sex", model="mlp", epochs=2)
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
