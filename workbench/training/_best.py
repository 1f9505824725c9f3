"""The best epoch of a run, and the way back to it."""

from collections.abc import Sequence
from typing import Any

from workbench._criterion import Criterion, Standing
from workbench.callbacks import Callback, EarlyStopping
from workbench.training._learner import Learner, State
from workbench.training._record import Record


def _choose_criterion(callbacks: Sequence[Callback], measured: Sequence[str]) -> Criterion | None:
    stoppers = [callback for callback in callbacks if isinstance(callback, EarlyStopping)]
    if stoppers:
        return max(stoppers, key=lambda stopper: bool(stopper.restore_best))._criterion()
    return next((Criterion(name) for name in ("val_loss", "loss") if name in measured), None)


class Best:
    """Goes by early stopping's metric, or else by the loss, until a callback marks an epoch."""

    def __init__(self, learner: Learner, record: Record, callbacks: Sequence[Callback]) -> None:
        self._learner = learner
        self._record = record
        self._criterion = _choose_criterion(callbacks, learner.metric_names)
        record.judged_by = self._criterion.monitor if self._criterion else ""
        self._standing = Standing()
        self._snapshot: Any = None

    def consider(self) -> None:
        """Keep the epoch that just ended, if it is an improvement."""
        if self._criterion:
            standing = self._criterion.after(self._standing, self._record.rows[-1])
            if standing is not self._standing:
                self._standing = standing
                self._keep()

    def mark(self) -> None:
        """Keep the present weights, and leave the choice to the caller from now on."""
        self._criterion = None
        self._keep()

    def _keep(self) -> None:
        self._snapshot = self._learner.snapshot()
        self._record.best_round = len(self._record.rows)

    def restore(self) -> bool:
        """Go back, unless there is no best epoch or it is the present one. Gives whether it did."""
        best, record = self._record.best_round, self._record
        if best is None or record.step == best * record.steps_per_round:
            return False
        self._learner.restore(self._snapshot)
        return True

    def state(self) -> State:
        """What a checkpoint keeps."""
        is_marked = self._criterion is None
        return {"epoch": self._record.best_round, "snapshot": self._snapshot, "marked": is_marked}

    def load_state(self, state: State) -> None:
        """The criterion may be a new one, which can only choose between the weights at hand."""
        record = self._record
        record.best_round, self._snapshot = state["epoch"], state["snapshot"]
        if state["marked"]:
            self._criterion = None
        if self._criterion and record.best_round:
            self._standing = self._criterion.over([record.rows[record.best_round - 1]])
        if record.rows and record.step == len(record.rows) * record.steps_per_round:
            self.consider()
