"""The op table: each operation's type rule, derivative and lowering, in one place.

In a derivative, `g` is the gradient of the result `out`. Elementwise ops take operands of one
type; `composites` broadcasts and promotes them, so unbroadcasting is written only once, here.
`linalg` adds the factorisations, and `small` the ops of compiled kernels.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

from workbench.ir import _rules as rules
from workbench.ir._layout import Layout
from workbench.ir._node import INT64, Node, Op, Type


def _function(
    name: str, rule: Callable[..., Type], derivative: Callable[..., Sequence[Node | None]] | None
) -> Op:
    return Op(name, rule, derivative, elementwise=True)


def _curve(name: str, derivative: Callable[[Node, Node, Node], Node] | None) -> Op:
    """A function of one float."""
    return _function(name, rules.floating, derivative and (lambda *nodes: [derivative(*nodes)]))


def zero_where(condition: Node, node: Node) -> Node:
    """`node`, but zero where `condition` holds, even if it is NaN there."""
    return where(condition, node.filled(0), node)


def is_zero(node: Node) -> Node:
    """Whether each item is zero."""
    return equal(node, node.filled(0))


def spread(node: Node, like: Node) -> Node:
    """`node`, broadcast to the shape of `like`."""
    return broadcast(node, shape=like.shape)


def _share_between(g: Node, a_wins: Node, b_wins: Node) -> tuple[Node, Node]:
    """A tie splits the gradient evenly."""
    share = where(a_wins, g, zero_where(b_wins, g * 0.5))
    return share, g - share


def _power_derivative(g: Node, out: Node, a: Node, b: Node) -> tuple[Node, Node]:
    return zero_where(is_zero(b), g * b * power(a, b - 1)), zero_where(is_zero(a), g * out * log(a))


def _normal_density(a: Node) -> Node:
    return exp(-0.5 * a * a) * (1 / math.sqrt(2 * math.pi))


def _silu_derivative(g: Node, out: Node, a: Node) -> Node:
    share = sigmoid(a)
    return g * share * (1 + a * (1 - share))


def _transpose_derivative(g: Node, out: Node, a: Node) -> list[Node]:
    axes = out.attributes["axes"]
    return [transpose(g, axes=tuple(map(axes.index, range(len(axes)))))]


def _unbroadcast(g: Node, out: Node, a: Node) -> list[Node]:
    padded = (1,) * (len(out.shape) - len(a.shape)) + a.shape
    for axis, length in enumerate(padded):
        if length != out.shape[axis]:
            g = sum_axis(g, axis=axis)
    return [reshape(g, shape=a.shape)]


def _product_derivative(g: Node, out: Node, a: Node) -> list[Node]:
    """The product of the other items, which dividing by a zero would not give."""
    zeros = cast(is_zero(a), dtype=a.dtype)
    other_zeros = spread(sum_axis(zeros, **out.attributes), a) - zeros
    others = spread(g * product_axis(a + zeros, **out.attributes), a) / (a + zeros)
    return [zero_where(other_zeros > 0, others)]


def _extreme_derivative(g: Node, out: Node, a: Node) -> list[Node]:
    """Ties split the gradient evenly."""
    chosen = cast(equal(a, spread(out, a)), dtype=a.dtype)
    return [chosen * spread(g / sum_axis(chosen, **out.attributes), a)]


def _softmax_derivative(g: Node, out: Node, logits: Node) -> list[Node]:
    return [out * (g - spread(sum_axis(g * out, axis=len(out.shape) - 1), out))]


def _cross_entropy_derivative(g: Node, out: Node, logits: Node, labels: Node) -> list[Node | None]:
    rows, classes = logits.shape
    g, labels = (spread(reshape(column, shape=(rows, 1)), logits) for column in (g, labels))
    is_label = equal(labels, spread(iota(type=Type((classes,), INT64)), logits))
    return [(softmax(logits) - cast(is_label, dtype=logits.dtype)) * g, None]


def _take_derivative(g: Node, out: Node, a: Node, positions: Node) -> list[Node | None]:
    return [scatter_add(g, positions, axis=out.attributes.get("axis", 0), shape=a.shape), None]


variable: Op = Op("variable", rules.stated)
"""A value that comes from outside the graph: a parameter, data, or a plan's input."""

constant: Op = Op("constant", rules.stated)
"""One number, in any shape."""

iota: Op = Op("iota", rules.stated, kernel="iota")
"""0, 1, 2 and so on, in row-major order."""

uniform: Op = Op("uniform", rules.stated, kernel="uniform")
"""Random items, from a seed and a stream. So are the next three; `integers` also takes a limit."""
normal: Op = Op("normal", rules.stated, kernel="normal")
integers: Op = Op("integers", rules.stated, kernel="integers")
permutation: Op = Op("permutation", rules.stated, kernel="permutation")

cast: Op = _function("cast", rules.cast, lambda g, out, a: [cast(g, dtype=a.dtype)])
"""A contiguous copy, in the same or another dtype."""

add: Op = _function("add", rules.arithmetic, lambda g, out, a, b: (g, g))
subtract: Op = _function("subtract", rules.arithmetic, lambda g, out, a, b: (g, -g))
multiply: Op = _function("multiply", rules.arithmetic, lambda g, out, a, b: (g * b, g * a))
divide: Op = _function("divide", rules.floating, lambda g, out, a, b: (g / b, -g * (out / b)))
floor_divide: Op = _function("floor_divide", rules.arithmetic, None)
remainder: Op = _function(
    "remainder", rules.arithmetic, lambda g, out, a, b: (g, -g * floor_divide(a, b))
)
power: Op = _function("power", rules.floating, _power_derivative)
negative: Op = _function("negative", rules.arithmetic, lambda g, out, a: [-g])
absolute: Op = _function("absolute", rules.arithmetic, lambda g, out, a: [g * sign(a)])
sign: Op = _function("sign", rules.arithmetic, None)
maximum: Op = _function("maximum", rules.same, lambda g, out, a, b: _share_between(g, a > b, a < b))
minimum: Op = _function("minimum", rules.same, lambda g, out, a, b: _share_between(g, a < b, a > b))

equal: Op = _function("equal", rules.comparison, None)
not_equal: Op = _function("not_equal", rules.comparison, None)
less: Op = _function("less", rules.comparison, None)
less_equal: Op = _function("less_equal", rules.comparison, None)
bitwise_and: Op = _function("bitwise_and", rules.bitwise, None)
bitwise_or: Op = _function("bitwise_or", rules.bitwise, None)
bitwise_xor: Op = _function("bitwise_xor", rules.bitwise, None)
where: Op = _function(
    "where",
    rules.where,
    lambda g, out, condition, a, b: (
        None,
        where(condition, g, g.filled(0)),
        zero_where(condition, g),
    ),
)

floor: Op = _curve("floor", None)
ceil: Op = _curve("ceil", None)
round: Op = _curve("round", None)
sqrt: Op = _curve("sqrt", lambda g, out, a: g / (out + out))
exp: Op = _curve("exp", lambda g, out, a: g * out)
expm1: Op = _curve("expm1", lambda g, out, a: g * exp(a))
log: Op = _curve("log", lambda g, out, a: g / a)
log1p: Op = _curve("log1p", lambda g, out, a: g / (1 + a))
sin: Op = _curve("sin", lambda g, out, a: g * cos(a))
cos: Op = _curve("cos", lambda g, out, a: -g * sin(a))
tan: Op = _curve("tan", lambda g, out, a: g * (1 + out * out))
arcsin: Op = _curve("arcsin", lambda g, out, a: g / sqrt((1 - a) * (1 + a)))
arccos: Op = _curve("arccos", lambda g, out, a: -g / sqrt((1 - a) * (1 + a)))
arctan: Op = _curve("arctan", lambda g, out, a: g / (1 + a * a))
sinh: Op = _curve("sinh", lambda g, out, a: g * cosh(a))
cosh: Op = _curve("cosh", lambda g, out, a: g * sinh(a))
normal_cdf: Op = _curve("normal_cdf", lambda g, out, a: g * _normal_density(a))

# A derivative that uses only the result lets a fused product discard what came before it.
relu: Op = _curve("relu", lambda g, out, a: gate(g, out))
tanh: Op = _curve("tanh", lambda g, out, a: g * (1 - out * out))
sigmoid: Op = _curve("sigmoid", lambda g, out, a: g * out * (1 - out))
softplus: Op = _curve("softplus", lambda g, out, a: g * sigmoid(a))
gelu: Op = _curve("gelu", lambda g, out, a: g * (normal_cdf(a) + a * _normal_density(a)))
silu: Op = _curve("silu", _silu_derivative)

gate: Op = _function("gate", rules.floating, lambda g, out, a, b: (gate(g, b), b.filled(0)))
"""The first operand where the second is positive, and zero elsewhere."""

logistic_loss: Op = _function(
    "logistic_loss", rules.floating, lambda g, out, a, b: (g * (sigmoid(a) - b), -g * a)
)
"""The binary cross-entropy of a logit and a target."""

fused: Op = Op("fused", rules.fused)
"""A chain of elementwise ops. Passes make it, and `fused_matmul`, after gradients are taken."""

alias: Op = Op("alias", rules.same, lambda g, out, a: [g], view=lambda layout: layout)
"""Its input's memory, as it is after a change in place."""

detach: Op = Op("detach", rules.same, view=lambda layout: layout)
"""Its input, through which no gradient flows."""

transpose: Op = Op("transpose", rules.transpose, _transpose_derivative, view=Layout.transposed)
reshape: Op = Op(
    "reshape", rules.reshape, lambda g, out, a: [reshape(g, shape=a.shape)], view=Layout.reshaped
)
broadcast: Op = Op("broadcast", rules.broadcast, _unbroadcast, view=Layout.broadcast)
part: Op = Op(
    "part",
    rules.part,
    lambda g, out, a: [assemble(g, shape=a.shape, places=(out.attributes["ranges"],), fill=0)],
    view=Layout.sliced,
)
"""A range of each axis."""

assemble: Op = Op(
    "assemble",
    rules.assemble,
    lambda g, out, *parts: [part(g, ranges=ranges) for ranges in out.attributes["places"]],
)
"""Its inputs at separate `places` in a larger tensor, and `fill` everywhere else."""

# The reduced axis stays, with length one.
_reduction = partial(Op, settings=("axis",))
sum_axis: Op = _reduction("sum_axis", rules.total, lambda g, out, a: [spread(g, a)], kernel="sum")
product_axis: Op = _reduction("product_axis", rules.total, _product_derivative, kernel="product")
max_axis: Op = _reduction("max_axis", rules.extreme, _extreme_derivative, kernel="max")
min_axis: Op = _reduction("min_axis", rules.extreme, _extreme_derivative, kernel="min")

# These work along the last axis.
argmax: Op = Op("argmax", rules.extreme_position, kernel="argmax")
argmin: Op = Op("argmin", rules.extreme_position, kernel="argmin")
softmax: Op = Op("softmax", rules.float_rows, _softmax_derivative, kernel="softmax")
cross_entropy: Op = Op(
    "cross_entropy", rules.cross_entropy, _cross_entropy_derivative, kernel="cross_entropy"
)

matmul: Op = Op(
    "matmul",
    rules.matmul,
    lambda g, out, a, b: (g @ b.T, a.T @ g),
    kernel="matmul",
    settings=("bias", "gate", "activation", "both"),
    contiguous_from=2,
)
"""Of two matrices, or of two stacks of as many."""

fused_matmul: Op = Op(
    "fused_matmul", rules.fused_matmul, kernel="matmul", settings=matmul.settings, contiguous_from=2
)
"""A product with its bias, gate and activation. `both` stacks the input of that on its output."""

quantized_matmul: Op = Op("quantized_matmul", rules.quantized_matmul, kernel="quantized_matmul")

position: Op = Op("position", rules.position, kernel="position", settings=("length", "wrap"))
"""Indices, checked against the `length` of an axis. With `wrap`, negative ones count back."""

true_positions: Op = Op("true_positions", rules.positions, kernel="true_positions")

last_mention: Op = Op("last_mention", rules.positions, kernel="last_mention")
"""For each position below `count`, the last place where the input names it, or -1."""

take: Op = Op("take", rules.take, _take_derivative, kernel="take", settings=("axis",))
scatter_add: Op = Op(
    "scatter_add",
    rules.scatter_add,
    lambda g, out, a, positions: (take(g, positions, axis=out.attributes["axis"]), None),
    kernel="scatter_add",
    settings=("axis",),
)

compiled: Op = Op(
    "compiled",
    rules.stated,
    lambda g, out, *inputs: out.attributes["launch"].derivative(g, *inputs),
    kernel="compiled",
)
"""A person's kernel. Its `launch` has an `address` for C, and makes its own derivative."""

assign: Op = Op("assign", rules.same, in_place=True)

_update = partial(
    Op,
    rule=rules.update,
    settings=("weight_decay", "momentum", "smoothing", "epsilon", "variant"),
    contiguous_from=1,
    in_place=True,
)
sgd: Op = _update("sgd", kernel="sgd")
"""Its variant is Nesterov's."""
adam: Op = _update("adam", kernel="adam")
"""Its variant decouples the weight decay."""
rmsprop: Op = _update("rmsprop", kernel="rmsprop")
