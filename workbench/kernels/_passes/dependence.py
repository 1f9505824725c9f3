"""Whether two accesses can touch one item, judging by indices that are linear in the loops'."""

from collections.abc import Container
from enum import Enum

from workbench.ir import Node, ops
from workbench.kernels._program.statements import Access

Terms = dict[Node | None, int]
"""A whole multiple of each of some nodes. That of None is the constant."""


class Distance(Enum):
    """The answers that are not a number of iterations."""

    NEVER = "never"
    UNKNOWN = "unknown"


def linear_terms(index: Node) -> Terms:
    """An integer as a sum of multiples."""
    terms: Terms = {}
    waiting = [(index, 1)]
    while waiting:
        node, factor = waiting.pop()
        constants = [source for source in node.inputs if source.op is ops.constant]
        if node.op is ops.constant:
            terms[None] = terms.get(None, 0) + factor * node.attributes["value"]
        elif node.op in (ops.add, ops.subtract) and len(waiting) + len(terms) < 16:
            waiting += [
                (node.inputs[0], factor),
                (node.inputs[1], factor if node.op is ops.add else -factor),
            ]
        elif node.op is ops.negative:
            waiting.append((node.inputs[0], -factor))
        elif node.op is ops.multiply and constants:
            other = node.inputs[node.inputs[0] is constants[0]]
            waiting.append((other, factor * constants[0].attributes["value"]))
        else:
            terms[node] = terms.get(node, 0) + factor
    return {node: factor for node, factor in terms.items() if factor}


def distance(
    first: Access, second: Access, index: Node | None, changing: Container[Node]
) -> int | Distance:
    """How many iterations after `first` it is that `second` can touch the same item.

    `index` is that of the loop, and `changing` holds what may differ between the two accesses.
    """
    if first.array is not second.array or set(first.items).isdisjoint(second.items):
        return Distance.NEVER
    found: set[int] = set()
    for ours, theirs in zip(first.indices, second.indices, strict=True):
        a, b = linear_terms(ours), linear_terms(theirs)
        gap = a.pop(None, 0) - b.pop(None, 0)
        if a != b or any(node is not index and node in changing for node in a):
            continue
        step = a.get(index, 0)
        if gap % step if step else gap:
            return Distance.NEVER
        if step:
            found.add(gap // step)
    return found.pop() if len(found) == 1 else Distance.NEVER if found else Distance.UNKNOWN
