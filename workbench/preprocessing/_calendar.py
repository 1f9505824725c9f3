"""Datetimes as numbers: their parts, and those that recur as points on a circle."""

import functools
import math
import re
from collections.abc import Sequence
from contextlib import suppress

from workbench.errors import InvalidValueError
from workbench.frames import Column, as_column, take
from workbench.frames._types import TICKS_PER_SECOND

PERIODS = {
    "quarter": 4,
    "month": 12,
    "week": 53,
    "day_of_year": 366,
    "day": 31,
    "weekday": 7,
    "hour": 24,
    "minute": 60,
    "second": 60,
}
PARTS = ("timestamp", "year", *PERIODS)

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def with_dates_read(column: Column) -> Column:
    """Text that is all ISO 8601 dates, as `pandas.read_csv` leaves them, as datetimes."""
    if column.type == "text" and _ISO_DATE.match(column._reduce("first") or ""):
        with suppress(InvalidValueError):
            return column.cast("datetime")
    return column


def in_seconds(column: Column) -> Column:
    """Durations, or datetimes since 1970."""
    return Column._wrap(column._handle) / TICKS_PER_SECOND[column._type.unit]


@functools.cache
def _circle(period: int) -> list[Column]:
    """Rounded, so that half a turn has a sine of zero, and all systems give the same bits."""
    angles = [math.tau * step / period for step in range(period + 1)]
    return [as_column([round(f(a), 14) + 0.0 for a in angles]) for f in (math.sin, math.cos)]


def part_columns(column: Column, parts: Sequence[str], *, cyclical: bool) -> list[Column]:
    """A column for each part or, if `cyclical` and the part recurs, its sine and cosine."""
    calendar = column.date
    columns: list[Column] = []
    for part in parts:
        values = in_seconds(column) if part == "timestamp" else getattr(calendar, part)()
        columns += (
            take(_circle(PERIODS[part]), values) if cyclical and part in PERIODS else [values]
        )
    return columns


def part_names(label: str, parts: Sequence[str], *, cyclical: bool) -> list[str]:
    """The names of `part_columns`."""
    return [
        f"{label}_{part}{ending}"
        for part in parts
        for ending in (("_sin", "_cos") if cyclical and part in PERIODS else ("",))
    ]
