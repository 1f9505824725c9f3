"""Panels about where a model is wrong: residuals and weak slices."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from workbench._wording import counted, percent
from workbench._wording import figure as spell
from workbench.diagnostics import Residuals, Slices
from workbench.plots._figures import _text
from workbench.plots.diagnostics._style import (
    ACCENT,
    GREY,
    GUIDE,
    MUTED,
    WARM,
    as_percent,
    frame,
    list_down,
    note,
)

_MOST_DOTS = 2000
_DENSITY = LinearSegmentedColormap.from_list("density", ["#dcdee1", "#44484d"])
# Of very many rows, so few at each end may fall outside the axes.
_CROPPED = 0.001

MOST_SLICES = 20


def _limits(*series: "pd.Series[float]") -> tuple[float, float]:
    """The range of nearly all rows, so that a few wild ones do not squeeze the rest."""
    values = np.concatenate([part.to_numpy(float) for part in series])
    low, high = np.quantile(values, [_CROPPED, 1 - _CROPPED], method="nearest")
    margin = 0.05 * (high - low) or 0.05 * abs(high) or 1
    return max(low - 5 * margin, values.min()) - margin, min(
        high + 5 * margin, values.max()
    ) + margin


def _cloud(axes: Axes, x: "pd.Series[float]", y: "pd.Series[float]") -> None:
    """Dots, or their density, within the axes' limits; and a count of those beyond."""
    limits = (*axes.get_xlim(), *axes.get_ylim())
    is_inside = x.between(*limits[:2]) & y.between(*limits[2:])
    if len(x) <= _MOST_DOTS:
        axes.scatter(x, y, s=14, color=MUTED, alpha=0.55 if len(x) < 300 else 0.25, linewidths=0)
    else:
        style = {"gridsize": 60, "bins": "log", "mincnt": 1, "cmap": _DENSITY, "linewidths": 0.1}
        axes.hexbin(x[is_inside], y[is_inside], extent=limits, **style)  # type: ignore[arg-type]
    _count_beyond(axes, int((~is_inside).sum()))


def _count_beyond(axes: Axes, rows: int) -> None:
    if rows:
        text = f"{counted(rows, 'row')} beyond the axes"
        axes.set_title(text, loc="right", fontsize=8, color=MUTED, pad=3)


def agreement(axes: Axes, result: Residuals) -> None:
    """Actual against predicted, over the diagonal."""
    table = result.table
    limits = _limits(table["actual"], table["predicted"])
    frame(axes, "predicted", "actual").set(xlim=limits, ylim=limits)
    _cloud(axes, table["predicted"], table["actual"])
    axes.plot(limits, limits, **GUIDE)[0].set_color(ACCENT)


def spread(axes: Axes, result: Residuals) -> None:
    """Residual against predicted, with the mean and the middle 80% in bins."""
    table, trend = result.table, result.trend
    frame(axes, "predicted", "residual: actual − predicted")
    axes.set(xlim=_limits(table["predicted"]), ylim=_limits(table["residual"]))
    _cloud(axes, table["predicted"], table["residual"])
    axes.axhline(0, **GUIDE)
    if len(trend) > 2:
        band = trend["predicted"], trend["q10"], trend["q90"]
        axes.fill_between(*band, color=ACCENT, alpha=0.2, linewidth=0, label="middle 80%")
        axes.plot(trend["predicted"], trend["mean"], color=ACCENT, linewidth=1.8, label="mean")
        above: dict[str, Any] = {
            "loc": "lower left",
            "bbox_to_anchor": (0, 1),
            "borderaxespad": 0,
            "borderpad": 0.2,
        }
        axes.legend(fontsize=8, frameon=False, ncols=2, handlelength=1.2, columnspacing=1, **above)


def distribution(axes: Axes, result: Residuals) -> None:
    """A histogram on its side, to stand beside `spread`."""
    residuals = result.table["residual"]
    limits = _limits(residuals)
    bins = int(np.clip(np.sqrt(len(residuals)) * 1.5, 5, 60))
    frame(axes, "rows", grid="y").set_ylim(limits)
    axes.hist(residuals, bins, range=limits, orientation="horizontal", color=GREY, rwidth=0.9)
    axes.axhline(0, **GUIDE)
    axes.tick_params(labelleft=False)
    axes.locator_params(axis="x", nbins=2, integer=True)


def slices(axes: Axes, result: Slices) -> None:
    """Each slice's loss with its interval, against that of all rows."""
    table = result.table.head(MOST_SLICES)
    written = percent if result.metric == "error_rate" else lambda loss: spell(loss, digits=3)
    if table.empty:
        axes.set_axis_off()
        text = f"The {result._metric_name} of all rows is {written(result.overall)}."
        axes.text(0, 0.5, text, transform=axes.transAxes, va="center", fontsize=9, color=MUTED)
        return
    frame(axes, f"{result._metric_name}, with its 95% interval", grid="x")
    list_down(axes, [_text(name, 64) for name in table["slice"]])
    places, losses = range(len(table)), table[result.metric]
    axes.hlines(places, table["low"], table["high"], color=WARM, alpha=0.3, linewidth=5)
    axes.plot(losses, places, "o", color=WARM, markersize=5)
    axes.axvline(result.overall, **GUIDE)
    note(axes, f"all rows, {written(result.overall)}", (result.overall, -0.6), (0, 6), ha="center")
    for place, loss, high, rows in zip(places, losses, table["high"], table["rows"], strict=True):
        note(axes, f"{written(loss)} on {counted(rows, 'row')}", (high, place), (6, 0))
    axes.set_xlim(0, 1.1 * table["high"].max())
    if result.metric == "error_rate":
        axes.set_xlim(0, min(1, axes.get_xlim()[1]))
        axes.xaxis.set_major_formatter(as_percent)
