"""The ops that only compiled kernels have: on small vectors and matrices, and on numbers.

They have no loop in the C core. The kernel compiler expands them into arithmetic.
"""

from workbench.ir import _rules as rules
from workbench.ir import ops
from workbench.ir._node import Node, Op, Shape, Type
from workbench.ir._rules import require


def _square(a: Type) -> Type:
    require(len(a.shape) == 2 and a.shape[0] == a.shape[1], "a square matrix", a)
    return rules.floating(a)


def _cross_rule(a: Type, b: Type) -> Type:
    require(a.shape == b.shape == (3,), "vectors of three items", a, b)
    return rules.arithmetic(a, b)


def _pick_rule(*inputs: Type, shape: Shape, places: tuple[tuple[int, int], ...]) -> Type:
    result = Type(shape, inputs[0].dtype)
    fits = all(item < inputs[source].size for source, item in places)
    is_uniform = all(kind.dtype == result.dtype for kind in inputs)
    require(fits and is_uniform and len(places) == result.size, f"items at {places}", *inputs)
    return result


def _choose_rule(position: Type, *options: Type) -> Type:
    require(position.shape == () and position.dtype.kind == "i", "one position", position)
    return rules.same(*options)


def is_negative(a: Node) -> Node:
    """Whether each float is below zero, or is the negative zero."""
    return ops.bitwise_or(a < 0, 1 / a < 0)


def _norm_derivative(g: Node, out: Node, a: Node) -> list[Node]:
    """At the origin this is zero, the smallest of the subgradients."""
    return [a * ops.spread(ops.zero_where(ops.is_zero(out), g / out), a)]


def _arctan2_derivative(g: Node, out: Node, y: Node, x: Node) -> tuple[Node, Node]:
    scale = g / (x * x + y * y)
    return scale * x, -scale * y


determinant: Op = Op(
    "determinant",
    lambda a: Type((), _square(a).dtype),
    lambda g, out, a: [ops.spread(g, a) * cofactors(a)],
)
cofactors: Op = Op("cofactors", _square)
inverse: Op = Op("inverse", _square, lambda g, out, a: [-(out.T @ g @ out.T)])
cross: Op = Op("cross", _cross_rule, lambda g, out, a, b: (cross(b, g), cross(g, a)))
norm: Op = Op("norm", lambda a: Type((), rules.floating(a).dtype), _norm_derivative)
"""The square root of the sum of all the squares."""

arctan2: Op = Op("arctan2", rules.floating, _arctan2_derivative, elementwise=True)
left_shift: Op = Op("left_shift", rules.bitwise, elementwise=True)
right_shift: Op = Op("right_shift", rules.bitwise, elementwise=True)

literal: Op = Op("literal", rules.stated)
"""Constant `items`, in row-major order."""

pick: Op = Op("pick", _pick_rule)
"""Any rearrangement. Each of its `places` names an input, and an item of that."""

choose: Op = Op("choose", _choose_rule)
"""The input that its first input numbers among the others."""
