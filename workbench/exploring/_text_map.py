"""A column's texts as points on a plane, and the filter that keeps a box of them."""

import functools
import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from workbench._wording import literal
from workbench.exploring._conditions import OPERATORS, Condition
from workbench.exploring._literals import Literal, spelt
from workbench.frames import Column, Frame
from workbench.preprocessing import TextEmbedder
from workbench.stats._summary import summarize

ACROSS, UP = 96, 64

# The map reaches this share of the middle 98% beyond it. Points further out lie on its border.
_MARGIN = 0.1


class Axis(NamedTuple):
    """`cells` of a round width, of which the first starts at `first` times that."""

    first: int
    width: float
    cells: int

    @classmethod
    def over(cls, values: Column, cells: int) -> "Axis":
        """With the values in its middle."""
        (summary,) = summarize([values])
        reach = _MARGIN * (summary.q99 - summary.q01)
        low, high = max(summary.min, summary.q01 - reach), min(summary.max, summary.q99 + reach)
        if not low < high:
            low, high = (summary.min - 1, summary.max + 1) if summary.count else (-1, 1)
        width = float(f"{(high - low) / (0.92 * cells):.2g}")
        return cls(math.floor((low + high) / 2 / width) - cells // 2, width, cells)

    def cells_of(self, values: Column) -> Column:
        """Counted from 0."""
        return (values // self.width - self.first).clip(0, self.cells - 1).cast("int")

    def bounds(self, first: int, last: int) -> Iterator[tuple[str, float]]:
        """The comparisons that keep a run of cells. It is open where it touches the border."""
        for symbol, edge in ((">=", first), ("<", last + 1)):
            if 0 < edge < self.cells:
                yield symbol, float(f"{(self.first + edge) * self.width:.12g}")


class TextMap:
    """The first two principal components of the texts' vectors.

    A projection, unlike a map of neighbours, places new texts and gives the same picture on another
    machine. So a brush on it can be replayed, and can follow a second table.

    Attributes
    ----------
    cells : Column
        Each row's cell, counted across from the bottom left. It is missing where the text is.
    """

    def __init__(self, column: Column, model: str | None) -> None:
        self.column, self.model = column, model
        self._embedder = TextEmbedder(model, n_components=2).fit(column)
        self._places = self._placed(column)
        self.axes = Axis.over(self._places[0], ACROSS), Axis.over(self._places[1], UP)
        x, y = map(Axis.cells_of, self.axes, self._places)
        self.cells = y * ACROSS + x

    def _placed(self, column: Column) -> list[Column]:
        places = Frame(self._embedder.transform(column))
        return [places[axis].where(~column.is_missing()) for axis in places]

    def places(self, column: Column) -> list[Column]:
        """The two coordinates of any column of texts."""
        return self._places if column is self.column else self._placed(column)

    def code(self, column: str) -> str:
        """That of its embedder, given that of the column."""
        model = "" if self.model is None else f"{literal(self.model)}, "
        return f"wb.preprocessing.TextEmbedder({model}n_components=2).fit({column})"


class Box(NamedTuple):
    """Cells of a map, with both ends included."""

    left: int
    bottom: int
    right: int
    top: int


@dataclass(frozen=True, kw_only=True)
class Region(Condition):
    """The rows whose texts lie in a box on a map."""

    map: TextMap
    box: Box

    def _sides(self) -> Iterator[tuple[int, str, float]]:
        left, bottom, right, top = self.box
        for number, ends in enumerate([(left, right), (bottom, top)]):
            for symbol, edge in self.map.axes[number].bounds(*ends):
                yield number, symbol, edge

    def mask(self, column: Column) -> Column:
        places = self.map.places(column)
        sides = [OPERATORS[symbol](places[axis], edge) for axis, symbol, edge in self._sides()]
        return functools.reduce(operator.and_, sides, ~column.is_missing())

    def lines(self, column: str, embedder: str) -> list[str]:
        """The code of the filter, given that of the column and the name of the map's embedder."""
        sides = [f"(places[{axis}] {symbol} {spelt(edge)})" for axis, symbol, edge in self._sides()]
        return [
            f"places = wb.Frame({embedder}.transform({column}))",
            "places = [places[axis] for axis in places]",
            "frame = frame.filter(",
            f"    ~{column}.is_missing()",
            *(f"    & {side}" for side in sides),
            ")",
            f"del {embedder}, places",
        ]

    def words(self, *, is_time: bool) -> str:
        by = (
            "its words" if self.map.model is None else self.map.model.rstrip("/").rpartition("/")[2]
        )
        return f"in a box on the map by {by}"

    def toggled(self, value: Literal) -> Condition:
        return Condition(values=(value,))
