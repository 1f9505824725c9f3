"""From what stands in square brackets to the indices of the graph."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.errors import InvalidTypeError, OutOfRangeError
from workbench.ir import BOOL, Node, Shape, indexing, ops

if TYPE_CHECKING:
    from workbench.tensors._tensor import Tensor


class Key:
    """A key whose arrays are tensors of indices. A mask becomes one for each of its axes."""

    def __init__(self, key: Any, shape: Shape, convert: Callable[[Any], "Tensor"]) -> None:
        given = [_convert(item, convert) for item in (key if isinstance(key, tuple) else (key,))]
        widths = [_axes_named(item) for item in given]
        self._items: list[Any] = []
        axis = 0
        for item, width in zip(given, widths, strict=True):
            is_mask = getattr(item, "dtype", None) == BOOL
            self._items += _unmask(item, shape[axis : axis + width]) if is_mask else [item]
            axis += len(shape) - sum(widths) if item is ... else width
        self.arrays: list[Tensor] = [item for item in self._items if hasattr(item, "dtype")]

    def select(self, node: Node, *arrays: Node) -> Node:
        """`node[key]`, given the nodes of `arrays`."""
        remaining = iter(arrays)
        key = [next(remaining) if hasattr(item, "dtype") else item for item in self._items]
        return indexing.select(node, key)


def _convert(item: Any, convert: Callable[[Any], "Tensor"]) -> Any:
    if item is None or item is ... or isinstance(item, slice):
        return item
    if isinstance(item, int | np.integer) and not isinstance(item, bool):
        return operator.index(item)
    indices = convert(item)
    if indices.size == 0 and isinstance(item, Sequence):
        return indices.astype("int64")
    if indices.dtype.kind == "f" or (indices.dtype == BOOL and indices.ndim == 0):
        raise InvalidTypeError(
            f"an index must be integers, a slice or a mask, not {indices._node.type}"
        )
    return indices


def _axes_named(item: Any) -> int:
    if item is None or item is ...:
        return 0
    return int(item.ndim) if getattr(item, "dtype", None) == BOOL else 1


def _unmask(mask: "Tensor", shape: Shape) -> list["Tensor"]:
    if mask.shape != shape:
        raise OutOfRangeError(f"a mask of shape {mask.shape} does not fit axes of shape {shape}")
    count = int(mask.sum())
    places = mask._compute(lambda node: ops.true_positions(node, count=count), mask)
    if len(shape) == 1:
        return [places]
    return [places // math.prod(shape[axis + 1 :]) % length for axis, length in enumerate(shape)]
