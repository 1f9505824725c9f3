"""The op table: each operation's type rule, derivative and lowering, in one place.

In a derivative, `g` is the gradient of the result `out`. Elementwise ops take operands of one
type; `composites` broadcasts and promotes them, so unbroadcasting is written only once, here.
"""

from workbench.ir import _rules as rules
from workbench.ir._layout import Layout
from workbench.ir._node import Node, Op, Type


def scalar_like(node: Node, value: float) -> Node:
    """A constant with the type of `node`."""
    return broadcast(constant(type=Type((), node.dtype), value=value), shape=node.shape)


def _unbroadcast(g: Node, out: Node, source: Node) -> tuple[Node]:
    padded = (1,) * (len(out.shape) - len(source.shape)) + source.shape
    for axis, length in enumerate(padded):
        if length != out.shape[axis]:
            g = sum_axis(g, axis=axis)
    return (reshape(g, shape=source.shape),)


def _softmax_derivative(g: Node, out: Node, logits: Node) -> tuple[Node]:
    expected = sum_axis(multiply(g, out), axis=len(out.shape) - 1)
    return (multiply(out, subtract(g, broadcast(expected, shape=out.shape))),)


def _cross_entropy_derivative(g: Node, out: Node, logits: Node, labels: Node) -> tuple[Node, None]:
    rows, classes = logits.shape
    error = subtract(softmax(logits), one_hot(labels, classes=classes, dtype=logits.dtype))
    return multiply(error, broadcast(reshape(g, shape=(rows, 1)), shape=logits.shape)), None


variable: Op = Op("variable", rules.leaf)
"""A value that comes from outside the graph: a parameter, data, or a plan's input."""

constant: Op = Op("constant", rules.leaf)

add: Op = Op("add", rules.arithmetic, lambda g, out, a, b: (g, g), kernel="add")

subtract: Op = Op(
    "subtract", rules.arithmetic, lambda g, out, a, b: (g, negative(g)), kernel="subtract"
)

multiply: Op = Op(
    "multiply",
    rules.arithmetic,
    lambda g, out, a, b: (multiply(g, b), multiply(g, a)),
    kernel="multiply",
)

divide: Op = Op(
    "divide",
    rules.floating,
    lambda g, out, a, b: (divide(g, b), negative(multiply(g, divide(out, b)))),
    kernel="divide",
)

negative: Op = Op("negative", rules.arithmetic, lambda g, out, a: (negative(g),), kernel="negative")

exp: Op = Op("exp", rules.floating, lambda g, out, a: (multiply(g, out),), kernel="exp")

log: Op = Op("log", rules.floating, lambda g, out, a: (divide(g, a),), kernel="log")

sqrt: Op = Op("sqrt", rules.floating, lambda g, out, a: (divide(g, add(out, out)),), kernel="sqrt")

# Gating on the result rather than the input lets a fused product discard the input.
relu: Op = Op("relu", rules.floating, lambda g, out, a: (gate(g, out),), kernel="relu")

gate: Op = Op(
    "gate",
    rules.floating,
    lambda g, out, a, b: (gate(g, b), scalar_like(b, 0)),
    kernel="gate",
)
"""The first operand where the second is positive, and zero elsewhere."""

cast: Op = Op("cast", rules.cast, lambda g, out, a: (cast(g, dtype=a.dtype),), kernel="copy")
"""A contiguous copy, in the same or another dtype."""

detach: Op = Op("detach", rules.same, lambda g, out, a: (None,), view=lambda layout, shape: layout)
"""Its input, through which no gradient flows."""

transpose: Op = Op(
    "transpose",
    rules.transpose,
    lambda g, out, a: (transpose(g),),
    view=lambda layout, shape: layout.transposed(),
)

reshape: Op = Op(
    "reshape", rules.reshape, lambda g, out, a: (reshape(g, shape=a.shape),), view=Layout.reshaped
)

broadcast: Op = Op("broadcast", rules.broadcast, _unbroadcast, view=Layout.broadcast)

sum_axis: Op = Op(
    "sum_axis",
    rules.reduction,
    lambda g, out, a: (broadcast(g, shape=a.shape),),
    kernel="sum",
    contiguous_from=0,
)
"""The summed axis stays, with length one."""

matmul: Op = Op(
    "matmul",
    rules.matmul,
    lambda g, out, a, b: (matmul(g, transpose(b)), matmul(transpose(a), g)),
    kernel="matmul",
)

fused_matmul: Op = Op("fused_matmul", rules.fused_matmul, kernel="matmul", contiguous_from=2)
"""A product with its bias, ReLU or gate. Passes make it after gradients have been taken."""

softmax: Op = Op(
    "softmax", rules.float_rows, _softmax_derivative, kernel="softmax", contiguous_from=0
)

cross_entropy: Op = Op(
    "cross_entropy",
    rules.cross_entropy,
    _cross_entropy_derivative,
    kernel="cross_entropy",
    contiguous_from=0,
)

one_hot: Op = Op("one_hot", rules.one_hot, kernel="one_hot", contiguous_from=0)

argmax: Op = Op("argmax", rules.argmax, kernel="argmax", contiguous_from=0)

take: Op = Op("take", rules.take, kernel="take", contiguous_from=0)

adamw: Op = Op("adamw", rules.adamw, kernel="adamw", contiguous_from=1, in_place=True)

TABLE = {op.name: op for op in list(globals().values()) if isinstance(op, Op)}
