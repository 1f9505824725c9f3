"""A gentle start for any schedule."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from workbench._arguments import instance_of
from workbench.schedules._decays import Constant
from workbench.schedules._schedule import Length, Schedule, check_length, in_steps
from workbench.storing import storable


@storable("schedules.Warmup")
@dataclass(frozen=True)
class Warmup(Schedule):
    """A straight rise to where another schedule starts, and then that one over the steps left.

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

    length: Length
    then: Schedule = field(default=Constant(), kw_only=True)

    def __post_init__(self) -> None:
        check_length("length", self.length)
        instance_of("then", self.then, Schedule, "wb.schedules.Cosine()")

    def __call__(self, step: int, total_steps: int) -> float:
        """The rise is ``(step + 1) / steps``, so that the first step already learns."""
        steps = in_steps(self.length, total_steps)
        if step < steps:
            return (step + 1) / steps * self.then(0, max(1, total_steps - steps))
        return self.then(step - steps, max(1, total_steps - steps))

    @property
    def metric_names(self) -> tuple[str, ...]:
        """Those of the schedule that follows."""
        return self.then.metric_names

    def after_epoch(self, row: Mapping[str, float]) -> Schedule:
        """The schedule that follows sees every epoch."""
        then = self.then.after_epoch(row)
        return self if then is self.then else replace(self, then=then)
