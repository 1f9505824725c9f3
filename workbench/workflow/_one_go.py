"""Driving, as a run of one round, an estimator that can only be fitted in one go."""

from collections.abc import Callable
from typing import Any

from workbench.training import Learner, State


class OneGo(Learner):
    """A learner whose only step is a call of `fit`. It has nothing to measure or to keep."""

    round_name = "fit"
    metric_names = ()

    def __init__(self, fit: Callable[[], None]) -> None:
        self.epochs = 1
        self._fit = fit
        self._step = 0

    @property
    def step(self) -> int:
        """1 once it is fitted."""
        return self._step

    def advance(self, seconds: float, stop: int) -> None:
        """Fit, however long that takes."""
        self._fit()
        self._step, self.converged = 1, True

    def progress(self) -> dict[str, float]:
        """Nothing."""
        return {}

    def snapshot(self) -> State:
        """Nothing."""
        return {}

    def restore(self, snapshot: State) -> None:
        """There is no earlier state."""

    def fingerprint(self) -> dict[str, Any]:
        """Tells its checkpoints from those of a model with rounds."""
        return {"kind of model": "one that is fitted in one go"}

    def state(self) -> State:
        """Nothing."""
        return {}

    def load_state(self, state: State) -> None:
        """A checkpoint is only written after the fit, so resuming from one is fitting again."""
        self._fit()
        self._step, self.converged = 1, True
