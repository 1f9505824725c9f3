"""A column's card: its figures, its histogram, and the target drawn over it."""

import math
from collections.abc import Callable, Container, Sequence
from itertools import groupby

from workbench._wording import counted, figure, percent
from workbench.plots._geometry import Scale, Scene, line
from workbench.profiling import Profile
from workbench.profiling._profile import ColumnProfile
from workbench.stats._histogram import Bin
from workbench.stats._outcomes import Outcome

_LABEL_WIDTH = 80

# A bin with fewer rows than this has too noisy a mean to draw, if there are better ones.
_STEADY_ROWS = 5

_RATE_TOPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1)


def facts_of(column: ColumnProfile) -> list[tuple[str, str]]:
    """A column's figures, each with its label."""
    summary = column.summary
    share = (
        summary.missing
        and f"{summary.missing:,} ({percent(summary.missing / (summary.missing + summary.count))})"
    )
    about = "≈" * bool(summary.rank_error)
    facts = [("Distinct", f"{about}{summary.distinct:,}"), ("Missing", share or "0")]
    if summary.infinite:
        facts.append(("Infinite", f"{summary.infinite:,}"))
    if summary.count == summary.infinite or summary.distinct == 1:
        return facts
    if column.times:
        return facts + [
            (label, str(time)) for label, time in zip(("From", "To"), column.times, strict=True)
        ]
    figures: dict[str, float] = {}
    if column.type == "text":
        figures = {"Shortest": summary.min_length, "Longest": summary.max_length}
    elif column.type != "bool":
        low, high = (
            (summary.lowest, summary.highest)
            if column.type == "int"
            else (summary.min, summary.max)
        )
        figures = {"Mean": summary.mean, "Std": summary.std, "Min": low, "Max": high}
        figures |= {
            "25%": summary.q25,
            "75%": summary.q75,
            "Median": summary.median,
            "Skew": summary.skew,
        }
    marks = dict.fromkeys(("25%", "75%", "Median"), about)
    return facts + [(name, marks.get(name, "") + figure(value)) for name, value in figures.items()]


def column_sentence(column: ColumnProfile) -> str | None:
    """For a column that an axis would say nothing about."""
    if column.summary.distinct > 1:
        return None
    if column.summary.distinct == 0:
        return "Every row is missing" if column.summary.missing else "No rows"
    return f"Always {column.top}" + " where present" * bool(column.summary.missing)


def _target_scale(bins: Sequence[Bin], outcome: Outcome) -> Scale:
    scale = Scale.around([outcome.overall, *(item.target for item in bins)], margin=0.15)
    if not outcome.is_rate:
        return scale
    return Scale(0, next(top for top in _RATE_TOPS if top >= min(1, scale.high)))


def _target_paths(bins: Sequence[Bin], drawn: Container[Bin], scale: Scale) -> tuple[str, str]:
    """The line and its band. They break at bins not drawn, and the missing bin stands apart."""
    width = 100 / len(bins)
    curve = band = ""
    runs = groupby(enumerate(bins), lambda pair: (pair[1] in drawn, pair[1].kind == "missing"))
    for (is_drawn, _), members in runs:
        if not is_drawn:
            continue
        marks = [((index + 0.5) * width, item) for index, item in members]
        if len(marks) == 1:
            marks = [(marks[0][0] + side * 0.4 * width, marks[0][1]) for side in (-1, 1)]
        places = [(round(x, 2), *map(scale.down, _estimates(item))) for x, item in marks]
        curve += line([(x, y) for x, y, _, _ in places])
        outline = [(x, y) for x, _, y, _ in places] + [(x, y) for x, _, _, y in reversed(places)]
        band += line(outline) + "Z"
    return curve, band


def _estimates(item: Bin) -> tuple[float, float, float]:
    """The mean and its interval, which is the mean alone where there is none."""
    if math.isnan(item.target_low):
        return item.target, item.target, item.target
    return item.target, item.target_low, item.target_high


def bar_scene(item: Bin, rows: int, tallest: int) -> Scene:
    """A bin among `rows` in all, whose size is a share of the `tallest`."""
    label = item.label if len(item.label) <= _LABEL_WIDTH else item.label[:_LABEL_WIDTH] + "…"
    share = percent(item.rows / rows)
    return {
        "label": label or '""',
        "kind": item.kind,
        "rows": item.rows,
        "share": share,
        "size": round(100 * item.rows / tallest, 1),
        "tip": f"{label}: {counted(item.rows, 'row')} ({share})",
        "target": None,
    }


def _add_selection(bars: list[Scene], bins: Sequence[Bin]) -> None:
    tallest = max(bar["rows"] for bar in bars)
    for bar, item in zip(bars, bins, strict=True):
        bar |= {"selected": item.rows, "part": 100 * item.rows / tallest}
        bar["tip"] = f"{bar['label']}: {item.rows:,} of {counted(bar['rows'], 'row')} selected"


def _add_target(bars: list[Scene], bins: Sequence[Bin], outcome: Outcome) -> Scene:
    spell: Callable[[float], str] = percent if outcome.is_rate else figure
    known = [item for item in bins if math.isfinite(item.target)]
    steady = [item for item in known if item.rows >= _STEADY_ROWS]
    drawn = steady if 2 * len(steady) >= len(known) else known
    scale = _target_scale(drawn, outcome)
    for bar, item in zip(bars, bins, strict=True):
        if math.isfinite(item.target):
            at, low, high = map(scale.across, _estimates(item))
            bar["target"] = {"at": at, "low": low, "high": high, "text": spell(item.target)}
            bar["tip"] += f"\n{outcome.label}: {spell(item.target)}"
            if math.isfinite(item.target_low):
                bar["tip"] += f" ({spell(item.target_low)} to {spell(item.target_high)})"
    curve, band = _target_paths(bins, drawn, scale)
    return {
        "label": outcome.label,
        "line": curve,
        "band": band,
        "overall": scale.across(outcome.overall),
        "low": percent(scale.low) if outcome.is_rate else figure(scale.low, digits=3),
        "high": percent(scale.high) if outcome.is_rate else figure(scale.high, digits=3),
    }


def chart_scene(
    name: str,
    column: ColumnProfile,
    target: str | None,
    outcome: Outcome | None,
    selected: Sequence[Bin] | None = None,
) -> Scene:
    """The card of one column, which also serves its header in the table.

    `selected` has the same bins, counted on some of the rows. The target then follows those.
    """
    scene: Scene = {
        "name": name,
        "type": column.type,
        "isTarget": name == target,
        "facts": facts_of(column),
        "sentence": column_sentence(column),
        "hasAxis": False,
        "bars": [],
        "ends": ["", ""],
        "target": None,
    }
    if scene["sentence"]:
        return scene
    bins, ends = column.histogram
    tallest = max(item.rows for item in bins)
    bars = [
        bar_scene(item, column.summary.count + column.summary.missing, tallest) for item in bins
    ]
    values = [bar["label"] for bar in bars if bar["kind"] != "missing"]
    scene |= {"hasAxis": ends is not None, "bars": bars, "ends": ends or [values[0], values[-1]]}
    if selected is not None:
        _add_selection(bars, selected)
    if outcome and not scene["isTarget"]:
        scene["target"] = _add_target(bars, bins if selected is None else selected, outcome)
    return scene


def column_scene(profile: Profile, name: str) -> Scene:
    """The card of one of a profile's columns."""
    scene = chart_scene(name, profile._profiles[name], profile.target, profile._outcome)
    if name in profile._texts:
        scene |= {"type": "free text", "sentence": "Its words are counted under Free text, below"}
    return scene
