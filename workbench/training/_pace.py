"""The learning rate of each step: the schedule's, until someone sets another."""

import math

from workbench.errors import InvalidValueError
from workbench.schedules import Schedule


class Pace:
    """Ask it for steps in order."""

    def __init__(self, schedule: Schedule, rate: float) -> None:
        self._schedule = schedule
        self._rate = rate
        self._peak: float | None = None

    def restart_at(self, rate: float) -> None:
        """From now on the rate falls from `rate` as the schedule falls, but never exceeds it."""
        self._rate, self._peak = rate, 0.0

    def rate(self, step: int, total_steps: int) -> float:
        """The rate of `step`."""
        factor = self._schedule(step, total_steps)
        if not 0 <= factor < math.inf:
            raise InvalidValueError(f"the schedule gave {factor} at step {step}")
        if self._peak is None:
            return self._rate * factor
        self._peak = max(self._peak, factor)
        return self._rate * (factor / self._peak if self._peak else 1)
