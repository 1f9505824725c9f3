"""Long work that a view shows as it goes, on threads that leave the kernel free to answer."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from workbench._native import watching
from workbench.errors import WorkbenchError
from workbench.training._background import in_background
from workbench.training._steering import Ending, Steering
from workbench.widgets._view import REFRESH_SECONDS

Result = TypeVar("Result")


class _CancelledError(BaseException):
    """Unwinds a job that is no longer wanted, past any handler of ordinary errors."""


def _ignore(_: object) -> None:
    pass


def in_words(error: BaseException) -> str:
    """An error as the start of a sentence."""
    text = str(error) if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {error}"
    return text[:1].upper() + text[1:]


class Job:
    """What a piece of work knows of itself."""

    def __init__(self, label: str, lock: threading.RLock, changed: Callable[[], None]) -> None:
        self.label = label
        self.done: int | None = None
        self.steering = Steering()
        self._shown_at = -math.inf
        self._lock, self._changed = lock, changed

    def check(self, *_: int) -> None:
        """Leave the work if it has been cancelled. Long calls into C do this by themselves."""
        if self.steering.ending:
            raise _CancelledError

    @contextmanager
    def showing(self, share: float | None = None) -> Iterator[None]:
        """Unless the job has been cancelled, let the block keep an early result, and show that."""
        with self._lock:
            self.check()
            yield
            self.done = None if share is None else round(100 * share)
            # A share that is skipped is soon followed by another, or by the end.
            if share is None or time.monotonic() - self._shown_at >= REFRESH_SECONDS:
                self._shown_at = time.monotonic()
                self._changed()


class Jobs:
    """At most one job of each name. The result of one that was cancelled or replaced is dropped.

    Results are kept under `lock`, which the view also holds while it answers or draws.
    """

    def __init__(self, lock: threading.RLock, changed: Callable[[], None]) -> None:
        self._lock, self._changed = lock, changed
        self._active: dict[str, Job] = {}
        self._errors: dict[str, BaseException] = {}

    def start(
        self,
        name: str,
        label: str,
        work: Callable[[Job], Result],
        keep: Callable[[Result], object] = _ignore,
        drop: Callable[[Result], object] = _ignore,
    ) -> None:
        """Call `work` on a new thread, and give its result to `keep`, or if unwanted to `drop`."""
        job = Job(label, self._lock, self._changed)

        def do() -> None:
            try:
                with watching(job.check):
                    result = work(job)
                with self._lock:
                    (drop if job.steering.ending else keep)(result)
            except _CancelledError:
                pass
            except Exception as error:  # Raised here, it would vanish without a trace.
                job.steering.error = error
            finally:
                self._retire(name, job)

        with self._lock:
            self.cancel(name)
            self._active[name] = job
        in_background(do, job.steering)

    def _retire(self, name: str, job: Job) -> None:
        with self._lock:
            if self._active.get(name) is job:
                del self._active[name]
                if job.steering.error:
                    self._errors[name] = job.steering.error
                self._changed()
        job.steering.ended.set()

    def cancel(self, *names: str) -> None:
        """Give up those jobs, and forget how they last failed."""
        with self._lock:
            for name in names:
                self.excuse(name)
                if job := self._active.pop(name, None):
                    job.steering.end(Ending("stopped"))

    def excuse(self, name: str) -> None:
        """Forget how that job last failed."""
        self._errors.pop(name, None)

    def close(self) -> None:
        """Give up all of them."""
        with self._lock:
            self.cancel(*self._active)

    def wait(self, name: str) -> None:
        """Block until no job of that name is at work, and raise the last one's failure."""
        while job := self._active.get(name):
            job.steering.ended.wait()
        if error := self._errors.get(name):
            raise error

    def scene(self) -> dict[str, Any]:
        """What is at work, and what went wrong."""
        active = {
            name: {"name": name, "label": job.label, "done": job.done}
            for name, job in self._active.items()
        }
        errors = {name: in_words(error) for name, error in self._errors.items()}
        return {"active": active, "errors": errors}
