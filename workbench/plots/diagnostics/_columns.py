"""Panels about what a model takes from its columns."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from numpy.typing import NDArray

from workbench._wording import figure as spell
from workbench.diagnostics import Contributions, Importance, PartialDependence
from workbench.plots._figures import _AMBER, _text, _ticks
from workbench.plots.diagnostics._style import (
    ACCENT,
    CLASS_COLOURS,
    GREY,
    GUIDE,
    INK,
    MUTED,
    WARM,
    aligned,
    as_percent,
    frame,
    list_down,
    note,
)

MOST_COLUMNS = 20
MOST_STEPS = 12

_MOST_DOTS = 1500
_LOW_TO_HIGH = LinearSegmentedColormap.from_list("value", [ACCENT, "#c9c3cf", "#c2185b"])


def importance(axes: Axes, result: Importance) -> None:
    """The mean cost of a shuffle, and the range of the shuffles."""
    table, repeats = result.table.head(MOST_COLUMNS), result.repeats.head(MOST_COLUMNS)
    frame(axes, f"{result._cost} when shuffled, from {spell(result.score, digits=3)}", grid="x")
    list_down(axes, [_text(name) for name in table.index])
    places, least, most = range(len(table)), repeats.min(axis=1), repeats.max(axis=1)
    axes.barh(places, table["importance"], 0.65, color=np.where(least > 0, ACCENT, GREY))
    axes.hlines(places, least, most, color=INK, linewidth=1)
    axes.axvline(0, color=GREY, linewidth=0.9)
    for place, text, end in zip(places, aligned(table["importance"]), most, strict=True):
        note(axes, text, (max(0, end), place), (5, 0))


def _tick(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return "missing" if pd.isna(value) else spell(value) if isinstance(value, float) else str(value)


def _surface(axes: Axes, result: PartialDependence, label: str) -> None:
    down, across = (result.table.index.unique(level) for level in (0, 1))
    cells = result.table.iloc[:, 0].groupby(level=[0, 1], sort=False, dropna=False).first()
    image = axes.pcolormesh(
        cells.to_numpy().reshape(len(down), len(across)).T, cmap="Blues", edgecolors="white"
    )
    frame(axes, *map(_text, result.columns), grid=None).spines[:].set_visible(False)
    for axis, values in ((axes.xaxis, down), (axes.yaxis, across)):
        places, names = _ticks(list(map(_tick, values)), 20, 16)
        axis.set_ticks(np.add(places, 0.5), names)
    axes.tick_params(length=0)
    if sum(len(text.get_text()) + 2 for text in axes.get_xticklabels()) > 70:
        for text in axes.get_xticklabels():
            text.set(rotation=40, ha="right", rotation_mode="anchor")
    bar = axes.figure.colorbar(image, aspect=30, format=as_percent if "P(" in label else None)
    bar.set_label(label, fontsize=9, color=MUTED)
    bar.ax.tick_params(labelsize=8, length=0)
    bar.ax.spines[:].set_visible(False)


def dependence(axes: Axes, result: PartialDependence) -> None:
    """A line along numbers, dots for categories, and a surface for two columns."""
    table = result.table
    is_share = table.columns[0].startswith("P(")
    label = f"mean {_text(table.columns[0], 40)}" if table.shape[1] == 1 else "mean prediction"
    if len(result.columns) == 2:
        _surface(axes, result, label)
        return
    (is_ordered,), name = result._is_ordered, _text(result.columns[0])
    if is_ordered:
        table = table[table.index.notna()].sort_index()
        frame(axes, name, label)
    else:
        table = table.sort_values(table.columns[0], ascending=False)
        frame(axes, label, name)
        list_down(axes, [_text(_tick(value)) for value in table.index])
    places = table.index
    if isinstance(places, pd.TimedeltaIndex):
        places = places / pd.Timedelta(hours=1)
        axes.set_xlabel(f"{name}, in hours")
    # Of many classes, those that move most stand out.
    moved = (table.max() - table.min()).nlargest(len(CLASS_COLOURS)).index
    colours = dict(zip((c for c in table if c in moved), CLASS_COLOURS, strict=False))
    for column, means in table.items():
        style = {"color": colours.get(column, GREY), "label": _text(column) * (column in colours)}
        if is_ordered:
            axes.plot(places, means, "o-", markersize=3.5, linewidth=1.8, **style)  # type: ignore[arg-type]
        else:
            axes.plot(means, range(len(table)), "o", markersize=6, **style)  # type: ignore[arg-type]
    if isinstance(places, pd.DatetimeIndex):
        axes.xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator()))  # type: ignore[no-untyped-call]
    elif is_ordered and pd.api.types.is_integer_dtype(places):
        axes.locator_params(axis="x", integer=True)
    if is_share:
        (axes.yaxis if is_ordered else axes.xaxis).set_major_formatter(as_percent)
    if table.shape[1] > 1:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, frameon=False)


def _swarm(values: NDArray[np.float64], width: float) -> NDArray[np.float64]:
    """Offsets that spread the dots out where they are dense."""
    places = ((values - values.min()) / width).astype(int)
    crowds = np.bincount(places)[places]
    scatter = np.random.default_rng(0).uniform(-0.38, 0.38, len(values))
    return np.asarray(scatter * np.sqrt((crowds - 1) / crowds.max()))


def contributions(axes: Axes, result: Contributions) -> None:
    """A dot for each of some evenly spaced rows, coloured by the rank of its value."""
    names = list(result.importance.index[:MOST_COLUMNS])
    step = -(-len(result.table) // _MOST_DOTS)
    table = result.table[names].iloc[::step]
    frame(axes, "contribution" + f"; one row in {step:,} is drawn" * (step > 1), grid="x")
    list_down(axes, list(map(_text, names)))
    axes.axvline(0, **GUIDE)
    width = float(np.ptp(table.to_numpy())) / 80 or 1
    for place, name in enumerate(names):
        values, column = table[name].to_numpy(), result._values(name)
        colours = np.tile([0.55, 0.56, 0.58, 1], (len(values), 1))
        if column is not None and column.type != "text":
            ranks = (column.rank() / max(1, len(column) - column.missing)).to_numpy()[::step]
            colours = _LOW_TO_HIGH.with_extremes(bad=_AMBER)(ranks)
        axes.scatter(values, place + _swarm(values, width), 8, colours, alpha=0.7, linewidths=0)
    bar = axes.figure.colorbar(ScalarMappable(cmap=_LOW_TO_HIGH), ax=axes, aspect=40, pad=0.02)
    bar.set_ticks([0, 1], labels=["low", "high"])
    bar.set_label("value (grey: text; amber: gap)", fontsize=8, color=MUTED, labelpad=-14)
    bar.ax.tick_params(labelsize=8, length=0)
    bar.ax.spines[:].set_visible(False)


def waterfall(axes: Axes, result: Contributions, row: int) -> None:
    """From the baseline to one row's prediction, largest steps first."""
    *parts, baseline = result.table.loc[row].items()
    parts.sort(key=lambda part: -abs(part[1]))
    steps = [(result._spelt(str(name), row), value) for name, value in parts]
    if len(steps) > MOST_STEPS:
        rest = steps[MOST_STEPS - 1 :]
        steps[MOST_STEPS - 1 :] = [(f"{len(rest)} other columns", sum(value for _, value in rest))]
    values = np.array([value for _, value in steps])
    ends = baseline[1] + np.r_[0, values.cumsum()]
    frame(axes, _text(result._goal, 60), grid="x")
    list_down(axes, ["baseline", *(_text(name, 48) for name, _ in steps), "this row"])
    places = range(1, len(steps) + 1)
    axes.barh(places, values, 0.65, ends[:-1], color=np.where(values > 0, WARM, ACCENT))
    axes.vlines(ends, np.r_[0, places], np.r_[places, len(steps) + 1], color=GREY, linewidth=0.9)
    for place, text in zip(places, aligned(values, "+"), strict=True):
        note(axes, text, (max(ends[place - 1], ends[place]), place), (5, 0))
    for place, end in ((0, ends[0]), (len(steps) + 1, ends[-1])):
        axes.plot(end, place, "o", color=INK, markersize=5)
        text = spell(float(end), digits=3).replace("-", "−")
        note(axes, text, (end, place), (7, 0), color=INK, fontweight="bold")
    axes.use_sticky_edges = False
    axes.margins(x=0.08)
