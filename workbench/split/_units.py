"""Rows that have to stay on one side of a split: those of one group, or of one moment."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from workbench._native import ffi, lib
from workbench._wording import literal, quote
from workbench.errors import InvalidTypeError, WorkbenchError
from workbench.frames import Column, Frame, _kernels, as_column, factorize, locate, take
from workbench.frames._column import about
from workbench.frames._grouping import Groups

PERIODS = {
    "year": ("year",),
    "month": ("year", "month"),
    "day": ("year", "day_of_year"),
    "hour": ("year", "day_of_year", "hour"),
}
"""The parts of a datetime that tell one period from another."""

_MONTH_AND_YEAR = r"^\s*([A-Za-z]+[-/., ]+|(0?[1-9]|1[0-2])[-/])[12][0-9]{3}\s*$"
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)


class Units(NamedTuple):
    """Each row's unit, numbered in the order of the keys, and each unit's count of rows."""

    codes: Column
    sizes: Column

    @classmethod
    def of(cls, keys: Sequence[Column]) -> "Units":
        """A unit for each combination of the keys. Missing is a key like any other."""
        groups = Groups({str(position): key for position, key in enumerate(keys)})
        return cls(groups.positions(), groups.sizes())

    def even_shares(self, most: int) -> list[float]:
        """Of as many parts as there are units for, up to `most`."""
        count = min(most, len(self.sizes))
        return [1 / count] * count

    def deal(self, shares: Sequence[float], strata: Column | None, seed: int) -> Column:
        """Each row's part, when whole units go to parts at random."""
        kinds, codes = (None, None) if strata is None else factorize(self._rarest(strata))
        parts = _kernels.run(
            lib.wb_groups_deal,
            self.sizes._handle,
            ffi.NULL if codes is None else codes._handle,
            0 if kinds is None else len(kinds),
            list(shares),
            len(shares),
            seed,
        )
        return take([Column._of(parts)], self.codes)[0]

    def _rarest(self, strata: Column) -> Column:
        """The rarest class in each unit, which is the one that a part is likeliest to lack."""
        classes = Units.of([strata])
        (rarity,) = take([classes.sizes.rank(ties="first")], classes.codes)
        return Groups({"unit": self.codes}).reduce("", rarity, "min")

    def cut(self, shares: Sequence[float]) -> Column:
        """Each row's part, when the units are cut in order, as near to the shares as they allow.

        No part is empty, provided that there is a unit for each.
        """
        middles = self.sizes.cumulative() - self.sizes / 2
        parts, start, reached = self.codes * 0, 0, 0.0
        for position, share in enumerate(shares[:-1], start=1):
            reached += share * len(self.codes)
            latest = len(self.sizes) - (len(shares) - position)
            start = max(start + 1, min((middles < reached).sum(), latest))
            parts += self.codes >= start
        return parts


def _sorts_as_time(text: Column) -> bool:
    """Such as "2021-03" and "2021Q1": the year first, and everything in its place."""
    lengths = text.text.length()
    dated = text.text.contains(r"^[12]\d{3}", regex=True).sum()
    return bool(dated == len(text) - text.missing and lengths.min() == lengths.max())


def _month_numbers(text: Column) -> Column | None:
    """From English names, whole or cut to three letters, if all of the text is such."""
    spellings = as_column([*_MONTHS, *(month[:3] for month in _MONTHS if len(month) > 3)])
    numbers = as_column([*range(1, 13), *(n for n in range(1, 13) if len(_MONTHS[n - 1]) > 3)])
    found = locate(text.text.strip().text.lower(), spellings)
    return take([numbers], found)[0] if found.missing == text.missing else None


def _months_of_years(text: Column) -> Column | None:
    """Months since the year 0, if all of the text is such as "Apr 2020" or "4/2020"."""
    if text.text.contains(_MONTH_AND_YEAR, regex=True).sum() < len(text) - text.missing:
        return None
    month = text.text.replace(r"[-/., ]+\d{4}\s*$", "", regex=True).text.strip()
    year = text.text.replace(r"^\s*\w+[-/., ]+", "", regex=True).text.strip()
    is_numbered = month.text.contains(r"^\d", regex=True).min()
    number = month.cast("int") if is_numbered else _month_numbers(month)
    return None if number is None else year.cast("int") * 12 + number


def as_time(name: str, column: Column) -> Column:
    """A column whose order is the order in time. Text is read as numbers, dates or months."""
    if column.type != "text" or column._type.is_ordered or column.missing == len(column):
        return column
    if (months := _months_of_years(column)) is not None:
        return months
    for kind in ("float", "datetime"):
        try:
            return column.cast(kind)
        except WorkbenchError:
            continue
    if _sorts_as_time(column):
        return column
    if (months := _month_numbers(column)) is not None:
        return months
    (example,) = take([factorize(column)[0]], as_column([0]))[0]
    raise InvalidTypeError(
        f"column {quote(name)} holds text such as {quote(example)}, which has no order in time; "
        "make it a datetime, a number or an ordered categorical"
    )


def times(keys: Frame) -> list[Column]:
    """The columns of a time, most significant first."""
    return [as_time(name, keys[name]) for name in keys]


def periods(name: str, column: Column, per: str) -> list[Column]:
    """Keys that agree where datetimes fall in the same one of `PERIODS`."""
    with about(name):
        parts = column.cast("datetime").date if column.type == "text" else column.date
    return [getattr(parts, part)() for part in PERIODS[per]]


def from_moment(keys: Frame, moment: Sequence[Any]) -> Column:
    """Whether each row is at or after `moment`, which has a value for each of the first keys."""
    later: Any = True
    for name, column, value in reversed(list(zip(keys, times(keys), moment, strict=False))):
        with about(name):
            later = (column > value) | ((column == value) & later)
    assert isinstance(later, Column)
    return later


def spelled(columns: Sequence[str]) -> str:
    """The `columns` argument as code."""
    return literal(columns[0]) if len(columns) == 1 else f"[{', '.join(map(literal, columns))}]"
