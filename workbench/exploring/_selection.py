"""The rows that some steps leave, and the code that leaves the same."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from workbench._wording import counted, literal
from workbench.exploring._literals import column_code, spelt_list
from workbench.exploring._steps import Pick, Steps
from workbench.exploring._table import Table
from workbench.exploring._text_map import Region
from workbench.frames import Column, Frame, sequence, take
from workbench.frames._column import about
from workbench.scanning import Scan
from workbench.stats._crossfilter import count_rows, count_selected, window
from workbench.stats._histogram import Histogram
from workbench.stats._outcomes import Outcome
from workbench.stats._summary import Summary, summarize


class Snapshot(NamedTuple):
    """A selection as it stood, for work that outlasts it."""

    frame: Frame
    positions: Column
    """Where each row is in the original table."""
    code: str
    target: str | None
    description: str
    is_picked: bool
    table: Frame
    """All the rows, with the edits."""


class _Picked:
    """A pick as rows of an edited table."""

    def __init__(self, pick: Pick, table: Table) -> None:
        self.mask = table.origins_of(sequence(0, len(table.frame))).is_in(pick.rows)
        self._label = pick.label

    @functools.cached_property
    def code(self) -> list[str]:
        rows = spelt_list(self.mask._true_rows())
        return [f"# The rows picked as {literal(self._label)}", f"frame = frame.take({rows})"]


class Selection:
    """Steps applied to a table. It never changes, so any thread may read it.

    Attributes
    ----------
    masks : dict
        The rows that pass each column's filter.
    mask : Column or None
        The rows that pass them all and the pick, or None if there are no such steps.
    """

    def __init__(self, steps: Steps, table: Table, like: "Selection | None" = None) -> None:
        """`like` is another selection, whose masks are reused where they hold."""
        self.steps, self.table = steps, table
        named = (steps.target, steps.sort.column if steps.sort else None)
        table.frame.select({name for name in named if name is not None})  # Raises if one is gone.
        like = like if like and like.table is table else None
        self.masks: dict[str, Column] = {}
        for name, condition in steps.filters.items():
            column = table.frame[name]
            if like and like.steps.filters.get(name) is condition:
                self.masks[name] = like.masks[name]
            else:
                with about(name):
                    self.masks[name] = condition.mask(column)
        self._picked: _Picked | None = None
        if steps.pick:
            kept = like._picked if like and like.steps.pick is steps.pick else None
            self._picked = kept or _Picked(steps.pick, table)
        masks = [*self.masks.values(), *([self._picked.mask] if self._picked else [])]
        self.mask = functools.reduce(Column.__and__, masks) if masks else None
        self.rows = len(table.frame) if self.mask is None else count_rows(self.mask)
        self._frame: Frame | None = None

    def then(self, steps: Steps) -> "Selection":
        """The selection that other steps make of the same original."""
        table = self.table
        if steps.edits != table.edits:
            table = Table(table.original, steps.edits, table)
        return Selection(steps, table, self)

    @property
    def description(self) -> str:
        """Such as "158,603 of 336,776 rows"."""
        whole = counted(len(self.table.frame), "row")
        return whole if self.mask is None else f"{self.rows:,} of {whole}"

    @property
    def provenance(self) -> str:
        """Which of the things shown are not of every row."""
        return ""

    def positions(self, start: int = 0, count: int | None = None) -> Column:
        """Where the selected rows are in the edited table, in the order in which they show."""
        count = max(0, min(self.rows - start, self.rows if count is None else count))
        order = self.table.order(self.steps.sort) if self.steps.sort else None
        if self.mask is not None:
            return window(self.mask, order, start, count)
        rows = sequence(start, count)
        return rows if order is None else take([order], rows)[0]

    def part(self, names: Sequence[str]) -> Frame:
        """Some columns of the selected rows, unsorted."""
        columns = self.table.frame.select(names)
        return columns if self.mask is None else columns.filter(self.mask)

    def every_row(self, names: Sequence[str]) -> Frame | Scan:
        """As `part`, and with the rows that are not in memory too."""
        return self.part(names)

    def histograms(self, names: Sequence[str], outcome: Outcome | None = None) -> list[Histogram]:
        """The selected rows in the bars of some columns, all counted in one pass."""
        columns = self.table.binned(names)
        if self.mask is None and outcome is None:
            return [column.whole for column in columns]
        return count_selected(columns, self.mask, outcome)

    def reach(self, name: str) -> list[int]:
        """The bars in which a column's own filter leaves some rows."""
        (own,) = count_selected(self.table.binned([name]), self.masks[name])
        return [bar for bar, item in enumerate(own.bins) if item.rows]

    def figures(self, name: str) -> tuple[Column, Summary] | None:
        """Those of a column's selected rows, after the values that they refer to."""
        column = self.part([name])[name]
        return column, summarize([column])[0]

    @property
    def frame(self) -> Frame:
        """The selected rows."""
        if self._frame is None:
            is_whole = self.mask is None and self.steps.sort is None
            self._frame = self.table.frame if is_whole else self.table.frame._take(self.positions())
        return self._frame

    @property
    def code(self) -> str:
        """Python that turns `frame`, the original table, into the selected rows."""
        lines = ["frame = wb.Frame(frame)", *self._narrowing()]
        if sort := self.steps.sort:
            direction = ", descending=True" * sort.descending
            lines.append(f"frame = frame.sort({literal(sort.column)}{direction})")
        return "\n".join(lines) + "\n"

    def _narrowing(self) -> list[str]:
        lines = [line for edit in self.steps.edits for line in edit.code()]
        filters = self.steps.filters
        regions = {name: each for name, each in filters.items() if isinstance(each, Region)}
        # A map is of all the rows, so it is made before any is left out.
        embedders = {name: f"text_map_{number}" for number, name in enumerate(regions, 1)}
        lines += [
            f"{embedders[n]} = {each.map.code(column_code(n))}" for n, each in regions.items()
        ]
        lines += self._picked.code if self._picked else []
        for name, condition in filters.items():
            if name in regions:
                lines += regions[name].lines(column_code(name), embedders[name])
            else:
                lines.append(f"frame = frame.filter({condition.code(column_code(name))})")
        return lines

    def snapshot(self) -> Snapshot:
        """All that is needed to train on it, and to find its rows again."""
        positions = self.table.origins_of(self.positions())
        facts = (self.steps.target, self.description, self.steps.pick is not None)
        return Snapshot(self.frame, positions, self.code, *facts, self.table.frame)
