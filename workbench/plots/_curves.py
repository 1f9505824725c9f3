"""A run's curves, in panels over one axis of rounds, with marks for what happened when."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from workbench._wording import counted, figure
from workbench.evaluation import score_name
from workbench.plots._geometry import LARGEST, Point, Scale, Scene, line, shortened
from workbench.plots._pins import Pin, pins_of
from workbench.training import Record

T = TypeVar("T")

Curves = dict[str, list[Point]]
"""The rounds and values of each metric."""

_RATE = "learning_rate"

# The forms of a metric that share its panel, and the label of each.
_FORMS = {"train": "training", "val": "validation", "test": "test", "mean": "mean", "best": "best"}
_FORM = re.compile(f"(?:({'|'.join(_FORMS)})_)?(.+)", re.DOTALL)
_TONES = {1: ["accent"], 2: ["quiet", "accent"]}

_SETTLING_ROUNDS = 5
_MOST_DOTS = 120
_MOST_POINTS = 600
_MOST_TIPS = 150

# The height of a line's label, as a percentage of a panel's, by the number of panels.
_LABEL_GAPS = {1: 6, 2: 13, 3: 24}


def _thinned(items: Sequence[T], most: int) -> list[T]:
    """Evenly spaced items and the last. The stride doubles, so a growing curve holds still."""
    count = len(items)
    stride = 1 << (count // most).bit_length()
    return [*items[: max(0, count - 1) : stride], *items[count - 1 : count]]


def curves_of(record: Record) -> Curves:
    """As many points as can be told apart."""
    axis, *names = record.columns
    return {
        name: [(row[axis], row[name]) for row in _thinned(record.rows_with(name), _MOST_POINTS)]
        for name in names
    }


def _split(name: str) -> tuple[str, str]:
    """The form and the metric: "val" and "auc"."""
    match = _FORM.fullmatch(name)
    return (match[1] or "", match[2]) if match else ("", name)


def _choose_panels(record: Record, names: Sequence[str], most: int) -> list[list[str]]:
    """The loss, what decides the best round, and the most telling others. The rest are in tips."""
    groups: dict[str, list[str]] = {}
    for name in names:
        if name != _RATE:
            groups.setdefault(_split(name)[1], []).append(name)
    validated = [metric for form, metric in map(_split, names) if form == "val"]
    wanted = dict.fromkeys(["loss", _split(record.judged_by)[1], "auc", "r2", *validated, *groups])
    chosen = [groups[metric] for metric in wanted if metric in groups][:most]
    return [
        sorted(group, key=lambda name: _split(name)[0] not in ("", "train")) for group in chosen
    ]


def _labels(names: Sequence[str]) -> tuple[str, list[str]]:
    """A panel's title, and the label of each of its lines."""
    forms, metric = [_split(name)[0] for name in names], _split(names[0])[1]
    title = score_name(metric)
    if len(names) > 1:
        plain = "training" if {"val", "test"} & set(forms) else "each"
        return title, [_FORMS.get(form, plain) for form in forms]
    word = title if title[1:] != metric[1:].replace("_", " ") or metric == "f1" else title.lower()
    label = "rate" if metric == _RATE else "" if len(word) > 10 else word
    return f"{_FORMS[forms[0]].capitalize()} {word}" if forms[0] else title, [label]


def curve_title(name: str) -> str:
    """A column of a history as a heading: "Validation AUC"."""
    return "Training loss" if name == "loss" else _labels([name])[0]


def spread_labels(series: list[Scene], gap: float, *, ceiling: float = 100) -> None:
    """Part labels that would overlap, and keep them above the axis."""
    ordered = sorted(series, key=lambda item: item["labelAt"])
    for upper, lower in pairwise(ordered):
        lower["labelAt"] = max(lower["labelAt"], upper["labelAt"] + gap)
    for item in reversed(ordered):
        item["labelAt"] = min(item["labelAt"], ceiling)
        ceiling = item["labelAt"] - gap


def placed(points: Sequence[Point], rounds: Scale, scale: Scale) -> list[Point]:
    """Where the finite points are in a panel's box."""
    return [
        (rounds.across(x, beyond=1000), scale.down(y, beyond=1000))
        for x, y in points
        if math.isfinite(y)
    ]


def _value_scale(names: Sequence[str], curves: Curves) -> Scale:
    values = [y for name in names for _, y in curves[name] if abs(y) <= LARGEST]
    if _RATE in names:
        return Scale(0, 1.15 * max([0, *values]) or 1)
    if "loss" in names and len(curves["loss"]) > _SETTLING_ROUNDS:
        # The first round's mean includes the untrained model, and may flatten all the rest.
        first, *rest = values or [0]
        if rest and first - max(rest) > max(rest) - min(rest):
            values = rest
    return Scale.around(values)


def levels_of(scale: Scale, most: int) -> list[Scene]:
    """The labelled lines across a panel."""
    return [{"at": scale.down(level), "text": shortened(level)} for level in scale.ticks(most)]


def _panel(names: Sequence[str], curves: Curves, earlier: Sequence[Curves], rounds: Scale) -> Scene:
    is_strip = _RATE in names
    title, labels = _labels(names)
    scale = _value_scale(names, curves)
    tones = ["quiet"] if is_strip else _TONES.get(len(names), ["quiet", "accent", *["third"] * 4])
    series = []
    for name, label, tone in zip(names, labels, tones, strict=False):
        points = placed(curves[name], rounds, scale)
        inside = [(x, y) for x, y in points if 0 <= y <= 100]
        last = [shortened(y, digits=2 if is_strip else 4) for _, y in curves[name][-1:]]
        series.append(
            {
                "name": name,
                "tone": tone,
                "line": line(points),
                "dots": inside if len(inside) <= _MOST_DOTS and not is_strip else inside[-1:],
                "label": f"{label} {last[0]}".lstrip() if last else "",
                "labelAt": inside[-1][1] if inside else 50,
            }
        )
    levels = levels_of(scale, 2 if is_strip else 5) if any(curves[name] for name in names) else []
    main = names[:2][-1]
    return {
        "title": title,
        "isStrip": is_strip,
        "series": series,
        "earlier": [line(placed(run[main], rounds, scale)) for run in earlier if main in run],
        "ticks": levels,
        "marks": [],
    }


def _add_marks(panels: list[Scene], record: Record, pins: list[Pin], rounds: Scale) -> None:
    """Every panel has the lines, and the first has their labels."""
    marks: list[Scene] = [
        {"at": pin.at, "text": str(number), "kind": "steered"} for number, pin in enumerate(pins, 1)
    ]
    if record.best_round:
        marks.append({"at": rounds.across(record.best_round), "text": "best", "kind": "best"})
    for panel in panels:
        panel["marks"] = marks if panel is panels[0] else [mark | {"text": ""} for mark in marks]


def _tips(record: Record, rounds: Scale) -> list[Scene]:
    tips = []
    for row in map(dict, _thinned(record.rows, _MOST_TIPS)):
        position = row.pop(record.columns[0])
        lines = [f"{record.round_name}: {position:,}"]
        lines += [f"{name}: {figure(value)}" for name, value in row.items()]
        tips.append({"at": rounds.across(position), "text": "\n".join(lines)})
    return tips


def _round_scale(record: Record) -> Scale:
    """While it is live the axis grows in jumps: a young curve is legible, and an old one still."""
    done = math.ceil(record.step / record.steps_per_round)
    if not record.is_live:
        return Scale(0, max(1, done))
    reach = 10 * 2 ** max(0, math.ceil(math.log2((done + 1) / 10)))
    return Scale(0, min(record.rounds, reach) if record.rounds >= max(1, done) else reach)


def chart_scene(record: Record, earlier: Sequence[Curves], most_panels: int) -> Scene:
    """The chart, with the curves of `earlier` runs faded behind."""
    curves, rounds = curves_of(record), _round_scale(record)
    # A score may be undefined throughout, as AUC is on one class. A loss that is so has to show.
    names = [
        name
        for name, points in curves.items()
        if name == "loss" or not points or any(math.isfinite(y) for _, y in points)
    ]
    groups = _choose_panels(record, names, most_panels)
    panels = [_panel(names, curves, earlier, rounds) for names in groups]
    for panel in panels:
        spread_labels(panel["series"], _LABEL_GAPS[len(panels)])
    if _RATE in curves:
        panels.append(_panel([_RATE], curves, earlier, rounds))
    pins = pins_of(record, rounds)
    _add_marks(panels, record, pins, rounds)
    return {
        "panels": panels,
        "pins": [pin.text for pin in pins],
        "axis": record.round_name,
        "key": f"faded: {counted(len(earlier), 'earlier run')}" if earlier else "",
        "ticks": [
            {"at": rounds.across(tick), "text": figure(tick)}
            for tick in rounds.ticks(8, least_step=1)
        ],
        "tips": _tips(record, rounds),
    }
