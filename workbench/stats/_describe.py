"""A summary of each column."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.frames import Column, as_column, as_frame, handles, new_handle, sequence, take
from workbench.stats._results import tagged

_COUNTS = ("count", "missing", "infinite", "distinct")
_FIGURES = (
    "mean",
    "std",
    "min",
    "q25",
    "median",
    "q75",
    "max",
    "skew",
    "kurtosis",
    "zeros",
    "outliers",
)
_LENGTHS = ("min_length", "mean_length", "max_length")


class Summary(NamedTuple):
    """A `wb_summary`. The figures of datetimes and durations count their ticks."""

    count: int  # type: ignore[assignment]
    missing: int
    infinite: int
    distinct: int
    zeros: int
    outliers: int
    isolated: int
    top_row: int
    top_count: int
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
    min_length: float
    mean_length: float
    max_length: float


def summarize(columns: Sequence[Column]) -> list[Summary]:
    """A summary of each column, in one call into C."""
    out = ffi.new("wb_summary[]", len(columns))
    with native.showing_progress("Describing"):
        native.call(lib.wb_stats_describe, handles(columns), len(columns), out)
    return [Summary(*(getattr(item, name) for name in Summary._fields)) for item in out]


def top_values(column: Column, limit: int) -> Column:
    """The most frequent values, most frequent first."""
    out = new_handle()
    native.call(lib.wb_stats_top_values, column._handle, limit, out)
    return Column._wrap(out, column._type)


def commonest(column: Column, summary: Summary) -> Any:
    """The value with the most rows, or None."""
    if summary.top_row < 0:
        return None
    top = take([column], sequence(summary.top_row, 1))[0]
    return top.to_pandas()[0] if column._type.is_temporal else top.to_list()[0]


def time_range(column: Column, summary: Summary) -> Column:
    """The least and the greatest of a column of times."""
    ticks = as_column([summary.lowest, summary.highest]).where([summary.count > 0] * 2)
    return Column._wrap(ticks._handle, replace(column._type, origin=None))


def tabulate(columns: Mapping[str, Column], summaries: Sequence[Summary]) -> pd.DataFrame:
    """The table that `describe` returns."""
    pairs = list(zip(columns.values(), summaries, strict=True))
    table: dict[str, Any] = {"type": [column.type for column, _ in pairs]}
    for name in _COUNTS:
        table[name] = [getattr(summary, name) for summary in summaries]
    for name in _FIGURES:
        table[name] = [
            float(getattr(s, name)) if c._type.is_numeric else math.nan for c, s in pairs
        ]
    table["top"] = pd.Series([commonest(*pair) for pair in pairs], dtype=object)
    for name in ("top_count", *_LENGTHS):
        table[name] = [getattr(summary, name) for summary in summaries]
    ranges = [
        time_range(c, s).to_pandas() if c._type.is_temporal and s.count else [None] * 2
        for c, s in pairs
    ]
    for end, name in enumerate(("earliest", "latest")):
        table[name] = pd.Series([times[end] for times in ranges], dtype=object)
    return tagged(pd.DataFrame(table).set_axis(list(columns)), "describe", "Columns")


def describe(table: Any) -> pd.DataFrame:
    """Exact statistics of every column, with pandas' definitions.

    Parameters
    ----------
    table
        A Frame, or anything that `wb.Frame` takes.

    Returns
    -------
    pandas.DataFrame
        A row per column, with:

        - ``type, count, missing, infinite, distinct``;
        - the floats ``mean, std, min, q25, median, q75, max, skew, kurtosis, zeros, outliers``,
          which leave out infinities, count booleans as 0 and 1, and are NaN for text and times;
          an outlier is more than 1.5 times the interquartile range outside it;
        - ``top, top_count``: the commonest value, the least on a tie, and its rows;
        - ``min_length, mean_length, max_length`` of text;
        - ``earliest, latest`` of datetimes and durations.

    Examples
    --------
    >>> wb.stats.describe({"x": [2, 4, None, 6]})[["type", "missing", "mean", "median"]]
      type  missing  mean  median
    x  int        1   4.0     4.0
    """
    frame = as_frame(table)._require_columns("describe")
    return tabulate(frame._columns, summarize(list(frame._columns.values())))
