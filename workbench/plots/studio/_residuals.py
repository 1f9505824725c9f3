"""A regression's residuals, in bins that can be opened."""

import math
from collections import Counter
from itertools import pairwise

from workbench._wording import counted, figure
from workbench.diagnostics import Residuals
from workbench.evaluation import score_name, score_text
from workbench.plots._geometry import LARGEST, Scale, Scene
from workbench.plots.studio._plane import Axis, Plane

# So few rows at each end go to an overflow bin, rather than squeeze the rest.
_CROPPED = 0.005
_BINS = (8, 60)
_MOST_PATCHES = 32


def range_text(name: str, low: float | None, high: float | None) -> str:
    """A range that includes only its lower end."""
    if low is None:
        return f"any {name}" if high is None else f"{name} < {high:.12g}"
    return f"{name} ≥ {low:.12g}" if high is None else f"{low:.12g} ≤ {name} < {high:.12g}"


class _Bins:
    """Round edges over a range, with an overflow bin at each end."""

    def __init__(self, name: str, ends: list[float], most: int) -> None:
        self.name = name
        ends = [min(max(end, -LARGEST), LARGEST) for end in ends]
        first, second, *_ = Scale.around(ends).ticks(most)
        step = second - first
        steps = range(math.floor(ends[0] / step), math.floor(ends[1] / step) + 2)
        self.edges = [float(f"{index * step:.12g}") for index in steps]
        self.scale = Scale(self.edges[0] - step, self.edges[-1] + step)
        self.ranges = list(pairwise([None, *self.edges, None]))

    def box(self, index: int) -> Scene:
        """Where a bin is, and what it holds."""
        low, high = self.ranges[index]
        width = 100 / len(self.ranges)
        return {
            "low": low,
            "high": high,
            "start": round(index * width, 4),
            "width": round(width, 4),
            "isOverflow": None in (low, high),
            "label": range_text(self.name, low, high),
        }


def _histogram(residuals: Residuals, bins: _Bins) -> Scene:
    totals: Counter[int] = Counter()
    for (_, index), rows in residuals._counts([0.0], bins.edges).items():
        totals[index] += rows
    heights = Axis("Rows", Scale(0, 1.05 * max(totals.values())), least_step=1)
    bars = [
        bins.box(index) | {"size": heights.scale.across(rows), "count": counted(rows, "row")}
        for index, rows in sorted(totals.items())
    ]
    plane = Plane(Axis("Residual: actual − predicted", bins.scale, most_ticks=8), heights)
    plane.path("guide", [(0, end) for end in heights.scale])
    return plane.scene("Histogram of the residuals") | {"bars": bars}


def _density(residuals: Residuals, across: _Bins, down: _Bins) -> Scene:
    counts = residuals._counts(across.edges, down.edges)
    plane = Plane(Axis("Predicted", across.scale, most_ticks=8), Axis("Residual", down.scale))
    plane.path("guide", [(end, 0) for end in across.scale])
    if len(trend := residuals.trend) > 2:
        for name, tone in (("q10", "thin"), ("q90", "thin"), ("mean", "accent")):
            plane.path(tone, zip(trend["predicted"], trend[name], strict=True))
    densest = math.log1p(max(counts.values()))
    cells = [
        {
            "x": across.box(x),
            "y": down.box(y),
            "strength": round(70 * math.log1p(rows) / densest),
            "count": counted(rows, "row"),
        }
        for (x, y), rows in counts.items()
    ]
    key = "lines: mean and middle 80%" * (len(trend) > 2)
    return plane.scene("Residuals against predictions") | {"cells": cells, "key": key}


def residuals_scene(residuals: Residuals) -> Scene:
    """Their scores, their histogram, and their density against the prediction."""
    most = max(_BINS[0], min(_BINS[1], round(3 * math.sqrt(len(residuals.table)))))
    predicted, residual = residuals._central(_CROPPED)
    patches = min(most, _MOST_PATCHES)
    across, down = _Bins("predicted", predicted, patches), _Bins("residual", residual, patches)
    facts = {
        score_name(name): score_text(score) if name == "r2" else figure(score)
        for name, score in residuals.scores.items()
    }
    return {
        "facts": facts,
        "histogram": _histogram(residuals, _Bins("residual", residual, most)),
        "density": _density(residuals, across, down),
    }
