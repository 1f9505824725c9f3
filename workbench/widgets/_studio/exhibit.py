"""The run or the cross-validation that the studio is showing, and the views of it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from workbench.errors import StateError
from workbench.frames import Frame
from workbench.training import Run
from workbench.widgets._board import TrainingBoard
from workbench.widgets._studio.diagnostics import DiagnosticsBoard
from workbench.widgets._studio.jobs import Job, Jobs
from workbench.widgets._study import StudyBoard
from workbench.workflow import CrossValidation

_GLANCE_SECONDS = 0.2

_WHILE_LIVE = "The diagnostics appear when the run ends. Stopping it keeps the model."
_FAILED = "The run failed, so there is nothing to diagnose. The Training tab says why."
_WITHOUT_ROWS = (
    "This run no longer has its held-out rows. Train it again, or give it some with "
    "wb.diagnose(run, table).view()."
)
_WITHOUT_MODEL = "A cross-validation keeps no model to diagnose. Press Train for one."


class Exhibit:
    """It has a board from the start, and diagnostics and code once the run has ended."""

    def __init__(
        self,
        run: Run,
        jobs: Jobs,
        link: Callable[[Frame, str], None] | None,
        changed: Callable[[object], None],
    ) -> None:
        self.run, self._jobs, self._link, self._changed = run, jobs, link, changed
        self.board = TrainingBoard(run)
        self.board.observe(changed, "_scene")
        self.diagnostics: DiagnosticsBoard | None = None
        self._has_ended = False
        self.code, self._excuse = "", _WHILE_LIVE
        jobs.start("diagnose", "Diagnosing", self._follow, self._keep, self._drop)

    def _follow(self, job: Job) -> DiagnosticsBoard | None:
        while not self.run._steering.ended.wait(_GLANCE_SECONDS):
            job.check()
        with suppress(StateError):
            self.code = self.run.code
        with job.showing():
            self._has_ended, self._excuse = True, "Working out the diagnostics…"
        if self.run.state == "failed" or self.run._evaluation().held_out is None:
            self._excuse = _FAILED if self.run.state == "failed" else _WITHOUT_ROWS
            return None
        return DiagnosticsBoard(self.run, _link=self._link)

    def _keep(self, board: DiagnosticsBoard | None) -> None:
        self.diagnostics = board
        if board:
            board.observe(self._changed, "_scene")

    @staticmethod
    def _drop(board: DiagnosticsBoard | None) -> None:
        if board:
            board.close()

    def scene(self) -> dict[str, Any]:
        """The views' ids, and what to say in place of one."""
        return {
            "board": self.board.model_id,
            "diagnostics": self.diagnostics and self.diagnostics.model_id,
            "excuse": self._jobs.scene()["errors"].get("diagnose", self._excuse),
            "code": self.code,
            "hasFiles": self._has_ended and self.run._record.failure is None,
        }

    def close(self) -> None:
        """Close the views. The run goes on."""
        self._jobs.cancel("diagnose")
        self.board.close()
        self._drop(self.diagnostics)


class FoldsExhibit:
    """A cross-validation has a board, and has code if the studio began it."""

    diagnostics = None

    def __init__(
        self, folds: CrossValidation, code: str, changed: Callable[[object], None]
    ) -> None:
        self.code, self.board = code, StudyBoard(folds)
        self.board.observe(changed, "_scene")

    def scene(self) -> dict[str, Any]:
        """As an `Exhibit` gives."""
        return {
            "board": self.board.model_id,
            "diagnostics": None,
            "excuse": _WITHOUT_MODEL,
            "code": self.code,
            "hasFiles": False,
        }

    def close(self) -> None:
        """Close the board. The folds go on."""
        self.board.close()
