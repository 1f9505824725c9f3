"""What a Run needs from the thing it drives, and what it is told about its purpose."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from workbench.storing import storable
from workbench.tensors import Tensor
from workbench.training._interventions import Intervention
from workbench.training._setup import Setup

State = dict[str, Any]
"""Nested dicts and lists of tensors, text, numbers, booleans and None."""


class Learner(ABC):
    """A model in training, which can be advanced a little at a time.

    For each round, which the run calls an epoch, the order is `begin_epoch`, `advance` until its
    steps are done, `progress`, `validate` and `end_epoch`. The other methods come between steps.
    """

    epochs: int
    """How many rounds are planned. Only `plan` changes it."""

    metric_names: Sequence[str]
    """What `progress` and `validate` give, without the rate: "loss", then any others."""

    steps_per_epoch = 1

    round_name = "epoch"
    """What people call a round: "epoch", "tree" or "iteration"."""

    has_learning_rate = False

    converged = False
    """Set it, and the run finishes with the present round. It belongs in the `state`."""

    @property
    @abstractmethod
    def step(self) -> int:
        """Steps completed over all rounds. It never goes back, not even in `restore`."""

    def begin_epoch(self) -> None:  # noqa: B027
        """Prepare the next round. After a resume, it may be called again for the same one."""

    @abstractmethod
    def advance(self, seconds: float, stop: int) -> None:
        """Take a step, and more for about `seconds` while `step` is below `stop`.

        `stop` is within the round. A step that is interrupted must count wholly or not at all.
        """

    @abstractmethod
    def progress(self) -> dict[str, float]:
        """The `learning_rate` last used, if there is one, and the round's `loss` so far."""

    def norms(self) -> dict[str, tuple[float, float]]:
        """For each layer, if it has any, the length of its weights and of their last gradient."""
        return {}

    def layer_kinds(self) -> dict[str, str]:
        """The class of each layer, by its name in `norms`."""
        return {}

    def validate(self) -> dict[str, float]:
        """Scores on the validation rows, or nothing if there are none."""
        return {}

    @property
    def can_break_off(self) -> bool:
        """Whether Ctrl-C may raise inside `advance` without leaving a step half taken."""
        return True

    def end_epoch(self, row: dict[str, float]) -> None:  # noqa: B027
        """Take note of the round's row of the history."""

    def recall(self, rows: Sequence[dict[str, float]], unmeasured: dict[str, int]) -> None:  # noqa: B027
        """After `load_state`, take note of the rows that `end_epoch` had been given.

        `unmeasured` says, for a metric that was added on the way, how many rows came before it.
        """

    def plan(self, epochs: int) -> None:
        """Plan for this many rounds in all."""
        self.epochs = epochs

    def set_learning_rate(self, rate: float) -> None:
        """Use `rate` from the next step. It is only called if `has_learning_rate`."""
        raise NotImplementedError

    def retire(self) -> None:  # noqa: B027
        """Free what only training needs, before the scoring. No step or checkpoint follows."""

    @abstractmethod
    def snapshot(self) -> State:
        """What `restore` needs to come back here. Each improvement takes one, so keep it cheap."""

    @abstractmethod
    def restore(self, snapshot: State) -> None:
        """Go back to the latest snapshot. Training may go on from there."""

    @abstractmethod
    def fingerprint(self) -> dict[str, Any]:
        """What must be the same for a state to fit, as JSON values under names for people.

        For example ``{"batch size": 64, "training data": digest(inputs, targets)}``.
        """

    @abstractmethod
    def state(self) -> State:
        """All that training has changed. It is written out at once, so it need not be a copy."""

    @abstractmethod
    def load_state(self, state: State) -> None:
        """Become the learner that gave `state`. Its tensors may be read-only."""


def digest(*tensors: Tensor) -> str:
    """A short text that tells one set of data from another, for a fingerprint."""
    checksum = 0
    for part in tensors:
        packed = part if part._storage.layout.is_contiguous else part.copy()
        checksum = zlib.crc32(packed.numpy().data, checksum)
    shapes = " and ".join(" x ".join(map(str, part.shape)) for part in tensors)
    return f"{shapes} with checksum {checksum:08x}"


@storable("training.Evaluation", omit=["held_out"])
@dataclass(frozen=True)
class Evaluation:
    """How a finished model does on rows that it was not trained on."""

    metrics: dict[str, float] = field(default_factory=dict)
    baseline: dict[str, float] = field(default_factory=dict)
    description: str = ""
    """Which rows these are, such as "65,469 held-out rows"."""
    predictions: pd.DataFrame | None = None
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The 95% interval of each metric that has one."""
    held_out: Any = None
    """The rows themselves, for diagnostics. They are the user's data, so they are not saved."""


@dataclass(frozen=True)
class Brief:
    """What a run is for."""

    title: str
    model: Any
    evaluate: Callable[[], Evaluation]
    task: str | None = None
    notes: tuple[str, ...] = ()
    unlabeled_rows: int = 0
    code: Callable[[Sequence[Intervention]], str] | None = None
    """Writes the Python that repeats the run, given how it was steered."""
    findings: tuple[Any, ...] = ()
    """Reasons to doubt the scores. Each has a ``kind``, a ``message`` and an ``action``."""
    setup: Setup = field(default_factory=Setup)
