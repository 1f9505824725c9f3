"""Where a tensor's items lie in its buffer. A view is another layout of the same buffer."""

import functools
import math
from typing import NamedTuple


@functools.lru_cache(maxsize=1024)
def _row_major_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


class Layout(NamedTuple):
    """A shape, with strides and an offset that count items."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    @classmethod
    def row_major(cls, shape: tuple[int, ...], offset: int = 0) -> "Layout":
        """Items in order, with no gaps."""
        return cls(shape, _row_major_strides(shape), offset)

    @property
    def is_contiguous(self) -> bool:
        """Whether it is row-major. The stride of an axis of length one does not matter."""
        if self.strides == _row_major_strides(self.shape) or 0 in self.shape:
            return True
        return self._long_axes() == self.row_major(self.shape)._long_axes()

    @property
    def repeats_items(self) -> bool:
        """Whether some axis shows the same items over and over, as a broadcast one does."""
        return 0 not in self.shape and any(stride == 0 for _, stride in self._long_axes())

    @property
    def extent(self) -> range:
        """The places from the lowest item to the highest."""
        if 0 in self.shape:
            return range(0)
        reaches = [(length - 1) * stride for length, stride in self._long_axes()]
        lowest = self.offset + sum(reach for reach in reaches if reach < 0)
        return range(lowest, lowest + sum(map(abs, reaches)) + 1)

    def _long_axes(self) -> list[tuple[int, int]]:
        return [axis for axis in zip(self.shape, self.strides, strict=True) if axis[0] != 1]

    def transposed(self, axes: tuple[int, ...]) -> "Layout":
        """With the axes in another order."""
        shape, strides = (tuple(part[axis] for axis in axes) for part in (self.shape, self.strides))
        return Layout(shape, strides, self.offset)

    def broadcast(self, shape: tuple[int, ...]) -> "Layout":
        """Repeated along new leading axes and along axes of length one."""
        kept = [0 if n == 1 else stride for n, stride in zip(self.shape, self.strides, strict=True)]
        return Layout(shape, (0,) * (len(shape) - len(kept)) + tuple(kept), self.offset)

    def reshaped(self, shape: tuple[int, ...]) -> "Layout | None":
        """The same items in another shape, or None if that needs a copy."""
        if self.is_contiguous:
            return Layout.row_major(shape, self.offset)
        axes = self._long_axes()
        strides = []
        # From the inside out, each new axis is cut from a run of evenly spaced items.
        run, stride = 1, 1
        for length in reversed(shape):
            while run % length:
                next_length, next_stride = axes.pop()
                if run > 1 and next_stride != run * stride:
                    return None
                run, stride = run * next_length, stride if run > 1 else next_stride
            strides.append(stride)
            run, stride = run // length, stride * length
        return Layout(shape, tuple(reversed(strides)), self.offset)

    def sliced(self, ranges: tuple[range, ...]) -> "Layout":
        """Part of each axis."""
        parts = list(zip(ranges, self.strides, strict=True))
        shape = tuple(len(part) for part in ranges)
        start = sum(part.start * stride for part, stride in parts) if all(shape) else 0
        strides = tuple(stride * (part.step if len(part) > 1 else 1) for part, stride in parts)
        return Layout(shape, strides, self.offset + start)

    def rows(self, start: int, stop: int) -> "Layout":
        """Part of the first axis."""
        offset = self.offset + start * self.strides[0]
        return Layout((stop - start, *self.shape[1:]), self.strides, offset)
