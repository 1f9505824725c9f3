"""A classifier over two columns: its regions, the rows on top of them, and its scores so far."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
from contourpy import FillType, contour_generator
from numpy.typing import NDArray

from workbench.evaluation import score_name, score_text
from workbench.frames import Column, Frame
from workbench.plots._geometry import Scale, Scene
from workbench.plots.studio._plane import Axis, Plane
from workbench.tensors import arange, where
from workbench.workflow._stepwise import Stepwise

MOST_CLASSES = 8

# The model is asked at this many places along each axis.
_GRID = 128
# A class's shade deepens as its probability leads the next class's by each of these.
_LEADS = (1e-9, 0.2, 0.5, 0.8)

_MOST_DOTS = {"training": 1200, "held-out": 300}
# Classes take turns in batches, or the last one drawn would hide the rest.
_BATCH = 100

_SCORES = ("accuracy", "log_loss", "auc")


def _outline(points: NDArray[Any]) -> str:
    """A closed path, in tenths of a percent and without the points that lie along a straight."""
    # A corner that came twice would seem to lie along both of its sides.
    places = [place for place, _ in groupby(points.round().astype(int).tolist())]
    corners = [places[0]] + [
        (x, y)
        for (x0, y0), (x, y), (x1, y1) in zip(places, places[1:], places[2:], strict=False)
        if not (x0 == x == x1 or y0 == y == y1)
    ]
    return "M" + " ".join(f"{x} {y}" for x, y in corners) + "Z"


class Boundary:
    """The chart of one fit. Only its regions change as that trains."""

    def __init__(self, fit: Stepwise) -> None:
        self._fit = fit
        self._names = fit.problem.features.columns
        self._labels = fit.live_model.classes_.tolist()
        drawn = {
            part: self._sample(rows, most)
            for (part, most), rows in zip(_MOST_DOTS.items(), fit.division, strict=True)
        }
        self._axes = [
            Axis(
                name, Scale.around([x for rows in drawn.values() for x in rows[name]], margin=0.06)
            )
            for name in self._names
        ]
        self._dots = [dots for part, rows in drawn.items() for dots in self._batches(part, rows)]
        self.rows_drawn = sum(map(len, drawn.values()))
        across, up = (axis.scale for axis in self._axes)
        places = np.meshgrid(np.linspace(*across, _GRID), np.linspace(*up[::-1], _GRID))
        self._grid = Frame(dict(zip(self._names, map(np.ravel, places), strict=True)))

    def _sample(self, rows: Column, most: int) -> Frame:
        chosen = Frame({"row": rows}).sample(min(most, len(rows)))["row"]
        return self._fit.problem.table._take(chosen)

    def _batches(self, part: str, rows: Frame) -> Iterator[Scene]:
        problem, (across, up) = self._fit.problem, (axis.scale for axis in self._axes)
        tones = problem.target.encode(rows[problem.name]).tolist()
        paths: defaultdict[tuple[int, int], str] = defaultdict(str)
        for index, (tone, x, y) in enumerate(
            zip(tones, *(rows[n] for n in self._names), strict=True)
        ):
            paths[index // _BATCH, tone] += f"M{10 * across.across(x):.0f} {10 * up.down(y):.0f}h0"
        return ({"part": part, "tone": tone, "d": path} for (_, tone), path in paths.items())

    def regions(self) -> list[Scene]:
        """Where each class is the likeliest now, and where it is so by ever more."""
        shares = self._fit.live_model._outputs(self._grid)
        steps, regions = np.linspace(0, 1000, _GRID), []
        for tone in range(len(self._labels)):
            rival = where(arange(len(self._labels)) == tone, 0.0, shares).max(axis=1)
            lead = (shares[:, tone] - rival).reshape(_GRID, _GRID).numpy()
            contours = contour_generator(steps, steps, lead, fill_type=FillType.OuterOffset)
            for level in _LEADS:
                filled: Any = contours.filled(level, 2)
                rings = (
                    ring
                    for points, starts in zip(*filled, strict=True)
                    for ring in np.split(points, starts[1:-1])
                )
                if path := "".join(map(_outline, rings)):
                    regions.append({"tone": tone, "isEdge": level == _LEADS[0], "d": path})
        return regions

    def _curve(self, history: list[dict[str, float]]) -> Scene:
        lines = {"training": "log_loss", "held-out": "held_out_log_loss"}
        low, high = Scale.around(row[name] for row in history for name in lines.values())
        length = Scale(0, max(10, history[-1]["round"]))
        plane = Plane(
            Axis(f"{self._fit.round_name.capitalize()}s", length, least_step=1),
            Axis("Log loss", Scale(max(0, low), high), most_ticks=4),
        )
        for tone, name in lines.items():
            plane.path(tone, [(row["round"], row[name]) for row in history])
        return plane.scene("Log loss on the training and the held-out rows, as training goes on")

    def scene(self, regions: list[Scene], history: list[dict[str, float]]) -> Scene:
        """The chart with those regions, and the scores at the end of that history."""
        fit, last = self._fit, history[-1]
        description = f"Where each class of {fit.problem.name} is predicted, over "
        scores = {
            score_name(name): [
                score_text(score)
                for score in (last[name], last[f"held_out_{name}"], fit.baseline[name])
            ]
            for name in _SCORES
        }
        return {
            "plane": Plane(*self._axes).scene(description + " and ".join(self._names)),
            "regions": regions,
            "dots": self._dots,
            "classes": [str(label) for label in self._labels],
            "parts": {
                part: f"{len(rows):,}" for part, rows in zip(_MOST_DOTS, fit.division, strict=True)
            },
            "scores": scores,
            "curve": self._curve(history),
        }
