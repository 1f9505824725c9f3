"""Showing a run's board while it keeps a notebook's cell busy, so that it can be stopped."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from workbench import _display
from workbench._native._progress import has_audience
from workbench.training._interrupts import on_main_thread

_AFTER_SECONDS = 1.0


@contextmanager
def board_if_slow(run: object) -> Iterator[Callable[[], None]]:
    """Gives what to call between steps. A quick run never shows a board, nor imports one."""
    is_wanted = _display.in_notebook() and has_audience() and on_main_thread()
    due = time.monotonic() + _AFTER_SECONDS
    with ExitStack() as shown:

        def look_up() -> None:
            nonlocal is_wanted
            if is_wanted and time.monotonic() > due:
                is_wanted = False
                shown.enter_context(_display.render("board showing", run))

        yield look_up
