"""Results are plain pandas objects, with a tag that tells `wb.plot` what they are."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Result = TypeVar("Result", pd.DataFrame, "pd.Series[Any]")

TAG = "workbench"


def tagged(result: Result, kind: str, title: str, *, approximate: Sequence[str] = ()) -> Result:
    """`result`, marked as one of the kinds that can be drawn, with any `approximate` columns."""
    if approximate:
        result.attrs["approximate"], title = list(approximate), f"{title} (approximate)"
    result.attrs[TAG] = {"kind": kind, "title": title}
    return result


def square(matrix: NDArray[Any], names: Sequence[str]) -> pd.DataFrame:
    """A matrix over columns."""
    return pd.DataFrame(matrix, index=list(names), columns=list(names), copy=False)


def empty_matrix(size: int) -> NDArray[np.float64]:
    """For a kernel to fill."""
    return np.empty((size, size))
