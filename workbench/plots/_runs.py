"""Runs side by side: a table of their scores and differences, over their overlaid curves."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from workbench._criterion import is_higher_better
from workbench._wording import MISSING_MARK, counted, duration, figure
from workbench.evaluation import score_name
from workbench.plots._curves import curve_title, levels_of, placed, spread_labels
from workbench.plots._geometry import Scale, Scene, line, shortened
from workbench.plots._scores import interval_text, score_cell
from workbench.workflow import Runs
from workbench.workflow._runs import Outcome, Standing, cautions, standings

_COLOURS = 8
_LONGEST_LABEL = 18
_LONGEST_CELL = 400
_LABEL_GAP = 7.5


@dataclass(frozen=True)
class Arrangement:
    """How the person has arranged the board."""

    sort: str = ""
    """The key of a column, or nothing for the order in which the runs were added."""
    descending: bool = False
    drawn: dict[str, bool] = field(default_factory=dict)
    """The runs whose curve has been ticked or unticked."""
    metric: str = ""
    axis: str = "epoch"
    pool_seeds: bool = False


def _cell(order: Any, text: str, **more: Any) -> Scene:
    is_undefined = order is None or order != order
    blank = {"spread": None, "tip": "", "isBest": False}
    return blank | {"order": None if is_undefined else order, "text": text} | more


def _score_cell(outcome: Outcome, name: str) -> Scene:
    mean, std = outcome.metrics.get(name, (math.nan, math.nan))
    if not math.isnan(std):
        tip = f"The mean and standard deviation of {len(outcome.scores):,} fits"
        return _cell(mean, score_cell(mean), spread=f"± {score_cell(std, 3)}", tip=tip)
    ends = outcome.intervals.get(name)
    return _cell(mean, score_cell(mean), tip=f"95% interval: {interval_text(ends)}" if ends else "")


def _setting_cell(name: str, value: Any, first: Any) -> Scene:
    if value is None:
        return _cell(None, MISSING_MARK)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    text = figure(value, digits=6) if is_number and name != "seed" else str(value)[:_LONGEST_CELL]
    short = re.sub(r"\bwb\.\w+\.", "", text)
    if name == "columns" and value == first:
        # The others are written as changes to these, which the tip lists.
        short = text.partition(":")[0]
    return _cell(
        value if is_number else text, short, tip=text if len(text) > 16 or short != text else ""
    )


def _length_cell(outcome: Outcome) -> Scene:
    text = counted(outcome.rounds, outcome.round_name)
    if outcome.is_folds and not outcome.histories:
        return _cell(None, MISSING_MARK)
    return _cell(outcome.rounds, text, tip="On average" * (len(outcome.histories) > 1))


def _held_out_cell(row: Standing) -> Scene:
    parts = row.outcome.setup.parts
    count = parts.get("held out", parts.get("validation"))
    tip = f"{counted(count, 'row')}. " if count else ""
    tip += "Runs with the same letter were scored on the same rows."
    letters = row.held_out.split()
    text = " ".join(letters[:3]) + "…" * (len(letters) > 3)
    return _cell(row.held_out or None, text or MISSING_MARK, tip=tip * bool(letters))


def _columns(rows: Sequence[Standing]) -> list[Scene]:
    """Each has its cells, in the order of `rows`."""

    def column(key: str, title: str, kind: str, cells: list[Scene]) -> Scene:
        return {"key": key, "title": title, "kind": kind, "cells": cells}

    outcomes = [row.outcome for row in rows]
    columns = []
    for name in dict.fromkeys(name for outcome in outcomes for name in outcome.metrics):
        cells = [_score_cell(outcome, name) for outcome in outcomes]
        _mark_best(cells, rows, name)
        kind = "spread" if any(cell["spread"] for cell in cells) else "score"
        if kind == "spread":
            # Room for it in every row keeps the means in line.
            cells = [cell | {"spread": cell["spread"] or ""} for cell in cells]
        columns.append(column(f"score:{name}", score_name(name), kind, cells))
    times = [outcome.seconds for outcome in outcomes]
    spent = [_cell(time, f"{time:.1f} s" if time < 10 else duration(time)) for time in times]
    columns += [
        column("held_out", "Held out", "letter", [_held_out_cell(row) for row in rows]),
        column("rounds", "Length", "fact", [_length_cell(outcome) for outcome in outcomes]),
        column("seconds", "Time", "fact", spent),
    ]
    for name in rows[0].differences if rows else ():
        cells = [
            _setting_cell(name, row.differences[name], rows[0].differences[name]) for row in rows
        ]
        columns.append(column(f"setting:{name}", name, "setting", cells))
    return columns


def _mark_best(cells: list[Scene], rows: Sequence[Standing], metric: str) -> None:
    """Only among scores that can be compared: those from the same held-out rows."""
    rivals: dict[str, list[Scene]] = {}
    for cell, row in zip(cells, rows, strict=True):
        if cell["order"] is not None:
            rivals.setdefault(row.held_out, []).append(cell)
    for group in rivals.values():
        best = (max if is_higher_better(metric) else min)(cell["order"] for cell in group)
        for cell in group:
            cell["isBest"] = len(group) > 1 and cell["order"] == best


def _ordered(rows: list[Scene], keys: list[str], arrangement: Arrangement) -> list[Scene]:
    """Numbers before text, and rows that lack a value last either way."""
    if arrangement.sort not in ("name", *keys):
        return rows

    def value(row: Scene) -> Any:
        by_name = arrangement.sort == "name"
        return row["name"] if by_name else row["cells"][keys.index(arrangement.sort)]["order"]

    present = [row for row in rows if value(row) is not None]
    present.sort(
        key=lambda row: (isinstance(value(row), str), value(row)), reverse=arrangement.descending
    )
    return present + [row for row in rows if value(row) is None]


def _chart(drawn: Sequence[tuple[Scene, Outcome]], metric: str, axis: str) -> Scene:
    curves = [(row, outcome.curve(metric, axis)) for row, outcome in drawn]
    curves = [(row, points) for row, points in curves if points]
    across = Scale(0, max((points[-1][0] for _, points in curves), default=0) or 1)
    scale = Scale.around(
        y.mean + side * (0 if math.isnan(y.std) else y.std)
        for _, points in curves
        for _, y in points
        for side in (-1, 1)
    )
    series = []
    for row, points in curves:
        middle = placed([(x, y.mean) for x, y in points], across, scale)
        upper = placed([(x, y.mean + y.std) for x, y in points], across, scale)
        lower = placed([(x, y.mean - y.std) for x, y in reversed(points)], across, scale)
        name = row["name"]
        label = name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"
        series.append(
            {
                "name": name,
                "tone": row["tone"],
                "line": line(middle),
                "band": line(upper + lower),
                "dots": middle[-1:],
                "label": label,
                "value": shortened(points[-1][1].mean, digits=4),
                "labelAt": middle[-1][1],
            }
        )
    spread_labels(series, min(_LABEL_GAP, 100 / max(1, len(series))), ceiling=96)
    units = dict.fromkeys(outcome.round_name for _, outcome in drawn)
    ticks = across.ticks(8, least_step=axis == "epoch")
    return {
        "series": series,
        "levels": levels_of(scale, 5),
        "ticks": [{"at": across.across(tick), "text": figure(tick)} for tick in ticks],
        "axis": " or ".join(units) if axis == "epoch" else "seconds",
    }


def _row(row: Standing, place: int, is_drawn: bool, can_open: bool) -> Scene:
    outcome, (name, *others) = row.outcome, row.names
    fits = counted(len(outcome.scores), "fold") if outcome.is_folds else ""
    return {
        "name": name,
        "state": outcome.state,
        "detail": counted(len(row.names), "seed") if others else fits,
        "others": others,
        "doubts": "\n".join(outcome.doubts),
        "tone": place % _COLOURS,
        "isDrawn": is_drawn,
        "canOpen": can_open,
    }


def runs_scene(runs: Runs, arrangement: Arrangement, opened: str | None = None) -> Scene:
    """The whole board, as of now. Unless told otherwise, it draws the latest runs' curves."""
    outcomes, openable = runs._outcomes(), runs._with_boards()
    pooled = standings(outcomes, pool_seeds=True)
    compared = pooled if arrangement.pool_seeds else standings(outcomes)
    columns, places = _columns(compared), {name: place for place, name in enumerate(outcomes)}
    rows = []
    for index, row in enumerate(compared):
        name = row.names[0]
        is_drawn = arrangement.drawn.get(name, index >= len(compared) - _COLOURS)
        cells = [column["cells"][index] | {"kind": column["kind"]} for column in columns]
        rows.append(_row(row, places[name], is_drawn, name in openable) | {"cells": cells})
    drawn = [(row, at.outcome) for row, at in zip(rows, compared, strict=True) if row["isDrawn"]]
    measured = dict.fromkeys(name for row in compared for name in row.outcome.curve_names)
    # A network's loss is that of a standardised quantity, and would not compare with a tree's.
    wanted = (arrangement.metric, "val_rmse", "val_loss", "loss", *measured)
    metric = next((name for name in wanted if name in measured), "")
    return {
        "count": counted(len(outcomes), "run"),
        "folder": runs.folder,
        "differing": list(compared[0].differences) if compared else [],
        "isLive": any(outcome.is_live for outcome in outcomes.values()),
        "canPool": len(pooled) < len(outcomes),
        "arrangement": arrangement,
        "opened": opened,
        "cautions": cautions(compared),
        "problems": runs.problems,
        "columns": columns,
        "rows": _ordered(rows, [column["key"] for column in columns], arrangement),
        "metrics": {name: curve_title(name) for name in measured},
        "metric": metric,
        "chart": _chart(drawn, metric, arrangement.axis),
    }
