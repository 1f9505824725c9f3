"""Calling C: statuses become exceptions, and long calls can be watched and interrupted."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Any, TypeAlias

from workbench import errors
from workbench._native._core import ffi, lib

__all__ = [
    "Handle",
    "as_step",
    "call",
    "ffi",
    "interrupter",
    "is_watched",
    "lib",
    "report",
    "watching",
]

Handle: TypeAlias = Any
"""A cffi pointer to a C structure."""

Watcher: TypeAlias = Callable[[int, int], object]

_ERRORS: dict[int, type[errors.WorkbenchError]] = {
    lib.WB_INVALID: errors.InvalidValueError,
    lib.WB_INDEX: errors.OutOfRangeError,
    lib.WB_OVERFLOW: errors.IntegerOverflowError,
    lib.WB_NO_MEMORY: errors.OutOfMemoryError,
    lib.WB_IO: errors.FileAccessError,
    lib.WB_PARSE: errors.ReadError,
    lib.WB_CANCELLED: errors.StateError,
}


class _ThreadState(threading.local):
    watcher: Watcher | None = None
    interruption: BaseException | None = None


_state = _ThreadState()


def _poll(done: int, total: int) -> bool:
    # Merely entering Python runs its signal handlers, so Ctrl-C raises here with no watcher at all.
    if _state.watcher:
        _state.watcher(done, total)
    return _state.interruption is not None


def _keep_interruption(
    kind: type[BaseException], error: BaseException, traceback: TracebackType | None
) -> None:
    _state.interruption = error


ffi.def_extern("wb_python_poll", error=True, onerror=_keep_interruption)(_poll)


def _print(listener: Handle, site: int, words: Handle) -> bool:
    ffi.from_handle(listener)(site, words)
    return True


ffi.def_extern("wb_python_print", error=False, onerror=_keep_interruption)(_print)


def call(function: Callable[..., int], *arguments: Any) -> None:
    """Run a C function that takes a `wb_call`, without the GIL, and raise if it fails."""
    context = ffi.new("wb_call *", [lib.wb_python_poll])
    status = function(*arguments, context)
    if _state.interruption:
        interruption, _state.interruption = _state.interruption, None
        raise interruption
    if status != lib.WB_OK:
        raise _ERRORS[status](ffi.string(context.message).decode(errors="replace"))


def interrupter() -> Callable[[BaseException], None]:
    """A function by which any thread can make this one's current or next call raise an error."""
    own = vars(_state)
    return lambda error: own.update(interruption=error)


def report(done: int, total: int) -> None:
    """As a long call would: tell this thread's watcher, and raise if it has been interrupted.

    A `total` of zero says nothing about progress.
    """
    if _poll(done, total) and (interruption := _state.interruption):
        _state.interruption = None
        raise interruption


def is_watched() -> bool:
    """Whether this thread is inside `watching`."""
    return _state.watcher is not None


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Report the progress of this thread's long C calls, as tasks done and planned.

    An exception from `watcher` cancels the call, and is raised in its place.
    """
    previous, _state.watcher = _state.watcher, watcher
    try:
        yield
    finally:
        _state.watcher = previous


@contextmanager
def as_step(done: int, total: int) -> Iterator[None]:
    """One step of longer work: report `done` of `total`, and the same for the block's C calls.

    Their own counts of tasks would say nothing about the whole.
    """
    report(done, total)
    outer = _state.watcher
    with watching(lambda *_: outer and outer(done, total)):
        yield
