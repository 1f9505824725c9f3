"""The forms of Python's own values that JSON lacks."""

import collections
import datetime
import decimal
import fractions
import pathlib
import uuid
import zoneinfo
from typing import Any

import numpy as np

from workbench.storing._forms import register, register_constants

# Classes that stand for a dtype in a parameter, as in ``dtype=float``.
_DTYPE_CLASSES = {
    **{kind.__name__: kind for kind in (bool, int, float, str, object)},
    **{f"numpy.{kind.__name__}": kind for kind in np.sctypeDict.values()},
}


def _pairs(mapping: dict[Any, Any]) -> list[list[Any]]:
    return [list(pair) for pair in mapping.items()]


def _members(values: set[Any] | frozenset[Any]) -> list[Any]:
    """In an order that does not depend on the process's hash seed."""
    return sorted(values, key=repr)


def _bounds(span: range | slice) -> list[Any]:
    return [span.start, span.stop, span.step]


def _clock(value: datetime.datetime | datetime.time) -> list[Any]:
    return [value.replace(tzinfo=None).isoformat(), value.tzinfo, value.fold]


register("python.int", int, hex, lambda digits: int(digits, 16))
register("python.float", float, repr, float)
register("python.complex", complex, repr, complex)
register("python.Decimal", decimal.Decimal, str, decimal.Decimal)
register("python.UUID", uuid.UUID, str, uuid.UUID)
register("python.Path", pathlib.PosixPath, str, pathlib.Path)
register("python.bytes", bytes, bytes.hex, bytes.fromhex)
register_constants("python.type", type, _DTYPE_CLASSES)
register(
    "python.Fraction",
    fractions.Fraction,
    lambda value: [value.numerator, value.denominator],
    lambda parts: fractions.Fraction(parts[0], parts[1]),
)

register("python.tuple", tuple, list, lambda items: tuple(list.copy(items)))
register("python.set", set, _members, lambda items: set(list.copy(items)))
register("python.frozenset", frozenset, _members, lambda items: frozenset(list.copy(items)))
register("python.dict", dict, _pairs, dict)
register("python.OrderedDict", collections.OrderedDict, _pairs, collections.OrderedDict)
register("python.range", range, _bounds, lambda bounds: range(*bounds[:3]))
register("python.slice", slice, _bounds, lambda bounds: slice(*bounds[:3]))

register("python.date", datetime.date, datetime.date.isoformat, datetime.date.fromisoformat)
register(
    "python.datetime",
    datetime.datetime,
    _clock,
    lambda parts: datetime.datetime.fromisoformat(parts[0]).replace(tzinfo=parts[1], fold=parts[2]),
)
register(
    "python.time",
    datetime.time,
    _clock,
    lambda parts: datetime.time.fromisoformat(parts[0]).replace(tzinfo=parts[1], fold=parts[2]),
)
register(
    "python.timedelta",
    datetime.timedelta,
    lambda value: [value.days, value.seconds, value.microseconds],
    lambda parts: datetime.timedelta(*parts[:3]),
)
register("python.timezone", datetime.timezone, lambda zone: zone.utcoffset(None), datetime.timezone)
register(
    "python.ZoneInfo", zoneinfo.ZoneInfo, lambda zone: zone.key or NotImplemented, zoneinfo.ZoneInfo
)
