"""The explorer's Python interface: each click has a method that does the same."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from workbench import _native as native
from workbench._arguments import instance_of, one_or_many
from workbench._wording import counted
from workbench.errors import InvalidTypeError, OutOfRangeError
from workbench.exploring import Edit, History, Sort, Steps, condition_of, edit_of
from workbench.frames import Column, as_column


def _positions(rows: Any, length: int) -> Column:
    """Positions or a mask as positions, checked against a table of that length."""
    given = as_column(rows, copy=True)
    if given.type == "bool" and len(given) == length:
        return given._true_rows()
    if len(given) and (given.type != "int" or given.missing):
        raise InvalidTypeError(
            f"rows must be positions with no gaps, or {counted(length, 'boolean')}, "
            f"not {len(given):,} of type {given.type}"
        )
    for row in (given.min(), given.max()) if len(given) else ():
        if not 0 <= row < length:
            raise OutOfRangeError(f"there is no row {row}; the table has {counted(length, 'row')}")
    return given.cast("int")


class Steering:
    """A call that raises leaves the view as it was."""

    @property
    def _history(self) -> History:
        raise NotImplementedError

    def _announce(self) -> None:
        raise NotImplementedError

    @property
    def _steps(self) -> Steps:
        return self._history.current.steps

    def _move(self, step: Callable[[], bool]) -> None:
        if step():
            self._announce()

    def _do(self, steps: Steps, gesture: str | None = None) -> None:
        self._move(partial(self._history.do, steps, gesture))

    def _edit(self, *edits: Edit) -> None:
        steps = self._steps
        for edit in edits:
            steps = steps.edited(edit)
        self._do(steps)

    def filter(
        self,
        column: str,
        *,
        between: tuple[Any, Any] | None = None,
        closed: str = "both",
        values: Iterable[Any] | None = None,
        excluding: Iterable[Any] | None = None,
        missing: bool = False,
    ) -> None:
        """Do what a brush does. A column has one filter, which this replaces.

        Parameters
        ----------
        column : str
        between : (low, high), optional
            None leaves an end open. Times may be given as text.
        closed : {"both", "left", "right", "neither"}
            The ends that are included. "left" is a bin's half-open range.
        values : list, optional
            Keep the rows with these values.
        excluding : list, optional
            Keep the rows with any other value, as the "others" bar does.
        missing : bool
            Add the missing rows. Alone, it keeps only those.

        Examples
        --------
        >>> view = wb.explore({"x": [1, 2, 3, None]})
        >>> view.filter("x", between=(2, 3), closed="left", missing=True)
        >>> view.selection["x"].to_list()
        [2, None]
        """
        condition = condition_of(
            between=between, closed=closed, values=values, excluding=excluding, missing=missing
        )
        self._do(self._steps.filtered(str(column), condition))

    def pick(self, rows: Any, *, label: str = "picked rows") -> None:
        """Show just some rows of the original table, by position or by mask, under one chip.

        They take the place of the filters, which come back when the chip is removed.
        """
        positions = _positions(rows, len(self._history.current.table.original))
        self._do(self._steps.picked(positions, instance_of("label", label, str, '"mistakes"')))

    def clear(self, column: str | None = None) -> None:
        """Remove every filter and the pick, or one column's filter. Edits and the sort stay."""
        if column is None:
            self._do(replace(self._steps, filters={}, pick=None))
        else:
            self._history.current.table.frame.select([column])
            self._do(self._steps.filtered(str(column), None))

    def sort(self, column: str | None, *, descending: bool = False) -> None:
        """Order the rows as `Frame.sort` does. None restores the table's own order."""
        sort = None if column is None else Sort(str(column), bool(descending))
        self._do(replace(self._steps, sort=sort))

    def exclude(self, columns: str | Iterable[str]) -> None:
        """Leave columns out, and their filters with them."""
        self._edit(edit_of("exclude", list(map(str, one_or_many(columns)))))

    def cast(self, column: str, kind: str) -> None:
        """Change a column's type, as `Column.cast` does. Its filter is removed.

        Examples
        --------
        >>> view = wb.explore({"age": ["41", "-999"]})
        >>> view.cast("age", "int")
        >>> view.treat_as_missing("age", -999)
        >>> view.selection["age"].to_list()
        [41, None]
        """
        self._edit(edit_of("cast", [str(column)], kind))

    def treat_as_missing(self, column: str, values: Any) -> None:
        """Make a column missing wherever it has a value, or one of several."""
        self._edit(edit_of("blank", [str(column)], one_or_many(values)))

    def set_target(self, column: str | None) -> None:
        """Choose the column that is drawn over the others and that they are ranked against."""
        self._do(replace(self._steps, target=None if column is None else str(column)))

    def reset(self) -> None:
        """Go back to the whole table, with no edits. That too can be undone."""
        self._do(Steps(target=self._steps.target))

    def undo(self) -> None:
        """Take back the last step, if there is one. A whole drag is one step."""
        self._move(self._history.undo)

    def redo(self) -> None:
        """Do again what `undo` took back, if anything."""
        self._move(self._history.redo)

    def histograms(self) -> "dict[str, pd.Series[int]]":
        """For each column, the selected rows in each of its bars, by the bar's label.

        Examples
        --------
        >>> view = wb.explore({"x": [1, 2, 2, None], "y": ["a", "a", "b", "b"]})
        >>> view.filter("y", values=["b"])
        >>> view.histograms()["x"].to_dict()
        {'1': 0, '2': 1, 'missing': 1}
        """
        selection = self._history.current
        names = selection.table.frame.columns
        with native.showing_progress("Binning"):
            counted_bins = selection.histograms(names)
        return {
            name: pd.Series([b.rows for b in bins], [b.label for b in bins], int, name)
            for name, (bins, _) in zip(names, counted_bins, strict=True)
        }
