"""The bins of a column of any type: where they are cut, and what each is called."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from workbench._wording import quote
from workbench.errors import InvalidValueError
from workbench.frames import Column, as_column
from workbench.stats._edges import Edges, choose_edges, label
from workbench.stats._summary import Summary, top_values

MOST_CATEGORIES = 9


class Place(NamedTuple):
    """One bin. `kind` is "value", "range", "below", "above", "other" or "missing"."""

    label: str
    kind: str
    low: Any = None
    high: Any = None


_MISSING = Place("missing", "missing")


class Binning(NamedTuple):
    """The cuts that the histogram kernel takes, and a place for each bin that it fills."""

    cuts: Column
    places: list[Place]
    axis: tuple[str, str] | None = None
    """The labels of the first and the last regular bin's outer edges, if there is an axis."""

    def shown(self, rows: Callable[[int], Any]) -> list[int]:
        """The bins to show, in order: catch-alls only if they have rows, and "others" late."""
        kinds = [place.kind for place in self.places]
        kept = [
            index for index, kind in enumerate(kinds) if kind in ("value", "range") or rows(index)
        ]
        return sorted(kept, key=lambda index: {"other": 1, "missing": 2}.get(kinds[index], 0))

    def ends(self, kinds: Container[str]) -> tuple[str, str] | None:
        """The labels of the axis, when bins of these kinds are shown."""
        if self.axis is None:
            return None
        first = self.places[0].label if "below" in kinds else self.axis[0]
        return first, self.places[-2].label if "above" in kinds else self.axis[1]


def between(column: Column, edges: Edges) -> Binning:
    """The bins below, between and above some edges."""
    stored = np.array(edges.values, dtype=np.float64 if column.type == "float" else np.int64)
    cuts = Column._wrap(as_column(stored)._handle, replace(column._type, origin=None))
    if not edges.values:
        return Binning(cuts, [Place("infinite", "other"), _MISSING])
    values = cuts.to_pandas().tolist() if column._type.is_temporal else edges.values
    inner = [
        Place(first, "value", low, low)
        if edges.one_value_each
        else Place(f"{first} to {last}", "range", low, high)
        for (first, low), (last, high) in pairwise(zip(edges.labels, values, strict=True))
    ]
    below = Place(f"< {edges.labels[0]}", "below", None, values[0])
    above = Place(f"≥ {edges.labels[-1]}", "above", values[-1])
    axis = edges.labels[0], edges.labels[-2 if edges.one_value_each else -1]
    return Binning(cuts, [below, *inner, above, _MISSING], axis)


def of_categories(commonest: Callable[[int], Column], summary: Summary, most: int) -> Binning:
    """A bin for each of the commonest texts, and one for the others."""
    shown = commonest(most - (summary.distinct > most))
    about = "≈" * bool(summary.distinct_error)
    other = Place(f"{about}{summary.distinct - len(shown):,} others", "other")
    return Binning(shown, [other, *(Place(text, "value", text, text) for text in shown), _MISSING])


def choose_binning(
    column: Column, summary: Summary, *, categories: int = MOST_CATEGORIES
) -> Binning:
    """The bins that suit a column."""
    if column.type == "text":
        return of_categories(partial(top_values, column), summary, categories)
    if column.type == "bool":
        places = [Place(str(value), "value", value, value) for value in (False, True)]
        return Binning(as_column([True]), [*places, _MISSING])
    has_finite = summary.count > summary.infinite
    return between(column, choose_edges(column, summary) if has_finite else Edges([], []))


def given_binning(name: str, column: Column, edges: Sequence[float]) -> tuple[Column, Binning]:
    """The bins of the caller's own edges, and the column as floats if either is."""
    if column.type not in ("int", "float"):
        raise InvalidValueError(f"edges need numbers, but {quote(name)} is {column.type}")
    given = as_column(edges)
    values = given.to_list()
    if given.type not in ("int", "float") or given.missing or len(given) < 2:
        raise InvalidValueError(f"edges must be at least two numbers, not {edges!r}")
    if any(low >= high for low, high in pairwise(values)):
        raise InvalidValueError(f"edges must increase, but they are {values}")
    column = column if column.type == given.type else column * 1.0
    return column, between(column, Edges(values, list(map(label, values))))
