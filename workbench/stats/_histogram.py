"""Counts per bin, with the target's rate or mean in each."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench._wording import quote
from workbench.errors import InvalidValueError
from workbench.frames import Column, as_column, as_frame, factorize
from workbench.stats._describe import Summary, summarize, top_values
from workbench.stats._edges import Edges, choose_edges, label

_MOST_CATEGORIES = 9
_Z_95 = 1.959963984540054


class Outcome(NamedTuple):
    """A target as numbers that can be averaged."""

    values: Column
    is_rate: bool
    label: str
    overall: float


class Bin(NamedTuple):
    """One bar. `kind` is "value", "range", "below", "above", "other" or "missing"."""

    label: str
    kind: str
    low: Any
    high: Any
    rows: int
    target: float
    target_low: float
    target_high: float


class Histogram(NamedTuple):
    """A column's bins, and the labels of the two ends of its axis if it has one."""

    bins: list[Bin]
    ends: tuple[str, str] | None = None


def as_outcome(name: str, column: Column, summary: Summary) -> Outcome | None:
    """The mean of numbers, or the rate of the later of two values or of the commonest text."""
    if summary.count == summary.infinite or column._type.is_temporal:
        return None
    if column.type == "bool":
        return Outcome(column, True, f"{name} rate", summary.mean)
    if column.type != "text" and summary.distinct != 2:
        return Outcome(column, False, f"mean {name}", summary.mean)
    value = (factorize(column)[0] if summary.distinct == 2 else top_values(column, 1)).to_list()[-1]
    matches = column == value
    return Outcome(matches, True, f"rate of {name} = {value}", summarize([matches])[0].mean)


def _interval(totals: Handle, is_rate: bool) -> tuple[float, float]:
    """A 95% interval: Wilson's for a rate, and the normal one for a mean."""
    rows, mean = totals.target_rows, totals.target_mean
    if rows == 0:
        return math.nan, math.nan
    if not is_rate:
        reach = _Z_95 * totals.target_std / math.sqrt(rows)
        return mean - reach, mean + reach
    pull = _Z_95**2 / rows
    center = (mean + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * max(0, mean * (1 - mean)) + pull**2 / 4) / (1 + pull)
    return max(0, center - reach), min(1, center + reach)


def _count(
    column: Column,
    cuts: Column,
    places: Sequence[tuple[str, str, Any, Any]],
    outcome: Outcome | None,
) -> list[Bin]:
    """`places` describes each of the kernel's bins but the last. Empty catch-alls are dropped."""
    out = ffi.new("wb_bin[]", len(cuts) + 2)
    target = outcome.values._handle if outcome else ffi.NULL
    native.call(lib.wb_stats_histogram, column._handle, cuts._handle, target, out)
    is_rate = outcome is not None and outcome.is_rate
    bins = [
        Bin(*place, totals.rows, totals.target_mean, *_interval(totals, is_rate))
        for place, totals in zip([*places, ("missing", "missing", None, None)], out, strict=True)
    ]
    return [item for item in bins if item.rows or item.kind in ("value", "range")]


def _count_text(column: Column, summary: Summary, outcome: Outcome | None) -> Histogram:
    shown = top_values(column, _MOST_CATEGORIES - (summary.distinct > _MOST_CATEGORIES))
    other = (f"{summary.distinct - len(shown):,} others", "other", None, None)
    bins = _count(column, shown, [other, *((text, "value", text, text) for text in shown)], outcome)
    return Histogram(sorted(bins, key=lambda item: ("value", "other", "missing").index(item.kind)))


def _count_between(column: Column, edges: Edges, outcome: Outcome | None) -> Histogram:
    stored = np.array(edges.values, dtype=np.float64 if column.type == "float" else np.int64)
    cuts = Column._wrap(as_column(stored)._handle, column._type)
    values = cuts.to_pandas().tolist() if column._type.is_temporal else edges.values
    marks = list(zip(edges.labels, values, strict=True))
    if not marks:
        return Histogram(_count(column, cuts, [("infinite", "other", None, None)], outcome))
    inner = [
        (first, "value", low, low)
        if edges.one_value_each
        else (f"{first} to {last}", "range", low, high)
        for (first, low), (last, high) in pairwise(marks)
    ]
    below = (f"< {edges.labels[0]}", "below", None, values[0])
    above = (f"≥ {edges.labels[-1]}", "above", values[-1], None)
    bins = _count(column, cuts, [below, *inner, above], outcome)
    kinds = {item.kind for item in bins}
    first = below[0] if "below" in kinds else edges.labels[0]
    last = above[0] if "above" in kinds else edges.labels[-2 if edges.one_value_each else -1]
    return Histogram(bins, (first, last))


def count_bins(column: Column, summary: Summary, outcome: Outcome | None = None) -> Histogram:
    """The histogram that the views draw."""
    if column.type == "text":
        return _count_text(column, summary, outcome)
    if column.type == "bool":
        places = [(str(value), "value", value, value) for value in (False, True)]
        return Histogram(_count(column, as_column([True]), places, outcome))
    has_finite = summary.count > summary.infinite
    return _count_between(
        column, choose_edges(column, summary) if has_finite else Edges([], []), outcome
    )


def _given_edges(name: str, column: Column, edges: Sequence[float]) -> tuple[Column, Edges]:
    if column.type not in ("int", "float"):
        raise InvalidValueError(f"edges need numbers, but {quote(name)} is {column.type}")
    given = as_column(edges)
    values = given.to_list()
    if given.type not in ("int", "float") or given.missing or len(given) < 2:
        raise InvalidValueError(f"edges must be at least two numbers, not {edges!r}")
    if any(low >= high for low, high in pairwise(values)):
        raise InvalidValueError(f"edges must increase, but they are {values}")
    exact = column.type == given.type
    return column if exact else column * 1.0, Edges(values, list(map(label, values)))


def histogram(
    table: Any, column: str, *, target: str | None = None, edges: Sequence[float] | None = None
) -> pd.DataFrame:
    """Count a column's rows in bins. Every row is in exactly one.

    Small integer ranges and booleans get a bin per value. Text gets its commonest values and a bin
    for the others. Other numbers get round edges, with long tails in overflow bins. Times get whole
    calendar units, in UTC if they have a zone.

    Parameters
    ----------
    table
        A Frame, or anything that `wb.Frame` takes.
    column : str
    target : str, optional
        A column whose mean, or rate, to give in each bin, with a 95% interval.
    edges : list of numbers, optional
        Your own edges. A bin includes its lower edge and not its upper one.

    Returns
    -------
    pandas.DataFrame
        A row per bin, by label: ``kind, low, high, count``, and with a target
        ``target, target_low, target_high``.

    Examples
    --------
    >>> wb.stats.histogram({"x": [1, 2, 2, None]}, "x")["count"].to_dict()
    {'1': 1, '2': 2, 'missing': 1}
    """
    frame = as_frame(table)._require_data("count")
    values = frame[column]
    outcome = (
        None if target is None else as_outcome(target, frame[target], *summarize([frame[target]]))
    )
    if edges is None:
        bins = count_bins(values, summarize([values])[0], outcome).bins
    else:
        bins = _count_between(*_given_edges(column, values, edges), outcome).bins
    counts = pd.DataFrame(bins, dtype=object).set_index("label").rename(columns={"rows": "count"})
    estimates = ["target", "target_low", "target_high"]
    counts = counts.astype({"count": int} | dict.fromkeys(estimates, float))
    return counts.drop(columns=estimates) if target is None else counts
