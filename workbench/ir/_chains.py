"""Fusing chains of elementwise ops, so that each chain makes one pass over memory."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.ir import ops
from workbench.ir._node import Node, Step, is_computed, walk

# What one program of the C core can hold.
MOST_STEPS = 32
MOST_INPUTS = 15


@dataclass(eq=False)
class _Chain:
    members: list[Node]
    """The last to run comes first."""
    inputs: dict[Node, None]

    def absorb(self, node: Node) -> bool:
        """Take in the node that gives one of the inputs, if there is room."""
        inputs = dict.fromkeys(n for n in (*self.inputs, *node.inputs) if n is not node)
        if len(self.members) == MOST_STEPS or len(inputs) > MOST_INPUTS:
            return False
        self.members.append(node)
        self.inputs = inputs
        return True

    def steps(self) -> tuple[Step, ...]:
        numbers = {node: n for n, node in enumerate([*self.inputs, *reversed(self.members)])}
        return tuple(
            Step(node.op, tuple(numbers[source] for source in node.inputs), node.dtype)
            for node in reversed(self.members)
        )


def _find_chains(order: Sequence[Node], outputs: Sequence[Node]) -> dict[Node, _Chain]:
    """An elementwise node joins a chain if everything that uses it is in that chain."""
    chains: dict[Node, _Chain] = {}
    users: defaultdict[Node, set[_Chain | None]] = defaultdict(set)
    users.update({node: {None} for node in outputs})
    for node in reversed(order):
        if node.op.elementwise:
            chain = next(iter(users[node])) if len(users[node]) == 1 else None
            joins = chain is not None and chain.absorb(node)
            chains[node] = chain if chain and joins else _Chain([node], dict.fromkeys(node.inputs))
        for source in node.inputs:
            users[source].add(chains.get(node))
    return chains


def fuse_chains(outputs: Sequence[Node]) -> list[Node]:
    """The graph with one `fused` node for each chain of more than one op."""
    order = walk(outputs, skip=is_computed)
    chains = _find_chains(order, outputs)
    replaced: dict[Node, Node] = {}
    for node in order:
        chain = chains.get(node)
        if chain is None or len(chain.members) == 1:
            inputs = tuple(replaced.get(source, source) for source in node.inputs)
            if inputs != node.inputs:
                replaced[node] = Node(node.op, inputs, node.attributes, node.type)
        elif node is chain.members[0]:
            sources = (replaced.get(source, source) for source in chain.inputs)
            replaced[node] = ops.fused(*sources, steps=chain.steps())
    return [replaced.get(node, node) for node in outputs]
