"""Results as matplotlib figures, made without pyplot so that nothing global changes."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from workbench._display import Pictured
from workbench._wording import MISSING_MARK, counted
from workbench._wording import figure as spell
from workbench.errors import InvalidTypeError
from workbench.plots._columns import column_sentence
from workbench.profiling import Comparison, Profile
from workbench.schedules import Schedule
from workbench.stats._histogram import Bin
from workbench.stats._results import TAG

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_GREY, _ACCENT, _AMBER, _VIOLET = "#b9bcc0", "#1976d2", "#e69f00", "#7b46c7"

_MOST_PANELS = 48
_MOST_BARS = 40
_MOST_LABELS = 50
_MOST_ANNOTATED = 16


def _text(value: object, width: int = 28) -> str:
    """A user's text, which must not be taken for mathematics."""
    text = " ".join(str(value).split())
    return (text if len(text) <= width else text[: width - 1] + "…").replace("$", r"\$")


def _new_figure(title: str, width: float, height: float) -> "Figure":
    from workbench.plots._canvas import NotebookFigure

    figure = NotebookFigure(figsize=(width, height), layout="constrained")
    figure.suptitle(_text(title, 100), x=0.01, ha="left", fontweight="bold")
    return figure


def _tidy(axes: "Axes") -> "Axes":
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(_GREY)
    axes.tick_params(labelsize=8, color=_GREY)
    return axes


def _ticks(labels: Sequence[object], most: int, width: int = 28) -> tuple[list[int], list[str]]:
    places = list(range(0, len(labels), math.ceil(len(labels) / most) or 1))
    return places, [_text(labels[place], width) for place in places]


def _label_bins(axes: "Axes", labels: Sequence[str], ends: tuple[str, str] | None) -> None:
    if ends and len(labels) > 1:
        axes.set_xticks(
            [-0.5, len(labels) - 0.5 - (labels[-1] == "missing")], list(map(_text, ends))
        )
    else:
        axes.set_xticks(*_ticks(labels, 16, 16), rotation=35, ha="right")


def _colours(kinds: Iterable[str]) -> list[str]:
    return [_AMBER if kind == "missing" else _GREY for kind in kinds] or [_GREY]


def _draw_bins(axes: "Axes", bins: pd.DataFrame, ends: tuple[str, str] | None) -> None:
    places = np.arange(len(bins))
    _tidy(axes).bar(places, bins["count"], width=0.9, color=_colours(bins["kind"]))
    _label_bins(axes, list(bins.index), ends)
    if "target" in bins and bins["target"].notna().any():
        twin = _tidy(axes.twinx())
        twin.tick_params(labelcolor=_VIOLET)
        twin.vlines(places, bins["target_low"], bins["target_high"], color=_VIOLET, alpha=0.3, lw=3)
        twin.plot(places, bins["target"], "o", color=_VIOLET, markersize=2.5)
        # A rate on an axis that hugs it would make a trifle look like a trend.
        if bins["target"].dropna().between(0, 1).all():
            twin.set_ylim(bottom=-0.03 * twin.get_ylim()[1])


def _histogram(bins: pd.DataFrame, title: str) -> "Figure":
    figure = _new_figure(title, 8, 4)
    _draw_bins(figure.subplots(), bins, None)
    figure.axes[0].set_ylabel("rows")
    return figure


def _grid(values: pd.DataFrame, title: str, **style: Any) -> "Figure":
    height, width = values.shape
    figure = _new_figure(title, min(13, 4 + 0.4 * width), min(12, 2.5 + 0.35 * height))
    axes = _tidy(figure.subplots())
    axes.spines[:].set_visible(False)
    if values.empty:
        return figure
    cells = values.to_numpy(float)
    axes.set(xlabel=_text(values.columns.name or ""), ylabel=_text(values.index.name or ""))
    figure.colorbar(axes.imshow(cells, aspect="auto", interpolation="nearest", **style), shrink=0.7)
    axes.set_xticks(*_ticks(list(values.columns), _MOST_LABELS), rotation=45, ha="right")
    axes.set_yticks(*_ticks(list(values.index), _MOST_LABELS))
    if "vmax" in style and max(height, width) <= _MOST_ANNOTATED:
        for (row, column), value in np.ndenumerate(cells):
            text = MISSING_MARK if math.isnan(value) else f"{round(value, 2) + 0.0:.2f}"
            colour = "white" if abs(value) > 0.6 else "black"
            axes.text(column, row, text, ha="center", va="center", fontsize=7, color=colour)
    return figure


def _density(counts: pd.DataFrame, title: str) -> "Figure":
    # The scale starts below one row, which would otherwise be as white as none.
    style = {"cmap": "Blues", "norm": "log", "vmin": 0.2, "origin": "lower"}
    return _grid(counts.where(counts > 0), title, **style)


def _first(title: str, shown: int, total: int) -> str:
    return title if shown >= total else f"{title} (the first {shown} of {total:,})"


def _ranking(scores: "pd.Series[float]", title: str) -> "Figure":
    shown = scores.head(_MOST_BARS)[::-1]
    figure = _new_figure(_first(title, _MOST_BARS, len(scores)), 7, 1.2 + 0.25 * len(shown))
    axes = _tidy(figure.subplots())
    axes.barh(range(len(shown)), shown, color=_VIOLET)
    axes.set_yticks(*_ticks(list(shown.index), _MOST_BARS))
    return figure


def _describe(table: pd.DataFrame, title: str) -> "Figure":
    """Each column's quartiles within its own range, beside its gaps."""
    shown = table.head(_MOST_BARS)[::-1]
    figure = _new_figure(_first(title, _MOST_BARS, len(table)), 9, 1.6 + 0.28 * len(shown))
    ranges, gaps = map(_tidy, figure.subplots(1, 2, sharey=True, width_ratios=[3, 1]))
    for place, (_, row) in enumerate(shown.iterrows()):
        low, high = row["min"], row["max"]
        if not low < high:
            ranges.text(
                0.5,
                place,
                f"{row['type']}, {counted(row['distinct'], 'value')}",
                ha="center",
                va="center",
                fontsize=8,
                color="grey",
            )
            continue
        q25, median, q75 = (
            (row[name] / 2 - low / 2) / (high / 2 - low / 2) for name in ("q25", "median", "q75")
        )
        ranges.hlines([place] * 2, [0, q25], [1, q75], color=_GREY, linewidth=[1, 8])
        ranges.plot(median, place, "|", color=_ACCENT, markersize=9, markeredgewidth=2)
        for at, value, side in ((-0.01, low, "right"), (1.01, high, "left")):
            ranges.text(at, place, spell(value), ha=side, va="center", fontsize=7)
    ranges.set(xlim=(-0.16, 1.16), xticks=[], xlabel="range, middle half and median")
    ranges.set_yticks(*_ticks(list(shown.index), _MOST_BARS))
    gaps.barh(
        range(len(shown)),
        100 * shown["missing"] / (shown["missing"] + shown["count"]),
        color=_AMBER,
    )
    gaps.set(xlabel="% missing", xlim=(0, None))
    return figure


def _panels(title: str, names: Sequence[str], draw: Callable[["Axes", str], None]) -> "Figure":
    shown = names[:_MOST_PANELS]
    across = max(1, min(4, len(shown)))
    down = max(1, math.ceil(len(shown) / across))
    figure = _new_figure(
        _first(title, _MOST_PANELS, len(names)), max(6, 3.3 * across), 0.5 + 2.2 * down
    )
    for index, name in enumerate(shown):
        axes = figure.add_subplot(down, across, index + 1)
        axes.set_title(_text(name), loc="left", fontsize=10)
        draw(axes, name)
    return figure


def _say(axes: "Axes", sentence: str) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, _text(sentence, 36), ha="center", va="center", color="grey")


def _profile(profile: Profile) -> "Figure":
    def draw(axes: "Axes", name: str) -> None:
        if sentence := column_sentence(profile._profiles[name]):
            _say(axes, sentence)
            return
        bins, ends = profile._profiles[name].histogram
        table = pd.DataFrame(bins, columns=list(Bin._fields)).set_index("label")
        _draw_bins(axes, table.rename(columns={"rows": "count"}), ends)

    figure = _panels(repr(profile), list(profile._profiles), draw)
    if profile._outcome:
        key = f"Grey is rows, and violet the {_text(profile._outcome.label, 50)} with its 95% band."
        figure.supxlabel(key, x=0.01, ha="left", fontsize=9)
    return figure


def _comparison(comparison: Comparison) -> "Figure":
    def draw(axes: "Axes", name: str) -> None:
        labels, kinds, first, second, ends = comparison._measured[name].overlay
        places = range(len(labels))
        _tidy(axes).bar(places, np.divide(first, sum(first)), 0.9, color=_colours(kinds))
        axes.bar(places, np.divide(second, sum(second)), 0.4, color=_ACCENT)
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
        _label_bins(axes, labels, ends)

    figure = _panels(repr(comparison), comparison._by_drift(), draw)
    if figure.axes:
        key = "Grey is the first table, with its gaps in amber, and blue the second."
        figure.supxlabel(key, x=0.01, ha="left", fontsize=9)
    return figure


_BY_KIND: dict[str, Callable[[Any, str], "Figure"]] = {
    "describe": _describe,
    "histogram": _histogram,
    "histogram2d": _density,
    "ranking": _ranking,
    "correlation": lambda matrix, title: _grid(matrix, title, cmap="RdBu", vmin=-1, vmax=1),
    "strength": lambda matrix, title: _grid(matrix, title, cmap="Blues", vmin=0, vmax=1),
}


def plot(result: Any) -> "Figure":
    """Draw a result of `wb.stats` or `wb.diagnose`, a profile or a comparison, with matplotlib.

    Examples
    --------
    >>> figure = wb.plot(wb.stats.correlation(wb.datasets.penguins()))
    >>> figure.get_suptitle()
    'Pearson correlation'
    """
    if isinstance(result, Pictured | Schedule):
        return cast("Figure", result.plot())
    if isinstance(result, Profile | Comparison):
        return _profile(result) if isinstance(result, Profile) else _comparison(result)
    result = getattr(result, "coefficient", result) if isinstance(result, tuple) else result
    tag = getattr(result, "attrs", {}).get(TAG)
    try:
        if tag and isinstance(result, pd.Series) == (tag["kind"] == "ranking"):
            return _BY_KIND[tag["kind"]](result, tag["title"])
    except KeyError as error:
        raise InvalidTypeError(f"this result cannot be drawn without its column {error}") from None
    raise InvalidTypeError(
        f"expected a result of wb.stats, a profile or a comparison, not {type(result).__name__}"
    )
