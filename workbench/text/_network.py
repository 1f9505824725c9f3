"""A `wb_transformer`, and the memory that it points to."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.text._settings import Settings

_FORMAT_NAMES = {
    lib.WB_FORMAT_FLOAT32: "float32",
    lib.WB_FORMAT_FLOAT16: "float16",
    lib.WB_FORMAT_BFLOAT16: "bfloat16",
    lib.WB_FORMAT_INT8: "int8",
}
_ACTIVATIONS = {"gelu": b"gelu", "relu": b"relu", "silu": b"silu", "swish": b"silu"}


def activation_of(config: Settings, default: str) -> int:
    """The code of the function that ``hidden_act`` names."""
    name = _ACTIVATIONS[config.choice("hidden_act", _ACTIVATIONS, default)]
    return int(lib.wb_function_find(name, lib.WB_FLOAT32))


def float_buffer(values: ArrayLike) -> Handle:
    """A `wb_buffer` of the values as float32."""
    array = np.ascontiguousarray(values, np.float32)
    return native.borrow(array, array.ctypes.data, array.nbytes)


def _buffers_in(value: object) -> Iterator[Handle]:
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _buffers_in(part)
    elif isinstance(value, ffi.CData) and value:
        yield value


class Network:
    """Made from the structure's fields, by their names in C. It never changes."""

    def __init__(self, layers: list[dict[str, Any]], **fields: Any) -> None:
        # A structure holds bare pointers, so these are what keep the buffers alive.
        self._buffers = set(_buffers_in([layers, fields]))
        self._layers = ffi.new("wb_layer[]", layers)
        self.handle = ffi.new(
            "wb_transformer *", {"layers": self._layers, "layer_count": len(layers), **fields}
        )

    @property
    def nbytes(self) -> int:
        """Weights that are used twice count once."""
        return sum(buffer.size for buffer in self._buffers)

    @property
    def format(self) -> str:
        """The name of the format that its embeddings are in."""
        return _FORMAT_NAMES[self.handle.embeddings.format]

    @property
    def vocabulary(self) -> int:
        """How many tokens have an embedding."""
        return int(self.handle.embeddings.rows)
