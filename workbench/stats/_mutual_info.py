"""How much each column says about a target."""

from typing import Any

import numpy as np
import pandas as pd

from workbench import _native as native
from workbench._arguments import one_of, whole_number
from workbench._native import lib
from workbench._wording import quote
from workbench.errors import InvalidValueError
from workbench.frames import as_frame, handles

_MOST_DEFAULT_BINS = 64
_ROWS_PER_VALUE = 10


def mutual_info(
    table: Any,
    target: str,
    *,
    method: str = "binned",
    corrected: bool = True,
    bins: int | None = None,
) -> "pd.Series[float]":
    """Each other column's mutual information with `target`, in nats, largest first.

    Rows that lack a target are left out. Each text value is a bin, and so are a column's missing
    rows. Numbers and times are cut into bins of about equal count, with equal values kept together.

    Parameters
    ----------
    table
        A Frame, or anything that `wb.Frame` takes.
    target : str
        A column of any type.
    method : {"binned"}
    corrected : bool
        Subtract what the column would score by chance, which is its exact mean score over all
        shuffles of the target. Without this, identifiers and rare categories win.
    bins : int, optional
        The most bins to cut numbers into. By default the cube root of the rows, from 2 to 64;
        and up to 64 recurring values, which may be codes, each get their own.

    Examples
    --------
    >>> table = {"y": [0, 1] * 50, "copy": ["a", "b"] * 50, "id": [f"r{n}" for n in range(100)]}
    >>> wb.stats.mutual_info(table, "y").round(2).to_dict()
    {'copy': 0.69, 'id': 0.0}
    """
    one_of("method", method, ["binned"])
    frame = as_frame(table)._require_data("rank")
    outcome = frame[target]
    rows = len(outcome) - outcome.missing
    if rows == 0:
        raise InvalidValueError(f"the target {quote(target)} is missing on every row")
    most_values = 0
    if bins is None:
        most_values = min(_MOST_DEFAULT_BINS, rows // _ROWS_PER_VALUE)
        bins = max(2, min(_MOST_DEFAULT_BINS, round(rows ** (1 / 3))))
    others = frame.drop(target)
    scores = np.empty(others.shape[1])
    native.call(
        lib.wb_stats_mutual_info,
        handles([others[name] for name in others]),
        len(scores),
        outcome._handle,
        whole_number("bins", bins, least=2, most=1_000_000),
        most_values,
        bool(corrected),
        native.pointer(scores),
    )
    ranking = pd.Series(scores, index=others.columns, name="mutual_info")
    return ranking.sort_values(ascending=False, kind="stable")
