"""A summary of each column."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.frames import Column, as_frame, handles, new_handle

_COUNTS = ("count", "missing", "infinite", "distinct")
_FIGURES = ("mean", "std", "min", "q25", "median", "q75", "max", "skew", "kurtosis")


class Summary(NamedTuple):
    """A `wb_summary`. The figures of datetimes and durations count their ticks."""

    count: int  # type: ignore[assignment]
    missing: int
    infinite: int
    distinct: int
    lowest: int
    highest: int
    mean: float
    std: float
    min: float
    q01: float
    q25: float
    median: float
    q75: float
    q99: float
    max: float
    skew: float
    kurtosis: float


def summarize(columns: Sequence[Column]) -> list[Summary]:
    """A summary of each column, in one call into C."""
    out = ffi.new("wb_summary[]", len(columns))
    native.call(lib.wb_stats_describe, handles(columns), len(columns), out)
    return [Summary(*(getattr(item, name) for name in Summary._fields)) for item in out]


def top_values(column: Column, limit: int) -> Column:
    """The most frequent values, most frequent first."""
    out = new_handle()
    native.call(lib.wb_stats_top_values, column._handle, limit, out)
    return Column._wrap(out, column._type)


def tabulate(columns: Mapping[str, Column], summaries: Sequence[Summary]) -> pd.DataFrame:
    """The table that `describe` returns."""
    pairs = list(zip(columns.values(), summaries, strict=True))
    table: dict[str, list[Any]] = {"type": [column.type for column, _ in pairs]}
    for name in _COUNTS:
        table[name] = [getattr(summary, name) for summary in summaries]
    for name in _FIGURES:
        table[name] = [getattr(s, name) if c._type.is_numeric else math.nan for c, s in pairs]
    return pd.DataFrame(table, index=list(columns))


def describe(table: Any) -> pd.DataFrame:
    """Exact statistics of every column, with pandas' definitions.

    Parameters
    ----------
    table
        A Frame, or anything that `wb.Frame` takes.

    Returns
    -------
    pandas.DataFrame
        A row per column: ``type, count, missing, infinite, distinct``, then the floats ``mean, std,
        min, q25, median, q75, max, skew, kurtosis``. Those leave out infinities, count booleans as
        0 and 1, and are NaN for text and times.

    Examples
    --------
    >>> wb.stats.describe({"x": [2, 4, None, 6]})[["type", "missing", "mean", "median"]]
      type  missing  mean  median
    x  int        1   4.0     4.0
    """
    frame = as_frame(table)._require_data("describe")
    return tabulate(frame._columns, summarize(list(frame._columns.values())))
