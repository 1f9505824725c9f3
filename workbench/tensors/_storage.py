"""The Python side of a `wb_tensor`: items in memory, with no notion of gradients."""

from dataclasses import dataclass
from typing import Any

from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.errors import InvalidValueError, OutOfMemoryError
from workbench.ir import BOOL, FLOAT32, FLOAT64, INT8, INT64, DType, Layout, Shape, Type

DTYPE_CODES = {
    FLOAT32: lib.WB_FLOAT32,
    FLOAT64: lib.WB_FLOAT64,
    INT64: lib.WB_INT64,
    INT8: lib.WB_INT8,
    BOOL: lib.WB_BOOL8,
}


def check_shape(shape: Shape) -> None:
    """Raise unless C can describe a tensor of this shape."""
    if len(shape) > lib.WB_MAX_RANK:
        raise InvalidValueError(f"a tensor has at most {lib.WB_MAX_RANK} axes, not {len(shape)}")
    size = 1
    for length in shape:
        size *= length or 1
    if size >= 2**60:
        raise OutOfMemoryError(f"a tensor of shape {shape} is too large")


def describe_tensor(dtype: DType, layout: Layout, buffer: Handle = ffi.NULL) -> list[Any]:
    """The fields of a `wb_tensor`, in order."""
    shape, strides, offset = layout
    check_shape(shape)
    return [buffer, DTYPE_CODES[dtype], len(shape), offset, shape, strides]


@dataclass(eq=False, slots=True)
class Memory:
    """A reference-counted buffer, and what all the views of it need to agree on."""

    buffer: Handle
    writable: bool = True
    is_shared: bool = False
    """Whether another library holds it too, and so can change it unnoticed."""
    version: int = 0
    """How many times it has been changed in place."""


class Storage:
    """A typed layout of some memory. Views share `memory`, which keeps the buffer alive."""

    __slots__ = ("_handle", "dtype", "layout", "memory")

    def __init__(self, memory: Memory, dtype: DType, layout: Layout) -> None:
        self.memory = memory
        self.dtype = dtype
        self.layout = layout
        self._handle: Handle = None

    @classmethod
    def adopt(cls, buffer: Handle, kind: Type) -> "Storage":
        """Take over the reference to a row-major buffer that C just made."""
        memory = Memory(ffi.gc(buffer, lib.wb_buffer_release))
        return cls(memory, kind.dtype, Layout.row_major(kind.shape))

    @classmethod
    def zeros(cls, shape: Shape, dtype: DType) -> "Storage":
        """New row-major storage."""
        handle = ffi.new("wb_tensor *", describe_tensor(dtype, Layout.row_major(shape)))
        native.call(lib.wb_tensor_allocate, handle)
        return cls.adopt(handle.buffer, Type(shape, dtype))

    @classmethod
    def order(cls, count: int, *, shuffle: bool, seed: int, stream: int) -> "Storage":
        """The numbers below `count`, each once."""
        storage = cls.zeros((count,), INT64)
        storage.fill_order(shuffle=shuffle, seed=seed, stream=stream)
        return storage

    def fill_order(self, *, shuffle: bool, seed: int, stream: int) -> None:
        """Overwrite it as `order` would."""
        native.call(lib.wb_tensor_fill_order, self.handle, shuffle, seed, stream)

    @classmethod
    def borrow(cls, array: NDArray[Any], *, is_shared: bool = False) -> "Storage":
        """Storage over an array's own memory, unless that is misaligned."""
        check_shape(array.shape)
        size = array.itemsize
        if array.size == 0:
            return cls.zeros(array.shape, array.dtype)
        if array.ctypes.data % size or any(stride % size for stride in array.strides):
            array = array.copy()
        low, high = byte_bounds(array)
        strides = tuple(stride // size for stride in array.strides)
        layout = Layout(array.shape, strides, (array.ctypes.data - low) // size)
        memory = Memory(native.borrow(array, low, high - low), array.flags.writeable, is_shared)
        return cls(memory, array.dtype, layout)

    @property
    def handle(self) -> Handle:
        """A pointer to the `wb_tensor`, which lives as long as this does."""
        if self._handle is None:
            fields = describe_tensor(self.dtype, self.layout, self.memory.buffer)
            self._handle = ffi.new("wb_tensor *", fields)
        return self._handle

    @property
    def type(self) -> Type:
        """The shape and dtype."""
        return Type(self.layout.shape, self.dtype)

    @property
    def writable(self) -> bool:
        """Whether it can be changed in place. A broadcast view cannot."""
        return self.memory.writable and not self.layout.repeats_items

    def _address(self, place: int) -> int:
        return native.address(self.memory.buffer) + place * self.dtype.itemsize

    def is_same_view(self, other: "Storage") -> bool:
        """Whether each item of one is the very item of the other."""
        here, there = self.layout, other.layout
        same_start = self._address(here.offset) == other._address(there.offset)
        return same_start and self.type == other.type and here.strides == there.strides

    def may_overlap(self, other: "Storage") -> bool:
        """Whether they reach into the same range of addresses."""
        here, there = self.layout.extent, other.layout.extent
        start = max(self._address(here.start), other._address(there.start))
        return start < min(self._address(here.stop), other._address(there.stop))

    def view(self, layout: Layout) -> "Storage":
        """The same memory through another layout."""
        check_shape(layout.shape)
        return Storage(self.memory, self.dtype, layout)

    def rows(self, start: int, stop: int) -> "Storage":
        """A view of part of the first axis."""
        return self.view(self.layout.rows(start, stop))

    def numpy(self) -> NDArray[Any]:
        """An array over the same memory."""
        shape, strides, offset = self.layout
        return native.as_numpy(
            self.memory.buffer,
            self._address(offset),
            self.dtype,
            shape,
            strides=strides or None,
            writable=self.writable,
        )
