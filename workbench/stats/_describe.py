"""A summary of each column."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from workbench.frames import Column, as_column, as_frame, sequence, take
from workbench.scanning import as_scan, is_in_pieces
from workbench.stats._pieces.sketch import Sketches, sketch
from workbench.stats._results import tagged
from workbench.stats._summary import Summary, summarize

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


def _approximate(kind: str, summary: Summary) -> tuple[str, ...]:
    if not summary.rank_error:
        return ()
    ranks = ("q25", "median", "q75", "outliers") if kind in ("int", "float") else ()
    return ("distinct", *ranks, "top", "top_count")


def tabulate_sketches(sketches: Sketches) -> pd.DataFrame:
    """The table that `describe` returns for a scan."""
    summaries = [each.summary for each in sketches.values()]
    table = tabulate({name: each.counts.values for name, each in sketches.items()}, summaries)
    rough = map(_approximate, table["type"], summaries)
    table["approximate"] = pd.Series(list(rough), table.index, dtype=object)
    for name in ("rank_error", "distinct_error"):
        table[name] = [getattr(summary, name) for summary in summaries]
    return table


def describe(table: Any) -> pd.DataFrame:
    """Exact statistics of every column, with pandas' definitions.

    Parameters
    ----------
    table
        A Frame, anything that `wb.Frame` takes, a `wb.scan` or a Dask DataFrame.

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
        - ``earliest, latest`` of datetimes and durations;
        - for a table in pieces, ``approximate``: the names of the figures that come from sketches,
          with their ``rank_error`` and ``distinct_error`` as shares.

    Examples
    --------
    >>> wb.stats.describe({"x": [2, 4, None, 6]})[["type", "missing", "mean", "median"]]
      type  missing  mean  median
    x  int        1   4.0     4.0
    """
    if is_in_pieces(table):
        return tabulate_sketches(sketch(as_scan(table)))
    frame = as_frame(table)._require_columns("describe")
    return tabulate(frame._columns, summarize(list(frame._columns.values())))
