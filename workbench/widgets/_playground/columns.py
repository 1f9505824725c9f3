"""Which of a table's columns can be an axis or the target, and which rows can be drawn."""

import math
from typing import Any

from workbench._wording import counted, listing, literal, quote
from workbench.errors import InvalidTypeError, InvalidValueError, WorkbenchError
from workbench.frames import Frame, as_frame
from workbench.plots._boundary import MOST_CLASSES
from workbench.plots._geometry import LARGEST
from workbench.stats._summary import summarize

_NUMBERS = ("int", "float")


class Columns:
    """A copy of the table, with the names that can be `axes` and those that can be `targets`."""

    def __init__(self, table: Any) -> None:
        self.frame = frame = as_frame(table, copy=True)._require_data("play with")
        self._summaries = dict(zip(frame, summarize([frame[name] for name in frame]), strict=True))
        self.axes = [name for name in frame if not self._against_axis(name)]
        self.targets = [name for name in frame if not self._against_target(name)]

    def _against_axis(self, name: str) -> WorkbenchError | None:
        column, summary = self.frame[name], self._summaries[name]
        if column.type not in _NUMBERS:
            return InvalidTypeError(f"an axis needs numbers, but {quote(name)} is {column.type}")
        if not summary.min < summary.max:
            return InvalidValueError(f"an axis needs numbers that vary, and {quote(name)} has none")
        if max(-summary.min, summary.max) > LARGEST:
            return InvalidValueError(f"{quote(name)} has numbers that are too large to draw")
        return None

    def _against_target(self, name: str) -> WorkbenchError | None:
        column, count = self.frame[name], self._summaries[name].distinct
        if column._type.is_temporal:
            return InvalidTypeError(f"the target needs classes, but {quote(name)} is {column.type}")
        if 2 <= count <= MOST_CLASSES:
            return None
        remedy = ""
        if count > MOST_CLASSES:
            cut = f"frame.assign(high=frame[{literal(name)}] > {self._summaries[name].median:g})"
            remedy = (
                f"; cut it into classes, as in {cut}"
                if column.type in _NUMBERS
                else "; keep the rows of a few of them"
            )
        return InvalidValueError(
            f"the target needs 2 to {MOST_CLASSES} classes, but {quote(name)} has "
            f"{counted(count, 'different value')}{remedy}"
        )

    def _checked(self, role: str, given: Any) -> str:
        if not isinstance(given, str | int):
            raise InvalidTypeError(f"{role} must be a column's name, not {type(given).__name__}")
        name, is_target = str(given), role == "target"
        if refusal := (self._against_target if is_target else self._against_axis)(name):
            if others := self.targets if is_target else self.axes:
                advice = f"{refusal}. This table offers {listing(others, conjunction='or')}"
                raise type(refusal)(advice)
            raise refusal
        return name

    def settle(self, x: Any, y: Any, target: Any) -> dict[str, str]:
        """Three different, suitable columns. Each that is None becomes the first that suits."""
        given = {"target": target, "x": x, "y": y}
        names = {role: self._checked(role, n) for role, n in given.items() if n is not None}
        taken = list(names.values())
        if repeated := [name for name in taken if taken.count(name) > 1]:
            raise InvalidValueError(
                f"x, y and target must be three different columns, but {quote(repeated[0])} is "
                "more than one of them"
            )
        # A column of a few numbers would do for either, so each role tries the others first.
        targets = sorted(self.targets, key=self.axes.__contains__)
        axes = sorted(self.axes, key=self.targets.__contains__)
        for role in (role for role in given if role not in names):
            free = [n for n in (targets if role == "target" else axes) if n not in names.values()]
            if not free:
                raise InvalidValueError(
                    "the playground needs two columns of numbers that vary, and a third with 2 to "
                    f"{MOST_CLASSES} classes; this table has no column left for {role}"
                )
            names[role] = free[0]
        return names

    def drawable(self, x: str, y: str, target: str) -> tuple[Frame, str]:
        """The rows that have a place and a class, and the code that leaves them in `frame`."""
        names = [x, y, target]
        rows = self.frame.select(names).drop_missing()
        lines = [f"frame = wb.Frame(frame).drop_missing([{', '.join(map(literal, names))}])"]
        for name in names:
            if self._summaries[name].infinite:
                rows = rows.filter(abs(rows[name]) < math.inf)
                lines.append(f'frame = frame.filter(abs(frame[{literal(name)}]) < float("inf"))')
        if len(rows) == 0:
            raise InvalidValueError(f"no row has all of {listing(names)}")
        return rows, "\n".join(lines)
