"""A column cut into a few levels, and the conditions that runs of them make."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.diagnostics._bins import bin_by
from workbench.frames import Column, Frame, as_column, factorize, locate
from workbench.frames._preview import cells
from workbench.stats._summary import top_values

_MOST_CATEGORIES = 100
# Finer towards the ends, where models are often weakest.
_CUTS = (0.02, 0.05, *(tenth / 10 for tenth in range(1, 10)), 0.95, 0.98)
_VALUE_WIDTH = 40


def _round(edges: Column) -> Column:
    """To a tenth or so of their spacing, so that a condition is short and still exact."""
    values = [value for value in edges if math.isfinite(value)]
    if len(values) < 2 or not (gap := float(np.median(np.diff(values)))) < math.inf:
        return edges
    digits = 1 - math.floor(math.log10(gap))
    return as_column(sorted({round(value, digits) + 0.0 for value in values}))


def _edges(column: Column) -> Column:
    ordered = Frame({"value": column}).drop_missing().sort("value")
    edges = ordered.take([int(share * len(ordered)) for share in _CUTS]).distinct()["value"]
    edges = _round(edges) if column.type == "float" else edges
    # No row lies below the least value, so that would make a condition that says nothing.
    least = ordered.take([0] * len(edges))["value"]
    return Frame({"edge": edges}).filter(edges > least)["edge"]


@dataclass(frozen=True)
class Levels:
    """`codes` run from 0 to `count - 1`. The last is for gaps."""

    name: str
    codes: Column
    marks: Column
    """The value of each level; or for "ranges", where each level after the first starts."""
    kind: str
    """One of "categories", "values" and "ranges"."""

    @classmethod
    def of(cls, name: str, column: Column) -> "Levels":
        """Rare categories share the level before the last, which makes no condition."""
        if column.type in ("text", "bool"):
            marks, kind = top_values(column, _MOST_CATEGORIES), "categories"
            codes = locate(column, marks).fill_missing(len(marks)).where(~column.is_missing())
        else:
            (marks, codes), kind = factorize(column), "values"
            if len(marks) > len(_CUTS) + 1:
                marks, kind = _edges(column), "ranges"
                codes = bin_by(column, marks)
        return cls(name, codes.fill_missing(len(marks) + 1), marks, kind)

    @property
    def count(self) -> int:
        """How many codes there are, some of them unused."""
        return len(self.marks) + 2

    @cached_property
    def runs(self) -> list[tuple[int, int]]:
        """The first and last level of each condition."""
        gaps = (self.count - 1, self.count - 1)
        used = len(self.marks) + (self.kind == "ranges")
        if self.kind == "categories":
            return [*((level, level) for level in range(used)), gaps]
        spans = ((first, last) for first in range(used) for last in range(first, used))
        return [*sorted((s for s in spans if s != (0, used - 1)), key=lambda s: s[1] - s[0]), gaps]

    @cached_property
    def membership(self) -> NDArray[np.float64]:
        """A row for each run, with a one for each of its levels."""
        firsts, lasts = np.array(self.runs).T[:, :, None]
        levels = np.arange(self.count)
        return np.asarray((firsts <= levels) & (levels <= lasts), dtype=np.float64)

    def mask(self, run: int) -> Column:
        """Whether each row is in a run."""
        first, last = self.runs[run]
        return (self.codes >= first) & (self.codes <= last)

    def condition(self, run: int) -> dict[str, Any]:
        """A run as values, as a range that includes only its lower end, or as the gaps."""
        first, last = self.runs[run]
        marks = self.marks.to_list()
        if first == self.count - 1:
            return {"missing": True}
        if self.kind != "ranges":
            return {"values": marks[first : last + 1]}
        ends = [None, *marks, None]
        return {"between": (ends[first], ends[last + 1]), "closed": "left"}

    def spelt(self, run: int) -> str:
        """A run in words."""
        first, last = self.runs[run]
        name, marks = self.name, cells(self.marks, 0, len(self.marks), width=_VALUE_WIDTH)
        if self.marks.type == "float":
            marks = [f"{mark:.12g}" for mark in self.marks]
        if first == self.count - 1:
            return f"{name} is missing"
        if self.kind != "ranges" and first == last:
            return f"{name} = {marks[first]}"
        ends, below = ([None, *marks, None], "<") if self.kind == "ranges" else (marks, "≤")
        low = ends[first] if first else None
        high = ends[last + 1] if self.kind == "ranges" else [*marks[:-1], None][last]
        if low is None or high is None:
            return f"{name} {below} {high}" if low is None else f"{name} ≥ {low}"
        return f"{low} ≤ {name} {below} {high}"
