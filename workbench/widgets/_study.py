"""The live board of a cross-validation, a search or split advice."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from IPython.core.getipython import get_ipython
from IPython.display import display

from workbench import _display
from workbench.plots import markup, study_parts, study_scene
from workbench.widgets._still import Still
from workbench.widgets._view import REFRESH_SECONDS, Handlers, LiveView, built
from workbench.workflow import Study

# Where a study was shown while its cell waited for it, and which execution of a cell that was.
_shown: "WeakKeyDictionary[Study, tuple[Still | None, int]]" = WeakKeyDictionary()


class StudyBoard(LiveView):
    """A row for each fold, trial or split, filled in as it is scored."""

    _esm = built("study.js")

    def __init__(self, study: Study, *, holds_kernel: bool = False) -> None:
        self._study, self._holds_kernel = study, holds_kernel
        super().__init__(study)
        threading.Thread(target=self._follow, daemon=True, name="board").start()

    def _draw(self) -> dict[str, Any]:
        return study_parts(self._study) | {"holdsKernel": self._holds_kernel}

    def _still(self) -> str:
        return markup("board.html", "study", study_scene(self._study))

    def _handlers(self) -> Handlers:
        return {"stop": self._study.stop, "refresh": self._resend}

    def _follow(self) -> None:
        has_ended = False
        while not has_ended:
            has_ended = self._study._steering.ended.wait(REFRESH_SECONDS)
            if self.comm is None:
                return
            self._refresh()

    def __repr__(self) -> str:
        return repr(self._study)


def _execution() -> int:
    return getattr(get_ipython(), "execution_count", 0)


@contextmanager
def showing_study(study: Study) -> Iterator[None]:
    """Show the board while the block runs the study, and then leave its still."""
    board = StudyBoard(study, holds_kernel=True)
    board._ipython_display_()
    try:
        yield
    finally:
        board._refresh()
        _shown[study] = board._kept, _execution()
        # A dashboard has no still, so there the board stays.
        if board._kept:
            board.close()


def display_study(study: Study) -> None:
    """As the result of the cell that ran it, a study is not shown twice."""
    if study.state == "running":
        _display.view_of("study board", study)._ipython_display_()
        return
    still, execution = _shown.pop(study, (None, None))
    if execution == _execution():
        if still is None:
            return
        still.withdraw()
    display(study._repr_mimebundle_(), raw=True)  # type: ignore[no-untyped-call]
