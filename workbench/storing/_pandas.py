"""The forms of pandas' tables, indexes, dtypes and scalars."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype

from workbench.storing._arrays import require_array
from workbench.storing._forms import register


def _reduce_dtype(dtype: Any) -> dict[str, Any]:
    if isinstance(dtype, pd.CategoricalDtype):
        return {"categories": dtype.categories, "ordered": dtype.ordered}
    if isinstance(dtype, pd.DatetimeTZDtype):
        return {"unit": dtype.unit, "zone": dtype.tz}
    return {"name": str(dtype)}


def _restore_dtype(state: dict[str, Any]) -> Any:
    if "categories" in state:
        return pd.CategoricalDtype(_index(state["categories"]), state["ordered"])
    if "zone" in state:
        return pd.DatetimeTZDtype(state["unit"], state["zone"])
    # pandas 2 has no dtype of this name, and keeps text as objects.
    dtype = pd.api.types.pandas_dtype(str(state["name"]))
    return np.dtype(object) if dtype.kind == "U" else dtype


def _reduce_values(values: Any) -> dict[str, Any]:
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return {"dtype": dtype, "items": values.codes}
    if isinstance(dtype, pd.DatetimeTZDtype):
        return {"dtype": dtype, "items": values.tz_convert(None).to_numpy()}
    return {"dtype": dtype, "items": values.to_numpy(dtype=object, na_value=None)}


def _restore_values(state: dict[str, Any]) -> Any:
    dtype, items = state["dtype"], require_array(state["items"])
    if isinstance(dtype, pd.CategoricalDtype):
        return pd.Categorical.from_codes(items, dtype=dtype)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return pd.DatetimeIndex(items).tz_localize("UTC").tz_convert(dtype.tz).array
    return pd.array(items, dtype=dtype)


def _values(holder: Any) -> Any:
    return holder.to_numpy() if isinstance(holder.dtype, np.dtype) else holder.array


def _series(values: Any) -> "pd.Series[Any]":
    array = values if isinstance(values, ExtensionArray) else require_array(values)
    # Without the dtype, pandas would look for a better one than object.
    return pd.Series(array, dtype=array.dtype)


def _index(value: Any) -> Any:
    if value is not None and not isinstance(value, pd.Index):
        raise TypeError(f"expected an index, found {type(value).__name__}")
    return value


def _reduce_index(index: "pd.Index[Any]") -> dict[str, Any]:
    if isinstance(index, pd.RangeIndex):
        return {"range": range(index.start, index.stop, index.step), "name": index.name}
    if isinstance(index, pd.MultiIndex):
        return {"levels": [index.get_level_values(level) for level in range(index.nlevels)]}
    return {"values": _values(index), "name": index.name}


def _restore_index(state: dict[str, Any]) -> Any:
    if "range" in state:
        return pd.RangeIndex.from_range(state["range"], name=state["name"])
    if "levels" in state:
        return pd.MultiIndex.from_arrays([_index(level) for level in state["levels"]])
    values = _series(state["values"])
    return pd.Index(values, dtype=values.dtype, name=state["name"])


def _reduce_table(table: pd.DataFrame) -> dict[str, Any]:
    values = [_values(series) for _, series in table.items()]
    return {"index": table.index, "columns": table.columns, "values": values}


def _restore_table(state: dict[str, Any]) -> pd.DataFrame:
    index = _index(state["index"])
    columns = dict(enumerate(map(_series, state["values"])))
    table = pd.DataFrame(columns) if columns else pd.DataFrame(index=index)
    return table.set_axis(index).set_axis(_index(state["columns"]), axis="columns")


def _restore_series(state: dict[str, Any]) -> "pd.Series[Any]":
    series = _series(state["values"]).set_axis(_index(state["index"]))
    series.name = state["name"]
    return series


def _restore_time(state: list[Any]) -> Any:
    moment, zone = pd.Timestamp(state[0]), state[1]
    return moment if zone is None else moment.tz_localize("UTC").tz_convert(zone)


register("pandas.dtype", ExtensionDtype, _reduce_dtype, _restore_dtype, family=True)
register("pandas.array", ExtensionArray, _reduce_values, _restore_values, family=True)
register("pandas.Index", pd.Index, _reduce_index, _restore_index, family=True)
register("pandas.DataFrame", pd.DataFrame, _reduce_table, _restore_table)
register(
    "pandas.Series",
    pd.Series,
    lambda series: {"index": series.index, "name": series.name, "values": _values(series)},
    _restore_series,
)
register("pandas.NA", type(pd.NA), lambda _: None, lambda _: pd.NA)
register("pandas.NaT", type(pd.NaT), lambda _: None, lambda _: pd.NaT)
register("pandas.Timestamp", pd.Timestamp, lambda t: [t.to_datetime64(), t.tz], _restore_time)
register("pandas.Timedelta", pd.Timedelta, lambda span: span.to_timedelta64(), pd.Timedelta)
register(
    "pandas.Period",
    pd.Period,
    lambda period: [period.ordinal, period.freqstr],
    lambda parts: pd.Period(ordinal=parts[0], freq=parts[1]),
)
register(
    "pandas.Interval",
    pd.Interval,
    lambda interval: [interval.left, interval.right, interval.closed],
    lambda parts: pd.Interval(parts[0], parts[1], parts[2]),
)
