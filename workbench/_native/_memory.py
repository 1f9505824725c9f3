"""Sharing memory between C and other libraries without copying it."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._native._calls import Handle, call, ffi, lib


def borrow(owner: object, start: int, size: int) -> Handle:
    """A `wb_buffer` over `size` bytes at address `start`, which keeps `owner` alive."""
    out = ffi.new("wb_buffer **")
    call(lib.wb_python_borrow, ffi.cast("void *", start), size, id(owner), out)
    return ffi.gc(out[0], lib.wb_buffer_release)


def address(buffer: Handle) -> int:
    """Where a `wb_buffer`'s memory starts."""
    return int(ffi.cast("uintptr_t", buffer.data))


def pointer(array: NDArray[np.float64]) -> Handle:
    """A contiguous array as a `double *`, for the length of a call."""
    return ffi.from_buffer("double[]", array)


def as_numpy(
    owner: object,
    start: int,
    dtype: np.dtype[Any],
    shape: tuple[int, ...],
    *,
    strides: tuple[int, ...] | None = None,
    writable: bool = False,
) -> NDArray[Any]:
    """An array over the memory at address `start`, which keeps `owner` alive."""
    interface = {
        "version": 3,
        "data": (start, not writable),
        "typestr": dtype.str,
        "shape": shape,
        "strides": strides and tuple(stride * dtype.itemsize for stride in strides),
    }
    return np.asarray(SimpleNamespace(owner=owner, __array_interface__=interface))
