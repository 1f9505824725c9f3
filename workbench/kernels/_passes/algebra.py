"""Rules of algebra that change no result, but for the sign of a zero."""

import numpy as np

from workbench.ir import BOOL, Node, ops, small
from workbench.ir.shapes import reshape
from workbench.kernels._passes.folding import is_constant, items_of
from workbench.kernels._program.rewriting import rewrite_nodes
from workbench.kernels._program.statements import Program

# The operand that changes nothing, and whether it may also come first.
_NEUTRAL = {
    ops.add: (0, True),
    ops.subtract: (0, False),
    ops.multiply: (1, True),
    ops.divide: (1, False),
    ops.bitwise_or: (0, True),
    ops.bitwise_xor: (0, True),
}


def is_filled_with(node: Node, value: float) -> bool:
    """Whether every item is known to be `value`."""
    return node.op is ops.constant and node.attributes["value"] == value


def _is_identity(node: Node) -> bool:
    return is_constant(node) and np.array_equal(items_of(node), np.eye(node.shape[0]))


def _without_neutral(node: Node) -> Node | None:
    if node.op in _NEUTRAL:
        (a, b), (neutral, commutes) = node.inputs, _NEUTRAL[node.op]
        if is_filled_with(b, neutral):
            return a
        return b if commutes and is_filled_with(a, neutral) else None
    if node.op is ops.floor_divide and not node.type.is_float:
        return node.inputs[0] if is_filled_with(node.inputs[1], 1) else None
    if node.op is ops.matmul:
        a, b = node.inputs
        return a if _is_identity(b) else b if _is_identity(a) else None
    return None


def _without_detour(node: Node) -> Node | None:
    first = node.inputs[0]
    if node.op in (ops.cast, ops.reshape, ops.broadcast, ops.sum_axis) and first.type == node.type:
        return first
    if node.op is first.op is ops.negative:
        return first.inputs[0]
    if node.op is first.op is ops.reshape:
        return reshape(first.inputs[0], node.shape)
    if node.op is ops.part and first.op is ops.assemble:
        parts = dict(zip(first.attributes["places"], first.inputs, strict=True))
        return parts.get(node.attributes["ranges"])
    if node.op is ops.where:
        _, yes, no = node.inputs
        if yes is no or first.op is ops.constant:
            return no if is_filled_with(first, False) else yes
    if node.op is first.op is ops.bitwise_xor and node.dtype == BOOL:
        is_not_not = is_filled_with(node.inputs[1], True) and is_filled_with(first.inputs[1], True)
        return first.inputs[0] if is_not_not else None
    return None


def drop_identities(program: Program) -> Program:
    """Adding zero, multiplying by one or by the identity matrix, and undoing what was just done."""
    return rewrite_nodes(
        program,
        lambda node: (_without_neutral(node) or _without_detour(node)) if node.inputs else None,
    )


def _is_transpose(node: Node) -> bool:
    return node.op is ops.transpose and node.attributes["axes"] == (1, 0)


def _without_transpose(node: Node) -> Node | None:
    if not node.inputs:
        return None
    inner = node.inputs[0]
    if _is_transpose(node):
        if _is_transpose(inner):
            return inner.inputs[0]
        if inner.op is ops.matmul and all(map(_is_transpose, inner.inputs)):
            return inner.inputs[1].inputs[0] @ inner.inputs[0].inputs[0]
    if node.op in (small.determinant, small.norm) and _is_transpose(inner):
        return node.op(inner.inputs[0])
    return None


def cancel_transposes(program: Program) -> Program:
    """A'' is A, (A'B')' is BA, and a determinant or a norm needs no transpose."""
    return rewrite_nodes(program, _without_transpose)
