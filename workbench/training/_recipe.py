"""The settings of a network's training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from workbench.optim import Optimizer
from workbench.schedules import Schedule
from workbench.training._objectives import Objective


@dataclass(frozen=True)
class Recipe:
    """How to train, apart from on what."""

    objective: Objective
    optimizer: Optimizer
    schedule: Schedule
    epochs: int
    batch_size: int
    shuffle: bool
    seed: int
    accumulate: int = 1
    """How many batches make one step."""
    class_weight: Sequence[float] | Literal["balanced"] | None = None
