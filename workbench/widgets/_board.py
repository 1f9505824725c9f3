"""The live training board."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from workbench import _display
from workbench._arguments import instance_of
from workbench.plots import Curves, curves_of, markup, run_scene
from workbench.training import Monitor, Run
from workbench.widgets._still import is_dashboard
from workbench.widgets._view import REFRESH_SECONDS, Handlers, LiveView, built

# Drawing holds the interpreter, which training needs too, so it gets at most this share of it.
_MOST_BUSY = 0.01

_MOST_FADED = 3

# The title and curves of the last runs that were seen to end.
_ended: deque[tuple[str, Curves]] = deque(maxlen=12)


class TrainingBoard(LiveView):
    """The curves, controls and results of a run or a monitor. Showing either makes one.

    Examples
    --------
    >>> import ipywidgets
    >>> board = wb.widgets.TrainingBoard(wb.train(wb.datasets.penguins(), "sex", epochs=5))
    >>> page = ipywidgets.VBox([ipywidgets.Label("Penguins"), board])
    >>> board.close()
    """

    _esm = built("board.js")

    def __init__(self, subject: Run | Monitor) -> None:
        if not isinstance(subject, Monitor):
            instance_of("subject", subject, Run, "wb.train(...) or wb.Monitor()")
        self._subject = subject
        title = subject._record.title
        self._earlier = [curves for name, curves in list(_ended) if name == title][-_MOST_FADED:]
        super().__init__(subject)
        if self._is_live():
            threading.Thread(target=self._follow, daemon=True, name="board").start()
        else:
            self._remember()

    def _draw(self) -> dict[str, Any]:
        return run_scene(self._subject, self._earlier)

    def _still(self) -> str:
        return markup("board.html", "training", self._draw())

    def _remember(self) -> None:
        record = self._subject._record
        _ended.append((record.title, curves_of(record)))

    def _handlers(self) -> Handlers:
        if isinstance(self._subject, Monitor):
            return {"stop": self._subject._stop_from_board, "refresh": self._resend}
        controls = ("stop", "pause", "resume", "set_learning_rate", "add_epochs", "rewind")
        return {name: getattr(self._subject, name) for name in controls} | {"refresh": self._resend}

    def _follow(self) -> None:
        record = self._subject._record
        seen = None
        while self.comm is not None:
            # The time limit lets a closed board go, even if its run never moves again.
            before, seen = seen, record.log.next_after(seen, timeout=1)
            if seen is before:
                continue
            began, is_last = time.thread_time(), not record.is_live
            if is_last:
                self._remember()
            self._refresh()
            if is_last:
                return
            # A pause or the end is shown without the longer rest.
            rested = time.monotonic() + (time.thread_time() - began) / _MOST_BUSY
            time.sleep(REFRESH_SECONDS)
            while record.state == "running" and time.monotonic() < rested:
                time.sleep(REFRESH_SECONDS / 4)

    def __repr__(self) -> str:
        return repr(self._subject)


@contextmanager
def showing_board(run: Run) -> Iterator[None]:
    """Show the board while the block trains. Like a progress line it then goes, unless stopped."""
    if is_dashboard() or _display.has_view(run):
        yield
        return
    board = TrainingBoard(run)
    board._ipython_display_()
    try:
        yield
    finally:
        still = board._kept
        board.close()
        if still and run._record.state == "finished":
            still.withdraw()
