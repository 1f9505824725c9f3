"""From what people pass to arrays and dtypes that a tensor can hold."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from workbench._wording import quote
from workbench.errors import IntegerOverflowError, InvalidTypeError, InvalidValueError
from workbench.ir import FLOAT32, FLOAT64, INT8, INT64, DType, Node, Type, ops
from workbench.tensors._storage import DTYPE_CODES


def checked_dtype(dtype: DTypeLike) -> DType:
    """`dtype`, if tensors can have it."""
    try:
        if (found := np.dtype(dtype)) in DTYPE_CODES:
            return found
    except TypeError:
        pass
    raise InvalidTypeError(
        f"dtype must be float32, float64, int64, int8 or bool, not {quote(dtype)}"
    )


def as_array(data: Any, dtype: DType | None) -> NDArray[Any]:
    """`data` itself, if it is an array that a tensor can hold."""
    if np.ma.is_masked(data):
        raise InvalidValueError("a tensor has no missing values; fill the masked ones first")
    if hasattr(data, "to_tensor"):  # NumPy would take a frame for the list of its names.
        data = data.to_tensor(dtype=FLOAT64).numpy()
    try:
        array = np.asarray(data, dtype=dtype)
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise InvalidValueError(f"cannot make a tensor of this data: {error}") from None
    if array.dtype in DTYPE_CODES:
        return array
    widened = {"f": FLOAT32 if array.itemsize <= 4 else FLOAT64, "i": INT64, "u": INT64}
    if array.dtype.kind not in widened:
        raise InvalidTypeError(f"a tensor holds numbers or booleans, not {array.dtype}")
    if array.dtype.kind == "u" and array.size and array.max() > np.iinfo(np.int64).max:
        raise InvalidValueError(f"{array.max()} does not fit in a tensor's int64")
    return array.astype(widened[array.dtype.kind])


def as_constant(value: float, beside: DType | None) -> Node:
    """A Python number, in the dtype of the other operand if it can be, as in NumPy."""
    dtype = np.result_type(type(value)) if beside is None else np.result_type(beside, type(value)())
    if dtype == INT8 and not -128 <= value <= 127:
        dtype = INT64
    if isinstance(value, int) and abs(value + (value < 0)) >= 2 ** (63 if dtype == INT64 else 1023):
        raise IntegerOverflowError(f"{value} does not fit in a tensor's {dtype}")
    return ops.constant(type=Type((), dtype), value=value)
