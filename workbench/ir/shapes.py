"""Rearranging items, with NumPy's rules for axes."""

import math
import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir import ops
from workbench.ir._node import Node, Shape

Axes: TypeAlias = int | Sequence[int] | None


def as_integers(name: str, value: Any) -> tuple[int, ...]:
    """A whole number, or a sequence of them, as a tuple."""
    try:
        return tuple(map(operator.index, value if isinstance(value, Sequence) else [value]))
    except TypeError:
        raise InvalidTypeError(f"{name} must be whole numbers, not {value!r}") from None


def find_axes(node: Node, axis: Axes, *, added: int = 0) -> tuple[int, ...]:
    """Distinct axes, counted from the front, of `node` with `added` more. None means all."""
    rank = len(node.shape) + added
    if axis is None:
        return tuple(range(rank))
    given = as_integers("axis", axis)
    axes = tuple(item % rank for item in given if -rank <= item < rank)
    if len(set(axes)) != len(given):
        raise InvalidValueError(f"axis={axis} does not name distinct axes of {node.type}")
    return axes


def find_axis(node: Node, axis: int, *, added: int = 0) -> int:
    """As `find_axes`, for exactly one."""
    if axis is None or isinstance(axis, Sequence):
        raise InvalidTypeError(f"axis must be one whole number here, not {axis!r}")
    return find_axes(node, axis, added=added)[0]


def reshape(node: Node, shape: Shape) -> Node:
    """`node` in another shape, in which one length may be -1."""
    known = math.prod(length for length in shape if length != -1)
    if shape.count(-1) == 1 and known > 0 and node.type.size % known == 0:
        shape = tuple(node.type.size // known if length == -1 else length for length in shape)
    return node if shape == node.shape else ops.reshape(node, shape=shape)


def flatten(node: Node) -> Node:
    """`node` with one axis."""
    return reshape(node, (node.type.size,))


def broadcast(node: Node, shape: Shape) -> Node:
    """`node`, repeated to fill `shape`."""
    if shape == node.shape:
        return node
    result = ops.broadcast(node, shape=shape)
    return result.filled(node.attributes["value"]) if node.op is ops.constant else result


def transpose(node: Node, axes: Axes = None) -> Node:
    """`node` with its axes in this order, or reversed."""
    order = find_axes(node, axes)[:: -1 if axes is None else 1]
    return node if order == find_axes(node, None) else ops.transpose(node, axes=order)


def swap_axes(node: Node, first: int, second: int) -> Node:
    """`node` with two axes exchanged."""
    order = list(range(len(node.shape)))
    first, second = find_axis(node, first), find_axis(node, second)
    order[first], order[second] = second, first
    return transpose(node, order)


def squeeze(node: Node, axis: Axes) -> Node:
    """`node` without these axes of length one, or without all of them."""
    axes = [i for i in find_axes(node, axis) if axis is not None or node.shape[i] == 1]
    if any(node.shape[index] != 1 for index in axes):
        raise InvalidValueError(f"axis={axis} of {node.type} does not have length one")
    return reshape(node, tuple(n for index, n in enumerate(node.shape) if index not in axes))


def _replace(items: Sequence[Any], axis: int, item: Any) -> tuple[Any, ...]:
    return (*items[:axis], item, *items[axis + 1 :])


def span(node: Node, axis: int, start: int, stop: int) -> Node:
    """Part of one axis."""
    return ops.part(node, ranges=_replace([range(n) for n in node.shape], axis, range(start, stop)))


def concatenate(nodes: Sequence[Node], axis: int) -> Node:
    """Nodes of one dtype, joined along an axis that they have."""
    first = nodes[0]
    axis = find_axis(first, axis)
    places, end = [], 0
    for node in nodes:
        same_rank = len(node.shape) == len(first.shape)
        if not same_rank or _replace(node.shape, axis, 0) != _replace(first.shape, axis, 0):
            raise InvalidValueError(f"cannot join {first.type} and {node.type} along axis {axis}")
        start, end = end, end + node.shape[axis]
        places.append(_replace([range(n) for n in node.shape], axis, range(start, end)))
    shape = _replace(first.shape, axis, end)
    return ops.assemble(*nodes, shape=shape, places=tuple(places), fill=0)


def stack(nodes: Sequence[Node], axis: int) -> Node:
    """Nodes of one type, joined along a new axis."""
    first = nodes[0]
    axis = find_axis(first, axis, added=1)
    for node in nodes:
        if node.shape != first.shape:
            raise InvalidValueError(f"cannot stack {first.type} and {node.type}: shapes differ")
    shape = (*first.shape[:axis], 1, *first.shape[axis:])
    return concatenate([reshape(node, shape) for node in nodes], axis)


def pad(node: Node, widths: Sequence[Sequence[int]], fill: float) -> Node:
    """`node` with so many items of `fill` before and after it on each axis."""
    sides = list(zip(node.shape, widths, strict=True))
    shape = tuple(before + length + after for length, (before, after) in sides)
    place = tuple(range(before, before + length) for length, (before, _) in sides)
    return ops.assemble(node, shape=shape, places=(place,), fill=fill)
