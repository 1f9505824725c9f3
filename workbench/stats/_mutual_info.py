"""How much each column says about a target."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench import _native as native
from workbench._arguments import one_of, whole_number
from workbench._native import lib
from workbench._wording import quote
from workbench.errors import InvalidValueError
from workbench.frames import Column, as_frame, handles
from workbench.scanning import Scan, as_scan, is_in_pieces
from workbench.stats._pieces.information import Contingency
from workbench.stats._pieces.sketch import sketch
from workbench.stats._results import tagged

_MOST_DEFAULT_BINS = 64
_ROWS_PER_VALUE = 10


def _most_values(rows: int) -> int:
    """How many different values a column of numbers can have and still be taken for classes."""
    return max(2, min(_MOST_DEFAULT_BINS, rows // _ROWS_PER_VALUE))


def bin_counts(rows: int, bins: int | None) -> tuple[int, int]:
    """How many bins to cut numbers into, and how many values may each have their own instead."""
    if bins is not None:
        return whole_number("bins", bins, least=2, most=1_000_000), 0
    return max(2, min(_MOST_DEFAULT_BINS, round(rows ** (1 / 3)))), _most_values(rows)


def as_ranking(
    scores: Mapping[str, float], target: str, approximate: Sequence[str] = ()
) -> "pd.Series[float]":
    """Largest first."""
    ranking = pd.Series(list(scores.values()), list(scores), float, name="mutual_info")
    ranking = ranking.sort_values(ascending=False, kind="stable")
    title = f"Mutual information with {target}, in nats"
    return tagged(ranking, "ranking", title, approximate=approximate)


def by_bins(
    columns: Sequence[Column], target: Column, *, corrected: bool, bins: int | None = None
) -> NDArray[np.float64]:
    """The binned estimate of each column."""
    rows = len(target) - target.missing
    scores = np.empty(len(columns))
    native.call(
        lib.wb_stats_mutual_info,
        handles(columns),
        len(columns),
        target._handle,
        *bin_counts(rows, bins),
        bool(corrected),
        native.pointer(scores),
    )
    return scores


def _by_neighbours(
    columns: Sequence[Column], target: Column, neighbours: int
) -> NDArray[np.float64]:
    """NaN where both sides are classes, which are counted instead."""
    scores = np.empty(len(columns))
    settings = (target._handle, neighbours, _most_values(len(target)), native.pointer(scores))
    native.call(lib.wb_stats_neighbour_info, handles(columns), len(columns), *settings)
    return scores


def _no_target(name: str) -> InvalidValueError:
    return InvalidValueError(f"the target {quote(name)} is missing on every row")


def _of_scan(scan: Scan, target: str, corrected: bool, bins: int | None) -> "pd.Series[float]":
    scan.select(target)
    sketches = sketch(scan)
    if not (rows := sketches[target].counts.total):
        raise _no_target(target)
    contingency = Contingency(sketches, target, *bin_counts(rows, bins))
    scores = contingency.scores(scan._fold(*contingency.job), corrected=corrected)
    return as_ranking(
        scores | dict.fromkeys(contingency.omitted, np.nan), target, contingency.approximate
    )


def mutual_info(
    table: Any,
    target: str,
    *,
    method: str = "binned",
    corrected: bool = True,
    bins: int | None = None,
    neighbours: int = 3,
) -> "pd.Series[float]":
    """Each other column's mutual information with `target`, in nats, largest first.

    Rows that lack a target are left out. Each text value is a class, and so are a column's missing
    rows. The result is deterministic, 0 for a constant, and never above the entropy of classes.

    Parameters
    ----------
    table
        A Frame, anything that `wb.Frame` takes, a `wb.scan` or a Dask DataFrame. In pieces there is
        no "knn", and ``attrs["approximate"]`` names the columns whose bins come from sketches.
        Text with more than 65,536 values gets NaN.
    target : str
        A column of any type.
    method : {"binned", "knn"}
        "binned" cuts numbers and times into bins of about equal count, with equal values together.
        "knn" is the estimator of Kraskov and others, or of Ross against classes, on ranks. It
        counts repeated values as such, and needs no correction for chance.
    corrected : bool
        Subtract what the column would score by chance, which is its exact mean score over all
        shuffles of the target. Without this, identifiers and rare categories win.
    bins : int, optional
        The most bins to cut numbers into. By default the cube root of the rows, from 2 to 64;
        and up to 64 recurring values, which may be codes, each get their own.
    neighbours : int
        For "knn". More give a steadier estimate with more bias.

    Examples
    --------
    >>> table = {"y": [0, 1] * 50, "copy": ["a", "b"] * 50, "id": [f"r{n}" for n in range(100)]}
    >>> wb.stats.mutual_info(table, "y").round(2).to_dict()
    {'copy': 0.69, 'id': 0.0}
    """
    one_of("method", method, ("binned", "knn"))
    whole_number("neighbours", neighbours, most=lib.WB_MAX_NEIGHBOURS)
    name = str(target)
    if is_in_pieces(table) and method == "binned":
        return _of_scan(as_scan(table), name, corrected, bins)
    frame = as_frame(table)._require_data("rank")
    if frame[name]._operand.is_blank:
        raise _no_target(name)
    if method == "knn":
        frame = frame.drop_missing(name)
    others = frame.drop(name)._columns
    with native.showing_progress("Ranking"):
        scores = np.full(len(others), np.nan)
        if method == "knn":
            scores = _by_neighbours(list(others.values()), frame[name], neighbours)
        counted = np.isnan(scores)
        rest = [column for column, chosen in zip(others.values(), counted, strict=True) if chosen]
        scores[counted] = by_bins(
            rest, frame[name], corrected=corrected, bins=bins if method == "binned" else None
        )
    return as_ranking(dict(zip(others, scores, strict=True)), name)
