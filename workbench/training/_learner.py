"""What a Run needs from the thing it drives, and what it is told about its purpose."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import pandas as pd


class Learner(Protocol):
    """A model in training, which can be advanced a little at a time."""

    epochs: int
    steps_per_epoch: int
    metric_names: list[str]

    @property
    def step(self) -> int:
        """Steps completed over all epochs."""

    def begin_epoch(self) -> None:
        """Prepare the next epoch."""

    def advance(self, seconds: float) -> dict[str, float]:
        """Train on within the epoch. Gives its latest `learning_rate`, and its `loss` so far."""

    def validate(self) -> dict[str, float]:
        """Scores on the validation rows, or nothing if there are none."""

    def set_learning_rate(self, rate: float) -> None:
        """Use `rate` for the next step. It then follows the schedule, but never above `rate`."""

    def snapshot(self) -> object:
        """A copy of what has been learned."""

    def restore(self, snapshot: Any) -> None:
        """Go back to a snapshot."""


@dataclass(frozen=True)
class Evaluation:
    """How a finished model does on rows that it was not trained on."""

    metrics: dict[str, float] = field(default_factory=dict)
    baseline: dict[str, float] = field(default_factory=dict)
    description: str = ""
    """Which rows these are, such as "65,469 held-out rows"."""
    predictions: pd.DataFrame | None = None


@dataclass(frozen=True)
class Brief:
    """What a run is for."""

    title: str
    model: Any
    evaluate: Callable[[], Evaluation]
    task: str | None = None
    notes: tuple[str, ...] = ()
    unlabeled_rows: int = 0
