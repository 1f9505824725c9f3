"""Between the C core's columns and pyarrow's arrays, which share a layout."""

from typing import Any, NamedTuple

import pyarrow as pa

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.frames._types import BOOL, FLOAT, INT, TEXT, DataType, Originals, new_handle

NO_BITS = (ffi.NULL, 0)


class Imported(NamedTuple):
    """A new column, and what had to be changed to hold it."""

    handle: Handle
    type: DataType
    change: str | None = None


def _bits(buffer: Any, offset: int) -> tuple[Handle, int]:
    return NO_BITS if buffer is None else (ffi.cast("uint8_t *", buffer.address), offset)


def _import_numbers(array: Any, storage: int, copy: bool) -> Handle:
    validity, values = array.buffers()
    start = values.address + 8 * array.offset if len(array) else 0
    buffer = native.borrow(array, start, 8 * len(array))
    out = new_handle()
    bits = _bits(validity, array.offset)
    native.call(
        lib.wb_column_from_numbers, storage, len(array), buffer, bits, copy or not start, out
    )
    return out


def _import_booleans(array: Any) -> Handle:
    validity, values = (_bits(buffer, array.offset) for buffer in array.buffers())
    out = new_handle()
    native.call(lib.wb_column_from_bits, len(array), values, validity, out)
    return out


def _import_strings(array: Any) -> Handle:
    array = array.cast(pa.large_string())
    validity, offsets, text = array.buffers()
    out = new_handle()
    native.call(
        lib.wb_column_from_strings,
        len(array),
        ffi.cast("int64_t *", offsets.address + 8 * array.offset if len(array) else 0),
        ffi.cast("char *", 0 if text is None else text.address),
        0 if text is None else text.size,
        _bits(validity, array.offset),
        out,
    )
    return out


def gather_rows(values: Imported, indices: Any) -> Imported:
    """Spell out a dictionary."""
    rows = _import_numbers(indices.cast(pa.int64()), lib.WB_INT, copy=False)
    out = new_handle()
    native.call(lib.wb_columns_take, [values.handle], 1, rows, [out])
    return values._replace(handle=out)


def _is_same(first: Any, second: Any) -> bool:
    try:
        return first is second or (type(first) is type(second) and bool(first == second))
    except (TypeError, ValueError):
        return False


def as_text(values: list[Any], reason: str) -> Imported:
    """The last resort for values that no column type holds: their printed form.

    The objects are kept, to go back to pandas. Different ones that print alike are told apart.
    """
    objects = {value: value for value in values if type(value) is str and value.isprintable()}
    texts: list[str | None] = []
    for value in values:
        text = printed = (
            None if value is None else str(value).encode(errors="backslashreplace").decode()
        )
        while text is not None and not _is_same(objects.setdefault(text, value), value):
            text = f"{printed} ({type(value).__name__}{f' {len(texts)}' * (text != printed)})"
        texts.append(text)
    handle = _import_strings(pa.array(texts, pa.large_string()))
    return Imported(
        handle, DataType("text", origin=Originals(objects)), f"{reason}, so it became text"
    )


def from_arrow(array: Any, *, copy: bool) -> Imported:
    """A column of an Arrow array's values. 64-bit numbers are shared unless `copy` is set."""
    if isinstance(array, pa.ChunkedArray):
        if pa.types.is_string(array.type):
            # Together, the chunks may be too long for 32-bit offsets.
            array = array.cast(pa.large_string())
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    kind = array.type
    types = pa.types
    if types.is_dictionary(kind):
        return gather_rows(from_arrow(array.dictionary, copy=False), array.indices)
    if types.is_boolean(kind):
        return Imported(_import_booleans(array), BOOL)
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return Imported(_import_strings(array), TEXT)
    if types.is_floating(kind) or types.is_null(kind):
        return Imported(_import_numbers(array.cast(pa.float64()), lib.WB_FLOAT, copy), FLOAT)
    if types.is_decimal(kind):
        if kind.scale == 0:
            try:
                return from_arrow(array.cast(pa.int64()), copy=False)
            except pa.ArrowInvalid:
                return as_text(array.to_pylist(), "holds integers past 64 bits")
        # Going through the digits rounds correctly, which Arrow's direct cast does not.
        floats = from_arrow(array.cast(pa.string()).cast(pa.float64()), copy=False)
        return floats._replace(change="holds decimals, which were rounded to floats")
    if types.is_date(kind):
        return from_arrow(array.cast(pa.timestamp("s")), copy=False)
    if types.is_timestamp(kind) or types.is_duration(kind):
        name = "datetime" if types.is_timestamp(kind) else "duration"
        temporal = DataType(name, kind.unit, getattr(kind, "tz", None))
        return Imported(_import_numbers(array, lib.WB_INT, copy), temporal)
    if types.is_integer(kind):
        try:
            return Imported(_import_numbers(array.cast(pa.int64()), lib.WB_INT, copy), INT)
        except pa.ArrowInvalid:
            return as_text(array.to_pylist(), "holds integers past 64 bits")
    return as_text(array.to_pylist(), f"holds values of type {kind}")


def _share(handle: Handle, buffer: Handle) -> Any:
    return pa.foreign_buffer(native.address(buffer), buffer.size, handle) if buffer else None


def levels_of(handle: Handle) -> Any:
    """A text column's dictionary."""
    buffers = [None, _share(handle, handle.offsets), _share(handle, handle.bytes)]
    return pa.Array.from_buffers(pa.large_string(), handle.level_count, buffers)


def to_arrow(handle: Handle, kind: DataType) -> Any:
    """An Arrow array of a column. Only text is copied, to spell out its dictionary."""
    buffers = [_share(handle, handle.validity), _share(handle, handle.values)]
    array = pa.Array.from_buffers(_arrow_type(kind), handle.length, buffers, handle.missing)
    return levels_of(handle).take(array) if kind.name == "text" else array


def _arrow_type(kind: DataType) -> Any:
    if kind.name == "datetime":
        return pa.timestamp(kind.unit, kind.zone)
    if kind.name == "duration":
        return pa.duration(kind.unit)
    return {"bool": pa.bool_, "int": pa.int64, "float": pa.float64, "text": pa.int32}[kind.name]()
