import numpy as np
import pytest

import workbench as wb
from workbench.training import Brief, Evaluation, Learner


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(203, 6)).astype("float32")
    return X, (X[:, 0] * X[:, 1] > 0).astype(int)


@pytest.fixture
def network():
    def make(outputs=2, hidden=16):
        layers = (
            wb.nn.Linear(6, hidden, seed=1),
            wb.nn.ReLU(),
            wb.nn.Linear(hidden, outputs, seed=2),
        )
        return wb.nn.Sequential(*layers)

    return make


@pytest.fixture
def weights():
    return lambda model: np.concatenate([p.numpy().ravel() for p in model.parameters()])


@pytest.fixture
def hooks():
    """`hooks(on_epoch_end=function)` is a callback."""

    def make(**functions):
        callback = wb.callbacks.Callback()
        vars(callback).update(functions)
        return callback

    return make


class Scripted(Learner):
    """A learner whose validation losses are given, and whose weights are its step."""

    step = 0
    round_name = "tree"
    metric_names = ("loss", "val_loss", "val_auc")

    def __init__(self, losses):
        self.losses, self.epochs, self.step, self.weights = losses, len(losses), 0, 0

    def advance(self, seconds, stop):
        self.step = self.weights = self.step + 1

    def progress(self):
        return {"loss": 1.0}

    def validate(self):
        return dict.fromkeys(("val_loss", "val_auc"), self.losses[self.step - 1])

    def snapshot(self):
        return {"weights": self.weights}

    def restore(self, snapshot):
        self.weights = snapshot["weights"]

    def fingerprint(self):
        return {}

    def state(self):
        return {"weights": self.weights, "step": self.step}

    def load_state(self, state):
        vars(self).update(state)


@pytest.fixture
def scripted():
    """`scripted(losses, *callbacks)` starts a run of a learner that is not a network."""

    def start(losses, *callbacks, resume_from=None):
        learner = Scripted(losses)
        run = wb.Run(learner, list(callbacks), Brief("Script", learner, Evaluation), resume_from)
        return run._launch(background=True)

    return start


@pytest.fixture
def at_step(hooks):
    """`at_step(6, action)` is a callback that calls `action(run)` after exactly six steps."""
    return lambda step, action: hooks(
        every_steps=step, on_progress=lambda run: run.step == step and action(run)
    )


@pytest.fixture
def until():
    """`until(run, kind)` waits for the first such event."""
    return lambda run, kind: next(event for event in run.events() if event.kind == kind)
