import threading

import numpy as np
import pytest

import workbench as wb

FOREVER = 10**9


def test_hooks_and_events_come_in_order(data, network, hooks):
    seen = []
    names = ["on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end"]
    callback = hooks(**{n: lambda run, n=n: seen.append((n[3:], run.epoch)) for n in names})
    run = wb.Trainer(network(), epochs=2, callbacks=[callback]).start(*data)
    events = [event for event in run.events() if event.kind != "progress"]
    assert seen == [
        ("train_begin", 0),
        ("epoch_begin", 0),
        ("epoch_end", 1),
        ("epoch_begin", 1),
        ("epoch_end", 2),
        ("train_end", 2),
    ]
    assert [(e.kind, e.step) for e in events] == [
        ("start", 0),
        ("epoch", 4),
        ("epoch", 8),
        ("end", 8),
    ]
    assert [event.values for event in events[1:3]] == run.history.to_dict("records")
    assert list(run.events()) == events


def test_stop_keeps_the_model_and_scores_it(data, network, weights, until):
    run = wb.Trainer(network(), epochs=FOREVER).start(*data, validation=0.25)
    until(run, "epoch")
    with pytest.raises(wb.errors.StateError, match="scores come when the run ends"):
        _ = run.metrics
    with pytest.raises(TimeoutError, match="still running"):
        run.wait(0.01)
    run.stop()
    assert 0 <= run.metrics["auc"] <= 1
    assert run.state == "stopped"
    assert not np.array_equal(weights(run.model), weights(network()))


def test_stop_in_the_middle_of_an_epoch(data, network, hooks, monkeypatch):
    monkeypatch.setattr("workbench.training._loop.STRETCH_SECONDS", 0)
    callback = hooks(on_progress=lambda run: run.step == 6 and run.stop())
    run = wb.Trainer(network(), callbacks=[callback]).fit(*data)
    assert (run.state, run.step, len(run.history)) == ("stopped", 6, 1)


def test_pausing_does_not_change_the_result(data, network, weights, hooks, until):
    callback = hooks(on_epoch_end=lambda run: run.epoch == 2 and run.pause())
    run = wb.Trainer(network(), epochs=4, callbacks=[callback]).start(*data)
    assert until(run, "pause").step == 8
    assert run.state == "paused"
    with pytest.raises(wb.errors.StateError, match="would never end"):
        run.wait()
    run.resume()
    unbroken = wb.Trainer(network(), epochs=4).fit(*data)
    np.testing.assert_array_equal(weights(run.wait().model), weights(unbroken.model))


def test_a_new_rate_follows_the_schedule_down_but_not_up(data, network, hooks, until):
    callback = hooks(on_epoch_end=lambda run: run.epoch == 2 and run.set_learning_rate(0.03))
    trainer = wb.Trainer(
        network(),
        schedule=wb.schedules.Warmup(4, then=wb.schedules.Cosine()),
        callbacks=[callback],
        epochs=6,
        batch_size=999,
    )
    run = trainer.fit(*data)
    assert run.history.learning_rate.tolist() == pytest.approx(
        [0.00025, 0.0005, 0.03, 0.03, 0.03, 0.015]
    )
    assert until(run, "learning_rate").step == 2


def test_a_background_run_does_not_see_later_edits(data, network, weights, hooks):
    expected = weights(wb.Trainer(network()).fit(*data).model)
    edited = threading.Event()
    run = wb.Trainer(network(), callbacks=[hooks(on_train_begin=lambda _: edited.wait())]).start(
        *data
    )
    for array in data:
        array[:] = 0
    edited.set()
    np.testing.assert_array_equal(weights(run.wait().model), expected)


def test_a_failure_is_raised_by_fit_and_by_wait(data, network, hooks):
    ended = []
    callback = hooks(on_epoch_end=lambda run: 1 / (2 - run.epoch), on_train_end=ended.append)
    trainer = wb.Trainer(network(), callbacks=[callback])
    with pytest.raises(ZeroDivisionError):
        trainer.fit(*data)
    run = trainer.start(*data)
    with pytest.raises(ZeroDivisionError):
        run.wait()
    assert (run.state, len(run.history), len(ended)) == ("failed", 2, 2)


def test_a_callback_cannot_wait_for_its_own_run(data, network, hooks):
    with pytest.raises(wb.errors.StateError, match="own callback cannot wait"):
        wb.Trainer(network(), callbacks=[hooks(on_epoch_end=wb.Run.wait)]).fit(*data)


def test_a_diverging_loss_warns(data, network):
    with pytest.warns(wb.WorkbenchWarning, match="try a lower learning rate"):
        wb.Trainer(network(1), loss="squared_error", optimizer=wb.optim.AdamW(1e30)).fit(*data)


SCRIPT = """
import os, signal, threading, workbench as wb
class Talk(wb.callbacks.Callback):
    def on_epoch_end(self, run):
        if run.epoch <= 2:
            print("epoch", run.epoch)
trainer = wb.Trainer(wb.nn.Linear(1, 2), epochs=10**9, callbacks=[Talk()])
data = [[0.0], [1.0]] * 5000, [0, 1] * 5000
"""


def test_ctrl_c_stops_a_blocking_fit_and_returns_the_run(python):
    result = python(
        SCRIPT
        + """
signal.signal(signal.SIGINT, signal.default_int_handler)
Talk.on_epoch_begin = lambda self, run: run.epoch == 2 and threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
run = trainer.fit(*data)
print(run.state, run.notes[-1].endswith("it was interrupted."))
"""  # noqa: E501
    )
    assert result.stdout == "epoch 1\nepoch 2\nstopped True\n"


def test_a_script_ends_unattended_with_a_run_going(python):
    result = python(SCRIPT + "next(e for e in trainer.start(*data).events() if e.epoch > 2)")
    assert (result.returncode, result.stdout, result.stderr) == (0, "epoch 1\nepoch 2\n", "")


def test_a_model_is_trained_by_one_run_at_a_time(data, network):
    trainer = wb.Trainer(network(), epochs=FOREVER)
    first = trainer.start(*data)
    with pytest.raises(wb.errors.StateError, match="another run is still training this model"):
        trainer.start(*data)
    first.stop()
    second = trainer.start(*data)
    second.stop()
    assert (first.state, second.wait().state) == ("stopped", "stopped")
