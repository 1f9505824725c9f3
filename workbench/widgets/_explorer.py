"""The explorer. The browser asks for what is on screen, and gets bins and visible rows only."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import traitlets

from workbench._arguments import whole_number
from workbench._wording import counted
from workbench.frames import as_frame
from workbench.frames._preview import cells
from workbench.frames.formats import csv_pieces
from workbench.plots import column_scene, correlation_scene, findings_scene, ranking_scene
from workbench.profiling import Profile
from workbench.widgets._view import View, built

# The table travels in tiles of this many rows and columns.
_TILE_ROWS = 64
_TILE_COLUMNS = 24
_CELL_WIDTH = 200
_DOWNLOAD_CELLS = 200_000


class Explorer(View):
    """A table's rows, columns, correlations and target ranking. Make one with `wb.explore`."""

    _esm = built("explorer.js")

    # It holds the first tile, so that the view can paint while the kernel is busy.
    _overview: "traitlets.Dict[str, Any]" = traitlets.Dict().tag(sync=True)

    def __init__(self, table: Any, *, target: str | None = None) -> None:
        self._frame = as_frame(table, copy=True)
        profile = self._profile = Profile(self._frame, target=target)
        self._names = self._frame.columns
        rows, columns = profile.shape
        overview = {
            "rows": rows,
            "names": self._names,
            "size": f"{counted(rows, 'row')} × {counted(columns, 'column')}",
            "target": profile.target,
            "notes": profile.notes,
            "findings": findings_scene(profile.findings),
            "tileRows": _TILE_ROWS,
            "tileColumns": _TILE_COLUMNS,
            "columns": self._columns(0),
            "cells": self._cells(0, 0),
        }
        super().__init__(_overview=overview)

    @property
    def profile(self) -> Profile:
        """The figures behind the view."""
        return self._profile

    def _handlers(self) -> Mapping[str, Callable[..., Any]]:
        return {
            "columns": self._columns,
            "cells": self._cells,
            "csv": self._csv,
            "correlation": partial(correlation_scene, self._profile),
            "ranking": partial(ranking_scene, self._profile),
        }

    def _tile_names(self, across: int) -> list[str]:
        first = whole_number("across", across, least=0) * _TILE_COLUMNS
        return self._names[first : first + _TILE_COLUMNS]

    def _columns(self, across: int) -> list[dict[str, Any]]:
        return [column_scene(self._profile, name) for name in self._tile_names(across)]

    def _cells(self, down: int, across: int) -> list[list[str | None]]:
        frame = self._frame
        start = whole_number("down", down, least=0, most=len(frame) // _TILE_ROWS) * _TILE_ROWS
        return [
            cells(frame[n], start, _TILE_ROWS, width=_CELL_WIDTH) for n in self._tile_names(across)
        ]

    def _csv(self, start: int) -> dict[str, Any]:
        """A piece of CSV that a spreadsheet will not run, and the row where the next starts."""
        frame = self._frame
        first = whole_number("start", start, least=0, most=len(frame))
        stop = min(len(frame), first + max(1, _DOWNLOAD_CELLS // len(self._names)))
        text = b"".join(csv_pieces(frame._columns, range(first, stop), escape_formulas=True))
        return {"text": text.decode(), "next": stop}

    def __repr__(self) -> str:
        return repr(self._profile).replace("Profile", "Explorer", 1)


def explore(table: Any, *, target: str | None = None) -> Explorer:
    """Open a table in a notebook: its rows, every column's figures, and how the columns relate.

    Everything shown is computed in the kernel from all rows. The result is an ipywidget.

    Parameters
    ----------
    table
        A Frame, or anything that `wb.Frame` takes. Later edits to it do not change the view.
    target : str, optional
        A column to rank the others against, and to draw over their histograms.

    Examples
    --------
    >>> wb.explore(wb.datasets.penguins(), target="species")
    Explorer of 344 rows and 8 columns, against "species"
    """
    return Explorer(table, target=target)
