"""The hooks, and what they can do with a run."""

from typing import Protocol

import pandas as pd


class RunControls(Protocol):
    """The part of `wb.Run` that callbacks rely on, for type annotations. See there for details."""

    @property
    def epoch(self) -> int:
        """Epochs completed."""

    @property
    def epochs(self) -> int:
        """Epochs planned."""

    @property
    def step(self) -> int:
        """Steps completed."""

    @property
    def steps(self) -> int:
        """Steps planned."""

    @property
    def metric_names(self) -> list[str]:
        """What each epoch measures."""

    @property
    def latest(self) -> dict[str, float]:
        """The last completed epoch's row of the history."""

    @property
    def history(self) -> pd.DataFrame:
        """A row per completed epoch."""

    def stop(self) -> None:
        """End the run as stopped."""

    def finish(self, reason: str) -> None:
        """End the run as finished."""

    def mark_best(self) -> None:
        """Remember the weights of the epoch that just ended."""

    def restore_best(self) -> None:
        """Go back to those weights."""


class Callback:
    """Subclass this and define the hooks you need. They run on the training thread, in list order.

    An exception in a hook fails the run. `on_train_end` runs however the run ends.

    Examples
    --------
    >>> class Announce(wb.callbacks.Callback):
    ...     def on_epoch_end(self, run):
    ...         print(f"epoch {run.epoch} of {run.epochs}")
    >>> trainer = wb.Trainer(wb.nn.Linear(1, 2), epochs=2, callbacks=[Announce()])
    >>> run = trainer.fit([[0.0], [1.0]], [0, 1])
    epoch 1 of 2
    epoch 2 of 2
    """

    def check(self, run: RunControls) -> None:
        """Raise if this callback cannot serve the run. It is called before training starts."""

    def on_train_begin(self, run: RunControls) -> None:
        """Before the first epoch. Reset any state here, so that the callback can be used again."""

    def on_epoch_begin(self, run: RunControls) -> None:
        """Before each epoch."""

    def on_progress(self, run: RunControls) -> None:
        """After each stretch of steps, about twenty times a second."""

    def on_epoch_end(self, run: RunControls) -> None:
        """After each epoch has been validated and added to the history."""

    def on_train_end(self, run: RunControls) -> None:
        """After the last step, and before the held-out rows are scored."""
