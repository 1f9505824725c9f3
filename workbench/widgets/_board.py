"""The live training board."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

import traitlets

from workbench.plots import run_scene
from workbench.training import Run
from workbench.widgets._view import View, built

# Jupyter drops messages that come in bursts, so the board sends no more than one in this time.
_REFRESH_SECONDS = 0.2


class TrainingBoard(View):
    """A run's curves, controls and results. Showing a run in a notebook makes one."""

    _esm = built("board.js")

    # Each update is the whole state, so that losing one loses nothing.
    _scene: "traitlets.Dict[str, Any]" = traitlets.Dict().tag(sync=True)

    def __init__(self, run: Run) -> None:
        self._run = run
        self._refreshing = threading.Lock()
        super().__init__(_scene=run_scene(run))
        if self._scene["state"] in ("running", "paused"):
            threading.Thread(target=self._follow, daemon=True, name="board").start()

    def _handlers(self) -> Mapping[str, Callable[..., Any]]:
        run = self._run
        return {"pause": run.pause, "resume": run.resume, "stop": run.stop, "refresh": self._resend}

    def _resend(self) -> None:
        """A view asks for this as it appears, since earlier updates may not have reached it."""
        with self._refreshing:
            self.send_state("_scene")

    def _follow(self) -> None:
        log = self._run._loop.log
        seen = None
        while self.comm is not None and (seen is None or seen.kind != "end"):
            seen = log.next_after(seen)
            with self._refreshing:
                try:
                    self._scene = run_scene(self._run)
                except Exception as error:  # Raised here, it would vanish without a trace.
                    self._scene = self._scene | {"error": f"The board failed: {error!r}"}
            time.sleep(_REFRESH_SECONDS)

    def __repr__(self) -> str:
        return repr(self._run)
