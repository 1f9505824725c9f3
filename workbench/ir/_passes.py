"""Rewrites that make a graph cheaper without changing what it computes.

A pass maps a graph's outputs to new ones, and leaves the old nodes as they were. Most are made from
a rule, which gives one node's replacement or None. A rule is told which nodes have no other
consumer, since only those can be folded into the node that uses them. Nodes that have a value are
never looked into.
"""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Sequence

from workbench.ir import ops
from workbench.ir._chains import fuse_chains
from workbench.ir._node import Node, Op, is_computed, walk
from workbench.ir.shapes import reshape, span

Rule = Callable[[Node, Container[Node]], Node | None]
Pass = Callable[[Sequence[Node]], list[Node]]

_ACTIVATIONS = {ops.relu, ops.tanh, ops.sigmoid, ops.gelu, ops.silu, ops.softplus}
_PLAIN = {"bias": False, "gate": False, "activation": None, "both": False}


def rewrite(outputs: Sequence[Node], rule: Rule) -> list[Node]:
    """The graph after one rule has seen each node, inputs first."""
    order = walk(outputs, skip=is_computed)
    uses = Counter([*outputs, *(source for node in order for source in node.inputs)])
    replaced: dict[Node, Node] = {}
    exclusive: set[Node] = set()
    for node in order:
        inputs = tuple([replaced.get(source, source) for source in node.inputs])
        same = inputs == node.inputs
        rebuilt = node if same else Node(node.op, inputs, node.attributes, node.type)
        replaced[node] = rule(rebuilt, exclusive) or rebuilt
        if uses[node] == 1:
            exclusive.add(rebuilt)
    return [replaced.get(node, node) for node in outputs]


def _as_pass(rule: Rule) -> Pass:
    return lambda outputs: rewrite(outputs, rule)


def _is(node: Node, op: Op) -> bool:
    return node.op is op and not is_computed(node)


def _is_product(node: Node) -> bool:
    """Whether it is a product of float matrices that can still take a gate or an activation."""
    is_open = _is(node, ops.fused_matmul) and node.attributes == _PLAIN | {"bias": True}
    return (is_open or _is(node, ops.matmul)) and len(node.shape) == 2 and node.type.is_float


def _extend(product: Node, *inputs: Node, **changes: object) -> Node:
    return ops.fused_matmul(*product.inputs, *inputs, **_PLAIN | product.attributes | changes)


@_as_pass
def drop_barriers(node: Node, exclusive: Container[Node]) -> Node | None:
    """Once gradients have been taken, a barrier to them does nothing."""
    return node.inputs[0] if node.op is ops.detach else None


@_as_pass
def lift_reshapes(node: Node, exclusive: Container[Node]) -> Node | None:
    """A layer on rows with several axes does its bias and activation on the flattened product."""
    if node.op not in (ops.add, *_ACTIVATIONS):
        return None
    folded, *others = node.inputs
    if not _is(folded, ops.reshape) or folded.inputs[0].shape[1:] != node.shape[-1:]:
        return None
    flat = folded.inputs[0]
    rows = [other.inputs[0] for other in others if _is(other, ops.broadcast)]
    if [row.shape for row in rows] != [node.shape[-1:]] * len(others):
        return None
    return reshape(node.op(flat, *(ops.spread(row, flat) for row in rows)), node.shape)


@_as_pass
def transpose_operands(node: Node, exclusive: Container[Node]) -> Node | None:
    """(AB)' is B'A', which gives a weight's gradient in the weight's own layout with no copy."""
    if node.op is ops.transpose and node.attributes["axes"] == (1, 0):
        (product,) = node.inputs
        if product.op is ops.matmul and product in exclusive:
            return product.inputs[1].T @ product.inputs[0].T
    return None


@_as_pass
def cancel_transposes(node: Node, exclusive: Container[Node]) -> Node | None:
    """A transpose that undoes another is none."""
    if node.op is ops.transpose and _is(inner := node.inputs[0], ops.transpose):
        order = [inner.attributes["axes"][axis] for axis in node.attributes["axes"]]
        return inner.inputs[0] if order == sorted(order) else None
    return None


def merge_duplicates(outputs: Sequence[Node]) -> list[Node]:
    """The same op on the same inputs is computed once."""
    seen: dict[Hashable, Node] = {}

    def merge(node: Node, exclusive: Container[Node]) -> Node | None:
        if node.op is ops.variable or node.op.in_place:
            return None
        # As text, NaN equals itself and the two zeros differ.
        return seen.setdefault((node.op, node.inputs, repr(node.attributes)), node)

    return rewrite(outputs, merge)


@_as_pass
def fuse_bias(node: Node, exclusive: Container[Node]) -> Node | None:
    """A product plus a broadcast row is one kernel."""
    for product, rows in (node.inputs, node.inputs[::-1]) if node.op is ops.add else ():
        is_row = _is(rows, ops.broadcast) and rows.inputs[0].shape == node.shape[1:]
        if is_row and product.op is ops.matmul and _is_product(product) and product in exclusive:
            return _extend(product, *rows.inputs, bias=True)
    return None


@_as_pass
def fuse_activation(node: Node, exclusive: Container[Node]) -> Node | None:
    """An activation, or the gate that is ReLU's derivative, joins the product before it."""
    if node.op not in (ops.gate, *_ACTIVATIONS):
        return None
    product, *gate = node.inputs
    if not (_is_product(product) and product in exclusive):
        return None
    return _extend(product, *gate, gate=True) if gate else _extend(product, activation=node.op)


def fuse_kept_activation(outputs: Sequence[Node]) -> list[Node]:
    """Where a derivative needs an activation's input, as GELU's does, the product gives both."""
    order = walk(outputs, skip=is_computed)
    wanted = {n.inputs[0]: n.op for n in order if n.op in _ACTIVATIONS and _is_product(n.inputs[0])}
    # `rewrite` visits the same nodes in the same order, though it may have rebuilt them.
    originals = iter(order)
    activated: dict[tuple[Op, tuple[Node, ...]], Node] = {}

    def fuse(node: Node, exclusive: Container[Node]) -> Node | None:
        if activation := wanted.get(next(originals)):
            both = _extend(node, activation=activation, both=True)
            before, after = (reshape(span(both, 0, i, i + 1), node.shape) for i in range(2))
            activated[activation, (before,)] = after
            return before
        return activated.get((node.op, node.inputs))

    return rewrite(outputs, fuse)


PASSES: tuple[Pass, ...] = (
    drop_barriers,
    lift_reshapes,
    transpose_operands,
    cancel_transposes,
    merge_duplicates,
    fuse_bias,
    fuse_activation,
    fuse_kept_activation,
    fuse_chains,
)


def optimize(outputs: Sequence[Node], passes: Sequence[Pass] = PASSES) -> list[Node]:
    """The graph after each pass in turn."""
    for apply in passes:
        outputs = apply(outputs)
    return list(outputs)
