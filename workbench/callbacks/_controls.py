"""What a callback can do with a run."""

from collections.abc import Sequence
from typing import Any, Protocol

import pandas as pd

from workbench._files import PathLike

Entry = tuple[int, str, float | None]
"""An intervention's step, kind and value."""


class RunControls(Protocol):
    """The part of `wb.Run` that callbacks rely on, for type annotations. See there for details.

    Examples
    --------
    >>> class Announce(wb.callbacks.Callback):
    ...     def on_train_begin(self, run: wb.callbacks.RunControls) -> None:
    ...         print(run.epochs, "to go")
    >>> trainer = wb.Trainer(wb.nn.Linear(1, 2), epochs=2, callbacks=[Announce()])
    >>> run = trainer.fit([[0.0], [1.0]], [0, 1])
    2 to go
    """

    @property
    def state(self) -> str:
        """Whether it is running, and otherwise how it ended."""

    @property
    def round_name(self) -> str:
        """What people call an epoch of this model."""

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
    def seconds(self) -> float:
        """Training time so far."""

    @property
    def best_epoch(self) -> int | None:
        """The best epoch so far."""

    @property
    def metric_names(self) -> list[str]:
        """What each epoch measures."""

    @property
    def progress(self) -> dict[str, float]:
        """The present epoch's loss so far, and the rate last used."""

    @property
    def latest(self) -> dict[str, float]:
        """The last completed epoch's row of the history."""

    @property
    def history(self) -> pd.DataFrame:
        """A row per completed epoch."""

    @property
    def interventions(self) -> Sequence[Entry]:
        """How the run has been steered."""

    @property
    def model(self) -> Any:
        """What is being trained."""

    def stop(self, reason: str = "") -> None:
        """End the run as stopped."""

    def finish(self, reason: str) -> None:
        """End the run as finished."""

    def pause(self) -> None:
        """Hold the run."""

    def set_learning_rate(self, rate: float) -> None:
        """Use another rate."""

    def add_epochs(self, count: int) -> None:
        """Train for longer."""

    def rewind(self) -> None:
        """Go on from the best epoch's weights."""

    def mark_best(self) -> None:
        """Count the epoch that just ended as the best."""

    def restore_best(self) -> None:
        """Go back to the best epoch's weights."""

    def save_checkpoint(self, path: PathLike) -> None:
        """Write a checkpoint before the next step."""

    def _finish_by_rule(self, reason: str) -> None:
        """As `finish`, but unrecorded, since `run.code` has the callback that will do it again."""

    def _rows(self) -> Sequence[dict[str, float]]:
        """The history itself."""

    def _unmeasured(self, metric: str) -> int:
        """How many epochs had passed before a resumed run began to measure it."""

    def _memory(self, callback: object) -> dict[str, Any]:
        """Where a callback keeps what it knows of this run, since it may serve several at once."""

    def _replay(self, entries: Sequence[Entry]) -> None:
        """Take each of these as a request when its step comes."""
