"""Cutting a column of floats into bins, and intervals for what the bins hold."""

from collections.abc import Iterable, Sequence

import numpy as np

from workbench._native import lib
from workbench.frames import Column, as_column
from workbench.frames._kernels import run, value_at
from workbench.frames._reducing import reduce

Z_95 = 1.959963984540054


def quantiles(column: Column, shares: Iterable[float]) -> list[float]:
    """Interpolated, as NumPy's are."""
    return [value_at(reduce("quantile", column._operand, share=share), 0) for share in shares]


def bin_by(column: Column, edges: Column) -> Column:
    """For each row, how many of the ascending edges, stored as it is, are at or below it."""
    return Column._of(run(lib.wb_column_bin, column._handle, edges._handle))


def bin_floats(column: Column, edges: Sequence[float]) -> Column:
    """The same for floats. Edges that repeat count once."""
    return bin_by(column, as_column(np.unique(np.array(edges, dtype=np.float64))))


def wilson(shares: Column, rows: Column) -> tuple[Column, Column]:
    """Wilson's 95% interval for each share of so many rows."""
    pull = Z_95**2 / rows
    middle = (shares + pull / 2) / (1 + pull)
    reach = (pull * shares * (1 - shares) + pull**2 / 4) ** 0.5 / (1 + pull)
    return (middle - reach).clip(0.0, shares), (middle + reach).clip(shares, 1.0)
