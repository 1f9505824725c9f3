"""Correlation matrices, and how far each entry could be chance."""

import functools
import math
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench import _native as native
from workbench._arguments import one_of
from workbench._native import ffi, lib
from workbench.frames import Column, as_frame, handles
from workbench.scanning import as_scan, is_in_pieces
from workbench.stats._association import overlaps
from workbench.stats._pieces.pairs import correlate
from workbench.stats._results import empty_matrix, square, tagged

METHODS = ("pearson", "spearman", "kendall")

# Up to this many rows with no ties, Kendall's p-value is exact, as in SciPy.
_EXACT_KENDALL_ROWS = 33

Matrix = NDArray[np.float64]


class CorrelationTest(NamedTuple):
    """Three matrices over the same columns.

    Examples
    --------
    >>> test = wb.stats.correlation_test({"a": [1, 2, 3, 4], "b": [1, 3, 2, None]})
    >>> [round(float(matrix.loc["a", "b"]), 3) for matrix in test]
    [0.5, 3.0, 0.667]
    """

    coefficient: pd.DataFrame
    pairs: pd.DataFrame
    """The rows that each entry rests on."""
    p_value: pd.DataFrame
    """Two-sided, and not adjusted for there being many."""


class _Computed(NamedTuple):
    columns: dict[str, Column]
    coefficient: pd.DataFrame
    z: Matrix
    tied: NDArray[np.bool_]


def _compute(table: Any, method: str) -> _Computed:
    one_of("method", method, METHODS)
    frame = as_frame(table)._require_columns("correlate")
    numeric = {name: frame[name] for name in frame if frame[name]._type.is_numeric}
    matrix = empty_matrix(len(numeric))
    z = empty_matrix(len(numeric) * (method == "kendall"))
    tied = np.empty(z.shape, bool)
    arguments = [handles(list(numeric.values())), len(numeric), native.pointer(matrix)]
    if method == "kendall":
        arguments += [native.pointer(z), ffi.from_buffer("bool[]", tied)]
    with native.showing_progress("Correlating"):
        native.call(getattr(lib, f"wb_stats_{method}"), *arguments)
    title = f"{method.capitalize()} correlation"
    return _Computed(numeric, tagged(square(matrix, list(numeric)), "correlation", title), z, tied)


def correlation(table: Any, *, method: str = "pearson") -> pd.DataFrame:
    """The correlation of every pair of numeric and boolean columns, as `DataFrame.corr` gives it.

    Each entry uses the rows on which both of its columns are finite, and is NaN if either is
    constant there. Spearman ranks those rows alone, with ties averaged. Kendall's is tau-b.

    Parameters
    ----------
    table
        A Frame, anything that `wb.Frame` takes, a `wb.scan` or a Dask DataFrame. In pieces there is
        no Kendall, and ``attrs["approximate"]`` names the columns whose Spearman is not exact.
    method : {"pearson", "spearman", "kendall"}

    Examples
    --------
    >>> table = {"x": [1, 2, 2, None, 5, 9], "y": [3, 1, 4, 2, 4, None]}
    >>> wb.stats.correlation(table, method="spearman")
         x    y
    x  1.0  0.5
    y  0.5  1.0
    """
    if is_in_pieces(table):
        return correlate(as_scan(table), one_of("method", method, METHODS))
    return _compute(table, method).coefficient


@functools.cache
def _kendall_tails(rows: int) -> list[float]:
    """The share of all orders of `rows` items that have at most each number of inversions."""
    counts = [1]
    for size in range(2, rows + 1):
        counts = [sum(counts[max(0, k - size + 1) : k + 1]) for k in range(len(counts) + size - 1)]
    return [total / math.factorial(rows) for total in accumulate(counts)]


def _kendall_p_values(found: _Computed, pairs: Matrix) -> Matrix:
    from scipy import special

    p_values: Matrix = special.erfc(abs(found.z) / math.sqrt(2))
    sizes = abs(found.coefficient.to_numpy())
    is_exact = ~found.tied & (pairs <= _EXACT_KENDALL_ROWS) & ~np.isnan(found.z)
    for rows in np.unique(pairs[is_exact]).astype(int).tolist():
        chosen = is_exact & (pairs == rows)
        inversions = np.rint((1 - sizes[chosen]) * rows * (rows - 1) / 4).astype(int)
        p_values[chosen] = np.minimum(1, 2 * np.array(_kendall_tails(rows))[inversions])
    return p_values


def correlation_test(table: Any, *, method: str = "pearson") -> CorrelationTest:
    """As `correlation`, with the number of rows behind each entry and its p-value.

    The p-values are those of SciPy's ``pearsonr``, ``spearmanr`` and ``kendalltau``. For the first
    two they need three rows.

    Examples
    --------
    >>> test = wb.stats.correlation_test({"x": [1, 2, 3, 4, None], "y": [1, 3, 2, 4, 5]})
    >>> [round(float(matrix.loc["x", "y"]), 3) for matrix in test]
    [0.8, 4.0, 0.2]
    """
    from scipy import special

    found = _compute(table, method)
    finite = [(abs(c * 1.0) < math.inf) & ~c.is_missing() for c in found.columns.values()]
    pairs = overlaps(finite)
    if method == "kendall":
        p_values = _kendall_p_values(found, pairs)
    else:
        r = found.coefficient.to_numpy()
        p_values = special.betainc(
            np.where(pairs > 2, pairs / 2 - 1, np.nan), 0.5, (1 - r) * (1 + r)
        )
    names = list(found.columns)
    return CorrelationTest(
        found.coefficient, square(pairs.astype(np.int64), names), square(p_values, names)
    )
