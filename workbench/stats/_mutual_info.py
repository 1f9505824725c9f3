"""How much each column says about a target."""

from collections.abc import Sequence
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
from workbench.stats._results import tagged

_MOST_DEFAULT_BINS = 64
_ROWS_PER_VALUE = 10


def _most_values(rows: int) -> int:
    """How many different values a column of numbers can have and still be taken for classes."""
    return max(2, min(_MOST_DEFAULT_BINS, rows // _ROWS_PER_VALUE))


def by_bins(
    columns: Sequence[Column], target: Column, *, corrected: bool, bins: int | None = None
) -> NDArray[np.float64]:
    """The binned estimate of each column."""
    rows = len(target) - target.missing
    scores = np.empty(len(columns))
    usual = max(2, min(_MOST_DEFAULT_BINS, round(rows ** (1 / 3))))
    native.call(
        lib.wb_stats_mutual_info,
        handles(columns),
        len(columns),
        target._handle,
        usual if bins is None else whole_number("bins", bins, least=2, most=1_000_000),
        _most_values(rows) if bins is None else 0,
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
        A Frame, or anything that `wb.Frame` takes.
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
    frame = as_frame(table)._require_data("rank")
    name = str(target)
    if frame[name]._operand.is_blank:
        raise InvalidValueError(f"the target {quote(name)} is missing on every row")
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
    ranking = pd.Series(scores, index=list(others), name="mutual_info")
    title = f"Mutual information with {name}, in nats"
    return tagged(ranking.sort_values(ascending=False, kind="stable"), "ranking", title)
