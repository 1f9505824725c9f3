"""Schedules that rise as well as fall."""

from dataclasses import dataclass

from workbench._arguments import real_number, whole_number
from workbench.schedules._schedule import Length, Schedule, check_length, half_cosine, in_steps
from workbench.storing import storable


@storable("schedules.CosineRestarts")
@dataclass(frozen=True, kw_only=True)
class CosineRestarts(Schedule):
    """Cosine descents, each starting again from one (Loshchilov and Hutter, 2017).

    Parameters
    ----------
    period : int or float
        The length of the first descent, in steps or as a share of the run.
    growth : int
        How many times longer each descent is than the one before.
    floor : float
        The factor that each falls towards.

    Examples
    --------
    >>> schedule = wb.schedules.CosineRestarts(period=2, growth=2)
    >>> [round(schedule(step, 7), 2) for step in range(7)]
    [1.0, 0.5, 1.0, 0.85, 0.5, 0.15, 1.0]
    """

    period: Length
    growth: int = 1
    floor: float = 0.0

    def __post_init__(self) -> None:
        check_length("period", self.period)
        whole_number("growth", self.growth)
        real_number("floor", self.floor, below=1)

    def __call__(self, step: int, total_steps: int) -> float:
        """That of `Cosine`, for the steps since the last restart."""
        period = in_steps(self.period, total_steps)
        while self.growth > 1 and step >= period:
            step, period = step - period, period * self.growth
        return half_cosine(1, self.floor, step % period / period)


@storable("schedules.OneCycle")
@dataclass(frozen=True, kw_only=True)
class OneCycle(Schedule):
    """A cosine rise to one, and a cosine fall until the last step (Smith and Topin, 2019).

    The optimizer's rate is the peak. The defaults give the rates of PyTorch's ``OneCycleLR``, but
    momentum is left alone.

    Parameters
    ----------
    rise : int or float
        How long the rise takes, in steps or as a share of the run.
    start, floor : float
        The first and the last factor.

    Examples
    --------
    >>> [round(wb.schedules.OneCycle()(step, 10), 2) for step in range(10)]
    [0.04, 0.52, 1.0, 0.95, 0.81, 0.61, 0.39, 0.19, 0.05, 0.0]
    """

    rise: Length = 0.3
    start: float = 0.04
    floor: float = 4e-6

    def __post_init__(self) -> None:
        check_length("rise", self.rise)
        real_number("start", self.start, below=1)
        real_number("floor", self.floor, below=1)

    def __call__(self, step: int, total_steps: int) -> float:
        """The peak is on the last step of the rise."""
        peak = max(0, (self.rise if self.rise >= 1 else self.rise * total_steps) - 1)
        if step < peak:
            return half_cosine(self.start, 1, step / peak)
        fall = total_steps - 1 - peak
        return half_cosine(1, self.floor, (step - peak) / fall) if fall > 0 else 1.0
