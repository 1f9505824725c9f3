"""Reductions over any axes, built from the table's, which take one."""

import math
from collections.abc import Callable

from workbench.ir import ops
from workbench.ir._node import BOOL, Node, Op
from workbench.ir.composites import as_dtype, as_float
from workbench.ir.shapes import Axes, find_axes, find_axis, flatten, reshape, swap_axes, transpose


def reduce(op: Op, node: Node, axis: Axes = None, keepdims: bool = False) -> Node:
    """`op` over some axes, or all. They become one axis first, so that there is one rounding."""
    axes = sorted(find_axes(node, axis))
    kept = [index for index in range(len(node.shape)) if index not in axes]
    place = axes[0] if axes else 0
    gathered = transpose(node, [*kept[:place], *axes, *kept[place:]])
    lengths = [node.shape[index] for index in kept]
    merged = reshape(gathered, (*lengths[:place], _count(node, axis), *lengths[place:]))
    ones = [1 if index in axes else length for index, length in enumerate(node.shape)]
    return reshape(op(merged, axis=place), tuple(ones if keepdims else lengths))


def _count(node: Node, axis: Axes) -> int:
    return math.prod(node.shape[index] for index in find_axes(node, axis))


def total(node: Node, axis: Axes = None, keepdims: bool = False) -> Node:
    """The sum."""
    return reduce(ops.sum_axis, node, axis, keepdims)


def mean(node: Node, axis: Axes = None, keepdims: bool = False) -> Node:
    """The mean, which for no items is NaN."""
    return total(as_float(node), axis, keepdims) / _count(node, axis)


def variance(node: Node, axis: Axes = None, keepdims: bool = False, ddof: float = 0) -> Node:
    """In two passes, so that a large mean costs no accuracy."""
    node = as_float(node)
    deviations = node - ops.spread(mean(node, axis, keepdims=True), node)
    return total(deviations * deviations, axis, keepdims) / max(_count(node, axis) - ddof, 0)


def any_true(node: Node, axis: Axes = None, keepdims: bool = False) -> Node:
    """Whether any item is true, or not zero."""
    return total(as_dtype(node, BOOL), axis, keepdims) > 0


def all_true(node: Node, axis: Axes = None, keepdims: bool = False) -> Node:
    """Whether every item is true, or not zero."""
    return ops.is_zero(total(ops.is_zero(node), axis, keepdims))


def find_extreme(op: Op, node: Node, axis: int | None, keepdims: bool = False) -> Node:
    """`argmax` or `argmin` along an axis, or among all items in row-major order."""
    axes = find_axes(node, None if axis is None else find_axis(node, axis))
    kept = [index for index in range(len(node.shape)) if index not in axes]
    result = op(flatten(node) if axis is None else transpose(node, [*kept, *axes]))
    ones = tuple(1 if index in axes else length for index, length in enumerate(node.shape))
    return reshape(result, ones) if keepdims else result


def along(function: Callable[[Node], Node], node: Node, axis: int) -> Node:
    """A function of the last axis, applied to another."""
    return swap_axes(function(swap_axes(as_float(node), axis, -1)), axis, -1)


def _peak(node: Node, axis: Axes) -> Node:
    """What to take from the items so that their exponentials neither overflow nor all vanish."""
    peak = ops.detach(reduce(ops.max_axis, node, axis, keepdims=True))
    return ops.where(ops.absolute(peak) < math.inf, peak, peak.filled(0))


def log_sum_exp(node: Node, axis: Axes = None, keepdims: bool = False) -> Node:
    """The log of the sum of exponentials."""
    node = as_float(node)
    peak = _peak(node, axis)
    result = ops.log(total(ops.exp(node - ops.spread(peak, node)), axis, keepdims))
    return result + reshape(peak, result.shape)


def log_softmax(node: Node, axis: int) -> Node:
    """The log of the softmax, which stays finite where the softmax rounds to zero."""
    node = as_float(node)
    shifted = node - ops.spread(_peak(node, find_axis(node, axis)), node)
    return shifted - ops.spread(ops.log(total(ops.exp(shifted), axis, keepdims=True)), node)
