"""Operations built from the table's, with NumPy's broadcasting, promotion and axis rules."""

import math
import numbers
import operator
from collections.abc import Sequence

import numpy as np

from workbench.errors import InvalidValueError
from workbench.ir import ops
from workbench.ir._node import BOOL, FLOAT64, INT64, DType, Node, Op, Shape


def as_dtype(node: Node, dtype: DType) -> Node:
    """`node`, converted if it has another dtype."""
    return node if node.dtype == dtype else ops.cast(node, dtype=dtype)


def as_float(node: Node) -> Node:
    """`node`, converted to float64 if it is not a float."""
    return node if node.type.is_float else ops.cast(node, dtype=FLOAT64)


def _promote(nodes: Sequence[Node], *, to_float: bool) -> list[Node]:
    dtype = np.result_type(*(node.dtype for node in nodes))
    dtype = FLOAT64 if to_float and dtype.kind != "f" else dtype
    return [as_dtype(node, dtype) for node in nodes]


def elementwise(op: Op, a: Node, b: Node) -> Node:
    """`op` on operands brought to one dtype and shape."""
    try:
        shape = np.broadcast_shapes(a.shape, b.shape)
    except ValueError:
        raise InvalidValueError(f"cannot {op.name} {a.type} and {b.type}: shapes differ") from None
    operands = _promote((a, b), to_float=op is ops.divide)
    return op(*(n if n.shape == shape else ops.broadcast(n, shape=shape) for n in operands))


def power(node: Node, exponent: float) -> Node:
    """`node` to a whole power, by repeated squaring, or to a half."""
    if exponent == 0.5:
        return ops.sqrt(as_float(node))
    if not isinstance(exponent, numbers.Real) or not float(exponent).is_integer():
        raise InvalidValueError(f"an exponent must be a whole number or 0.5, not {exponent!r}")
    if exponent < 0:
        node = as_float(node)
        node = ops.divide(ops.scalar_like(node, 1), node)
    result = node if exponent else ops.scalar_like(node, 1)
    for digit in f"{abs(int(float(exponent))):b}"[1:]:
        result = ops.multiply(result, result)
        result = ops.multiply(result, node) if digit == "1" else result
    return result


def reshape(node: Node, shape: Shape) -> Node:
    """`node` in another shape, in which one length may be -1."""
    known = math.prod(length for length in shape if length != -1)
    if shape.count(-1) == 1 and known > 0 and node.type.size % known == 0:
        shape = tuple(node.type.size // known if length == -1 else length for length in shape)
    return node if shape == node.shape else ops.reshape(node, shape=shape)


def matmul(a: Node, b: Node) -> Node:
    """The product of matrices or vectors. The left side may have further leading axes."""
    if not a.shape or len(b.shape) not in (1, 2) or a.shape[-1] != b.shape[0]:
        raise InvalidValueError(f"cannot multiply {a.type} by {b.type}: their sizes do not agree")
    left, right = _promote((a, b), to_float=True)
    left = reshape(left, (math.prod(a.shape[:-1]), a.shape[-1]))
    right = reshape(right, (b.shape[0], math.prod(b.shape[1:])))
    return reshape(ops.matmul(left, right), a.shape[:-1] + b.shape[1:])


def _axes(node: Node, axis: int | Sequence[int] | None) -> set[int]:
    rank = len(node.shape)
    if axis is None:
        return set(range(rank))
    given = [operator.index(item) for item in (axis if isinstance(axis, Sequence) else [axis])]
    axes = {item % rank for item in given if -rank <= item < rank}
    if len(axes) != len(given):
        raise InvalidValueError(f"axis={axis} does not name distinct axes of {node.type}")
    return axes


def total(node: Node, axis: int | Sequence[int] | None = None, keepdims: bool = False) -> Node:
    """The sum over some axes, or all."""
    axes = _axes(node, axis)
    result = as_dtype(node, INT64) if node.dtype == BOOL else node
    if len(axes) == len(node.shape):
        result = ops.sum_axis(reshape(result, (node.type.size,)), axis=0)
    else:
        for index in sorted(axes):
            result = ops.sum_axis(result, axis=index)
    lengths = [(1 if i in axes else n, i in axes) for i, n in enumerate(node.shape)]
    return reshape(result, tuple(n for n, summed in lengths if keepdims or not summed))


def mean(node: Node, axis: int | Sequence[int] | None = None, keepdims: bool = False) -> Node:
    """The mean over some axes, or all."""
    result = total(as_float(node), axis, keepdims)
    count = math.prod(node.shape[index] for index in _axes(node, axis))
    return ops.divide(result, ops.scalar_like(result, count))
