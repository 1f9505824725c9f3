"""The schedules."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from workbench._arguments import instance_of, proper_share, real_number, whole_number


class Schedule(ABC):
    """Maps a step to a factor on the optimizer's learning rate. Subclass it to make your own."""

    @abstractmethod
    def __call__(self, step: int, total_steps: int) -> float:
        """The factor for `step`, counted from zero, in a run that plans `total_steps`."""


@dataclass(frozen=True)
class Constant(Schedule):
    """The optimizer's own rate throughout."""

    def __call__(self, step: int, total_steps: int) -> float:
        """Always one."""
        return 1.0


@dataclass(frozen=True, kw_only=True)
class Cosine(Schedule):
    """Half a cosine wave from one down to `floor`, where it stays (Loshchilov and Hutter, 2017).

    Parameters
    ----------
    floor : float
        The last factor, from 0 up to 1.
    steps : int, optional
        How long the descent takes. By default, the whole run.

    Examples
    --------
    >>> [round(wb.schedules.Cosine(floor=0.2)(step, 4), 2) for step in range(6)]
    [1.0, 0.88, 0.6, 0.32, 0.2, 0.2]
    """

    floor: float = 0.0
    steps: int | None = None

    def __post_init__(self) -> None:
        real_number("floor", self.floor, below=1)
        if self.steps is not None:
            whole_number("steps", self.steps)

    def __call__(self, step: int, total_steps: int) -> float:
        """``floor + (1 - floor) * (1 + cos(pi * step / steps)) / 2``."""
        progress = min(1.0, step / (self.steps or total_steps))
        return self.floor + (1 - self.floor) * (1 + math.cos(math.pi * progress)) / 2


@dataclass(frozen=True)
class Warmup(Schedule):
    """A straight rise to one, and then another schedule over the steps that remain.

    Parameters
    ----------
    length : int or float
        A number of steps, or a share of the run between 0 and 1.
    then : Schedule

    Examples
    --------
    >>> schedule = wb.schedules.Warmup(4, then=wb.schedules.Cosine())
    >>> [round(schedule(step, 8), 2) for step in range(8)]
    [0.25, 0.5, 0.75, 1.0, 1.0, 0.85, 0.5, 0.15]
    """

    length: int | float
    then: Schedule = field(default=Constant(), kw_only=True)

    def __post_init__(self) -> None:
        (proper_share if isinstance(self.length, float) else whole_number)("length", self.length)
        instance_of("then", self.then, Schedule, "wb.schedules.Cosine()")

    def __call__(self, step: int, total_steps: int) -> float:
        """``(step + 1) / steps`` during the rise, so that the first step already learns."""
        steps = self.length if self.length >= 1 else math.ceil(self.length * total_steps)
        if step < steps:
            return (step + 1) / steps
        return self.then(step - int(steps), max(1, total_steps - int(steps)))
