"""Common subexpressions, and reads and checks that have been made already."""

from collections.abc import Hashable, Iterable

from workbench.ir import Node, ops, small
from workbench.kernels._program.rewriting import Rewriter
from workbench.kernels._program.statements import (
    Allocate,
    Block,
    Check,
    Counted,
    Load,
    Program,
    Statement,
    Store,
    written,
)


class _Merger(Rewriter):
    def __init__(self) -> None:
        super().__init__()
        self._nodes: dict[Hashable, Node] = {}
        self._loads: dict[Hashable, Load] = {}
        self._below: set[tuple[Node, ...]] = set()

    def rule(self, node: Node) -> Node | None:
        if node.op is ops.variable:
            return None
        # As text, NaN equals itself and the two zeros differ.
        is_number = node.op is ops.constant or node.op is small.literal
        settings = repr(node.attributes) if is_number else tuple(node.attributes.items())
        return self._nodes.setdefault((node.op, node.inputs, settings), node)

    def block(self, block: Block) -> Block:
        outside = dict(self._loads), set(self._below)
        merged = super().block(block)
        self._loads, self._below = outside
        return merged

    def rewrite(self, statement: Statement) -> Iterable[Statement]:
        if isinstance(statement, Check):
            is_new = statement.operands not in self._below
            self._below.add(statement.operands)
            return [statement] * is_new
        if isinstance(statement, Load):
            key = (statement.array, statement.operands, statement.items)
            if (earlier := self._loads.setdefault(key, statement)) is statement:
                return [statement]
            self.replaced.update(zip(statement.results, earlier.results, strict=True))
            return []
        is_write = isinstance(statement, Store | Allocate)
        changed = written(Block((), (statement,))) if is_write or statement.blocks else set()
        self._loads = {key: load for key, load in self._loads.items() if load.array not in changed}
        if isinstance(statement, Counted):
            limits = [limit for value, limit in self._below if value is statement.count]
            self._below |= {(statement.index, limit) for limit in (statement.count, *limits)}
        return [self.inside(statement)]


def merge_duplicates(program: Program) -> Program:
    """Does each thing once. A loop's index needs no check against the loop's own count."""
    return _Merger.apply(program)
