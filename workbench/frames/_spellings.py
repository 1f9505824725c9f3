"""The ways in which a whole column of text can be read as numbers, dates or booleans."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow.compute as pc

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.frames._arrow import to_arrow
from workbench.frames._kernels import Operand, run, value_at
from workbench.frames._types import BY_STORAGE, DataType, new_handle

DATE_ORDERS = {"dmy": lib.WB_DAY_FIRST, "mdy": lib.WB_MONTH_FIRST, "ymd": lib.WB_YEAR_FIRST}

TIME_UNITS = {lib.WB_CSV_MICROSECONDS: "us", lib.WB_CSV_NANOSECONDS: "ns"}

NULL_WORD = re.compile(
    r"n/?a|n\.\s?[ad]\.?|<na>|nat|[-+]?nan|\(?null\)?|\\n|none|nil|missing|undefined|[-–—.?*…]+"
    r"|#(n/?a|div/0!|value!|null!|ref!|num!|name\?|nv|wert!)|-?1\.#(ind|qnan)",
    re.IGNORECASE,
)

# A column of nothing but these is all gaps. One of nothing but "None" is more likely labels.
_ONLY_GAPS = {"NA", "NaN", "nan", "NULL", "null", "\\N", "#N/A", "<NA>"}

_GROUP_MARKS = {".": (",", " ", "'"), ",": (".", " ", "'")}
_DATE_LIKE = re.compile(r"\d[-/.]\d+[-/.]\d|[A-Za-z]{3}.*\d")
_CODE_DIGITS = 9
_IP_ADDRESS = r"^\s*((25[0-5]|2[0-4]\d|[01]?\d?\d)\.){3}(25[0-5]|2[0-4]\d|[01]?\d?\d)\s*$"


class Reading(NamedTuple):
    """A column's values under one spelling, and what that spelling was."""

    values: Operand
    clues: int
    sign: str
    null_words: list[str]
    decimal: str
    thousands: str
    date_order: str


@dataclass
class Interpreter:
    """Tries spellings on one text column. A setting that is None is open to any.

    With `null_words=None`, the usual words for a gap are accepted as they turn up.
    """

    column: Operand
    decimal: str | None = None
    thousands: str | None = None
    date_order: str | None = None
    null_words: Sequence[str] | None = None
    accept_codes: bool = False
    misfit: int = field(default=-1, init=False)
    """The furthest row that any spelling stumbled on."""

    def __post_init__(self) -> None:
        self._words = list(self.null_words or ())

    @property
    def example(self) -> str:
        """The text of the `misfit` row."""
        return str(value_at(self.column, self.misfit)).strip()

    def _attempt(
        self, kind: int, decimal: str = ".", thousands: str = "", order: str = ""
    ) -> Reading | None:
        while True:
            words = [ffi.new("char[]", word.encode()) for word in self._words]
            word_list = ffi.new("char *[]", words)
            marks = (decimal.encode(), thousands.encode() or b"\0")
            order_code = DATE_ORDERS.get(order, lib.WB_ISO_DATES)
            spelling = [kind, *marks, self.accept_codes, order_code, word_list, len(words)]
            out, found = new_handle(), ffi.new("wb_text_reading *")
            native.call(
                lib.wb_text_read,
                self.column.handle,
                ffi.new("wb_text_spelling *", spelling),
                out,
                found,
            )
            if found.misfit < 0:
                break
            word = value_at(self.column, found.misfit).strip(" \t")
            has_room = self.null_words is None and len(words) < lib.WB_CSV_MAX_NULL_WORDS
            if not (has_room and NULL_WORD.fullmatch(word)):
                self.misfit = max(self.misfit, found.misfit)
                return None
            self._words.append(word)
        values = Operand(out, time_type(kind, found.clues) or BY_STORAGE[out.storage])
        used = [word for bit, word in enumerate(self._words) if found.null_words >> bit & 1]
        sign = ffi.string(found.sign).decode() if found.sign else ""
        return Reading(values, found.clues, sign, used, decimal, thousands, order)

    def booleans(self) -> list[Reading]:
        """True and false, in any case."""
        return list(filter(None, [self._attempt(lib.WB_CSV_BOOL)]))

    def _numbers_with(self, decimal: str, kind: str | None) -> Iterator[Reading]:
        for thousands in _GROUP_MARKS[decimal] if self.thousands is None else [self.thousands]:
            reading = self._attempt(lib.WB_CSV_FLOAT, decimal, thousands)
            if reading and kind != "float" and not reading.clues & lib.WB_SPELT_FRACTION:
                reading = self._attempt(lib.WB_CSV_INT, decimal, thousands)
            if reading and not self._is_grouped_code(reading):
                yield reading

    def _is_grouped_code(self, reading: Reading) -> bool:
        """IP addresses come in threes too, as do telephone numbers, all of one long length."""
        is_bare = reading.values.type.name == "int" and not reading.sign
        if (
            self.accept_codes
            or self.thousands
            or not is_bare
            or reading.thousands not in (" ", ".")
        ):
            return False
        if reading.thousands == ".":
            texts = to_arrow(*self.column).filter(to_arrow(*reading.values).is_valid())
            if pc.all(pc.match_substring_regex(texts, _IP_ADDRESS)).as_py():
                return True
        rows = (
            run(lib.wb_groups_reduce, end, 0, reading.values.handle, ffi.NULL, 1)
            for end in (lib.WB_MIN, lib.WB_MAX)
        )
        lengths = {len(str(value_at(reading.values, value_at(row, 0) or 0))) for row in rows}
        return (
            bool(reading.clues & lib.WB_SPELT_GROUPED)
            and len(lengths) == 1
            and min(lengths) >= _CODE_DIGITS
        )

    def numbers(self, kind: str | None = None) -> list[Reading]:
        """One reading for each decimal mark that fits, unless they give the same values."""
        marks = [self.decimal] if self.decimal else [m for m in _GROUP_MARKS if m != self.thousands]
        return _distinct([next(self._numbers_with(mark, kind), None) for mark in marks])

    def _dates_in(self, order: str) -> Reading | None:
        return next(filter(None, (self._attempt(kind, order=order) for kind in TIME_UNITS)), None)

    def dates(self) -> list[Reading]:
        """One reading for each order of day and month that fits, unless their values agree."""
        if self.date_order is not None:
            return _distinct([self._dates_in(self.date_order)])
        first = self._dates_in("dmy")
        if first and not first.clues & lib.WB_SPELT_ORDERED:
            return [first]
        return _distinct([first, self._dates_in("mdy")]) or _distinct([self._dates_in("ymd")])

    def read_as(self, kind: str) -> list[Reading]:
        """The readings as one type. Whole floats pass for integers; the caller converts them."""
        if kind == "bool":
            return self.booleans()
        return self.dates() if kind == "datetime" else self.numbers(kind)

    def infer(self) -> list[Reading]:
        """The readings as whichever type fits. The first value rules most of them out."""
        readings = self.booleans()
        if readings and readings[0].values.is_blank:
            return self.numbers("float") if _ONLY_GAPS.issuperset(readings[0].null_words) else []
        if not readings and re.search(r"\d", example := self.example):
            if len(re.findall(r"[^\W\d]", example)) <= 4:
                readings = self.numbers()
            if not readings and _DATE_LIKE.search(example):
                readings = self.dates()
        return readings


def time_type(kind: int, clues: int) -> DataType | None:
    """The type of a parsed column, if it holds times."""
    unit = TIME_UNITS.get(kind)
    return (
        DataType("datetime", unit, "UTC" if clues & lib.WB_SPELT_ZONED else None) if unit else None
    )


def _distinct(readings: Sequence[Reading | None]) -> list[Reading]:
    found = [reading for reading in readings if reading]
    if len(found) == 2:
        first, second = (reading.values.handle for reading in found)
        differing = run(lib.wb_column_compare, lib.WB_LESS | lib.WB_GREATER, first, second)
        if run(lib.wb_column_find_true, differing.handle).handle.length == 0:
            return found[:1]
    return found
