"""Computing at compile time what depends on constants alone."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.ir import Node, Op, Type, ops, small
from workbench.kernels._passes.expansion import expanded
from workbench.kernels._program.rewriting import Rewriter
from workbench.kernels._program.statements import Program, constant

# These have one right answer. The others are left to the core, whose last bit may not be NumPy's.
_EXACT: dict[Op, Callable[..., Any]] = {
    op: getattr(np, op.name)
    for op in (
        *(ops.add, ops.subtract, ops.multiply, ops.divide, ops.negative, ops.sqrt),
        *(ops.floor_divide, ops.remainder, ops.floor, ops.ceil, ops.round, ops.where),
        *(ops.equal, ops.not_equal, ops.less, ops.less_equal, ops.maximum, ops.minimum),
        *(ops.bitwise_and, ops.bitwise_or, ops.bitwise_xor, small.left_shift, small.right_shift),
    )
}


def is_constant(node: Node) -> bool:
    """Whether its items are known."""
    return node.op is ops.constant or node.op is small.literal


def items_of(node: Node) -> NDArray[Any]:
    """Those of a constant."""
    with np.errstate(over="ignore"):
        if node.op is ops.constant:
            return np.full(node.shape, node.attributes["value"], node.dtype)
        return np.array(node.attributes["items"], node.dtype).reshape(node.shape)


def from_items(items: NDArray[Any]) -> Node:
    """The constant with these items."""
    kind, flat = Type(items.shape, items.dtype), items.ravel().tolist()
    if len(set(map(repr, flat))) == 1:
        return constant(flat[0], kind)
    return small.literal(type=kind, items=tuple(flat))


def _evaluate(node: Node, values: list[NDArray[Any]]) -> Any:
    if node.op is small.pick:
        items = [values[source].flat[item] for source, item in node.attributes["places"]]
        return np.reshape(items, node.shape)
    if node.op is ops.cast:
        return values[0].astype(node.dtype)
    return _EXACT[node.op](*values)


class Folder(Rewriter):
    def rule(self, node: Node) -> Node | None:
        if node.op is small.choose and is_constant(node.inputs[0]):
            options = node.inputs[1:]
            return options[min(max(node.inputs[0].attributes["value"], 0), len(options) - 1)]
        if not (node.inputs and all(map(is_constant, node.inputs))):
            return None
        if node.op in _EXACT or node.op in (small.pick, ops.cast):
            with np.errstate(all="ignore"):
                result = _evaluate(node, [items_of(source) for source in node.inputs])
            return from_items(np.asarray(result, node.dtype))
        simpler = expanded(node)
        return folded if simpler and is_constant(folded := self.node(simpler)) else None


def fold_constants(program: Program) -> Program:
    """Replaces an op on constants, matrices included, by its result."""
    return Folder.apply(program)
