"""Arithmetic built from the table's ops, with NumPy's broadcasting and promotion."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.errors import InvalidValueError
from workbench.ir import ops
from workbench.ir._node import BOOL, FLOAT64, INT64, DType, Node, Op, Shape
from workbench.ir.shapes import broadcast, reshape

_ON_FLOATS = {ops.divide, ops.power, ops.logistic_loss}
_ON_BOOLEANS = {ops.add: ops.bitwise_or, ops.multiply: ops.bitwise_and}

# Beyond this, repeated squaring loses more accuracy than it saves time.
_LARGEST_SQUARED_POWER = 16


def copy(node: Node) -> Node:
    """The same values in memory of their own."""
    return ops.cast(node, dtype=node.dtype)


def as_dtype(node: Node, dtype: DType) -> Node:
    """`node`, converted if it has another dtype."""
    return node if node.dtype == dtype else ops.cast(node, dtype=dtype)


def as_float(node: Node) -> Node:
    """`node`, converted to float64 if it is not a float."""
    return node if node.type.is_float else ops.cast(node, dtype=FLOAT64)


def promote(nodes: Sequence[Node], *, to_float: bool = False) -> list[Node]:
    """The nodes in their common dtype."""
    dtype = np.result_type(*{node.dtype for node in nodes})
    dtype = FLOAT64 if to_float and dtype.kind != "f" else dtype
    return [as_dtype(node, dtype) for node in nodes]


def common_shape(action: str, nodes: Sequence[Node], shapes: Sequence[Shape]) -> Shape:
    """What `shapes` broadcast to."""
    if len(distinct := set(shapes) - {()}) <= 1:
        return distinct.pop() if distinct else ()
    try:
        return np.broadcast_shapes(*distinct)
    except ValueError:
        types = " and ".join(str(node.type) for node in nodes)
        raise InvalidValueError(f"cannot {action} {types}: shapes differ") from None


def align(action: str, nodes: Sequence[Node]) -> list[Node]:
    """The nodes in their common shape."""
    shape = common_shape(action, nodes, [node.shape for node in nodes])
    return [broadcast(node, shape) for node in nodes]


def elementwise(op: Op, a: Node, b: Node) -> Node:
    """`op` on operands brought to one dtype and shape."""
    if a.dtype == b.dtype == BOOL:
        op = _ON_BOOLEANS.get(op, op)
    action = op.name if op in (ops.add, ops.subtract, ops.multiply, ops.divide) else "combine"
    return op(*align(action, promote((a, b), to_float=op in _ON_FLOATS)))


def where(condition: Node, yes: Node, no: Node) -> Node:
    """`yes` where `condition` is true or not zero, and `no` elsewhere."""
    return ops.where(*align("combine", [as_dtype(condition, BOOL), *promote((yes, no))]))


def invert(node: Node) -> Node:
    """Each boolean's opposite, or each integer with its bits flipped."""
    return ops.bitwise_xor(node, node.filled(1 if node.dtype == BOOL else -1))


def power(node: Node, exponent: float) -> Node:
    """`node` to a fixed power. An integer to a natural number stays an integer."""
    if isinstance(exponent, float) or exponent < 0:
        node = as_float(node)
    elif node.dtype == BOOL:
        node = as_dtype(node, INT64)
    if exponent == 0.5:
        return ops.sqrt(node)
    if node.type.is_float and (abs(exponent) > _LARGEST_SQUARED_POWER or exponent % 1 != 0):
        return ops.power(node, node.filled(exponent))
    if exponent == 0:
        return ops.power(node, node.filled(0)) if node.type.is_float else copy(node.filled(1))
    result = node
    for digit in f"{abs(int(exponent)):b}"[1:]:
        result = result * result * node if digit == "1" else result * result
    return 1 / result if exponent < 0 else copy(node) if result is node else result


def matmul(a: Node, b: Node) -> Node:
    """The product of vectors, matrices, or stacks of matrices whose leading axes broadcast."""
    if not a.shape or not b.shape or a.shape[-1] != b.shape[-min(2, len(b.shape))]:
        raise InvalidValueError(f"cannot multiply {a.type} by {b.type}: their sizes do not agree")
    left, right = promote((a, b))
    if left.dtype.itemsize == 1:
        return ops.cast(matmul(as_dtype(left, INT64), right), dtype=left.dtype)
    depth = a.shape[-1]
    if len(b.shape) <= 2:
        left = reshape(left, (math.prod(a.shape[:-1]), depth))
        right = reshape(right, (depth, math.prod(b.shape[1:])))
        return reshape(left @ right, a.shape[:-1] + b.shape[1:])
    leading = common_shape("multiply", (a, b), (a.shape[:-2], b.shape[:-2]))

    def stack(node: Node, matrix: Shape) -> Node:
        return reshape(broadcast(node, leading + matrix), (math.prod(leading), *matrix))

    rows = a.shape[-2:-1]
    product = stack(left, (math.prod(rows), depth)) @ stack(right, b.shape[-2:])
    return reshape(product, leading + rows + b.shape[-1:])


def round_to(node: Node, decimals: int) -> Node:
    """Scale, round to a whole number and scale back, as NumPy does."""
    if decimals >= 0 and not node.type.is_float:
        return copy(node)
    if decimals == 0:
        return ops.round(node)
    values, scale = as_float(node), 10.0 ** abs(decimals)
    whole = ops.round(values * scale if decimals > 0 else values / scale)
    return as_dtype(whole / scale if decimals > 0 else whole * scale, node.dtype)
