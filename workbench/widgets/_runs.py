"""The board of runs side by side."""

import threading
import time
from dataclasses import replace
from typing import Any, Literal

import traitlets

from workbench._arguments import instance_of
from workbench._criterion import is_higher_better
from workbench.frames import as_frame
from workbench.frames.formats import csv_pieces
from workbench.plots import Arrangement, markup, runs_scene
from workbench.widgets._still import MOST_BUSY
from workbench.widgets._transfers import Download
from workbench.widgets._view import Handlers, LiveView, built
from workbench.workflow import Runs

_LIVE_SECONDS = 0.5


class RunsBoard(LiveView):
    """A sortable table of runs over their curves, as an ipywidget. Showing `wb.Runs` makes one.

    Attributes
    ----------
    runs : Runs
    opened : str or None
        The name that was last clicked. It can be observed and set.

    Examples
    --------
    >>> runs = wb.Runs(runs={"Trees": wb.train(wb.datasets.penguins(), "sex", epochs=5)})
    >>> board = wb.widgets.RunsBoard(runs)
    >>> board.opened = "Trees"
    >>> runs.rename("Trees", "First try")
    >>> board.opened
    'First try'
    >>> board.close()
    """

    _esm = built("runs.js")

    opened = traitlets.Unicode(None, allow_none=True)

    def __init__(self, runs: Runs) -> None:
        self.runs = instance_of("runs", runs, Runs, "wb.Runs()")
        self._arrangement = Arrangement()
        self._stirred = threading.Event()
        self._naming = threading.Lock()
        self._entries = {entry.name: entry for entry in runs._entries[:]}
        super().__init__()
        runs._listeners.append(self._keep_up)
        threading.Thread(target=self._follow, daemon=True, name="board").start()

    @traitlets.observe("opened")
    def _stir(self, _: object = None) -> None:
        """It may be on a run's thread, which must not wait for any drawing."""
        self._stirred.set()
        self._changed()

    def _keep_up(self) -> None:
        """Ticks and `opened` follow a renamed or removed run, as its name may be reused."""
        with self._naming:
            before, now = self._entries, self.runs._entries[:]
            self._entries = {entry.name: entry for entry in now}
        moves = {
            name: entry.name if entry in now else None
            for name, entry in before.items()
            if self._entries.get(name) is not entry
        }
        if moves:
            ticks = self._arrangement.drawn.items()
            drawn = {to: value for name, value in ticks if (to := moves.get(name, name))}
            self._arrangement = replace(self._arrangement, drawn=drawn)
        if self.opened in moves:
            self.opened = moves[self.opened]
        self._stir()

    def _follow(self) -> None:
        rest = _LIVE_SECONDS
        while self.comm is not None:
            self._stirred.wait(rest if self._scene["isLive"] else None)
            self._stirred.clear()
            began = time.thread_time()
            self._refresh()
            rest = max(_LIVE_SECONDS, (time.thread_time() - began) / (2 * MOST_BUSY))

    def _release(self) -> None:
        self.runs._listeners.remove(self._keep_up)
        self._stirred.set()

    def _draw(self) -> dict[str, Any]:
        scene = runs_scene(self.runs, self._arrangement, self.opened)
        parts = {part: markup("runs.html", part, scene, True) for part in ("heading", "body")}
        return parts | {"isLive": scene["isLive"], "isKept": bool(scene["folder"])}

    def _still(self) -> str:
        return markup("runs.html", "still", runs_scene(self.runs, self._arrangement, self.opened))

    def _handlers(self) -> Handlers:
        return {
            "refresh": self._resend,
            "sort": self._sort,
            "draw": self._tick,
            "choose_metric": self._choose_metric,
            "choose_axis": self._choose_axis,
            "pool_seeds": self._pool_seeds,
            "open": self._open,
            "rename": self._rename,
            "remove": self._remove,
            "csv": self._csv,
        }

    def _arrange(self, **changes: Any) -> None:
        self._arrangement = replace(self._arrangement, **changes)
        self._refresh()

    def _sort(self, by: str) -> None:
        """The best score first, and the other way round if asked again."""
        now, (kind, _, name) = self._arrangement, by.partition(":")
        first = kind == "score" and is_higher_better(name)
        self._arrange(sort=by, descending=not now.descending if now.sort == by else first)

    def _tick(self, name: str, value: bool) -> None:
        self._arrange(drawn=self._arrangement.drawn | {self.runs._find(name).name: value})

    def _choose_metric(self, value: str) -> None:
        self._arrange(metric=value)

    def _choose_axis(self, value: Literal["epoch", "seconds"]) -> None:
        self._arrange(axis=value)

    def _pool_seeds(self, value: bool) -> None:
        self._arrange(pool_seeds=value)

    def _open(self, name: str) -> None:
        self.opened = self.runs._find(name).name

    def _rename(self, name: str, to: str) -> None:
        self.runs.rename(name, to)
        self._refresh()

    def _remove(self, name: str) -> None:
        self.runs.remove(name)
        self._refresh()

    def _csv(self) -> Download:
        table = self.runs.summary if self._arrangement.pool_seeds else self.runs.table
        mixed = table.select_dtypes(exclude="number").columns
        frame = as_frame(table.astype(dict.fromkeys(mixed, "string")).reset_index())
        pieces = csv_pieces(frame._columns, range(len(frame)), escape_formulas=True)
        # Without the mark, Excel takes UTF-8 for a legacy code page.
        return Download("runs.csv", "text/csv", b"".join([b"\xef\xbb\xbf", *pieces]))

    def __repr__(self) -> str:
        return repr(self.runs)
