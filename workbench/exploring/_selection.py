"""The rows that some steps leave, and the code that leaves the same."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from workbench._wording import counted, literal
from workbench.exploring._literals import column_code, spelt_list
from workbench.exploring._steps import Pick, Steps
from workbench.exploring._table import Table
from workbench.frames import Column, Frame, sequence, take
from workbench.frames._column import about
from workbench.stats._crossfilter import count_rows, window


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
        steps = self.steps
        lines = ["frame = wb.Frame(frame)", *(line for edit in steps.edits for line in edit.code())]
        lines += self._picked.code if self._picked else []
        for name, condition in steps.filters.items():
            lines.append(f"frame = frame.filter({condition.code(column_code(name))})")
        if steps.sort:
            direction = ", descending=True" * steps.sort.descending
            lines.append(f"frame = frame.sort({literal(steps.sort.column)}{direction})")
        return "\n".join(lines) + "\n"

    def snapshot(self) -> Snapshot:
        """All that is needed to train on it, and to find its rows again."""
        positions = self.table.origins_of(self.positions())
        facts = (self.steps.target, self.description, self.steps.pick is not None)
        return Snapshot(self.frame, positions, self.code, *facts, self.table.frame)
