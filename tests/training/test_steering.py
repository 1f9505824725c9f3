import random
import signal

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.callbacks import EarlyStopping, Replay
from workbench.training import NetworkLearner

CYCLES = wb.schedules.CosineRestarts(period=0.3, floor=0.1)


@pytest.fixture
def trainer(network):
    """Eleven steps to the epoch on all the data, and nine on four fifths of it."""

    def make(*callbacks, **options):
        defaults = {"optimizer": wb.optim.AdamW(0.01), "epochs": 6, "batch_size": 20}
        return wb.Trainer(network(), callbacks=callbacks, **defaults | options)

    return make


@pytest.fixture
def assert_same(weights):
    def check(first, second):
        assert weights(first.model).tobytes() == weights(second.model).tobytes()
        pd.testing.assert_frame_equal(first.history, second.history, check_exact=True)
        assert (first.state, first.step) == (second.state, second.step)

    return check


def test_each_intervention_is_recorded_with_its_step(data, trainer, at_step):
    run = trainer(
        at_step(5, lambda run: run.set_learning_rate(0.5)),
        at_step(11, lambda run: run.add_epochs(2)),
        at_step(15, wb.Run.rewind),
        at_step(80, wb.Run.stop),
    ).fit(*data)
    assert run.interventions == [
        (5, "set_learning_rate", 0.5),
        (11, "add_epochs", 2),
        (15, "rewind", 1),
        (80, "stop", None),
    ]
    assert (run.epoch, run.epochs, run.steps) == (7, 8, 88)


@pytest.mark.parametrize("seed", range(4))
def test_replaying_a_run_steered_from_another_thread_gives_the_same_weights(
    data, trainer, assert_same, monkeypatch, seed
):
    chance = random.Random(seed)
    options = {"epochs": 10**4, "schedule": wb.schedules.CosineRestarts(period=0.0002)}
    stopping = [EarlyStopping(patience=10**6)] * (seed % 2)
    with monkeypatch.context() as patch:
        patch.setattr("workbench.training._loop.STRETCH_SECONDS", 0)
        run = trainer(*stopping, **options).start(*data, validation=0.2)
        actions = [
            lambda: run.set_learning_rate(chance.random() / 10),
            lambda: run.add_epochs(chance.randint(1, 10**4)),
            lambda: (run.pause(), run.rewind(), run.resume()),
        ] * 4
        chance.shuffle(actions)
        for event in run.events():
            if event.epoch and actions and event.kind in ("progress", "epoch"):
                actions.pop()()
            elif not actions:
                run.stop()
    kinds = {entry.kind for entry in run.interventions}
    assert kinds >= {"set_learning_rate", "add_epochs", "rewind", "stop"}
    again = trainer(*stopping, Replay(run.interventions), **options).fit(*data, validation=0.2)
    assert_same(run, again)


def test_replay_beside_the_callbacks_that_steered_does_nothing_twice(
    data, trainer, at_step, hooks, assert_same
):
    steering = [
        at_step(14, wb.Run.rewind),
        hooks(on_epoch_begin=lambda run: run.epoch == 2 and run.add_epochs(1)),
        hooks(on_train_begin=lambda run: run.set_learning_rate(0.1)),
    ]
    run = trainer(*steering, schedule=CYCLES).fit(*data)
    for callbacks in ([], steering):
        again = trainer(Replay(run.interventions), *callbacks, schedule=CYCLES).fit(*data)
        assert_same(run, again)
        assert again.interventions == run.interventions


def test_added_epochs_equal_a_longer_plan(data, trainer, at_step, assert_same):
    extended = trainer(at_step(66, lambda run: run.add_epochs(3))).fit(*data)
    assert_same(extended, trainer(epochs=9).fit(*data))


def test_the_schedule_stretches_over_added_epochs(data, trainer, at_step):
    options = {"schedule": wb.schedules.Linear(), "epochs": 4, "batch_size": 999}
    run = trainer(at_step(2, lambda run: run.add_epochs(6)), **options).fit(*data)
    assert (run.history.learning_rate[:4] * 100).tolist() == pytest.approx([1, 0.75, 0.8, 0.7])


def test_a_paused_run_can_be_rewound_and_goes_on_from_there(data, trainer, weights, at_step, until):
    ruin = at_step(22, lambda run: run.set_learning_rate(50))
    run = trainer(ruin, at_step(44, wb.Run.pause)).start(*data)
    until(run, "pause")
    run.rewind()
    assert until(run, "rewind").values == {"epoch": 2}
    assert run.state == "paused"
    np.testing.assert_array_equal(weights(run.model), weights(trainer(epochs=2).fit(*data).model))
    run.set_learning_rate(0.01)
    run.resume()
    losses = run.wait().history.loss
    assert losses[5] < losses[4] < losses[1] < losses[3]
    assert [kind for step, kind, _ in run.interventions if step == 44] == [
        *("pause", "rewind", "set_learning_rate", "resume")
    ]


def test_rewinding_renews_the_patience(scripted, at_step):
    run = scripted([1, *[2] * 9], EarlyStopping(patience=3), at_step(3, wb.Run.rewind)).wait()
    assert (run.epoch, run.model.weights) == (6, 1)
    assert run.notes[-1].endswith("did not improve for 3 trees.")


def test_controls_that_cannot_work_say_why(scripted, hooks, until):
    run = scripted([1, 2], hooks(on_train_begin=wb.Run.pause))
    until(run, "pause")
    with pytest.raises(wb.errors.StateError, match="no best tree to rewind to yet"):
        run.rewind()
    with pytest.raises(wb.errors.StateError, match="Script has no learning rate"):
        run.set_learning_rate(0.1)
    with pytest.raises(wb.errors.StateError, match="Script has no learning rate"):
        scripted([1], Replay([(0, "set_learning_rate", 0.1)]))
    with pytest.raises(ValueError, match="count must be at least 1, not 0"):
        run.add_epochs(0)
    run.stop()
    with pytest.raises(wb.errors.StateError, match="has stopped, so it cannot go on; resume it"):
        run.add_epochs(1)
    assert run.interventions == [(0, "pause", None), (0, "stop", None)]


@pytest.fixture
def _ctrl_c_raises():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


@pytest.mark.usefixtures("_ctrl_c_raises")
@pytest.mark.parametrize("method", ["advance", "validate", "end_epoch", "snapshot"])
def test_ctrl_c_anywhere_leaves_a_run_that_replays_and_resumes(
    data, trainer, assert_same, monkeypatch, tmp_path, method
):
    def fit(*callbacks, **options):
        return trainer(EarlyStopping("loss"), *callbacks).fit(*data, **options)

    original = getattr(NetworkLearner, method)

    def interrupted(learner, *arguments):
        result = original(learner, *arguments)
        if learner.step == 22:
            monkeypatch.undo()
            signal.raise_signal(signal.SIGINT)
        return result

    monkeypatch.setattr(NetworkLearner, method, interrupted)
    run = fit(wb.callbacks.Checkpoint(tmp_path, every=100))
    assert (run.state, run.epoch, run.best_epoch) == ("stopped", 2, 2)
    assert_same(run, fit(Replay(run.interventions)))
    assert_same(fit(resume_from=tmp_path), fit())


@pytest.mark.usefixtures("_ctrl_c_raises")
def test_a_second_ctrl_c_breaks_into_a_callback_that_hangs(data, trainer, hooks):
    passed = []

    def hang(run):
        for press in range(5):
            signal.raise_signal(signal.SIGINT)
            passed.append(press)

    run = trainer(hooks(on_epoch_end=hang)).fit(*data)
    assert (run.state, run.epoch, passed) == ("stopped", 1, [0])


def test_the_code_of_a_run_repeats_it(data, network, trainer, at_step, assert_same):
    def loss(outputs, labels):
        return wb.nn.cross_entropy(outputs, labels) * 2

    schedule = wb.schedules.Warmup(3, then=wb.schedules.OnPlateau(patience=1))
    steering = at_step(13, lambda run: run.set_learning_rate(1 / 3)), at_step(50, wb.Run.stop)
    made = trainer(EarlyStopping(), *steering, schedule=schedule, loss=loss, metrics="f1", seed=3)
    run = made.fit(*data, validation=0.2)
    assert run.code.startswith("# Given wb, model at its starting weights, X, y and loss.\n")
    names = {"wb": wb, "model": network(), "X": data[0], "y": data[1], "loss": loss}
    exec(run.code, names)
    assert_same(run, names["run"])


def test_a_run_can_be_read_straight_after_a_control(data, trainer, weights, until):
    run = trainer(epochs=10**9).start(*data)
    until(run, "epoch")
    for _ in range(5):
        run.pause()
        run.rewind()
        held = weights(run.model)
        assert (run.state, run.interventions[-1].step) == ("paused", run.step)
        np.testing.assert_array_equal(held, weights(run.model))
        run.resume()
        assert run.state == "running"
    run.stop()
    assert (run.interventions[-1], run.state) == ((run.step, "stop", None), "stopped")


def test_a_finish_by_ones_own_callback_is_recorded_but_not_early_stopping(scripted, at_step):
    run = scripted([3, 2, 1], at_step(2, lambda run: run.finish("enough"))).wait()
    assert (run.state, run.interventions) == ("finished", [(2, "stop", None)])
    assert scripted([1, 2, 3], EarlyStopping(patience=1)).wait().interventions == []
