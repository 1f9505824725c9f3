"""Sampling each layer's weight and gradient norms, at a cost that training does not notice."""

import time

from workbench.training._learner import Learner
from workbench.training._record import Record

# Sampling gets at most this share of the time.
_MOST_BUSY = 0.005

# At this many samples every other one is dropped, and new ones come half as often.
_MOST_SAMPLES = 120


class NormSampler:
    """Writes the record's `norms`. It only reads the learner, so it cannot change a result."""

    def __init__(self, learner: Learner, record: Record) -> None:
        self._learner, self._record = learner, record
        self._interval, self._due = 0.05, 0.0
        record.layer_kinds = learner.layer_kinds()

    def after_steps(self) -> None:
        """Take a sample if one is due, and at the last step."""
        record = self._record
        if record.seconds < self._due and record.step < record.rounds * record.steps_per_round:
            return
        began = time.thread_time()
        if norms := self._learner.norms():
            if len(record.norms) >= _MOST_SAMPLES:
                record.norms, self._interval = record.norms[::2], 2 * self._interval
            record.norms.append((record.step, norms))
        self._due = record.seconds + max(self._interval, (time.thread_time() - began) / _MOST_BUSY)
