import numpy as np
import pytest

import workbench as wb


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
