"""Where a tensor's items lie in its buffer. A view is another layout of the same buffer."""

import math
from typing import NamedTuple


class Layout(NamedTuple):
    """A shape, with strides and an offset that count items."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    @classmethod
    def row_major(cls, shape: tuple[int, ...], offset: int = 0) -> "Layout":
        """Items in order, with no gaps."""
        return cls(shape, tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape))), offset)

    @property
    def is_contiguous(self) -> bool:
        """Whether it is row-major. The stride of an axis of length one does not matter."""
        return 0 in self.shape or self._long_axes() == self.row_major(self.shape)._long_axes()

    def _long_axes(self) -> list[tuple[int, int]]:
        return [axis for axis in zip(self.shape, self.strides, strict=True) if axis[0] != 1]

    def transposed(self) -> "Layout":
        """With the axes reversed."""
        return Layout(self.shape[::-1], self.strides[::-1], self.offset)

    def broadcast(self, shape: tuple[int, ...]) -> "Layout":
        """Repeated along new leading axes and along axes of length one."""
        kept = [0 if n == 1 else stride for n, stride in zip(self.shape, self.strides, strict=True)]
        return Layout(shape, (0,) * (len(shape) - len(kept)) + tuple(kept), self.offset)

    def reshaped(self, shape: tuple[int, ...]) -> "Layout | None":
        """The same items in another shape, or None if that needs a copy."""
        if self.is_contiguous:
            return Layout.row_major(shape, self.offset)
        axes = self._long_axes()
        if [length for length, _ in axes] != [length for length in shape if length != 1]:
            return None
        strides = (stride for _, stride in axes)
        return Layout(shape, tuple(0 if n == 1 else next(strides) for n in shape), self.offset)

    def rows(self, start: int, stop: int) -> "Layout":
        """Part of the first axis."""
        offset = self.offset + start * self.strides[0]
        return Layout((stop - start, *self.shape[1:]), self.strides, offset)
