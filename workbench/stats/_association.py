"""How strongly columns of any type go together, and, apart from that, which share their gaps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import lib
from workbench.frames import Column, as_frame, handles
from workbench.stats._results import empty_matrix, square, tagged


def overlaps(masks: Sequence[Column]) -> NDArray[np.float64]:
    """For each pair of masks, the rows on which both are true."""
    counts = empty_matrix(len(masks))
    native.call(lib.wb_stats_overlaps, handles(masks), len(masks), native.pointer(counts))
    return counts


def association(table: Any) -> pd.DataFrame:
    """From 0 to 1, how strongly each pair of columns goes together, whatever their types.

    Each entry uses the rows on which both columns are present, so shared gaps are no association.
    Two columns of text or booleans get Cramér's V; one of them with a number or a time gets the
    correlation ratio; and two numbers or times get the size of Spearman's correlation. The first
    two are corrected for bias, so an identifier scores 0. A constant is NaN.

    Examples
    --------
    >>> wb.stats.association(wb.datasets.penguins()).loc["species", "island"].round(2)
    np.float64(0.66)
    """
    frame = as_frame(table)._require_columns("associate")
    columns = list(frame._columns.values())
    ordered = [index for index, column in enumerate(columns) if column.type not in ("text", "bool")]
    matrix, ranks = empty_matrix(len(columns)), empty_matrix(len(ordered))
    with native.showing_progress("Associating"):
        numbers = handles([columns[index] for index in ordered])
        native.call(lib.wb_stats_spearman, numbers, len(ordered), native.pointer(ranks))
        native.call(
            lib.wb_stats_association, handles(columns), len(columns), native.pointer(matrix)
        )
    matrix[np.ix_(ordered, ordered)] = abs(ranks)
    return tagged(square(matrix, frame.columns), "strength", "Association")


def missing_together(table: Any) -> pd.DataFrame:
    """For each two columns with gaps: of the rows that lack either, the share that lack both.

    Examples
    --------
    >>> wb.stats.missing_together({"a": [None, None, 1], "b": [None, 2, 3], "c": [1, 2, 3]})
         a    b
    a  1.0  0.5
    b  0.5  1.0
    """
    frame = as_frame(table)._require_columns("look for gaps in")
    names = [name for name in frame if frame[name].missing]
    both = overlaps([frame[name].is_missing() for name in names])
    each = both.diagonal()
    return tagged(
        square(both / (each[:, None] + each - both), names), "strength", "Missing together"
    )
