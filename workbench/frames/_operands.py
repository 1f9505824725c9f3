"""Which types an operator accepts, and the type of its result."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench._native import Handle, lib
from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames._arrow import from_arrow
from workbench.frames._kernels import Operand, run
from workbench.frames._types import TICKS_PER_SECOND, DataType
from workbench.frames._values import from_values

Prepared = tuple[Handle, Handle, DataType | None]
"""Both operands as C needs them, and the result's type unless its storage says it all."""

Rule = Callable[[str, Operand, Operand], Prepared]

_TEMPORAL_RESULTS = {
    ("datetime", "-", "datetime"): "duration",
    ("datetime", "+", "duration"): "datetime",
    ("datetime", "-", "duration"): "datetime",
    ("duration", "+", "datetime"): "datetime",
    ("duration", "+", "duration"): "duration",
    ("duration", "-", "duration"): "duration",
    ("duration", "%", "duration"): "duration",
    ("duration", "/", "duration"): "float",
    ("duration", "//", "duration"): "int",
    ("duration", "*", "int"): "duration",
    ("int", "*", "duration"): "duration",
    ("duration", "//", "int"): "duration",
}


def _parse_duration(text: str) -> pd.Timedelta:
    try:
        return pd.Timedelta(text)
    except pd.errors.OutOfBoundsTimedelta:
        # pandas reads through nanoseconds, so it cannot read back what it writes past 292 years.
        days, _, clock = text.partition(" days")
        return pd.Timedelta(np.timedelta64(int(days), "D")) + pd.Timedelta(clock or "0s")


def _parse_time(text: str, kind: DataType) -> Any:
    try:
        if kind.name == "duration":
            return _parse_duration(text)
        moment = pd.Timestamp(text)
        if kind.zone and moment.year < 1:
            raise ValueError("pandas has no zones before the year 1")
        return moment.tz_localize(kind.zone) if moment.tz is None else moment
    except (ValueError, OverflowError):
        raise InvalidValueError(f"{quote(text)} is not a {kind.name}") from None


def scalar(value: Any, *, beside: DataType | None = None) -> Operand:
    """One value. Next to a time, text is read as a time; next to anything, None takes its type."""
    if beside and pd.api.types.is_scalar(value) and pd.isna(value):
        storage = {"text": pa.string(), "bool": pa.bool_(), "float": pa.float64()}
        gap = from_arrow(pa.nulls(1, storage.get(beside.name, pa.int64())), copy=False)
        return Operand(gap.handle, beside)
    if beside and beside.is_temporal and isinstance(value, str):
        value = _parse_time(value, beside)
    elif beside and type(value) is int and not -(2**63) <= value < 2**63:
        value = float(value)
    if isinstance(value, np.ndarray):
        value = value[()]
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = pd.Timestamp(value) if isinstance(value, np.datetime64) else pd.Timedelta(value)
    imported = from_values([value], copy=False)
    if imported.change and imported.type.name == "text":
        raise InvalidTypeError(f"a column cannot hold {quote(value)}")
    return Operand(imported.handle, imported.type)


def in_unit(operand: Operand, unit: str) -> Handle:
    """A time's ticks in another unit, rounded down. Other operands pass through."""
    if operand.type.unit in ("", unit):
        return operand.handle
    old, new = TICKS_PER_SECOND[operand.type.unit], TICKS_PER_SECOND[unit]
    code, factor = (lib.WB_MULTIPLY, new // old) if new > old else (lib.WB_FLOOR_DIVIDE, old // new)
    return run(lib.wb_column_calculate, code, operand.handle, scalar(factor).handle).handle


def _in_finer_unit(left: Operand, right: Operand) -> tuple[Handle, Handle, str]:
    if left.type.name == right.type.name and (left.type.zone is None) != (right.type.zone is None):
        raise InvalidTypeError("cannot mix times that have a zone with times that have none")
    unit = max(left.type.unit, right.type.unit, key=lambda name: TICKS_PER_SECOND.get(name, 0))
    return in_unit(left, unit), in_unit(right, unit), unit


def _undefined(symbol: str, left: Operand, right: Operand) -> InvalidTypeError:
    return InvalidTypeError(f"{left.type.name} {symbol} {right.type.name} is not defined")


def for_arithmetic(symbol: str, left: Operand, right: Operand) -> Prepared:
    """Numbers with numbers, and the sums and differences of times that make sense."""
    if left.type.is_numeric and right.type.is_numeric:
        return left.handle, right.handle, None
    name = _TEMPORAL_RESULTS.get((left.type.name, symbol, right.type.name))
    if name is None:
        raise _undefined(symbol, left, right)
    first, second, unit = _in_finer_unit(left, right)
    zone = (left.type.zone or right.type.zone) if name == "datetime" else None
    return first, second, None if name in ("int", "float") else DataType(name, unit, zone)


def for_comparison(symbol: str, left: Operand, right: Operand) -> Prepared:
    """Numbers with numbers, and anything else with its own type."""
    if left.type.name != right.type.name and not (left.type.is_numeric and right.type.is_numeric):
        raise _undefined(symbol, left, right)
    first, second, _ = _in_finer_unit(left, right)
    return first, second, None


def for_logic(symbol: str, left: Operand, right: Operand) -> Prepared:
    """Booleans only."""
    if not left.type.name == right.type.name == "bool":
        raise InvalidTypeError(
            f"{_undefined(symbol, left, right)}; put each comparison in parentheses"
        )
    return left.handle, right.handle, None
