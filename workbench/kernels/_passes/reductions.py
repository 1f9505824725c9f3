"""Recognising loop state that only gathers a sum, a product or an extreme."""

import math

import numpy as np

from workbench.ir import Node, Op, Type, ops, walk
from workbench.kernels._program.rewriting import Dependence
from workbench.kernels._program.statements import Block, Branch, Loop, constant

_LOGIC = (ops.bitwise_or, ops.bitwise_and, ops.bitwise_xor)
_COMBINERS = {op: op for op in (ops.add, ops.multiply, ops.maximum, ops.minimum, *_LOGIC)}
_COMBINERS[ops.subtract] = ops.add


def identity_of(combiner: Op, kind: Type) -> Node:
    """The value that `combiner` leaves any other unchanged by."""
    if combiner in (ops.maximum, ops.minimum):
        if kind.dtype.kind == "i":
            limits = np.iinfo(kind.dtype)
            return constant(limits.min if combiner is ops.maximum else limits.max, kind)
        lowest, highest = (-math.inf, math.inf) if kind.is_float else (False, True)
        return constant(lowest if combiner is ops.maximum else highest, kind)
    return constant({ops.multiply: 1, ops.bitwise_and: -1}.get(combiner, 0), kind)


class _Chain:
    """Follows one value of the state. Each node on its way must join something else to it."""

    def __init__(self, state: Node) -> None:
        self.tainted = Dependence([state])
        self.combiners: set[Op | None] = set()
        self._seen: set[Node] = set()

    def carries(self, root: Node) -> bool:
        """Whether `root` is on the way. If so, notes how it was made."""
        if root not in self.tainted:
            return False
        for node in walk([root], skip=lambda node: node in self._seen or node not in self.tainted):
            self._seen.add(node)
            sides = [source in self.tainted for source in node.inputs]
            is_once = sides == [True, False] or (
                sides == [False, True] and node.op is not ops.subtract
            )
            if node.inputs:
                self.combiners.add(_COMBINERS.get(node.op) if is_once else None)
        return True

    def _require(self, condition: bool) -> None:
        if not condition:
            self.combiners.add(None)

    def block(self, block: Block) -> list[bool]:
        """Which of its yields are on the way."""
        for statement in block.statements:
            flags = [self.carries(operand) for operand in statement.operands]
            carried: list[bool] = []
            if isinstance(statement, Loop):
                flags, carried = flags[:1], flags[1:]
                for state, flag in zip(statement.state, carried, strict=True):
                    self.tainted.mark(state, flag)
                self._require(self.block(statement.body) == carried)
                self._require(not (statement.guarded and carried[0]))
            elif isinstance(statement, Branch):
                carried, other = map(self.block, statement.blocks)
                self._require(carried == other)
            self._require(not any(flags))
            for result, flag in zip(statement.results, carried, strict=False):
                self.tainted.mark(result, flag)
        return [self.carries(value) for value in block.yields]


def find_combiner(loop: Loop, state: Node) -> Op | None:
    """The op by which the iterations' shares of `state` can be joined, if there is one."""
    chain = _Chain(state)
    is_apart = chain.block(loop.body) == [other is state for other in loop.state]
    return chain.combiners.pop() if is_apart and len(chain.combiners) == 1 else None
