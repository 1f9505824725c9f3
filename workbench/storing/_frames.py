"""The forms of frames and columns. A column comes back through the same import as any other."""

from typing import Any

import numpy as np
import pyarrow as pa

from workbench.frames import Column, DataType, Frame, as_column
from workbench.frames._types import TICKS_PER_SECOND, Originals
from workbench.storing._arrays import require_array
from workbench.storing._classes import storable
from workbench.storing._forms import register

_ITEMS = {"bool": np.bool_, "float": np.float64, "text": np.int32}
_TYPES = {
    *((name, "") for name in ("bool", "int", "float", "text")),
    *((name, unit) for name in ("datetime", "duration") for unit in TICKS_PER_SECOND),
}


def _reduce_column(column: Column) -> dict[str, Any]:
    array = column._to_arrow()
    state: dict[str, Any] = {"type": column._type}
    if column.type == "text":
        # Coding afresh drops the levels that only other rows of the source table had.
        coded = array.dictionary_encode()
        array, (_, offsets, text) = coded.indices, coded.dictionary.buffers()
        state["offsets"] = np.frombuffer(offsets, np.int64, len(coded.dictionary) + 1)
        state["text"] = np.frombuffer(text or b"", np.uint8, state["offsets"][-1])
    elif column._type.is_temporal:
        array = array.view(pa.int64())
    if column.missing:
        state["missing"] = array.is_null().to_numpy(zero_copy_only=False)
        array = array.fill_null(pa.scalar(0).cast(array.type))
    return state | {"values": array.to_numpy(zero_copy_only=False)}


def _exactly(value: Any, dtype: Any) -> Any:
    return np.ascontiguousarray(require_array(value).astype(dtype, casting="no", copy=False))


def _restore_column(state: dict[str, Any]) -> Column:
    kind = state["type"]
    if not isinstance(kind, DataType):
        raise TypeError("a column needs a type")
    missing = _exactly(state["missing"], bool) if "missing" in state else None
    array = pa.array(_exactly(state["values"], _ITEMS.get(kind.name, np.int64)), mask=missing)
    if kind.name == "text":
        offsets, text = _exactly(state["offsets"], np.int64), _exactly(state["text"], np.uint8)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
        levels = pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)
        levels.validate(full=True)
        array = pa.DictionaryArray.from_arrays(array, levels)
    return Column._wrap(as_column(array)._handle, kind)


def _restore_type(state: dict[str, Any]) -> DataType:
    kind = DataType(**state)
    if (kind.name, kind.unit) not in _TYPES or not isinstance(kind.zone, str | None):
        raise ValueError(f"there is no such type as {kind}")
    return kind


def _restore_frame(state: dict[str, Any]) -> Frame:
    if not all(isinstance(column, Column) for column in state["columns"].values()):
        raise TypeError("a frame holds columns")
    columns = Frame(state["columns"])._columns
    return Frame._wrap(columns, list.copy(state["notes"]), dict(state["labels"]))


storable("frames.Originals")(Originals)
register("frames.DataType", DataType, lambda kind: dict(vars(kind)), _restore_type)
register("frames.Column", Column, _reduce_column, _restore_column)
register(
    "frames.Frame",
    Frame,
    lambda frame: {"columns": frame._columns, "notes": frame.notes, "labels": dict(frame._labels)},
    _restore_frame,
)
