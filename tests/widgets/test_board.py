"""The board's Python half: steering, marks, and what it draws for any kind of run."""

import threading
from types import SimpleNamespace

import pytest

import workbench as wb
from tests.widgets import asking
from workbench.training import Brief, Evaluation, Learner
from workbench.widgets import TrainingBoard

DATA = [[0.0], [1.0]], [0, 1]


def ask(board, kind, **arguments):
    return asking.ask(board, kind, **arguments).get("error")


def labels(board):
    panels = board._scene["chart"]["panels"]
    return [(mark["at"], mark["text"]) for p in panels for mark in p["marks"] if mark["text"]]


def test_its_controls_steer_the_run():
    class Hold(wb.callbacks.Callback):
        def on_epoch_end(self, run):
            if run.epoch == 2:
                run.pause()

    run = wb.Trainer(wb.nn.Linear(1, 2), epochs=4, callbacks=[Hold()]).start(*DATA)
    board = TrainingBoard(run)
    next(event for event in run.events() if event.kind == "pause")
    assert ask(board, "set_learning_rate", rate="fast") == 'rate must be a number, not "fast"'
    assert "must be" in ask(board, "finish", reason="")
    requests = {"set_learning_rate": {"rate": 1}, "add_epochs": {"count": 6}, "rewind": {}}
    assert not any(ask(board, kind, **arguments) for kind, arguments in requests.items())
    ask(board, "resume")
    assert [entry.kind for entry in run.wait().interventions] == ["pause", *requests, "resume"]
    assert (run.epoch, run.latest["learning_rate"]) == (10, 1)


def test_interventions_are_pinned_and_near_ones_share_a_pin():
    steering = [(0, "set_learning_rate", 0.5), (20, "add_epochs", 4), (21, "rewind")]
    replay = wb.callbacks.Replay([*steering, *[(36, "add_epochs", 1)] * 5])
    run = wb.Trainer(wb.nn.Linear(1, 2), epochs=41, callbacks=[replay]).fit(*DATA)
    board = TrainingBoard(run)
    assert labels(board) == [(0, "1"), (40, "2"), (72, "3"), (2 * run.best_epoch, "best")]
    assert board._scene["chart"]["pins"] == [
        "Start: rate set to 0.5.",
        "Epoch 20: 4 epochs added, rewound to epoch 21.",
        "Epoch 36: 1 epoch added, 1 epoch added, 1 epoch added, and 2 more.",
    ]


def test_it_draws_the_metric_that_decides_the_best_epoch():
    stopping = wb.callbacks.EarlyStopping("val_f1")
    trainer = wb.Trainer(wb.nn.Linear(1, 2), metrics=["auc", "f1"], callbacks=[stopping])
    panels = TrainingBoard(trainer.fit(*DATA, validation=DATA))._scene["chart"]["panels"]
    assert [panel["title"] for panel in panels] == ["Loss", "Validation F1", "Learning rate"]


def test_earlier_runs_of_the_same_title_are_faded_behind():
    def faded(title):
        with wb.Monitor(title) as monitor:
            monitor.log(loss=1)
        return len(TrainingBoard(monitor)._scene["chart"]["panels"][0]["earlier"])

    assert [faded(title) for title in "aabaaa"] == [0, 1, 0, 2, 3, 3]


@pytest.mark.parametrize("names", [(), ("inertia",)])
def test_it_shows_any_learner_with_its_findings_and_intervals(names):
    class Idle(Learner):
        step, epochs, round_name, metric_names = 0, 3, "iteration", names
        snapshot = restore = fingerprint = state = load_state = None

        def advance(self, seconds, stop):
            self.step += 1

        def progress(self):
            return {"inertia": 1 / self.step}

    evaluation = Evaluation({"r2": 0.5}, {"r2": 0}, "9 rows", intervals={"r2": (-0.1, 0.75)})
    finding = SimpleNamespace(kind="leak", message="It leaks.", action="Drop it.")
    brief = Brief("Idle", None, lambda: evaluation, findings=(finding,))
    scene = TrainingBoard(wb.Run(Idle(), [], brief)._launch(background=False))._scene
    assert scene["status"].startswith("3 of 3 iterations in")
    assert (scene["chart"]["axis"], len(scene["chart"]["panels"])) == ("iteration", len(names))
    assert scene["results"]["tables"][0]["rows"] == [["R²", "0.5000", "-0.100 to 0.750", "0.0000"]]
    assert scene["findings"] == ["It leaks. Drop it."]


def test_it_follows_a_monitor_to_the_end():
    monitor, ended = wb.Monitor(), threading.Event()
    board = TrainingBoard(monitor)
    board.observe(lambda change: change.new["state"] == "stopped" and ended.set(), "_scene")
    for step in range(5000):
        monitor.log(step, loss=step)
    assert ask(board, "stop") is None
    assert ended.wait(60)
    assert board._scene["results"]["tables"][0]["rows"] == [["loss", "4999", "4,999"]]


def test_closing_a_board_ends_its_thread_though_its_monitor_is_left_open():
    before = set(threading.enumerate())
    board = TrainingBoard(wb.Monitor())
    (follower,) = set(threading.enumerate()) - before
    board.close()
    follower.join(60)
    assert not follower.is_alive()


def test_its_norms_are_those_of_the_weights_and_of_their_gradient():
    model = wb.nn.Sequential(wb.nn.Linear(1, 3), wb.nn.ReLU(), wb.nn.Linear(3, 2))
    before = {name: value.numpy().copy() for name, value in model.state_dict().items()}
    run = wb.Trainer(model, optimizer=wb.optim.SGD(0.5), epochs=1).fit(*DATA)
    after = {name: value.numpy() for name, value in model.state_dict().items()}
    for _, layer, weights, gradient in run.norms.itertuples(index=False):
        own = [name for name in after if name.startswith(layer)]
        assert weights == pytest.approx(sum((after[n] ** 2).sum() for n in own) ** 0.5)
        moved = sum(((after[n] - before[n]) ** 2).sum() for n in own) ** 0.5
        assert gradient == pytest.approx(moved / 0.5, rel=1e-4, abs=1e-6)
    table = TrainingBoard(run)._scene["results"]["tables"][1]
    assert table["rows"] == [
        [f"Linear {r.layer}", f"{r.weights:.3g}", f"{r.gradient:.3g}"]
        for r in run.norms.itertuples()
    ]
    assert run.norms.layer.tolist() == ["0", "2"]


def test_a_score_that_is_never_defined_gives_up_its_panel():
    with wb.Monitor("Mine") as monitor:
        for step in range(1, 4):
            monitor.log(step, loss=1 / step, auc=float("nan"), accuracy=0.5)
    panels = TrainingBoard(monitor)._scene["chart"]["panels"]
    assert [panel["title"] for panel in panels] == ["Loss", "Accuracy"]
