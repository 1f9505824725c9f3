"""The learning rate of each step: the schedule's, until someone sets another."""

import math
import numbers
from collections.abc import Mapping
from itertools import accumulate

from workbench.errors import InvalidValueError
from workbench.schedules import Schedule


class Pace:
    """Rates are worked out ahead, but only the steps that were taken leave a trace."""

    def __init__(self, schedule: Schedule, rate: float) -> None:
        self._schedule = schedule
        self._rate = rate
        # Once a rate has been set: the highest factor since then, before each step from `_first`.
        self._peaks: list[float] = []
        self._first = 0

    def observe(self, row: Mapping[str, float]) -> None:
        """Let the schedule see an epoch's row of the history."""
        self._schedule = self._schedule.after_epoch(row)

    def restart_at(self, rate: float, peak: float = 0.0) -> None:
        """From now on the rate falls from `rate` as the schedule falls, but never exceeds it."""
        self._rate, self._peaks = rate, [peak]

    def _peak_before(self, step: int) -> float:
        return self._peaks[min(step - self._first, len(self._peaks) - 1)]

    def rates(self, first: int, count: int, total_steps: int) -> list[float]:
        """The rates of `count` steps, of which `first` is the next to be taken."""
        factors = [self._schedule(step, total_steps) for step in range(first, first + count)]
        for step, factor in enumerate(factors, first):
            if not (isinstance(factor, numbers.Real) and 0 <= float(factor) < math.inf):
                raise InvalidValueError(f"the schedule gave {factor} at step {step}")
        if not self._peaks:
            return [self._rate * factor for factor in factors]
        self._peaks = list(accumulate(factors, max, initial=self._peak_before(first)))
        self._first = first
        pairs = zip(factors, self._peaks[1:], strict=True)
        return [self._rate * (factor / peak if peak else 1) for factor, peak in pairs]

    def state(self, step: int) -> list[float] | None:
        """The rate that was set and the peak since, when `step` is next. None if none was set."""
        return [self._rate, self._peak_before(step)] if self._peaks else None

    def load_state(self, state: list[float] | None) -> None:
        """Go on from `state`."""
        if state:
            self.restart_at(*state)
