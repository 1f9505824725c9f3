"""`column.text` and `column.date`."""

import functools
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from workbench._arguments import instance_of, whole_number
from workbench._native import ffi, lib
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames._arrow import from_arrow, levels_of, to_arrow
from workbench.frames._combining import gaps
from workbench.frames._kernels import Operand, gather, run
from workbench.frames._operands import scalar
from workbench.frames._types import TEXT, TICKS_PER_SECOND, DataType

ColumnT = TypeVar("ColumnT")

_WHITESPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))


def _require(operand: Operand, kind: DataType, accessor: str) -> Operand:
    if operand.type.name == kind.name:
        return operand
    if operand.is_blank:
        return gaps(kind, operand.handle.length)
    raise InvalidTypeError(
        f'.{accessor} needs {kind.name}, not {operand.type.name}; cast("{kind.name}") converts it'
    )


def _import(array: Any) -> Operand:
    return Operand(*from_arrow(array, copy=False)[:2])


@functools.cache
def _case_table(convert: Callable[[str], str]) -> tuple[Operand, Operand]:
    """The characters that `convert` changes, all in the first two planes, and what they become."""
    changed = [c for c in map(chr, range(0x20000)) if convert(c) != c]
    return _import(pa.array(changed)), _import(pa.array(map(convert, changed)))


class TextMethods(Generic[ColumnT]):
    """Operations on text. Each is worked out once per distinct value, and missing stays missing.

    Examples
    --------
    >>> names = wb.Column([" Köln/DE ", None])
    >>> names.text.strip().text.split("/", 0).text.upper().to_list()
    ['KÖLN', None]
    >>> city = wb.Column(["New York"]).text
    >>> city.length().to_list(), city.lower().to_list(), city.replace("New", "Old").to_list()
    ([8], ['new york'], ['Old York'])
    >>> city.starts_with("New").to_list(), city.ends_with("k").to_list()
    ([True], [True])
    >>> city.contains("[0-9]", regex=True).to_list()
    [False]
    """

    def __init__(self, operand: Operand, wrap: Callable[[Operand], ColumnT]) -> None:
        self._operand = _require(operand, TEXT, "text")
        self._wrap = wrap

    def _apply(self, code: int, *texts: str | Operand, part: int = 0) -> ColumnT:
        given = [
            t if isinstance(t, Operand) else scalar(instance_of("a pattern", t, str, '"abc"'))
            for t in texts
        ]
        pattern, replacement = [*(item.handle for item in given), ffi.NULL, ffi.NULL][:2]
        return self._wrap(
            run(lib.wb_text_apply, code, self._operand.handle, pattern, replacement, part)
        )

    def _by_regex(self, function: Callable[..., Any], *arguments: str) -> ColumnT:
        try:
            results = function(levels_of(self._operand.handle), *arguments)
        except (pa.ArrowInvalid, TypeError) as error:
            raise InvalidValueError(f"cannot use the pattern {arguments[0]!r}: {error}") from None
        return self._wrap(gather(_import(results), self._operand))

    def length(self) -> ColumnT:
        """The number of characters."""
        return self._apply(lib.WB_TEXT_LENGTH)

    def lower(self) -> ColumnT:
        """In lower case, character by character."""
        return self._apply(lib.WB_TEXT_TRANSLATE, *_case_table(str.lower))

    def upper(self) -> ColumnT:
        """In upper case, character by character."""
        return self._apply(lib.WB_TEXT_TRANSLATE, *_case_table(str.upper))

    def strip(self, characters: str | None = None) -> ColumnT:
        """Without these characters, or white space, at either end."""
        return self._apply(lib.WB_TEXT_STRIP, _WHITESPACE if characters is None else characters)

    def contains(self, pattern: str, *, regex: bool = False) -> ColumnT:
        """Whether `pattern` occurs. With `regex`, it is in RE2's syntax."""
        if regex:
            return self._by_regex(pc.match_substring_regex, pattern)
        return self._apply(lib.WB_TEXT_CONTAINS, pattern)

    def starts_with(self, prefix: str) -> ColumnT:
        """Whether the text starts with `prefix`."""
        return self._apply(lib.WB_TEXT_STARTS_WITH, prefix)

    def ends_with(self, suffix: str) -> ColumnT:
        """Whether the text ends with `suffix`."""
        return self._apply(lib.WB_TEXT_ENDS_WITH, suffix)

    def replace(self, old: str, new: str, *, regex: bool = False) -> ColumnT:
        r"""With every `old` replaced. With `regex`, ``\1`` in `new` is the first group."""
        if regex:
            return self._by_regex(pc.replace_substring_regex, old, new)
        return self._apply(lib.WB_TEXT_REPLACE, old, new)

    def split(self, separator: str, part: int) -> ColumnT:
        """One part, counted from 0 or back from -1. It is missing where there are too few."""
        return self._apply(
            lib.WB_TEXT_SPLIT, separator, part=whole_number("part", part, least=-(2**62))
        )


class DateParts(Generic[ColumnT]):
    """The parts of datetimes, as integers. Zoned times give those of their own zone.

    Examples
    --------
    >>> days = wb.Column(["2021-03-25", None]).cast("datetime")
    >>> days.date.month().to_list(), days.date.weekday().to_list()
    ([3, None], [3, None])
    >>> when = wb.Column(["2021-03-25 14:30:05"]).cast("datetime").date
    >>> [part.to_list() for part in (when.year(), when.quarter(), when.week(), when.day())]
    [[2021], [1], [12], [25]]
    >>> when.day_of_year().to_list()
    [84]
    >>> [part.to_list() for part in (when.hour(), when.minute(), when.second())]
    [[14], [30], [5]]
    """

    def __init__(self, operand: Operand, wrap: Callable[[Operand], ColumnT]) -> None:
        operand = _require(operand, DataType("datetime", "us"), "date")
        # Arrow has the database of zones.
        is_local = operand.type.zone in (None, "UTC")
        self._operand = operand if is_local else _import(pc.local_timestamp(to_arrow(*operand)))
        self._wrap = wrap

    def _part(self, code: int) -> ColumnT:
        handle, kind = self._operand
        return self._wrap(run(lib.wb_times_part, code, handle, TICKS_PER_SECOND[kind.unit]))

    def year(self) -> ColumnT:
        """The year."""
        return self._part(lib.WB_YEAR)

    def quarter(self) -> ColumnT:
        """From 1 to 4."""
        return self._part(lib.WB_QUARTER)

    def month(self) -> ColumnT:
        """From 1 to 12."""
        return self._part(lib.WB_MONTH)

    def week(self) -> ColumnT:
        """From 1 to 53, as ISO 8601 numbers them."""
        return self._part(lib.WB_WEEK)

    def day(self) -> ColumnT:
        """The day of the month."""
        return self._part(lib.WB_DAY)

    def weekday(self) -> ColumnT:
        """From 0 for Monday to 6 for Sunday."""
        return self._part(lib.WB_WEEKDAY)

    def day_of_year(self) -> ColumnT:
        """From 1 to 366."""
        return self._part(lib.WB_DAY_OF_YEAR)

    def hour(self) -> ColumnT:
        """From 0 to 23."""
        return self._part(lib.WB_HOUR)

    def minute(self) -> ColumnT:
        """From 0 to 59."""
        return self._part(lib.WB_MINUTE)

    def second(self) -> ColumnT:
        """From 0 to 59."""
        return self._part(lib.WB_SECOND)
