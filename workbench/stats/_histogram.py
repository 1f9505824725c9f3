"""Counts per bin, with the target's rate or mean in each."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.frames import Column, Frame, as_frame, locate
from workbench.frames._kernels import run
from workbench.scanning import Scan, as_scan, is_in_pieces
from workbench.stats._binning import Binning, choose_binning, given_binning
from workbench.stats._outcomes import Outcome, as_outcome
from workbench.stats._pieces.bins import Totals, as_bins, binning_of, counting, goal_of
from workbench.stats._pieces.sketch import sketch
from workbench.stats._results import tagged
from workbench.stats._summary import summarize

_Z_95 = 1.959963984540054


class Bin(NamedTuple):
    """A `Place`, with its rows and the target's mean and interval among them."""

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


def count_bins(column: Column, binning: Binning, outcome: Outcome | None = None) -> Histogram:
    """The histogram that the views draw. Overflow and missing bins appear only with rows."""
    out = ffi.new("wb_bin[]", len(binning.places))
    target = outcome.values._handle if outcome else ffi.NULL
    native.call(lib.wb_stats_histogram, column._handle, binning.cuts._handle, target, out)
    shown = binning.shown(lambda index: out[index].rows)
    return as_histogram(binning, out, shown, outcome)


def as_histogram(
    binning: Binning, out: Handle, shown: Sequence[int], outcome: Outcome | None
) -> Histogram:
    """Some of the `wb_bin`s that a kernel filled."""
    is_rate = outcome is not None and outcome.is_rate
    bins = [
        Bin(
            *binning.places[index],
            out[index].rows,
            out[index].target_mean,
            *_interval(out[index], is_rate),
        )
        for index in shown
    ]
    return Histogram(bins, binning.ends({item.kind for item in bins}))


def _bin_column(name: str, column: Column, edges: Sequence[float] | None) -> tuple[Column, Binning]:
    if edges is None:
        return column, choose_binning(column, summarize([column])[0])
    return given_binning(name, column, edges)


def from_totals(binning: Binning, totals: Totals, outcome: Outcome | None) -> Histogram:
    """As `count_bins`, from the merged bins of a scan's pieces."""
    out = as_bins(totals)
    return as_histogram(binning, out, binning.shown(lambda index: out[index].rows), outcome)


def _of_frame(
    frame: Frame, name: str, target: str | None, edges: Sequence[float] | None
) -> tuple[Histogram, Outcome | None]:
    outcome = (
        None if target is None else as_outcome(target, frame[target], *summarize([frame[target]]))
    )
    return count_bins(*_bin_column(name, frame[name], edges), outcome), outcome


def _of_scan(
    scan: Scan, name: str, target: str | None, edges: Sequence[float] | None
) -> tuple[Histogram, Outcome | None]:
    scan = scan.select(dict.fromkeys([name] if target is None else [name, target]))
    sketches = sketch(scan)
    goal, outcome = (None, None) if target is None else goal_of(target, sketches[target])
    values = sketches[name].counts.values
    binning = binning_of(sketches[name]) if edges is None else given_binning(name, values, edges)[1]
    return from_totals(binning, scan._fold(*counting(name, binning, goal)), outcome), outcome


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
        A Frame, anything that `wb.Frame` takes, a `wb.scan` or a Dask DataFrame.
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
    if is_in_pieces(table):
        (bins, _), outcome = _of_scan(as_scan(table), column, target, edges)
    else:
        (bins, _), outcome = _of_frame(as_frame(table), column, target, edges)
    counts = pd.DataFrame(bins, columns=list(Bin._fields), dtype=object).set_index("label")
    estimates = ["target", "target_low", "target_high"]
    counts = counts.rename(columns={"rows": "count"}).astype(
        {"count": int} | dict.fromkeys(estimates, float)
    )
    title = str(column) + (f", with the {outcome.label}" if outcome else "")
    return tagged(counts.drop(columns=estimates) if target is None else counts, "histogram", title)


def _places_of_rows(column: Column, binning: Binning) -> Column:
    if column.type == "text":
        found = (locate(column, binning.cuts) + 1).fill_missing(0)
    else:
        found = Column._of(run(lib.wb_column_bin, column._handle, binning.cuts._handle))
    return found.where(~column.is_missing(), len(binning.places) - 1)


def histogram2d(
    table: Any,
    x: str,
    y: str,
    *,
    x_edges: Sequence[float] | None = None,
    y_edges: Sequence[float] | None = None,
) -> pd.DataFrame:
    """Count the rows in each pair of bins of two columns of any type, binned as in `histogram`.

    Returns
    -------
    pandas.DataFrame
        A row for each bin of `y`, and a column for each bin of `x`.

    Examples
    --------
    >>> wb.stats.histogram2d({"x": [1, 1, 2], "y": ["a", "b", "b"]}, "x", "y")
    x  1  2
    y
    b  1  1
    a  1  0
    """
    frame = as_frame(table)
    (left, across), (right, down) = (
        _bin_column(x, frame[x], x_edges),
        _bin_column(y, frame[y], y_edges),
    )
    width, height = len(across.places), len(down.places)
    cells = _places_of_rows(right, down) * width + _places_of_rows(left, across)
    counts = run(
        lib.wb_groups_reduce, lib.WB_COUNT, 0, cells._handle, cells._handle, width * height
    )
    grid = Column._of(counts).to_numpy().reshape(height, width)
    rows, columns = down.shown(lambda i: grid[i].any()), across.shown(lambda i: grid[:, i].any())
    result = pd.DataFrame(
        grid[rows][:, columns],
        index=pd.Index([down.places[index].label for index in rows], name=str(y)),
        columns=pd.Index([across.places[index].label for index in columns], name=str(x)),
    )
    return tagged(result, "histogram2d", f"{y} against {x}")
