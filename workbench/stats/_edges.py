"""Choosing a histogram's edges: round numbers, a bin per small integer, and no long empty tails."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from workbench._wording import figure
from workbench.frames import Column, DataType
from workbench.stats._summary import Summary, top_values

_MOST_BINS = 32
_MOST_UNIT_BINS = 60

_CALENDAR_UNITS = ("Y", "M", "D", "h", "m", "s", "ms", "us", "ns")
_FEWEST_CALENDAR_UNITS = 6


class Edges(NamedTuple):
    """Ascending edges as the column stores them, each with its label."""

    values: list[Any]
    labels: list[str]
    one_value_each: bool = False


def _body(summary: Summary) -> tuple[float, float]:
    """The range to draw. What lies outside it goes to an overflow bin."""
    spread = summary.q99 - summary.q01
    low = summary.q01 if summary.q01 - summary.min > spread / 2 else summary.min
    high = summary.q99 if summary.max - summary.q99 > spread / 2 else summary.max
    # In a short column one wild value drags the 1% quantiles with it, but not the quartiles.
    if (middle := summary.q75 - summary.q25) > 0:
        low = summary.q25 - 6 * middle if summary.q25 - low > 20 * middle else low
        high = summary.q75 + 6 * middle if high - summary.q75 > 20 * middle else high
    return (low, high) if low < high else (summary.min, summary.max)


def _round_edges(low: Fraction, high: Fraction, *, least_step: Fraction) -> list[Fraction]:
    """Multiples of 1, 2 or 5 times a power of ten, from at most `low` to above `high`."""
    rough = max((high - low) / _MOST_BINS, least_step)
    power = Fraction(10) ** math.floor(math.log10(rough.numerator) - math.log10(rough.denominator))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
    return [index * step for index in range(low // step, high // step + 2)]


def _integer_edges(low: int, high: int) -> list[int]:
    edges = _round_edges(Fraction(low), Fraction(high), least_step=Fraction(1))
    return [int(edge) for edge in edges if -(2**63) <= edge < 2**63]


def _integer_body(summary: Summary) -> tuple[int, int]:
    low, high = _body(summary)
    return (
        summary.lowest if low == summary.min else math.floor(low),
        summary.highest if high == summary.max else math.ceil(high),
    )


def _temporal_edges(kind: DataType, summary: Summary) -> Edges:
    """Whole years, months, days and so on: the largest unit of which the range spans several."""
    family = "datetime64" if kind.name == "datetime" else "timedelta64"
    own = f"{family}[{kind.unit}]"
    ends = np.array(_integer_body(summary)).astype(own)
    for unit in _CALENDAR_UNITS[0 if kind.name == "datetime" else 2 :]:
        low, high = ends.astype(f"{family}[{unit}]").astype(np.int64).tolist()
        if high - low >= _FEWEST_CALENDAR_UNITS or unit == kind.unit:
            break
    # NumPy counts years from 1970, and round years are counted from zero.
    origin = 1970 if unit == "Y" else 0
    steps = np.array(_integer_edges(low + origin, high + origin)) - origin
    moments = steps.astype(f"{family}[{unit}]")
    # An edge past the range of the column's unit wraps around, and is dropped.
    moments = moments[moments.astype(own).astype(moments.dtype) == moments]
    shown = moments.astype("datetime64[m]") if (kind.name, unit) == ("datetime", "h") else moments
    labels = [str(moment).replace("T", " ") for moment in shown]
    return Edges(moments.astype(own).astype(np.int64).tolist(), labels)


def label(value: float) -> str:
    """An edge in full."""
    return figure(int(value)) if abs(value) < 1e15 and value == int(value) else f"{value}"


def _is_small_and_whole(column: Column, summary: Summary) -> bool:
    if column.type == "int":
        return summary.highest - summary.lowest < _MOST_UNIT_BINS and summary.highest < 2**63 - 1
    if summary.max - summary.min >= _MOST_UNIT_BINS or summary.distinct > _MOST_UNIT_BINS + 2:
        return False
    values = top_values(column, summary.distinct)
    return abs(summary.max) < 2**52 and all(math.isinf(v) or v.is_integer() for v in values)


def choose_edges(column: Column, summary: Summary) -> Edges:
    """Edges for a column of numbers or times that has a finite value."""
    if column._type.is_temporal:
        return _temporal_edges(column._type, summary)
    if _is_small_and_whole(column, summary):
        is_int = column.type == "int"
        low, high = (summary.lowest, summary.highest) if is_int else (summary.min, summary.max)
        whole = range(int(low), int(high) + 2)
        return Edges([n if is_int else float(n) for n in whole], list(map(figure, whole)), True)
    if column.type == "int":
        integers = _integer_edges(*_integer_body(summary))
        return Edges(integers, list(map(figure, integers)))
    first, last = _body(summary)
    resolution = Fraction(math.ulp(max(abs(first), abs(last))))
    least_step = 4 * resolution if first < last else max(Fraction(abs(first)) / 10, resolution)
    # Going by the printed value keeps 0.3 from falling just short of the edge at three tenths.
    exact = _round_edges(Fraction(repr(first)), Fraction(repr(last)), least_step=least_step)
    floats = [float(edge) for edge in exact if abs(edge) <= Fraction(np.finfo(float).max)]
    return Edges(floats, list(map(label, floats)))
