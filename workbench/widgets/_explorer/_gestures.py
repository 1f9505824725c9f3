"""The browser's requests that change the selection.

One that counts bars or chips names the edition of the table that it saw, and is refused if that has
passed: the same numbers would now mean other rows.
"""

from typing import TYPE_CHECKING, Literal

from workbench._arguments import whole_number
from workbench.errors import StateError
from workbench.exploring import Condition, condition_of_bars, typed_in
from workbench.widgets._transfers import Upload
from workbench.widgets._view import Handlers

if TYPE_CHECKING:
    from workbench.widgets._explorer._widget import Explorer


class Gestures:
    """Turns clicks into an explorer's steps."""

    def __init__(self, view: "Explorer") -> None:
        self._view = view
        self._table = view._history.current.table

    def handlers(self) -> Handlers:
        """By the kind of request."""
        view = self._view
        own = (self.brush, self.bound, self.toggle, self.gaps, self.blank, self.remove, self.mend)
        steps = (view.sort, view.cast, view.set_target, view.reset, view.undo, view.redo)
        return {method.__name__: method for method in (*own, self.exclude, self.upload, *steps)}

    def require(self, edition: int) -> None:
        """Refuse a request about a table that has since been edited."""
        if edition != self._view._table["edition"]:
            raise StateError("the table has changed since that was drawn; try again")

    def brush(self, edition: int, bars: dict[str, list[int]], gesture: str | None = None) -> None:
        """Keep the rows of some bars of each column. No bars remove its filter."""
        self.require(edition)
        steps = self._view._steps
        for (name, chosen), binned in zip(bars.items(), self._table.binned([*bars]), strict=True):
            places, has_axis = binned.places, binned.binning.axis is not None
            for bar in chosen:
                whole_number("a bar", bar, least=0, most=len(places) - 1)
            condition = condition_of_bars(places, chosen, has_axis=has_axis) if chosen else None
            steps = steps.filtered(name, condition)
        self._view._do(steps, gesture)

    def bound(self, column: str, low: str, high: str) -> None:
        """Keep a range that was typed in. An empty end is open."""
        kind = self._table.frame[column].type
        ends = [typed_in(text, kind) if text.strip() else None for text in (low, high)]
        if ends == [None, None]:
            self._view.clear(column)
        else:
            self._view.filter(column, between=(ends[0], ends[1]))

    def toggle(self, column: str, value: str) -> None:
        """Add a text to a column's filter, or take it out."""
        steps = self._view._steps
        condition = steps.filters.get(column, Condition()).toggled(value)
        self._view._do(steps.filtered(column, condition))

    def gaps(self, column: str) -> None:
        """Keep only a column's missing rows, or stop doing so."""
        steps, only_gaps = self._view._steps, Condition(missing=True)
        is_on = steps.filters.get(column) == only_gaps
        self._view._do(steps.filtered(column, None if is_on else only_gaps))

    def blank(self, column: str, text: str) -> None:
        """Treat a value that was typed in as missing."""
        self._view.treat_as_missing(column, [typed_in(text, self._table.frame[column].type)])

    def exclude(self, column: str) -> None:
        """Leave a column out."""
        self._view.exclude([column])

    def remove(
        self, edition: int, kind: Literal["edit", "pick", "filter", "sort"], key: int | str
    ) -> None:
        """Take away a chip."""
        self.require(edition)
        view, steps = self._view, self._view._steps
        if kind == "edit":
            view._do(steps.unedited(whole_number("key", key, least=0, most=len(steps.edits) - 1)))
        elif kind == "pick":
            view._do(steps.unpicked())
        elif kind == "filter":
            view.clear(str(key))
        else:
            view.sort(None)

    def mend(self, token: str) -> None:
        """Do what a finding's button offered."""
        remedy = self._view._offers.get(token)
        if remedy is None:
            raise StateError("the table has changed since that finding was made; look again")
        self._view._edit(*remedy.edits)

    def upload(self, file: Upload) -> None:
        """Compare with a file."""
        self._view.compare(file.path)
