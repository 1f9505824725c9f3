"""Matrices of trained weights, in formats that are narrower than a tensor's dtypes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.ir import DType, Type
from workbench.tensors._storage import Storage
from workbench.tensors._tensor import Tensor


class Weights(NamedTuple):
    """The fields of a `wb_weights`, which keep its buffers alive."""

    format: int
    rows: int
    columns: int
    items: Handle
    scales: Handle = ffi.NULL

    @classmethod
    def borrow(cls, array: NDArray[Any], format: int) -> "Weights":
        """Over a vector's or a matrix's own memory, unless that is strided or misaligned."""
        array = np.require(np.atleast_2d(array), requirements=["C_CONTIGUOUS", "ALIGNED"])
        rows, columns = array.shape
        return cls(format, rows, columns, native.borrow(array, array.ctypes.data, array.nbytes))

    def converted(self, format: int) -> "Weights":
        """A copy as float32 or as int8."""
        out = ffi.new("wb_weights *")
        try:
            native.call(lib.wb_weights_convert, ffi.new("wb_weights *", self), format, out)
            items, scales = (
                ffi.gc(lib.wb_buffer_retain(buffer), lib.wb_buffer_release)
                for buffer in (out.items, out.scales)
            )
        finally:
            lib.wb_weights_release(out)
        return Weights(format, self.rows, self.columns, items, scales)

    def tensor_of(self, buffer: Handle, dtype: DType) -> Tensor:
        """A view of its items or of its scales, with a row for each of its own."""
        shape = (self.rows, buffer.size // dtype.itemsize // self.rows)
        return Tensor(Storage.adopt(lib.wb_buffer_retain(buffer), Type(shape, dtype)))
