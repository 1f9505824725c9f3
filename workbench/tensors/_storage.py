"""The Python side of a `wb_tensor`: items in memory, with no notion of gradients."""

from typing import Any

from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.errors import InvalidValueError
from workbench.ir import BOOL, FLOAT32, FLOAT64, INT64, DType, Layout, Shape, Type

DTYPE_CODES = {
    FLOAT32: lib.WB_FLOAT32,
    FLOAT64: lib.WB_FLOAT64,
    INT64: lib.WB_INT64,
    BOOL: lib.WB_BOOL8,
}


def describe_tensor(dtype: DType, layout: Layout, buffer: Handle = ffi.NULL) -> list[Any]:
    """The fields of a `wb_tensor`, in order."""
    shape, strides, offset = layout
    if len(shape) > lib.WB_MAX_RANK:
        raise InvalidValueError(f"a tensor has at most {lib.WB_MAX_RANK} axes, not {len(shape)}")
    return [buffer, DTYPE_CODES[dtype], len(shape), offset, shape, strides]


class Storage:
    """A typed layout of a reference-counted buffer. Views share `buffer`, which keeps it alive."""

    __slots__ = ("buffer", "dtype", "handle", "layout", "writable")

    def __init__(self, buffer: Handle, dtype: DType, layout: Layout, writable: bool = True) -> None:
        self.buffer = buffer
        self.dtype = dtype
        self.layout = layout
        self.writable = writable
        self.handle = ffi.new("wb_tensor *", describe_tensor(dtype, layout, buffer))

    @classmethod
    def adopt(cls, buffer: Handle, kind: Type) -> "Storage":
        """Take over the reference to a row-major buffer that C just made."""
        return cls(ffi.gc(buffer, lib.wb_buffer_release), kind.dtype, Layout.row_major(kind.shape))

    @classmethod
    def zeros(cls, shape: Shape, dtype: DType) -> "Storage":
        """New row-major storage."""
        handle = ffi.new("wb_tensor *", describe_tensor(dtype, Layout.row_major(shape)))
        native.call(lib.wb_tensor_allocate, handle)
        return cls.adopt(handle.buffer, Type(shape, dtype))

    @classmethod
    def uniform(cls, kind: Type, bound: float, seed: int, stream: int) -> "Storage":
        """Values drawn evenly from `-bound` up to `bound`."""
        storage = cls.zeros(*kind)
        native.call(lib.wb_tensor_fill_uniform, storage.handle, -bound, bound, seed, stream)
        return storage

    @classmethod
    def order(cls, count: int, *, shuffle: bool, seed: int, stream: int) -> "Storage":
        """The numbers below `count`, each once."""
        storage = cls.zeros((count,), INT64)
        native.call(lib.wb_tensor_fill_order, storage.handle, shuffle, seed, stream)
        return storage

    @classmethod
    def borrow(cls, array: NDArray[Any]) -> "Storage":
        """Storage over an array's own memory, unless that is misaligned."""
        size = array.itemsize
        if array.size == 0:
            return cls.zeros(array.shape, array.dtype)
        if array.ctypes.data % size or any(stride % size for stride in array.strides):
            array = array.copy()
        low, high = byte_bounds(array)
        strides = tuple(stride // size for stride in array.strides)
        layout = Layout(array.shape, strides, (array.ctypes.data - low) // size)
        return cls(
            native.borrow(array, low, high - low), array.dtype, layout, array.flags.writeable
        )

    @property
    def type(self) -> Type:
        """The shape and dtype."""
        return Type(self.layout.shape, self.dtype)

    def view(self, layout: Layout) -> "Storage":
        """The same buffer through another layout."""
        return Storage(self.buffer, self.dtype, layout, self.writable)

    def rows(self, start: int, stop: int) -> "Storage":
        """A view of part of the first axis."""
        return self.view(self.layout.rows(start, stop))

    def numpy(self) -> NDArray[Any]:
        """An array over the same memory."""
        shape, strides, offset = self.layout
        start = native.address(self.buffer) + offset * self.dtype.itemsize
        return native.as_numpy(
            self.buffer, start, self.dtype, shape, strides=strides or None, writable=self.writable
        )
