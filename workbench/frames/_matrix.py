"""From columns to the tensors that models take."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from workbench import _native as native
from workbench._native import lib
from workbench._wording import listing, quote
from workbench.errors import InvalidTypeError
from workbench.frames._column import Column, Columns
from workbench.ir import FLOAT32, FLOAT64, DType
from workbench.tensors import Storage, Tensor, tensor


class Feature(NamedTuple):
    """A column that is not text. Gaps are filled, then values clipped, centred and scaled."""

    column: Column
    fill: float = math.nan
    low: float = -math.inf
    high: float = math.inf
    center: float = 0.0
    scale: float = 1.0


def pack(features: Sequence[Feature], rows: int, dtype: DType = FLOAT32) -> Tensor:
    """A row-major matrix with a column for each feature."""
    matrix = Storage.zeros((rows, len(features)), dtype)
    fields = [(feature.column._handle, *feature[1:]) for feature in features]
    native.call(lib.wb_features_pack, fields, len(fields), matrix.handle)
    return Tensor(matrix)


def to_matrix(columns: Columns, rows: int, dtype: DTypeLike) -> Tensor:
    """See `Frame.to_tensor`."""
    if dtype not in (FLOAT32, FLOAT64):
        raise InvalidTypeError(f"dtype must be float32 or float64, not {quote(dtype)}")
    if others := [name for name, column in columns.items() if not column._type.is_numeric]:
        raise InvalidTypeError(f"a tensor holds numbers, so drop or encode {listing(others)} first")
    return pack([Feature(column) for column in columns.values()], rows, np.dtype(dtype))


def as_tensor(column: Column) -> Tensor:
    """A column of numbers as a vector: int64 for integers with no gaps, and otherwise float64."""
    if column.type == "int" and not column.missing:
        return tensor(column.to_numpy())
    return pack([Feature(column)], len(column), FLOAT64).reshape(len(column))
