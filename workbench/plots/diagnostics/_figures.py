"""Laying panels out under their headings, and showing the result in a notebook."""

import base64
import contextlib
import html
import io
from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import ScaledTranslation

from workbench import diagnostics as results
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.plots._canvas import NotebookFigure
from workbench.plots._figures import _text
from workbench.plots.diagnostics import _classes, _columns, _errors
from workbench.plots.diagnostics._style import INK, MUTED

# In inches.
_HEADING, _AXIS, _LINE = 0.7, 0.7, 0.27
_SQUARE = (4.9, 4.1)

_PANELS: dict[type, Callable[[Axes, Any], None]] = {
    results.Roc: _classes.roc,
    results.PrecisionRecall: _classes.precision_recall,
    results.Calibration: _classes.calibration,
    results.Confusion: _classes.confusion,
    results.Slices: _errors.slices,
    results.Importance: _columns.importance,
    results.PartialDependence: _columns.dependence,
    results.Contributions: _columns.contributions,
}


def _lines(count: int) -> float:
    return _AXIS + _LINE * max(2, count)


def _size(result: results.Diagnostic) -> tuple[float, float]:
    """The width and height that a result needs under its heading."""
    rows = len(result.table)
    match result:
        case results.Residuals():
            return 9.8, 3.9
        case results.Slices():
            return 9.8, _lines(min(rows, _errors.MOST_SLICES)) + 0.2 if rows else 0.3
        case results.Importance():
            return 7, _lines(min(rows, _columns.MOST_COLUMNS))
        case results.Contributions():
            return 7.5, _lines(4 + min(len(result.importance), _columns.MOST_COLUMNS))
        case results.PartialDependence():
            return 7, _lines(min(rows, 40)) if result._is_ordered == [False] else 3.9
        case results.Confusion() if rows > 12:
            return 7.5, 6.7
    return _SQUARE


def _summary(result: results.Diagnostic) -> str:
    shown, total = _errors.MOST_SLICES, len(result.table) * isinstance(result, results.Slices)
    if isinstance(result, results.Importance):
        shown, total = _columns.MOST_COLUMNS, len(result.table)
    elif isinstance(result, results.Contributions):
        shown, total = _columns.MOST_COLUMNS, len(result.importance)
    return result._summary + f"; the first {shown} of {total:,}" * (total > shown)


def _headed(area: Figure | SubFigure, title: str, summary: str, width: float) -> None:
    """A title and a quieter line below it. The title's second line keeps that one's room."""
    area.suptitle(f"{title}\n", x=0.1 / width, ha="left", size=11, weight="bold", color=INK)
    below = area.transSubfigure + ScaledTranslation(0.1, -0.3, area.dpi_scale_trans)
    text = _text(summary[:1].upper() + summary[1:], int(15.5 * width))
    area.text(0, 1, text, transform=below, va="top", size=9, color=MUTED, in_layout=False)


def _draw(area: Figure | SubFigure, result: results.Diagnostic, summary: str, width: float) -> None:
    _headed(area, result._title, summary, width)
    if isinstance(result, results.Residuals):
        panels = (_errors.agreement, _errors.spread, _errors.distribution)
        for panel, axes in zip(panels, area.subplots(1, 3, width_ratios=[4, 4, 1]), strict=True):
            panel(axes, result)
    else:
        _PANELS[type(result)](area.subplots(), result)


def _canvas(width: float, height: float) -> Figure:
    layout = ConstrainedLayoutEngine(w_pad=0.1, h_pad=0.08)
    return NotebookFigure(figsize=(width, height), layout=layout)


def _overview(diagnosis: results.Diagnosis) -> Figure:
    """Whatever needs no further predictions, and is defined for this model and these rows."""
    found: list[results.Diagnostic] = []
    for name in ("roc", "precision_recall", "calibration", "confusion", "residuals"):
        with contextlib.suppress(InvalidTypeError, InvalidValueError):
            found.append(getattr(diagnosis, name)())
    rows = [found[at : at + 2] for at in range(0, len(found), 2)]
    rows.append([diagnosis.slices(limit=5)])
    heights = [_HEADING + min(_SQUARE[1], max(_size(one)[1] for one in row)) for row in rows]
    width = 2 * _SQUARE[0]
    figure = _canvas(width, sum(heights))
    grid = figure.add_gridspec(len(rows), 2, height_ratios=heights)
    for down, row in enumerate(rows):
        for across, result in enumerate(row):
            is_wide = isinstance(result, results.Residuals | results.Slices)
            area = figure.add_subfigure(grid[down, :] if is_wide else grid[down, across])
            _draw(area, result, _summary(result), width if is_wide else width / 2)
    return figure


def diagnostic_figure(
    result: results.Diagnosis | results.Diagnostic, *, row: int | None = None
) -> Figure:
    """The figure of a result; or with `row`, that row's contributions."""
    if isinstance(result, results.Diagnosis):
        return _overview(result)
    width, height = _size(result)
    if isinstance(result, results.Contributions) and row is not None:
        steps = min(len(result.importance), _columns.MOST_STEPS)
        figure = _canvas(width, _HEADING + _lines(steps + 2))
        _headed(figure, result._title, f"to {result._goal}, for row {row}", width)
        _columns.waterfall(figure.subplots(), result, row)
        return figure
    figure = _canvas(width, _HEADING + height)
    _draw(figure, result, _summary(result), width)
    return figure


def picture(result: results.Diagnosis | results.Diagnostic) -> str:
    """The figure as an HTML image, sharp on dense screens and with its summary as its text."""
    figure, image = result.plot(), io.BytesIO()
    figure.savefig(image, format="png", dpi=180)
    return (
        f'<img alt="{html.escape(repr(result))}" width="{round(90 * figure.get_figwidth())}" '
        'style="max-width: 100%; height: auto" '
        f'src="data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}">'
    )
