"""Between the C core's columns and Python, NumPy and pandas values."""

import datetime
import decimal
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import Handle, lib
from workbench.errors import InvalidTypeError
from workbench.frames._arrow import Imported, as_text, from_arrow, gather_rows, to_arrow
from workbench.frames._types import DataType, Originals

_CONVERSION_ERRORS = (pa.ArrowException, OverflowError, TypeError, ValueError)

_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}

# What pandas calls objects that Arrow converts without changing any of them.
_UNIFORM = {
    *("string", "integer", "floating", "mixed-integer-float", "integer-na", "boolean", "empty"),
    *("datetime", "datetime64", "timedelta", "timedelta64", "date"),
}


def is_sequence(value: Any) -> bool:
    """Whether `value` holds a column's values, as opposed to being one of them."""
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set)


def _without_gaps(values: Any) -> list[Any]:
    return [None if pd.api.types.is_scalar(value) and pd.isna(value) else value for value in values]


def _from_decimals(values: list[decimal.Decimal | None]) -> Imported:
    floats = [None if value is None else float(value) for value in values]
    if any(
        v is not None and decimal.Decimal(repr(f)) != v for v, f in zip(values, floats, strict=True)
    ):
        return as_text(values, "holds decimals with more digits than a float has")
    imported = from_arrow(pa.array(floats, pa.float64()), copy=False)
    origin = Originals(dict(zip(floats, values, strict=True)))
    return Imported(
        imported.handle, replace(imported.type, origin=origin), "holds decimals, so it became float"
    )


def _from_times(values: list[Any]) -> Imported:
    """Through pandas, which keeps nanoseconds, and refuses to mix zones where Arrow would not."""
    promoted = [
        datetime.datetime.combine(v, datetime.time()) if type(v) is datetime.date else v
        for v in values
    ]
    series = pd.Series([pd.NaT if value is None else value for value in promoted])
    if series.dtype == object:
        return as_text(values, "holds times in different zones")
    return from_arrow(pa.array(series), copy=False)


def _from_objects(values: Any) -> Imported:
    kind = pd.api.types.infer_dtype(values, skipna=True)
    if kind not in _UNIFORM:
        values = _without_gaps(values)
        kind = pd.api.types.infer_dtype(values, skipna=True)
    try:
        if kind == "decimal":
            return _from_decimals(values)
        is_days = kind == "date" and not any(isinstance(v, datetime.datetime) for v in values)
        if kind.startswith(("date", "timedelta")) and not is_days:
            return _from_times(_without_gaps(values))
        if kind in _UNIFORM:
            return from_arrow(pa.array(values, from_pandas=True), copy=False)
    except _CONVERSION_ERRORS:
        pass
    return as_text(_without_gaps(values), "holds values that no one column type can")


def _from_array(array: NDArray[Any], copy: bool) -> Imported:
    if array.dtype.kind in "OU" and not np.ma.isMaskedArray(array):
        return _from_objects(array.astype(object, copy=False))
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    try:
        # NaN is left for the C core to find, in the pass that it makes anyway.
        return from_arrow(pa.array(array, from_pandas=array.dtype.kind != "f"), copy=copy)
    except _CONVERSION_ERRORS:
        return _from_objects(array.tolist())


def _from_series(series: "pd.Series[Any]", copy: bool) -> Imported:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        imported = gather_rows(
            from_values(dtype.categories, copy=False), pa.array(codes, mask=codes < 0)
        )
    elif isinstance(dtype, np.dtype | pd.SparseDtype):
        imported = _from_array(series.to_numpy(), copy)
    else:
        try:
            array = pa.array(series)
        except _CONVERSION_ERRORS:
            array = None
        if array is None or isinstance(array.type, pa.BaseExtensionType):
            imported = as_text(_without_gaps(series), f"holds {dtype} values")
        else:
            imported = from_arrow(array, copy=copy)
    kept = imported.type.origin
    origin = replace(kept, dtype=dtype) if isinstance(kept, Originals) else dtype
    return imported._replace(type=replace(imported.type, origin=origin))


def from_values(values: Any, *, copy: bool) -> Imported:
    """A column of any sequence. With `copy`, later edits to the sequence cannot reach it."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return from_arrow(values, copy=False)
    if isinstance(values, pd.MultiIndex):
        values = values.to_flat_index()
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
    return _from_objects(list(values))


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


def _objects(values: Iterable[Any]) -> "pd.Series[Any]":
    return pd.Series(np.fromiter(values, dtype=object), dtype=object)


def to_series(handle: Handle, kind: DataType) -> "pd.Series[Any]":
    """See `Frame.to_pandas`. The result may share the column's memory, read-only."""
    array = to_arrow(handle, kind)
    dtype = kind.origin
    series: pd.Series[Any]
    if isinstance(dtype, Originals):
        series, dtype = _objects(map(dtype.objects.get, array.to_pylist())), dtype.dtype
    elif isinstance(dtype, np.dtype) and dtype.kind == "O":
        # Only dates come in as objects with a unit of seconds.
        series = _objects((array.cast(pa.date32()) if kind.unit == "s" else array).to_pylist())
    else:
        series = array.to_pandas(types_mapper=_NULLABLE.get if handle.missing else None)
    # A join or a shift may have made gaps, which NumPy's integers and booleans cannot hold.
    holds_gaps = not isinstance(dtype, np.dtype) or dtype.kind not in "iub"
    return series if dtype is None or (handle.missing and not holds_gaps) else series.astype(dtype)
