"""Panels about a classifier's curves and its confusion matrix."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D

from workbench._wording import percent
from workbench.diagnostics import Calibration, Confusion, PrecisionRecall, Roc
from workbench.diagnostics._curves import ClassCurves
from workbench.plots._figures import _text, _ticks
from workbench.plots.diagnostics._style import (
    ACCENT,
    CLASS_COLOURS,
    GREY,
    GUIDE,
    INK,
    MUTED,
    WARM,
    as_percent,
    frame,
    note,
)

_MOST_COUNTED_CLASSES = 20
_MOST_SHARED_CLASSES = 6
_MOST_NAMED_CLASSES = 40
_MOST_HIGHLIGHTED = 4
_FEWEST_ON_LINE = 10


def _curves(
    axes: Axes, result: ClassCurves, corner: str
) -> Iterator[tuple[Any, pd.DataFrame, dict[str, Any]]]:
    """Each class with its points and style, then their key. Of many, the worst stand out."""
    scores = result.scores
    named = scores.index
    if len(scores) > len(CLASS_COLOURS):
        worst_first = scores.sort_values(ascending=not isinstance(result, Calibration))
        named = worst_first.index[:_MOST_HIGHLIGHTED]
    colours = dict(zip(named, CLASS_COLOURS, strict=False))
    for label, points in result.table.groupby("class", sort=False):
        style = {"color": GREY, "linewidth": 0.9, "zorder": 2}
        if label in colours:
            style = {"color": colours[label], "linewidth": 1.8, "zorder": 3}
        yield label, points, style
    if len(scores) > 1:
        keys = [(f"{_text(label, 20)} ({scores[label]:.3f})", colours[label]) for label in named]
        keys += [(f"{len(scores) - len(named)} better classes", GREY)] * (len(named) < len(scores))
        lines = [Line2D([], [], color=colour, linewidth=1.8) for _, colour in keys]
        key: dict[str, Any] = {
            "loc": corner,
            "fontsize": 8,
            "handlelength": 1.2,
            "edgecolor": "none",
        }
        axes.legend(lines, [text for text, _ in keys], **key)


def _unit_square(axes: Axes, across: str, up: str, reach: float = 1) -> None:
    limits = (-0.02 * reach, 1.02 * reach)
    frame(axes, across, up).set(xlim=limits, ylim=limits)
    axes.xaxis.set_major_formatter(as_percent)
    axes.yaxis.set_major_formatter(as_percent)


def roc(axes: Axes, result: Roc) -> None:
    """Each class's curve, over the diagonal of chance."""
    _unit_square(axes, "false positive rate", "true positive rate")
    axes.plot([0, 1], [0, 1], **GUIDE)
    note(axes, "chance", (0.62, 0.62), (8, -6))
    for _, points, style in _curves(axes, result, "lower right"):
        axes.plot(points["false_positive_rate"], points["true_positive_rate"], **style)


def precision_recall(axes: Axes, result: PrecisionRecall) -> None:
    """In steps, whose area is the average precision."""
    _unit_square(axes, "recall", "precision")
    for _, points, style in _curves(axes, result, "lower left"):
        recall, precision = points["recall"].to_numpy(), points["precision"].to_numpy()
        axes.plot(np.r_[0, recall], np.r_[precision[0], precision], drawstyle="steps-pre", **style)
    if len(result.shares) == 1:
        share = result.shares.iloc[0]
        axes.axhline(share, **GUIDE)
        note(axes, f"chance, {percent(share)}", (0, share), (2, -8 if share > 0.1 else 8))


def calibration(axes: Axes, result: Calibration) -> None:
    """Bins with few rows are left off the line, which would otherwise draw their noise."""
    is_alone = len(result.scores) == 1
    # The axes stop short of 100% if every bin does, as they do for a rare class.
    reach = min(1, 1.15 * max(result.table["predicted"].max(), result.table["high"].max()))
    observed = "share observed" + ", with its 95% interval" * is_alone
    _unit_square(axes, "predicted probability", observed, reach)
    axes.plot([0, 1], [0, 1], **GUIDE)
    for _, points, style in _curves(axes, result, "upper left"):
        colour, sure = style["color"], points[points["rows"] >= _FEWEST_ON_LINE]
        if is_alone:
            bars = points["predicted"], points["low"], points["high"]
            axes.vlines(*bars, color=colour, alpha=0.25, linewidth=2.5)
        if colour != GREY:
            hollow: dict[str, Any] = {"facecolors": "white", "linewidths": 0.8, "zorder": 2.5}
            axes.scatter(points["predicted"], points["observed"], 12, edgecolors=colour, **hollow)
        style["linewidth"] *= 0.7
        axes.plot(sure["predicted"], sure["observed"], "o-", markersize=3.5, **style)
    if result.table["rows"].min() < _FEWEST_ON_LINE:
        note(axes, f"○ under {_FEWEST_ON_LINE} rows", (reach, 0.06 * reach), (0, 0), ha="right")


def confusion(axes: Axes, result: Confusion) -> None:
    """Shaded by each cell's share of its actual class: blue if right, and red if wrong."""
    counts = result.table.to_numpy()
    size = len(counts)
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    hues = np.where(np.eye(size, dtype=bool)[..., None], to_rgb(ACCENT), to_rgb(WARM))
    # Any mistake at all gets a tint that can be seen.
    depths = np.where(counts > 0, 0.1 + 0.9 * shares, 0)[..., None]
    places = np.arange(size + 1) - 0.5
    colours = depths * hues + (1 - depths) * np.where(depths > 0, 1, 0.97)
    axes.pcolormesh(places, places, colours, edgecolors="white", linewidth=min(2, 20 / size))
    frame(axes, "predicted", "actual", grid=None).set_ylim(size - 0.5, -0.5)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelsize=9 if size <= _MOST_COUNTED_CLASSES else 7)
    ticks, names = _ticks(list(result.table.index), _MOST_NAMED_CLASSES, 18)
    is_crowded = max(map(len, names)) * len(names) > 44
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(ticks, names, **(slant if is_crowded else {}))
    axes.set_yticks(ticks, names)
    has_shares = size <= _MOST_SHARED_CLASSES
    for (row, column), count in np.ndenumerate(counts if size <= _MOST_COUNTED_CLASSES else []):
        is_dark = shares[row, column] > 0.6
        style = {"ha": "center", "color": "white" if is_dark else INK if count else MUTED}
        if has_shares and count:
            note(axes, f"{count:,}", (column, row), (0, 5), fontsize=12 - size / 2, **style)
            note(axes, percent(shares[row, column]), (column, row), (0, -8), **style)
        elif has_shares or count:
            note(axes, f"{count:,}", (column, row), (0, 0), fontsize=9 - size / 6, **style)
