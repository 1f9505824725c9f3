"""Rewrites that make a graph cheaper without changing what it computes.

A pass is a function from a node to its replacement, or None. It is told which nodes have no other
consumer, since only those can be folded into the node that uses them.
"""

from collections import Counter
from collections.abc import Callable, Container, Sequence

from workbench.ir import ops
from workbench.ir._node import Node, walk

Pass = Callable[[Node, Container[Node]], Node | None]


def drop_detaches(node: Node, exclusive: Container[Node]) -> Node | None:
    """Once gradients have been taken, a barrier to them does nothing."""
    return node.inputs[0] if node.op is ops.detach else None


def cancel_transposes(node: Node, exclusive: Container[Node]) -> Node | None:
    """Two transposes are none."""
    if node.op is ops.transpose and node.inputs[0].op is ops.transpose:
        return node.inputs[0].inputs[0]
    return None


def transpose_operands(node: Node, exclusive: Container[Node]) -> Node | None:
    """(AB)' is B'A', which gives a weight's gradient in the weight's own layout with no copy."""
    if node.op is ops.transpose and node.inputs[0].op is ops.matmul and node.inputs[0] in exclusive:
        a, b = node.inputs[0].inputs
        return ops.matmul(ops.transpose(b), ops.transpose(a))
    return None


def fuse_bias(node: Node, exclusive: Container[Node]) -> Node | None:
    """A product plus a broadcast row is one kernel."""
    if node.op is not ops.add:
        return None
    product, rows = node.inputs
    is_row = rows.op is ops.broadcast and rows.inputs[0].shape == node.shape[1:]
    if product.op is ops.matmul and product in exclusive and is_row:
        return ops.fused_matmul(*product.inputs, *rows.inputs, bias=True, relu=False, gate=False)
    return None


def fuse_activation(node: Node, exclusive: Container[Node]) -> Node | None:
    """A ReLU, or the gate that is its derivative, joins the product before it."""
    if node.op not in (ops.relu, ops.gate):
        return None
    product, *gate = node.inputs
    is_product = product.op in (ops.matmul, ops.fused_matmul) and product in exclusive
    if not is_product or product.attributes.get("relu") or product.attributes.get("gate"):
        return None
    bias = product.attributes.get("bias", False)
    return ops.fused_matmul(*product.inputs, *gate, bias=bias, relu=not gate, gate=bool(gate))


PASSES: tuple[Pass, ...] = (
    drop_detaches,
    transpose_operands,
    cancel_transposes,
    fuse_bias,
    fuse_activation,
)


def rewrite(outputs: Sequence[Node], rule: Pass) -> list[Node]:
    """The graph after one pass. The old nodes are left as they were, and leaves are shared."""
    order = walk(outputs)
    uses = Counter([*outputs, *(source for node in order for source in node.inputs)])
    replaced: dict[Node, Node] = {}
    exclusive: set[Node] = set()
    for node in order:
        inputs = tuple(replaced[source] for source in node.inputs)
        rebuilt = node if inputs == node.inputs else node.op(*inputs, **node.attributes)
        replaced[node] = rule(rebuilt, exclusive) or rebuilt
        if uses[node] == 1:
            exclusive.add(rebuilt)
    return [replaced[node] for node in outputs]


def optimize(outputs: Sequence[Node]) -> list[Node]:
    """The graph after every pass."""
    for rule in PASSES:
        outputs = rewrite(outputs, rule)
    return list(outputs)
