"""Correlation matrices."""

from typing import Any

import numpy as np
import pandas as pd

from workbench import _native as native
from workbench._arguments import one_of
from workbench._native import lib
from workbench.frames import as_frame, handles

METHODS = {"pearson": lib.wb_stats_pearson, "spearman": lib.wb_stats_spearman}


def correlation(table: Any, *, method: str = "pearson") -> pd.DataFrame:
    """The correlation of every pair of numeric and boolean columns, as `DataFrame.corr` gives it.

    Each entry uses the rows on which both of its columns are finite, and is NaN if either is
    constant there. Spearman ranks those rows alone, and gives ties their average rank.

    Parameters
    ----------
    table
        A Frame, or anything that `wb.Frame` takes.
    method : {"pearson", "spearman"}

    Examples
    --------
    >>> table = {"x": [1, 2, 2, None, 5, 9], "y": [3, 1, 4, 2, 4, None]}
    >>> wb.stats.correlation(table, method="spearman")
         x    y
    x  1.0  0.5
    y  0.5  1.0
    """
    kernel = METHODS[one_of("method", method, METHODS)]
    frame = as_frame(table)._require_data("correlate")
    numeric = {name: frame[name] for name in frame if frame[name]._type.is_numeric}
    matrix = np.empty((len(numeric), len(numeric)))
    native.call(kernel, handles(list(numeric.values())), len(numeric), native.pointer(matrix))
    return pd.DataFrame(matrix, index=list(numeric), columns=list(numeric), copy=False)
