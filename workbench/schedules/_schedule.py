"""What every schedule is, and the arithmetic that they share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from workbench import _display
from workbench._arguments import proper_share, real_number, whole_number
from workbench.errors import InvalidValueError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Length = int | float
"""A number of steps, or a share of the run between 0 and 1."""


class Schedule(ABC):
    """Maps a step to a factor on the optimizer's learning rate. Subclass it to make your own.

    A schedule never changes, so one can serve many runs, and a resumed run needs only its history.

    Examples
    --------
    >>> class InverseRoot(wb.schedules.Schedule):
    ...     def __call__(self, step, total_steps):
    ...         return (step + 1) ** -0.5
    >>> InverseRoot().plot(100).get_suptitle()
    'InverseRoot()'
    """

    @abstractmethod
    def __call__(self, step: int, total_steps: int) -> float:
        """The factor for `step`, counted from zero, in a run that plans `total_steps`."""

    @property
    def metric_names(self) -> tuple[str, ...]:
        """The metrics that `after_epoch` reads. They are checked before training starts.

        Examples
        --------
        >>> wb.schedules.OnPlateau("val_auc").metric_names
        ('val_auc',)
        """
        return ()

    def after_epoch(self, row: Mapping[str, float]) -> "Schedule":
        """The schedule to follow after the epoch that has this row of the history.

        Examples
        --------
        >>> schedule = wb.schedules.OnPlateau("loss", factor=0.5, patience=1)
        >>> for epoch in (1, 2):
        ...     schedule = schedule.after_epoch({"epoch": epoch, "loss": 1.0})
        >>> schedule(0, 100)
        0.5
        """
        return self

    def plot(self, steps: int = 1000, *, learning_rate: float | None = None) -> "Figure":
        """Draw the factor over a run of `steps`, or the rate itself given the optimizer's."""
        rate = None if learning_rate is None else real_number("learning_rate", learning_rate)
        figure: Figure = _display.render("schedule", self, whole_number("steps", steps), rate)
        return figure

    def __post_init__(self) -> None:  # noqa: B027
        """Check the settings."""

    def _after_load(self) -> None:
        self.__post_init__()

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def check_length(name: str, value: Any) -> None:
    """Raise unless `value` is a `Length`."""
    (proper_share if isinstance(value, float) else whole_number)(name, value)


def check_factor(value: Any) -> None:
    """Raise unless multiplying by `value` keeps a rate positive and does not raise it."""
    if not 0 < real_number("factor", value) <= 1:
        raise InvalidValueError(f"factor must be above 0 and at most 1, not {value}")


def in_steps(length: Length | None, total_steps: int) -> int:
    """A share is rounded up, though 0.1 of 30 is 3 whatever its last bit. None is the whole run."""
    if length is None:
        return total_steps
    return int(length) if length >= 1 else max(1, math.ceil(round(length * total_steps, 6)))


def half_cosine(start: float, end: float, progress: float) -> float:
    """From `start` at a progress of zero to `end` at one, and level beyond."""
    return end + (start - end) * (1 + math.cos(math.pi * min(1.0, progress))) / 2
