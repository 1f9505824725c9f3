import itertools
import json
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy

import workbench as wb
from workbench.callbacks import Checkpoint, EarlyStopping, Replay

SAVED = Path(__file__).parent / "saved"

# Run here and in new processes. It has every kind of state: moments, a schedule that has seen
# epochs, a rate that was set, added epochs, a best epoch, and a callback's own count.
SETUP = """
import os, signal, numpy as np, workbench as wb
X = (np.arange(110 * 3).reshape(110, 3) * 37 % 101 / 50 - 1).astype("float32")
y = (X[:, 0] * X[:, 1] > 0).astype(int)

class Slow(wb.callbacks.Callback):
    def on_train_begin(self, run):
        self.count = 0
    def on_epoch_begin(self, run):
        self.count += 1
        if self.count == 5:
            run.set_learning_rate(0.02)
    def state_dict(self):
        return {"count": self.count}
    def load_state_dict(self, state):
        self.count = state["count"]

def fit(*callbacks, **options):
    model = wb.nn.Sequential(wb.nn.Linear(3, 4, seed=1), wb.nn.ReLU(), wb.nn.Linear(4, 2, seed=2))
    plateau = wb.schedules.OnPlateau(factor=0.5, patience=2, min_delta=0.3)
    steering = [(2, "set_learning_rate", 0.05), (7, "add_epochs", 2), (20, "rewind")]
    callbacks = [*callbacks, Slow(), wb.callbacks.Replay(steering), wb.callbacks.EarlyStopping()]
    schedule = wb.schedules.Warmup(0.4, then=plateau)
    trainer = wb.Trainer(model, schedule=schedule, callbacks=callbacks, epochs=5, batch_size=16)
    return trainer.fit(X, y, validation=0.2, **options)

def outcome(run):
    values = [*run.model.state_dict().values(), run.history.to_numpy()]
    return np.concatenate([np.ravel(value) for value in values]).tolist(), run.interventions
"""


@pytest.fixture(scope="module")
def setup():
    exec(SETUP, names := {})
    return names["fit"], names["outcome"]


def test_resuming_from_any_step_equals_an_unbroken_run(setup, tmp_path):
    fit, outcome = setup
    unbroken = fit(Checkpoint(tmp_path / "steps", keep="all", every_steps=1))
    assert outcome(unbroken) == outcome(fit())
    files = sorted((tmp_path / "steps").iterdir())
    assert len(files) == unbroken.step == 42
    for file in [*files, tmp_path / "steps"]:
        resumed = fit(resume_from=file)
        assert (outcome(resumed), resumed.notes) == (outcome(unbroken), unbroken.notes), file.name


def test_a_kill_while_writing_leaves_a_checkpoint_that_a_new_process_resumes(
    setup, python, tmp_path
):
    killed = python(
        SETUP
        + """
class Doom(wb.callbacks.Callback):
    def on_progress(self, run):
        if run.step > 16:
            os.fsync = lambda file: (os.ftruncate(file, 99), os.kill(os.getpid(), signal.SIGKILL))
fit(wb.callbacks.Checkpoint("run", every_steps=8), Doom())
"""
    )
    assert killed.returncode == -signal.SIGKILL
    assert sorted(file.suffix for file in tmp_path.iterdir()) == ["", ".part"]
    resumed = python(
        SETUP
        + """
run = fit(wb.callbacks.Checkpoint("run"), resume_from="run")
print(next(run.events()).step, outcome(run))
"""
    )
    fit, outcome = setup
    assert resumed.stdout == f"16 {outcome(fit())}\n", resumed.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["run"]
    assert next(fit(resume_from=tmp_path / "run").events()).step == 42


def test_a_checkpoint_of_version_1_still_resumes(setup):
    """It is the file of step 16 from `fit(Checkpoint(folder, keep="all", every_steps=8))`."""
    fit, outcome = setup
    run = fit(resume_from=SAVED / "version-1.checkpoint")
    assert next(run.events()).step == 16
    # Its first steps may have been taken on another instruction set.
    assert outcome(run)[0] == pytest.approx(outcome(fit())[0], abs=1e-4)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_patience_survives_a_resume_in_any_callback_order(scripted, tmp_path, order):
    losses, hooks = [2, 3, 3, 3, 3], [EarlyStopping(patience=3), Checkpoint(tmp_path)]
    hooks.append(Replay([(3, "stop")]))
    assert scripted(losses, *(hooks[index] for index in order)).wait().model.weights == 1
    for _ in range(2):
        again = [hooks[index] for index in order if index < 2]
        run = scripted(losses, *again, resume_from=tmp_path).wait()
        assert (run.state, run.epoch, run.model.weights) == ("finished", 4, 1)


def test_a_resumed_run_may_have_other_callbacks_and_more_epochs(scripted, tmp_path):
    scripted([5, 2, 3], Checkpoint(tmp_path)).wait()
    run = scripted([5, 2, 3, 4, 4, 4], EarlyStopping(patience=3), resume_from=tmp_path).wait()
    assert (run.history.val_loss.tolist(), run.model.weights) == ([5, 2, 3, 4, 4], 2)
    run = scripted([5, 2, 3, 1], EarlyStopping("val_auc"), resume_from=tmp_path).wait()
    assert run.model.weights == run.best_epoch == 3
    with pytest.raises(ValueError, match="has reached tree 3, and this run plans 2 trees"):
        scripted([5, 2], resume_from=tmp_path)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, [5]),
        ({"keep": "best"}, [2]),
        ({"keep": "best", "monitor": "val_auc"}, [4]),
        ({"keep": "all"}, [1, 2, 3, 4, 5]),
        ({"keep": "all", "every": 2}, [2, 4, 5]),
        ({"keep": "all", "every_steps": 3}, [3, 5]),
    ],
)
def test_which_epochs_are_kept(scripted, tmp_path, options, kept):
    losses = [5, 2, np.nan, 7, 3]
    scripted(losses, Checkpoint(tmp_path, **options)).wait()
    runs = [scripted(losses, resume_from=file).wait() for file in sorted(tmp_path.iterdir())]
    assert [next(run.events()).epoch for run in runs] == kept


def test_the_best_checkpoint_gives_its_weights(data, network, weights, tmp_path):
    saving, model = Checkpoint(tmp_path / "best", keep="best"), network()
    hooks = saving, EarlyStopping(patience=2)
    trainer = wb.Trainer(network(), optimizer=wb.optim.AdamW(0.3), epochs=99, callbacks=hooks)
    run = trainer.fit(*data, validation=0.2)
    model.load_state_dict(saving.weights())
    assert run.best_epoch < run.epoch
    np.testing.assert_array_equal(weights(model), weights(run.model))


def test_a_diverged_run_does_not_replace_a_sound_checkpoint(data, network, tmp_path):
    saving, ruin = Checkpoint(tmp_path), Replay([(8, "set_learning_rate", 1e30)])
    trainer = wb.Trainer(network(1), loss="squared_error", callbacks=[saving, ruin])
    with pytest.warns(wb.WorkbenchWarning, match="the loss became"):
        trainer.fit(*data)
    assert all(np.abs(value.numpy()).max() < 1 for value in saving.weights().values())


def test_a_failing_callback_does_not_lose_the_checkpoint_of_its_epoch(scripted, hooks, tmp_path):
    broken = hooks(on_epoch_end=lambda run: 1 / (2 - run.epoch))
    with pytest.raises(ZeroDivisionError):
        scripted([3, 2, 1], broken, Checkpoint(tmp_path)).wait()
    assert next(scripted([3, 2, 1], resume_from=tmp_path).wait().events()).epoch == 2


def test_a_metric_that_is_new_to_a_resumed_run_is_nan_before(data, network, tmp_path):
    trainer = wb.Trainer(network(), epochs=1, callbacks=[Checkpoint(tmp_path)])
    trainer.fit(*data)
    run = wb.Trainer(network(), epochs=2).fit(*data, validation=data, resume_from=tmp_path)
    assert (run.history.val_loss.isna().tolist(), run.best_epoch) == ([True, False], 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"batch_size": 32}, "the batch size was 64, and is now 32"),
        ({"seed": 1}, "the seed was 0, and is now 1"),
        ({"hidden": 8}, r"the model's 0.weight was .*16.*, and is now .*8"),
        ({"scale": 2}, "the training data was 203 x 6 and 203 with checksum"),
    ],
)
def test_a_checkpoint_of_another_run_is_refused_and_changes_nothing(
    data, network, weights, tmp_path, change, message
):
    wb.Trainer(network(), epochs=1, callbacks=[Checkpoint(tmp_path)]).fit(*data)
    change = dict(change)
    model, X = network(hidden=change.pop("hidden", 16)), data[0] * change.pop("scale", 1)
    before = weights(model)
    with pytest.raises(wb.errors.InvalidValueError, match=message):
        wb.Trainer(model, **change).start(X, data[1], resume_from=tmp_path)
    np.testing.assert_array_equal(weights(model), before)


def make_newer(path):
    with safetensors.safe_open(path, "np") as file:
        document = json.loads(file.metadata()["workbench"])
    metadata = {"workbench": json.dumps(document | {"version": document["version"] + 1})}
    safetensors.numpy.save_file(safetensors.numpy.load_file(path), path, metadata)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-5]), "truncated"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1] + b"\x01"), "checksum"),
        (lambda path: path.write_text("epoch,loss\n1,0.5\n"), "not a safetensors file"),
        (lambda path: wb.save_tensors({"a": np.ones(2)}, path), "plain tensors, not a checkpoint"),
        (lambda path: wb.save({}, path), "a saved object, not a checkpoint"),
        (make_newer, "newer format version 2"),
        (Path.unlink, "no such file"),
        (lambda path: (path.unlink(), path.mkdir()), "holds no checkpoint"),
    ],
)
def test_a_bad_file_gets_a_clear_error(scripted, tmp_path, spoil, message):
    scripted([2, 1], Checkpoint(tmp_path / "run")).wait()
    spoil(tmp_path / "run")
    with pytest.raises(wb.WorkbenchError, match=message):
        scripted([2, 1], resume_from=tmp_path / "run")


def test_an_ended_run_is_saved_and_loaded_whole(setup, tmp_path):
    fit, outcome = setup
    run = fit()
    wb.save(run, tmp_path / "run")
    loaded = wb.load(tmp_path / "run")
    assert outcome(loaded) == outcome(run)
    pd.testing.assert_frame_equal(loaded.history, run.history)
    for name in ("state", "metrics", "baseline", "notes", "code", "best_epoch", "steps", "task"):
        assert getattr(loaded, name) == getattr(run, name)
    assert list(loaded.wait().events()) == list(run.events())
    for name, each in {"first": run, "second": loaded}.items():
        each.to_html(tmp_path / name)
    assert (tmp_path / "first").read_text() == (tmp_path / "second").read_text()
    with pytest.raises(wb.errors.StateError, match="has finished, so it cannot rewind"):
        loaded.rewind()


def test_a_run_is_not_saved_while_it_trains_but_is_after_it_fails(data, network, hooks, tmp_path):
    saving = hooks(on_epoch_end=lambda run: wb.save(run, tmp_path / "run"))
    run = wb.Trainer(network(), callbacks=[saving]).start(*data)
    with pytest.raises(wb.errors.StateError, match="cannot save a run that is running"):
        run.wait()
    wb.save(run, tmp_path / "run")
    loaded = wb.load(tmp_path / "run")
    assert (loaded.state, loaded.epoch) == ("failed", 1)
    with pytest.raises(wb.errors.StateError, match="had failed with StateError: cannot save"):
        loaded.wait()


def test_epochs_before_a_metric_was_measured_cost_no_patience(data, network, tmp_path):
    def fit(epochs, *callbacks, schedule=None, **options):
        hooks, still = [Checkpoint(tmp_path), *callbacks], wb.optim.SGD(1e-30)
        trainer = wb.Trainer(
            network(), optimizer=still, schedule=schedule, callbacks=hooks, epochs=epochs
        )
        return trainer.fit(*data, **options)

    fit(4)
    options = {"validation": data, "resume_from": tmp_path}
    options["schedule"] = wb.schedules.OnPlateau(patience=2)
    assert fit(6, EarlyStopping(patience=3), **options).epoch == 6
    run = fit(20, EarlyStopping(patience=3), **options)
    assert run.best_epoch == 5
    assert (run.history.learning_rate * 1e30).tolist() == pytest.approx([1] * 7 + [0.1])


def test_a_checkpoint_asked_for_at_the_very_end_is_written(scripted, hooks, tmp_path):
    scripted([3, 2], hooks(on_train_end=lambda run: run.save_checkpoint(tmp_path / "end"))).wait()
    assert next(scripted([3, 2, 1], resume_from=tmp_path / "end").wait().events()).step == 2
