"""Work that may take long, done on threads so that the kernel goes on answering.

The browser asks again until a job is done. Nothing is pushed, so nothing can be lost on the way.
"""

import functools
import itertools
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from workbench import _native as native
from workbench.errors import StateError

# A page that is closed never says so. Beyond this many, the oldest job is cancelled.
_MOST_JOBS = 16


class _Job:
    def __init__(self, work: Callable[[], Any], patience: float) -> None:
        self.patience = patience
        self.share: float | None = None
        self.outcome: Future[Any] = Future()
        self._interrupt: Future[Callable[[BaseException], None]] = Future()
        threading.Thread(target=self._run, args=(work,), name="view job", daemon=True).start()

    def _run(self, work: Callable[[], Any]) -> None:
        self._interrupt.set_result(native.interrupter())
        try:
            with native.watching(self._watch):
                self.outcome.set_result(work())
        except Exception as error:
            self.outcome.set_exception(error)

    def _watch(self, done: int, total: int) -> None:
        self.share = min(1, done / total) if total > 1 else None

    def cancel(self) -> None:
        self._interrupt.result()(StateError("that work was cancelled"))


class Jobs:
    """A view's jobs. An answer is ``{"done": result}``, or ``{"ticket", "share"}`` meanwhile."""

    def __init__(self) -> None:
        self._open: dict[int, _Job] = {}
        self._tickets = itertools.count(1)

    def handler(self, work: Callable[..., Any], *, patience: float) -> Callable[..., Any]:
        """A handler that starts `work`. It and each poll wait `patience` seconds for the end."""

        @functools.wraps(work)
        def start(**arguments: Any) -> dict[str, Any]:
            ticket = next(self._tickets)
            self._open[ticket] = _Job(functools.partial(work, **arguments), patience)
            for stale in list(self._open)[:-_MOST_JOBS]:
                self.cancel(stale)
            return self.poll(ticket)

        return start

    def poll(self, ticket: int) -> dict[str, Any]:
        """A job's result, or how far its current step has got. Its failure is raised here."""
        job = self._open.get(ticket)
        if job is None:
            raise StateError("that work is over; ask for it again")
        if not wait([job.outcome], job.patience).done:
            return {"ticket": ticket, "share": job.share}
        del self._open[ticket]
        return {"done": job.outcome.result()}

    def cancel(self, ticket: int) -> None:
        """Stop a job in its current or next call into C, if it is still open."""
        if job := self._open.pop(ticket, None):
            job.cancel()

    def close(self) -> None:
        """Stop them all."""
        for ticket in list(self._open):
            self.cancel(ticket)
