"""Requests from other threads, which the training thread picks up between stretches of steps."""

import threading
from typing import NamedTuple


class Ending(NamedTuple):
    """How a run ends, and why."""

    state: str
    reason: str = ""


class Steering:
    """The latest wishes about a run. The first request to end it is the one that counts."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._learning_rate: float | None = None
        self.paused = False
        self.ending: Ending | None = None

    def end(self, ending: Ending) -> None:
        """Ask the run to end, which also lifts a pause."""
        with self._changed:
            self.ending = self.ending or ending
            self.set_paused(False)

    def set_paused(self, paused: bool) -> None:
        """Ask the run to wait, or to go on."""
        with self._changed:
            self.paused = paused and not self.ending
            self._changed.notify_all()

    def wait_while_paused(self) -> None:
        """Block the training thread."""
        with self._changed:
            self._changed.wait_for(lambda: not self.paused)

    def offer_learning_rate(self, rate: float) -> None:
        """Ask for a new rate."""
        with self._changed:
            self._learning_rate = rate

    def take_learning_rate(self) -> float | None:
        """The rate asked for since the last call, if any."""
        with self._changed:
            rate, self._learning_rate = self._learning_rate, None
        return rate
