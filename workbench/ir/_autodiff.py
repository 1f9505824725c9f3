"""Reverse-mode differentiation. It extends a graph with more nodes, and computes nothing."""

from collections.abc import Sequence

from workbench.errors import GradientError
from workbench.ir import ops
from workbench.ir._node import Node, walk


def gradients(loss: Node, sources: Sequence[Node]) -> list[Node | None]:
    """The gradient of a scalar `loss` for each source, or None for one that it does not reach."""
    if loss.type.size != 1 or not loss.type.is_float:
        raise GradientError(
            f"a loss must be one float, not {loss.type}; reduce it with .mean() or .sum()"
        )
    order = walk([loss])
    influenced = set(sources)
    for node in order:
        if (
            node.type.is_float
            and node.op is not ops.detach
            and not influenced.isdisjoint(node.inputs)
        ):
            influenced.add(node)

    found = {loss: loss.filled(1)} if loss in influenced else {}
    for node in reversed(order):
        if node not in found or influenced.isdisjoint(node.inputs):
            continue
        if node.op.derivative is None:
            raise GradientError(
                f"the loss depends on {node.op.name}, which has no derivative; if it is meant as a "
                "constant, call .detach() on its input"
            )
        shares = node.op.derivative(found[node], node, *node.inputs)
        for source, share in zip(node.inputs, shares, strict=True):
            if share is not None and source in influenced:
                found[source] = found[source] + share if source in found else share
    return [found.get(source) for source in sources]
