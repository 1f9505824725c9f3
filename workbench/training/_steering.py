"""Requests from any thread, which the training thread picks up between stretches of steps."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from workbench.training._interventions import Intervention


class Ending(NamedTuple):
    """How a run ends, and why."""

    state: str
    reason: str = ""
    is_intervention: bool = False
    """Whether the same run, left alone, would have gone on."""


class Request(NamedTuple):
    """An intervention that has yet to take effect."""

    kind: str
    value: float | None = None


def _as_asked(entry: Intervention) -> Intervention:
    """A request to rewind does not yet know its epoch."""
    return entry._replace(value=None) if entry.kind == "rewind" else entry


class Steering:
    """The wishes about a run, and whether it is over. The first wish to end it counts."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._requests: list[Request] = []
        self._script: deque[Intervention] = deque()
        self._scripted: set[Intervention] = set()
        self._is_held = False
        self._last_acts: list[Callable[[], None]] | None = []
        self.paused = False
        self.ending: Ending | None = None
        self.thread: threading.Thread | None = None
        self.ended = threading.Event()
        self.error: BaseException | None = None

    def is_own_thread(self) -> bool:
        """Whether the caller is one of the run's callbacks."""
        return threading.current_thread() is self.thread and not self.ended.is_set()

    def end(self, ending: Ending) -> None:
        """Ask the run to end, which also lifts a pause."""
        with self._changed:
            self.ending = self.ending or ending
            self.set_paused(False)

    def at_end(self, act: Callable[[], None]) -> None:
        """Call `act` once the results are in, and before any `wait` returns; or now, if later."""
        with self._changed:
            if self._last_acts is not None:
                self._last_acts.append(act)
                return
        act()

    def conclude(self) -> None:
        """On the training thread: it is over."""
        with self._changed:
            acts, self._last_acts = self._last_acts or [], None
        try:
            for act in acts:
                act()
        finally:
            self.ended.set()

    def finish_unless_asked(self) -> None:
        """End as planned, unless a request has just come in, which may be one for more epochs."""
        with self._changed:
            if not self._requests:
                self.end(Ending("finished"))

    def set_paused(self, paused: bool) -> None:
        """Ask the run to wait, or to go on."""
        with self._changed:
            self.paused = paused and not self.ending
            self._changed.notify_all()

    def wait_while_paused(self) -> None:
        """Block the training thread until it may go on, or has a request to act on."""
        with self._changed:
            self._is_held = True
            self._changed.notify_all()
            try:
                self._changed.wait_for(lambda: not self.paused or self._requests)
            finally:
                self._is_held = False

    def settle(self, patience: float | None) -> None:
        """Wait until a wish to pause or end has been met, or for `patience` seconds."""
        if self.is_own_thread():
            return
        with self._changed:
            self._changed.wait_for(
                lambda: not self.paused or (self._is_held and not self._requests), patience
            )
        if self.ending:
            self.ended.wait(patience)

    def ask(self, request: Request) -> bool:
        """Queue a request, and give whether it came in time. A callback's always does."""
        with self._changed:
            if self.ending and not self.is_own_thread():
                return False
            self._requests.append(request)
            self._changed.notify_all()
            return True

    def follow(self, script: Iterable[Intervention]) -> None:
        """Make each of these requests when its step comes."""
        entries = [*self._script, *map(_as_asked, script)]
        self._script = deque(sorted(entries, key=lambda entry: entry.step))
        self._scripted = set(entries)

    def skip_to(self, step: int, done: Iterable[Intervention]) -> None:
        """Drop the part of the script that a resumed run has behind it."""
        self._script = deque(entry for entry in self._script if entry.step >= step)
        for entry in map(_as_asked, done):
            if entry in self._script:
                self._script.remove(entry)

    def next_scripted_step(self) -> int | None:
        """Where the training thread must look up next."""
        return self._script[0].step if self._script else None

    def take(self, step: int) -> list[Request]:
        """What to do at `step`: the script's part, then any request that is not also in it."""
        due = []
        while self._script and self._script[0].step <= step:
            due.append(Request(*self._script.popleft()[1:]))
        with self._changed:
            asked, self._requests = self._requests, []
        return due + [request for request in asked if (step, *request) not in self._scripted]
