import json
import logging
import math
import threading

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import callbacks


@pytest.mark.parametrize(
    ("losses", "options", "epochs", "kept"),
    [
        ([5, 2, 3, 4], {"patience": 10}, 4, 2),
        ([2, 3, 3, 3, 3], {"patience": 3}, 4, 1),
        ([math.nan, 3, 1, math.nan], {}, 4, 3),
        ([5, 4.9, 4.8, 1], {"patience": 2, "min_delta": 0.5}, 3, 1),
        ([0.5, 0.9, 0.7], {"monitor": "val_auc"}, 3, 2),
        ([5, 2, 3], {"restore_best": False}, 3, 3),
    ],
)
def test_early_stopping(scripted, losses, options, epochs, kept):
    stopping = callbacks.EarlyStopping(**options)
    for _ in range(2):
        run = scripted(losses, stopping).wait()
        assert (run.state, run.epoch, run.model.weights) == ("finished", epochs, kept)
        assert any("NaN" in note for note in run.notes) == math.isnan(losses[0])


@pytest.mark.parametrize(
    ("ending", "state"), [(wb.Run.stop, "stopped"), (lambda _: 1 / 0, "failed")]
)
def test_the_best_weights_come_back_however_the_run_ends(scripted, until, hooks, ending, state):
    callback = hooks(on_epoch_end=lambda run: run.epoch == 3 and ending(run))
    run = scripted([5, 2, 3, 4], callback, callbacks.EarlyStopping(patience=10))
    assert until(run, "end").message == state
    assert run.model.weights == run.best_epoch == 2


def test_one_callback_can_serve_two_runs_at_once(scripted, hooks):
    stopping, meeting = callbacks.EarlyStopping(patience=2), threading.Barrier(2)
    in_step = hooks(on_epoch_begin=lambda _: meeting.wait(60))
    runs = [scripted(losses, stopping, in_step) for losses in ([1, 2, 0.5], [9, 8, 8.5])]
    assert [run.wait().best_epoch for run in runs] == [3, 2]


def test_an_epoch_counts_as_best_even_if_an_earlier_callback_fails_on_it(scripted, until, hooks):
    broken = hooks(on_epoch_end=lambda run: 1 / (3 - run.epoch))
    run = scripted([5, 4, 1, 9], broken, callbacks.EarlyStopping())
    assert (until(run, "end").message, run.model.weights) == ("failed", 3)


def test_of_two_early_stoppings_the_one_that_restores_picks_the_best(scripted):
    watching = callbacks.EarlyStopping("val_auc", restore_best=False)
    run = scripted([5, 2, 9, 4], watching, callbacks.EarlyStopping()).wait()
    assert run.model.weights == run.best_epoch == 2
    assert run.notes == ["The model is as it was after tree 2, the best one."]


def test_a_callback_may_choose_the_best_itself(scripted, hooks):
    choosing = hooks(
        on_epoch_end=lambda run: run.epoch == 2 and run.mark_best(),
        on_train_end=wb.Run.restore_best,
    )
    assert scripted([5, 4, 3, 2], choosing).wait().model.weights == 2


@pytest.mark.parametrize(
    "watching",
    [
        lambda name: {"callbacks": [callbacks.EarlyStopping(name)]},
        lambda name: {"callbacks": [callbacks.Checkpoint("unused", keep="best", monitor=name)]},
        lambda name: {"schedule": wb.schedules.Warmup(2, then=wb.schedules.OnPlateau(name))},
    ],
)
def test_a_metric_that_is_not_measured_is_an_error_before_training(data, network, watching):
    trainer = wb.Trainer(network(), **watching("val_los"))
    with pytest.raises(ValueError, match='no metric "val_los"; did you mean "val_loss"'):
        trainer.start(*data, validation=0.2)
    with pytest.raises(ValueError, match="pass validation="):
        trainer.start(*data)


def test_a_callback_is_woken_at_the_steps_it_asks_for(data, network, hooks):
    seen = []
    counting = hooks(every_steps=7, on_progress=lambda run: seen.append(run.step))
    wb.Trainer(network(), epochs=2, batch_size=10, callbacks=[counting]).fit(*data)
    assert set(range(7, 43, 7)) <= set(seen)


def test_nan_stops_a_run_within_its_epoch_and_brings_back_the_best(
    data, network, weights, at_step, monkeypatch
):
    monkeypatch.setattr("workbench.training._loop.STRETCH_SECONDS", 0)

    def fit(epochs, *hooks):
        options = {"loss": "squared_error", "batch_size": 10, "epochs": epochs}
        return wb.Trainer(network(1), callbacks=hooks, **options).fit(*data)

    run = fit(9, at_step(45, lambda run: run.set_learning_rate(1e30)), callbacks.StopOnNaN())
    assert (run.state, run.step) == ("stopped", 47)
    assert run.notes[-1].endswith("by step 47.")
    np.testing.assert_array_equal(weights(run.model), weights(fit(2).model))


def test_a_validation_loss_of_nan_stops_a_run_too(scripted):
    run = scripted([3, 2, math.nan, 1], callbacks.StopOnNaN(restore_best=False)).wait()
    assert (run.state, run.model.weights) == ("stopped", 3)


def test_a_time_limit_stops_a_run_at_a_recorded_step(scripted):
    run = scripted([3, 2, 1], callbacks.TimeLimit(0)).wait()
    assert (run.state, run.interventions) == ("stopped", [(1, "stop", None)])
    assert run.notes == ["Training ended after 1 tree: the time limit of 0 s was reached."]
    assert scripted([3, 2, 1], callbacks.TimeLimit(1e9)).wait().state == "finished"


def test_logs_hold_the_history_as_it_grows_and_across_a_resume(scripted, hooks, tmp_path):
    table, lines, saved = (tmp_path / "new" / name for name in ("log.csv", "log.jsonl", "saved"))
    loggers = callbacks.CSVLogger(table), callbacks.JSONLLogger(lines)
    losses, lengths = [1 / 3, math.nan, math.inf, 1e-300, 2], []
    reading = hooks(on_epoch_end=lambda _: lengths.append(len(pd.read_csv(table))))
    saving = hooks(on_epoch_end=lambda run: run.epoch == 2 and run.save_checkpoint(saved))
    scripted(losses[:4], *loggers, reading, saving).wait()
    assert lengths == [1, 2, 3, 4]
    history = scripted(losses, *loggers, resume_from=saved).wait().history
    written = pd.read_csv(table, converters=dict.fromkeys(history.columns[1:], float))
    pd.testing.assert_frame_equal(written, history, check_exact=True)
    rows = [json.loads(line, parse_constant=pytest.fail) for line in lines.read_text().splitlines()]
    assert [row["val_loss"] for row in rows] == [1 / 3, None, None, 1e-300, 2]


@pytest.mark.parametrize("kind", [callbacks.CSVLogger, callbacks.JSONLLogger, callbacks.Checkpoint])
def test_a_path_that_cannot_be_written_is_an_error_before_training(scripted, tmp_path, kind):
    (tmp_path / "file").touch()
    with pytest.raises(wb.errors.FileAccessError, match=r"cannot write .*: not a directory"):
        scripted([1], kind(tmp_path / "file" / "log"))


def test_python_logging_gets_sentences_and_rows(scripted, caplog):
    caplog.set_level(logging.INFO, "mine")
    scripted([4, 3, 2, 1], callbacks.PythonLogger("mine", every=2)).wait()
    assert caplog.messages[:2] == [
        "Training for 4 trees",
        "Tree 2 of 4: loss 1, val_loss 3, val_auc 3",
    ]
    assert caplog.records[2].metrics == {"epoch": 4, "loss": 1, "val_loss": 1, "val_auc": 1}
    assert caplog.messages[3].startswith("Training ended after 4 trees")


def test_the_progress_bar_follows_added_epochs(data, network, capsys):
    hooks = callbacks.ProgressBar(), callbacks.Replay([(4, "add_epochs", 2)])
    run = wb.Trainer(network(), epochs=1, callbacks=hooks).fit(*data)
    last = capsys.readouterr().err.split("\r")[-1]
    assert last.startswith("Epoch 3/3 100%")
    assert f"loss={run.latest['loss']:.4f}" in last


def test_callbacks_print_and_save(tmp_path):
    made = [
        callbacks.Checkpoint(tmp_path, keep="all", every_steps=3),
        callbacks.CSVLogger("a.csv"),
        callbacks.EarlyStopping(patience=2),
        callbacks.JSONLLogger("a.jsonl"),
        callbacks.LiveBoard(),
        callbacks.ProgressBar(),
        callbacks.PythonLogger(),
        callbacks.Replay([(1, "stop")]),
        callbacks.StopOnNaN(),
        callbacks.TimeLimit(5),
    ]
    names = {repr(callback).partition("(")[0] for callback in made}
    assert names == set(callbacks.__all__) - {"Callback", "RunControls"}
    wb.save(made, tmp_path / "callbacks")
    assert repr(wb.load(tmp_path / "callbacks")) == repr(made)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: callbacks.Checkpoint(3), "a path is text"),
        (lambda: callbacks.Checkpoint("a", keep="first"), 'keep must be "last", "best" or "all"'),
        (lambda: callbacks.Checkpoint("a", keep="best", every=2), "leave out every"),
        (lambda: callbacks.Checkpoint("a", monitor="loss"), 'monitor is for keep="best"'),
        (lambda: callbacks.EarlyStopping(3), 'monitor must be something like "val_loss"'),
        (lambda: callbacks.TimeLimit(-1), "seconds must be at least 0"),
        (lambda: callbacks.Replay((1, "stop")), r"an intervention is \(step, kind, value\), not 1"),
        (lambda: callbacks.Replay([(1, "halt")]), "kind must be"),
        (lambda: callbacks.Replay([(1, "set_learning_rate")]), "the rate must be a number"),
    ],
)
def test_bad_settings_are_explained(make, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        make()


def test_a_hook_that_no_run_calls_is_pointed_out(network, hooks):
    with pytest.warns(wb.errors.WorkbenchWarning, match='on_batch_end; the hooks .*"on_progress"'):
        wb.Trainer(network(), callbacks=[hooks(on_batch_end=print)])
