"""One column's filter: its rows, its code and its words."""

import functools
import operator
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from workbench._arguments import one_of, one_or_many
from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.exploring._literals import Literal, as_literal, as_literals, shown, spelt, spelt_list
from workbench.frames import Column
from workbench.stats._binning import Place

OPERATORS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_SIGNS = {">=": "≥", ">": ">", "<=": "≤", "<": "<"}
_CLOSED = {"both": (">=", "<="), "left": (">=", "<"), "right": (">", "<="), "neither": (">", "<")}
_MOST_NAMED = 3


class Bound(NamedTuple):
    """One side of a range."""

    symbol: str
    value: Literal


@dataclass(frozen=True)
class Condition:
    """The rows within `bounds`, or else among `values`; and the missing rows if `missing` is set.

    With `is_inverted`, the rows that have any other value than those.
    """

    bounds: tuple[Bound, ...] = ()
    values: tuple[Literal, ...] = ()
    is_inverted: bool = False
    missing: bool = False

    def _present(self, column: Column) -> Column:
        if self.bounds:
            sides: list[Column] = [OPERATORS[symbol](column, end) for symbol, end in self.bounds]
            return functools.reduce(Column.__and__, sides)
        if len(self.values) == 1:
            return column != self.values[0] if self.is_inverted else column == self.values[0]
        if self.is_inverted:
            return ~column.is_in(self.values) if self.values else ~column.is_missing()
        return column.is_in(self.values)

    def _present_code(self, column: str) -> str:
        if self.bounds:
            sides = [f"{column} {symbol} {spelt(value)}" for symbol, value in self.bounds]
            return sides[0] if len(sides) == 1 else " & ".join(f"({side})" for side in sides)
        if len(self.values) == 1:
            return f"{column} {'!=' if self.is_inverted else '=='} {spelt(self.values[0])}"
        if self.is_inverted and not self.values:
            return f"~{column}.is_missing()"
        return f"{'~' * self.is_inverted}{column}.is_in({spelt_list(self.values)})"

    @property
    def _keeps_values(self) -> bool:
        return bool(self.bounds or self.values or self.is_inverted)

    def mask(self, column: Column) -> Column:
        """True on the rows that pass."""
        if not self.missing:
            return self._present(column)
        gaps = column.is_missing()
        return self._present(column) | gaps if self._keeps_values else gaps

    def code(self, column: str) -> str:
        """The code of `mask`, given that of the column."""
        if not self.missing:
            return self._present_code(column)
        gaps = f"{column}.is_missing()"
        return f"({self._present_code(column)}) | {gaps}" if self._keeps_values else gaps

    def words(self, *, is_time: bool) -> str:
        """What follows the column's name on its chip."""
        if self.bounds:
            sides = (f"{_SIGNS[s]} {shown(value, is_time=is_time)}" for s, value in self.bounds)
            return " and ".join(sides) + " or missing" * self.missing
        named = [shown(value, is_time=is_time) for value in self.values]
        if len(named) > _MOST_NAMED + 1:
            named[_MOST_NAMED:] = [f"{len(named) - _MOST_NAMED:,} more"]
        if self.is_inverted:
            rest = f"not {', '.join(named)}" if named else "present"
            return f"is {rest}" + " or missing" * self.missing
        named += ["missing"] * self.missing
        return "is " + (
            " or ".join(filter(None, [", ".join(named[:-1]), *named[-1:]])) or "nothing"
        )

    def toggled(self, value: Literal) -> "Condition | None":
        """With one more value, or one fewer. A range gives way to the value."""
        if self.bounds:
            return Condition(values=(value,), missing=self.missing)
        others = tuple(other for other in self.values if other != value)
        changed = replace(self, values=others if value in self.values else (*others, value))
        return None if changed == Condition() else changed


def _within(low: Any, high: Any, closed: str, missing: bool) -> Condition:
    ends = zip(_CLOSED[closed], map(as_literal, (low, high)), strict=True)
    bounds = tuple(Bound(symbol, value) for symbol, value in ends if value is not None)
    return Condition(bounds, is_inverted=not bounds, missing=missing)


def condition_of(
    *, between: Any, closed: str, values: Any, excluding: Any, missing: bool
) -> Condition:
    """The condition that the arguments of `Explorer.filter` describe."""
    one_of("closed", closed, _CLOSED)
    if not pd.api.types.is_bool(missing):
        raise InvalidTypeError(f"missing must be True or False, not {quote(missing)}")
    given = sum(option is not None for option in (between, values, excluding))
    if given > 1 or not (given or missing):
        raise InvalidValueError(
            "a filter takes one of between=(low, high), values=[...] and excluding=[...], "
            "or missing=True"
        )
    if between is not None:
        ends = one_or_many(between)
        if len(ends) != 2 or any(end is not None and as_literal(end) is None for end in ends):
            raise InvalidValueError(
                f"between must be (low, high), with None for an open end, not {between!r}"
            )
        return _within(ends[0], ends[1], closed, bool(missing))
    listed = values if excluding is None else excluding
    items = [] if listed is None else one_or_many(listed)
    return Condition(
        values=as_literals(items),
        is_inverted=excluding is not None,
        missing=bool(missing) or (excluding is None and None in map(as_literal, items)),
    )


def _edge(value: Any) -> Any:
    """A round edge can lie beyond the years that text can spell. It then leaves that end open."""
    return None if isinstance(value, pd.Timestamp) and not 1 <= value.year <= 9999 else value


def condition_of_bars(
    places: Sequence[Place], bars: Collection[int], *, has_axis: bool
) -> Condition:
    """The condition that keeps just the rows of some bars. Ranges are filled in between."""
    missing = any(places[bar].kind == "missing" for bar in bars)
    chosen = [bar for bar in sorted(set(bars)) if places[bar].kind != "missing"]
    kinds = {places[bar].kind for bar in chosen}
    is_run = has_axis and len(chosen) > 1 and chosen[-1] - chosen[0] < len(chosen)
    if is_run or kinds - {"value", "other"}:
        first, last = places[chosen[0]], places[chosen[-1]]
        closed = "both" if last.kind == "value" else "left"
        return _within(_edge(first.low), _edge(last.high), closed, missing)
    is_inverted = "other" in kinds
    named = [
        place.low
        for bar, place in enumerate(places)
        if place.kind == "value" and (bar in chosen) != is_inverted
    ]
    return Condition(values=as_literals(named), is_inverted=is_inverted, missing=missing)
