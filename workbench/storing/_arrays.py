"""The forms of tensors, and of NumPy's values other than plain row-major arrays."""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray

from workbench.frames import Column, as_column
from workbench.storing._forms import register, register_constants
from workbench.storing._safetensors import DTYPES
from workbench.tensors import Generator, Tensor, tensor

_MANY_ITEMS = 100


def require_array(value: Any) -> NDArray[Any]:
    """`value`, which came from a file, if it is an array."""
    if not isinstance(value, np.ndarray):
        raise TypeError(f"expected an array, found {type(value).__name__}")
    return value


def _packed(items: list[Any]) -> Any:
    """Much text goes in a column, and so among the tensors: the header has a limit."""
    if len(items) >= _MANY_ITEMS and set(map(type, items)) <= {str, type(None)}:
        with suppress(UnicodeError):
            return as_column(pa.array(items, pa.large_string()))
    return items


def _reduce_array(array: NDArray[Any]) -> Any:
    if array.dtype in DTYPES.values():
        return {"transposed": array.T}
    if array.dtype.kind in "OT":
        items = array.ravel().tolist()
        return {
            "shape": list(array.shape),
            "items": _packed(items),
            "text": array.dtype.kind == "T",
        }
    if array.dtype.hasobject:
        return NotImplemented
    data = np.frombuffer(array.tobytes(), np.uint8)
    return {"shape": list(array.shape), "dtype": array.dtype, "bytes": data}


def _restore_array(state: dict[str, Any]) -> NDArray[Any]:
    if "transposed" in state:
        return require_array(state["transposed"]).T
    if "items" in state:
        items = state["items"]
        items = items.to_list() if isinstance(items, Column) else list.copy(items)
        array = np.fromiter(items, object).reshape(state["shape"])
        return array.astype(np.dtypes.StringDType()) if state["text"] else array
    # frombuffer refuses dtypes that hold objects, whose bytes would be taken for addresses.
    data = bytearray(require_array(state["bytes"]).astype(np.uint8, casting="no").data)
    return np.frombuffer(data, state["dtype"]).reshape(state["shape"])


def _reduce_scalar(value: np.generic) -> Any:
    is_exact = value.dtype in DTYPES.values() or value.dtype.kind in "US"
    return [value.dtype, value.item() if is_exact else np.asarray(value)]


def _restore_scalar(state: list[Any]) -> Any:
    dtype, value = state
    if isinstance(value, np.ndarray):
        return value[()]
    if dtype.kind not in "biufUS" or not isinstance(value, str if dtype.kind == "U" else object):
        raise TypeError(f"{value!r} is not a {dtype}")
    return dtype.type(value)


def _restore_generator(state: Any) -> np.random.RandomState:
    # NumPy indexes its table by this position without checking it.
    if not 0 <= state["state"]["pos"] <= len(require_array(state["state"]["key"])) == 624:
        raise ValueError("its position is outside its table")
    generator = np.random.RandomState(0)
    generator.set_state(state)
    return generator


def _reduce_generator(generator: np.random.RandomState) -> Any:
    state = generator.get_state(legacy=False)
    return state if state["bit_generator"] == "MT19937" else NotImplemented


def _restore_tensor(state: dict[str, Any]) -> Tensor:
    frozen = bool(state.get("frozen"))
    value = tensor(
        require_array(state["values"]), requires_grad=frozen or bool(state["requires_grad"])
    )
    if frozen:
        value.requires_grad = False
    return value


register("numpy.array", np.ndarray, _reduce_array, _restore_array)
register("numpy.RandomState", np.random.RandomState, _reduce_generator, _restore_generator)
register_constants(
    "numpy.ufunc", np.ufunc, {n: f for n, f in vars(np).items() if type(f) is np.ufunc}
)
register("numpy.scalar", np.generic, _reduce_scalar, _restore_scalar, family=True)
register("numpy.dtype", np.dtype, dtype_to_descr, descr_to_dtype, family=True)
register(
    "tensors.Tensor",
    Tensor,
    lambda value: {
        "values": np.asarray(value.numpy(), order="C"),
        "requires_grad": value.requires_grad,
        "frozen": value._is_parameter and not value.requires_grad,
    },
    _restore_tensor,
)
register(
    "tensors.Generator",
    Generator,
    lambda value: [value.seed, value.counter],
    lambda state: Generator(state[0], counter=state[1]),
)
