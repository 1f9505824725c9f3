"""The thread that reads a scan behind its explorer."""

import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from workbench import _native as native
from workbench.errors import StateError, WorkbenchError
from workbench.exploring import Steps, Sweeps
from workbench.exploring._sweeps import Due

_REFRESH_SECONDS = 0.5
# A drag makes many selections, and only the last is worth a pass.
_QUIET_SECONDS = 0.25
_POLL_SECONDS = 0.05


class _UnwantedError(Exception):
    pass


class Sweeper:
    """Makes the passes that the latest steps need, and gives up one that they no longer do.

    `on_change` is called from its thread, with whether anything new has been found.
    """

    def __init__(self, sweeps: Sweeps, on_change: Callable[[bool], None]) -> None:
        self._sweeps, self._on_change = sweeps, on_change
        self._lock = threading.Lock()
        self._steps = Steps()
        self._wanted: Any = None
        self._asked_at = 0.0
        self._is_running = self._is_paused = False
        self._share: float | None = None
        self._failure: Exception | None = None

    def follow(self, steps: Steps, *, at_once: bool = False) -> None:
        """Work towards these steps, unless it has been paused."""
        with self._lock:
            self._steps, self._failure = steps, None
            self._asked_at = 0 if at_once else time.monotonic()
            due = None if self._is_paused else self._sweeps.due(steps)
            self._wanted = due and due.key
            if due and not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, name="scan sweeper", daemon=True).start()

    def pause(self) -> None:
        """Give up the current pass, and begin no other until `resume`."""
        with self._lock:
            self._is_paused, self._wanted = True, None

    def resume(self) -> None:
        """Also tries again after a failure."""
        self._is_paused = False
        self.follow(self._steps, at_once=True)

    def wait(self) -> None:
        """Until it rests. Raises what made it fail."""
        while self._is_running:
            native.report(round(100 * (self._share or 0)), 100)
            time.sleep(_POLL_SECONDS)
        if self._failure:
            raise self._failure

    def scene(self) -> dict[str, Any]:
        """For the strip above the footer."""
        state, error = "working" if self._is_running else "done", None
        if failure := self._failure:
            prefix = "" if isinstance(failure, WorkbenchError) else f"{type(failure).__name__}: "
            state, error = "failed", f"{prefix}{failure}"
            error += ". If an edit caused this, Undo takes it back." * bool(self._steps.edits)
        elif self._is_paused and self._sweeps.due(self._steps):
            state = "paused"
        return {"state": state, "share": self._share, "error": error}

    def _next(self) -> Due | None:
        while time.monotonic() < self._asked_at + _QUIET_SECONDS:
            time.sleep(_POLL_SECONDS)
        with self._lock:
            due = None if self._is_paused or self._failure else self._sweeps.due(self._steps)
            self._wanted, self._share, self._is_running = due and due.key, None, due is not None
            return due

    def _run(self) -> None:
        while due := self._next():
            try:
                with suppress(_UnwantedError):
                    self._make(due)
            except Exception as error:  # Raised here, it would vanish without a trace.
                with self._lock:
                    self._failure = error if self._wanted == due.key else None
        # A view that has been closed meanwhile has nothing to be told.
        with suppress(StateError):
            self._on_change(False)

    def _make(self, due: Due) -> None:
        def heed(done: int, total: int) -> None:
            if self._wanted != due.key:
                raise _UnwantedError

        told_at = 0.0
        with native.watching(heed), closing(due.start()) as sweep:
            for self._share, keep in sweep:
                if self._share == 1 or time.monotonic() > told_at + _REFRESH_SECONDS:
                    self._on_change(keep())
                    told_at = time.monotonic()
