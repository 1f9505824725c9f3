"""The explorer of a table that is read in pieces."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, cast

import pandas as pd

from workbench import _display
from workbench import _native as native
from workbench._wording import counted
from workbench.errors import InvalidTypeError
from workbench.exploring import ScannedSelection, Selection, Steps, Sweeps
from workbench.frames import Frame
from workbench.plots._geometry import Scene
from workbench.plots.explorer._relations import MERGING_METHODS
from workbench.profiling._scanned import sample_rows
from workbench.scanning import as_scan, is_in_pieces
from workbench.widgets._explorer._panels import Method, Panels
from workbench.widgets._explorer._sweeper import Sweeper
from workbench.widgets._explorer._widget import Derived, Explorer
from workbench.widgets._view import Handlers


class _ScanPanels(Panels):
    """Those that take passes of their own wait for the charts. The others say what they are of."""

    def __init__(self, wait: Callable[[], None], selection: ScannedSelection, *rest: Any) -> None:
        super().__init__(selection, *rest)
        self._wait, table = wait, selection.table
        rows = f"a sample of {len(table.frame):,}" if table.is_random else "the first"
        self.caveat = f"This is of {rows} rows." * (len(table.frame) != table.sweeps.rows)

    def _of_sample(self, scene: Scene) -> Scene:
        return scene | {"note": f"{self.caveat} {scene['note']}".strip()}

    def _of_all(self, draw: Callable[[], Scene]) -> Scene:
        self._wait()
        scene = draw()
        return scene | {"note": f"This is of the whole table. {scene['note']}"}

    def values(self, column: str, search: str) -> Scene:
        return self._of_sample(super().values(column, search))

    def density(self, x: str, y: str) -> Scene:
        return self._of_sample(super().density(x, y))

    def missing(self, names: list[str] | None = None) -> Scene:
        return self._of_sample(super().missing(names))

    def comparison(self, side: Literal["rest", "other"], names: list[str] | None = None) -> Scene:
        return self._of_sample(super().comparison(side, names))

    def matrix(self, method: Method, names: list[str] | None = None) -> Scene:
        if method not in MERGING_METHODS:
            return self._of_sample(super().matrix(method, names))
        return self._of_all(partial(super().matrix, method, names))

    def ranking(self, names: list[str] | None = None) -> Scene:
        draw = partial(super().ranking, names)
        return draw() if self._selection.steps.target is None else self._of_all(draw)

    def findings(self, scope: Literal["all", "selected"] = "all") -> Scene:
        self._wait()
        return super().findings(scope)


def _scanned(selection: Selection) -> ScannedSelection:
    return cast(ScannedSelection, selection)


class ScanExplorer(Explorer):
    """It opens on the first rows, and a thread fills in the rest. `selection` is a scan."""

    selection = Derived(lambda selection: _scanned(selection).scan)
    selected_rows = Derived(lambda selection: _scanned(selection).count())

    _costly = ("selection", "selected_rows")

    def __init__(self, table: Any, *, target: str | None = None, against: Any = None) -> None:
        # The thread and the person both move the history on.
        self._moving = threading.RLock()
        super().__init__(table, target=target, against=against)
        self._size = f"a scan of {counted(len(self._table['names']), 'column')}"
        with self._moving:
            self._sweeper.follow(self._steps, at_once=True)
            self._status = self._draw_status()

    def _opened(self, table: Any, steps: Steps) -> Selection:
        sweeps = Sweeps(as_scan(table))
        self._sweeper = Sweeper(sweeps, self._catch_up)
        return ScannedSelection(steps, sweeps)

    @staticmethod
    def _as_other(table: Any) -> Frame:
        """A sample, as of this side."""
        if is_in_pieces(table):
            table = (scan := as_scan(table)).sample(sample_rows(scan))
        return Explorer._as_other(table)

    def _catch_up(self, has_news: bool) -> None:
        with self._moving:
            if has_news:
                self._history.current = self._history.current.then(self._steps)
                super()._announce()
            else:
                self._status = self._draw_status()

    def _move(self, step: Callable[[], bool]) -> None:
        with self._moving:
            super()._move(step)

    def _announce(self) -> None:
        with self._moving:
            self._sweeper.follow(self._steps)
            super()._announce()

    def histograms(self) -> "dict[str, pd.Series[int]]":
        """For each column, the selected rows in each of its bars, once all have been counted."""
        self._sweeper.resume()
        with native.showing_progress("Scanning"):
            self._sweeper.wait()
        return super().histograms()

    def _draw_status(self) -> dict[str, Any]:
        return super()._draw_status() | {"sweep": self._sweeper.scene()}

    def _panels(self) -> Panels:
        selection = _scanned(self._history.current)
        return _ScanPanels(self._sweeper.wait, selection, self._other, self._offers)

    def _steer(self, action: Literal["pause", "resume"]) -> None:
        getattr(self._sweeper, action)()
        self._catch_up(False)

    def _handlers(self) -> Handlers:
        return {**super()._handlers(), "sweep": self._steer}

    def _require_rows_in_memory(self) -> None:
        raise InvalidTypeError(
            "a studio needs a table in memory; pass view.selection.sample(rows), or train on all "
            "the rows with wb.train(view.selection, target)"
        )

    def _open_studio(self) -> None:
        """On the selected rows of the sample as they are now, which it does not follow."""
        if self._studio is not None:
            self._studio.close()
        self._studio = _display.render("studio", self._history.current.frame, target=self.target)

    def _release(self) -> None:
        self._sweeper.pause()
        with self._moving:
            super()._release()
