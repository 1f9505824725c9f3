"""Between the C core's columns and Python, NumPy and pandas values."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import Handle, lib
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames._arrow import Imported, as_text, from_arrow, gather_rows, to_arrow
from workbench.frames._types import DataType

_CONVERSION_ERRORS = (pa.ArrowException, OverflowError, TypeError, ValueError)

_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def is_sequence(value: Any) -> bool:
    """Whether `value` holds a column's values, as opposed to being one of them."""
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set)


def _from_objects(values: Any, copy: bool) -> Imported:
    # NaN in a float array is found by the C core, in the pass that it makes anyway.
    is_floats = isinstance(values, np.ndarray) and values.dtype.kind == "f"
    try:
        array = pa.array(values, from_pandas=not is_floats)
    except _CONVERSION_ERRORS:
        present = [None if pd.api.types.is_scalar(v) and pd.isna(v) else v for v in values]
        return as_text(present, "holds values that share no column type")
    if isinstance(array.type, pa.BaseExtensionType):
        return as_text([None if pd.isna(v) else v for v in values], f"holds {values.dtype} values")
    return from_arrow(array, copy=copy)


def _from_array(array: NDArray[Any], copy: bool) -> Imported:
    if array.ndim != 1:
        raise InvalidValueError(f"a column has one dimension, but this array has {array.ndim}")
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    return _from_objects(array, copy)


def _from_series(series: "pd.Series[Any]", copy: bool) -> Imported:
    dtype = series.dtype
    if isinstance(dtype, pd.SparseDtype):
        return _from_array(series.to_numpy(), copy)
    if isinstance(dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        imported = gather_rows(
            from_values(dtype.categories, copy=False), pa.array(codes, mask=codes < 0)
        )
        return imported._replace(
            type=replace(imported.type, origin=None if imported.change else dtype)
        )
    plain = isinstance(dtype, np.dtype) and dtype.kind in "fiub"
    imported = _from_array(series.to_numpy(), copy) if plain else _from_objects(series, copy)
    return (
        imported
        if imported.change
        else imported._replace(type=replace(imported.type, origin=dtype))
    )


def from_values(values: Any, *, copy: bool) -> Imported:
    """A column of any sequence. With `copy`, later edits to the sequence cannot reach it."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return from_arrow(values, copy=False)
    if isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return _from_series(pd.Series(values, copy=False), copy)
    if not is_sequence(values) or len(getattr(values, "shape", (0,))) != 1:
        shape = f" of shape {values.shape}" if hasattr(values, "shape") else ""
        found = type(values).__name__ + shape
        raise InvalidTypeError(f"a column needs a one-dimensional sequence of values, not {found}")
    if isinstance(values, np.ndarray):
        return _from_array(values, copy)
    if hasattr(values, "__arrow_c_stream__"):
        return from_arrow(pa.chunked_array(values), copy=False)
    return _from_objects(list(values), copy=False)


def to_numpy(handle: Handle, kind: DataType) -> NDArray[Any]:
    """See `Column.to_numpy`."""
    if kind.name in ("int", "float") and not handle.missing:
        dtype = np.dtype(np.float64 if handle.storage == lib.WB_FLOAT else np.int64)
        return native.as_numpy(handle, native.address(handle.values), dtype, (handle.length,))
    array = to_arrow(handle, kind)
    if kind.is_numeric and handle.missing:
        try:
            array = array.cast(pa.float64())
        except pa.ArrowInvalid:
            return np.array(array.to_pylist(), dtype=object)
    values: NDArray[Any] = array.to_numpy(zero_copy_only=False)
    return values


def to_series(handle: Handle, kind: DataType) -> "pd.Series[Any]":
    """See `Frame.to_pandas`. The result may share the column's memory, read-only."""
    mapper = _NULLABLE.get if handle.missing else None
    series: pd.Series[Any] = to_arrow(handle, kind).to_pandas(types_mapper=mapper)
    if kind.origin is None or (kind.origin == np.dtype(object) and kind.name != "text"):
        return series
    return series.astype(kind.origin)
