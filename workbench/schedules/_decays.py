"""Schedules that never rise."""

from dataclasses import dataclass

from workbench._arguments import real_number
from workbench.schedules._schedule import (
    Length,
    Schedule,
    check_factor,
    check_length,
    half_cosine,
    in_steps,
)
from workbench.storing import storable


@storable("schedules.Constant")
@dataclass(frozen=True)
class Constant(Schedule):
    """The optimizer's own rate throughout.

    Examples
    --------
    >>> wb.schedules.Constant()(7, 10)
    1.0
    """

    def __call__(self, step: int, total_steps: int) -> float:
        """Always one."""
        return 1.0


@storable("schedules.Step")
@dataclass(frozen=True, kw_only=True)
class Step(Schedule):
    """A staircase, which multiplies the rate by `factor` at even intervals.

    Parameters
    ----------
    every : int or float
        A number of steps, or a share of the run between 0 and 1.
    factor : float

    Examples
    --------
    >>> [wb.schedules.Step(every=2, factor=0.5)(step, 6) for step in range(6)]
    [1.0, 1.0, 0.5, 0.5, 0.25, 0.25]
    """

    every: Length
    factor: float = 0.1

    def __post_init__(self) -> None:
        check_length("every", self.every)
        check_factor(self.factor)

    def __call__(self, step: int, total_steps: int) -> float:
        """``factor ** (step // every)``."""
        return float(self.factor ** (step // in_steps(self.every, total_steps)))


@storable("schedules.Exponential")
@dataclass(frozen=True, kw_only=True)
class Exponential(Schedule):
    """A smooth decay, which multiplies the rate by `factor` in the course of each interval.

    Parameters
    ----------
    factor : float
    every : int or float
        A number of steps, or a share of the run between 0 and 1.

    Examples
    --------
    >>> [wb.schedules.Exponential(factor=0.25, every=2)(step, 4) for step in range(4)]
    [1.0, 0.5, 0.25, 0.125]
    """

    factor: float
    every: Length = 1

    def __post_init__(self) -> None:
        check_factor(self.factor)
        check_length("every", self.every)

    def __call__(self, step: int, total_steps: int) -> float:
        """``factor ** (step / every)``."""
        return float(self.factor ** (step / in_steps(self.every, total_steps)))


@dataclass(frozen=True, kw_only=True)
class _Descent(Schedule):
    floor: float = 0.0
    steps: Length | None = None

    def __post_init__(self) -> None:
        real_number("floor", self.floor, below=1)
        if self.steps is not None:
            check_length("steps", self.steps)


@storable("schedules.Linear")
@dataclass(frozen=True, kw_only=True)
class Linear(_Descent):
    """A straight line from one down to `floor`, where it stays. The options are those of `Cosine`.

    Examples
    --------
    >>> [wb.schedules.Linear()(step, 4) for step in range(6)]
    [1.0, 0.75, 0.5, 0.25, 0.0, 0.0]
    """

    def __call__(self, step: int, total_steps: int) -> float:
        """``floor + (1 - floor) * (1 - step / steps)``."""
        remaining = max(0.0, 1 - step / in_steps(self.steps, total_steps))
        return self.floor + (1 - self.floor) * remaining


@storable("schedules.Cosine")
@dataclass(frozen=True, kw_only=True)
class Cosine(_Descent):
    """Half a cosine wave from one down to `floor`, where it stays (Loshchilov and Hutter, 2017).

    Parameters
    ----------
    floor : float
        The last factor, from 0 up to 1.
    steps : int or float, optional
        How long the descent takes, in steps or as a share of the run. By default, all of it.

    Examples
    --------
    >>> [round(wb.schedules.Cosine(floor=0.2)(step, 4), 2) for step in range(6)]
    [1.0, 0.88, 0.6, 0.32, 0.2, 0.2]
    """

    def __call__(self, step: int, total_steps: int) -> float:
        """``floor + (1 - floor) * (1 + cos(pi * step / steps)) / 2``."""
        return half_cosine(1, self.floor, step / in_steps(self.steps, total_steps))
