"""NumPy's indexing, built from views, `take` and `scatter_add`."""

import math
from collections.abc import Sequence
from types import EllipsisType
from typing import TypeAlias

from workbench.errors import InvalidTypeError, InvalidValueError, OutOfRangeError
from workbench.ir import ops
from workbench.ir._node import BOOL, FLOAT64, INT64, Node, Shape, Type
from workbench.ir.composites import align, as_dtype, common_shape, promote
from workbench.ir.shapes import broadcast, find_axis, flatten, pad, reshape, transpose

Index: TypeAlias = int | slice | EllipsisType | Node | None


def count_up(shape: Shape) -> Node:
    """Each item's position in row-major order."""
    return ops.iota(type=Type(shape, INT64))


def positions(indices: Node, length: int, *, wrap: bool = True) -> Node:
    """Whole numbers of any dtype as checked positions on an axis."""
    if indices.dtype == BOOL:
        raise InvalidTypeError("indices must be whole numbers; a mask goes in square brackets")
    wide = as_dtype(indices, FLOAT64 if indices.type.is_float else INT64)
    return ops.position(wide, length=length, wrap=wrap)


def take(node: Node, indices: Node, axis: int | None) -> Node:
    """The items at `indices` along an axis, or among all items."""
    node, axis = (flatten(node), 0) if axis is None else (node, find_axis(node, axis))
    return ops.take(node, positions(indices, node.shape[axis]), axis=axis)


def scatter_add(node: Node, indices: Node, values: Node, axis: int) -> Node:
    """`node` with `values` added where `take` would read. A repeated index adds each time."""
    node, values = promote((node, values))
    axis = find_axis(node, axis)
    places = positions(indices, node.shape[axis])
    values = broadcast(values, ops.take(node, places, axis=axis).shape)
    return node + ops.scatter_add(values, places, axis=axis, shape=node.shape)


def take_along_axis(node: Node, indices: Node, axis: int) -> Node:
    """Each line along an axis, at indices of its own."""
    axis = find_axis(node, axis)
    rank = len(node.shape)
    if len(indices.shape) != rank:
        raise InvalidValueError(f"indices into {node.type} need {rank} axes, not {indices.type}")
    grid = [count_up((n,) + (1,) * (rank - 1 - index)) for index, n in enumerate(node.shape)]
    return select(node, [*grid[:axis], indices, *grid[axis + 1 :]])


def expand(node: Node, key: Sequence[Index]) -> list[Index]:
    """The key with slices in place of its ellipsis, or after it, so that it names every axis."""
    named = sum(item is not None and item is not ... for item in key)
    ellipses = [place for place, item in enumerate(key) if item is ...]
    if len(ellipses) > 1:
        raise OutOfRangeError("an index can have only one ellipsis")
    if named > len(node.shape):
        raise OutOfRangeError(f"{node.type} has too few axes for {named} indices")
    place = ellipses[0] if ellipses else len(key)
    return [*key[:place], *[slice(None)] * (len(node.shape) - named), *key[place + 1 :]]


def _range(item: Index, length: int) -> range:
    if isinstance(item, int):
        if not -length <= item < length:
            raise OutOfRangeError(f"index {item} is outside an axis of length {length}")
        return range(item % length, item % length + 1)
    try:
        return range(length)[item] if isinstance(item, slice) else range(length)
    except (TypeError, ValueError) as error:
        raise InvalidValueError(f"cannot use {item} as an index: {error}") from None


def select(node: Node, key: Sequence[Index]) -> Node:
    """`node[key]`: a view, unless the key holds nodes, which are indices."""
    items = expand(node, key)
    named = [item for item in items if item is not None]
    ranges = tuple(map(_range, named, node.shape))
    if ranges != tuple(map(range, node.shape)):
        node = ops.part(node, ranges=ranges)
    lengths = iter(node.shape)
    axes = [(item, 1 if item is None else next(lengths)) for item in items]
    axes = [(item, length) for item, length in axes if not isinstance(item, int)]
    node = reshape(node, tuple(length for _, length in axes))
    arrays = {axis: item for axis, (item, _) in enumerate(axes) if isinstance(item, Node)}
    if not arrays:
        return node
    # The indexed axes stay where they are only if nothing in the key comes between them.
    picks = [place for place, item in enumerate(key) if isinstance(item, int | Node)]
    are_adjacent = picks[-1] - picks[0] == len(picks) - 1
    return _gather(node, arrays, min(arrays) if are_adjacent else 0)


def _gather(node: Node, arrays: dict[int, Node], place: int) -> Node:
    """Merge the indexed axes into one at `place`, and take from it."""
    common_shape("index by", list(arrays.values()), [array.shape for array in arrays.values()])
    combined, *others = align("index by", [positions(a, node.shape[i]) for i, a in arrays.items()])
    for axis, indices in zip(list(arrays)[1:], others, strict=True):
        combined = combined * node.shape[axis] + indices
    rest = [axis for axis in range(len(node.shape)) if axis not in arrays]
    lengths = [node.shape[axis] for axis in rest]
    merged = (*lengths[:place], math.prod(node.shape[axis] for axis in arrays), *lengths[place:])
    gathered = transpose(node, [*rest[:place], *arrays, *rest[place:]])
    return ops.take(reshape(gathered, merged), combined, axis=place)


def fit_to(values: Node, target: Type) -> Node:
    """`values` as they would be stored in a tensor of this type."""
    extra = len(values.shape) - len(target.shape)
    if extra > 0 and set(values.shape[:extra]) == {1}:
        values = reshape(values, values.shape[extra:])
    return broadcast(as_dtype(values, target.dtype), target.shape)


def put(node: Node, places: Node, values: Node) -> Node:
    """`node` with `values` at these row-major positions. Of repeated ones, the last wins."""
    values = fit_to(values, Type(places.shape, node.dtype))
    sources = reshape(ops.last_mention(places, count=node.type.size), node.shape)
    # A first item is added for the positions that are not named.
    return ops.where(sources < 0, node, ops.take(pad(flatten(values), [(1, 0)], 0), sources + 1))
