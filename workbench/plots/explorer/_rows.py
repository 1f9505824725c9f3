"""The cells on screen, and the static form that a saved notebook keeps."""

from collections.abc import Sequence

from workbench.exploring import Selection
from workbench.frames import take
from workbench.frames._preview import cells
from workbench.plots._geometry import Scene
from workbench.plots._markup import markup
from workbench.plots.explorer._charts import charts_scene
from workbench.plots.explorer._status import status_scene

_CELL_WIDTH = 200
_STILL_ROWS = 10
_STILL_COLUMNS = 12
_LONG_CELL = 13


def cells_scene(selection: Selection, start: int, count: int, names: Sequence[str]) -> Scene:
    """Some of the selected rows as text, with each one's position in the original table."""
    table = selection.table
    rows = selection.positions(start, count)
    columns = take([table.frame[name] for name in names], rows)
    return {
        "start": start,
        "names": list(names),
        "rows": rows.to_list(),
        "numbers": [f"{row:,}" for row in table.origins_of(rows)],
        "cells": [cells(column, 0, len(rows), width=_CELL_WIDTH) for column in columns],
    }


def _rounded(text: str) -> str:
    """A float that is too long for its cell, where an ellipsis would hide its exponent."""
    return f"{float(text):.7g}" if len(text) > _LONG_CELL else text


def explorer_still(selection: Selection) -> str:
    """The first rows under their charts, and the footer, as markup with no scripts."""
    names = selection.table.frame.columns
    shown = names[:_STILL_COLUMNS]
    rows = cells_scene(selection, 0, _STILL_ROWS, shown)
    for name, texts in zip(shown, rows["cells"], strict=True):
        if selection.table.frame[name].type == "float":
            texts[:] = [text and _rounded(text) for text in texts]
    charts = charts_scene(selection, shown)
    return markup("explorer.html", "explorer", status_scene(selection), charts, rows, len(names))
