"""Scalarisation: from expanded matrices to a variable for each of their items."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from workbench.ir import Node, Type, ops, small, walk
from workbench.kernels._passes.folding import is_constant, items_of
from workbench.kernels._program.statements import (
    Block,
    Parallel,
    Program,
    Statement,
    constant,
    variable,
)


class _Splitter:
    def __init__(self) -> None:
        self._items: dict[Node, list[Node]] = {}

    def _split(self, node: Node) -> list[Node]:
        number, inputs = Type((), node.dtype), [self._items[source] for source in node.inputs]
        if not node.shape and not node.inputs:
            return [node]
        if node.op is ops.variable:
            return [variable(number, node.attributes["name"]) for _ in range(node.type.size)]
        if is_constant(node):
            return [constant(item, number) for item in items_of(node).flat]
        if node.op is small.pick:
            return [inputs[source][item] for source, item in node.attributes["places"]]
        if node.op is small.choose:
            inputs[0] = inputs[0] * node.type.size
        return [Node(node.op, each, node.attributes, number) for each in zip(*inputs, strict=True)]

    def _flat(self, nodes: Iterable[Node]) -> tuple[Node, ...]:
        nodes = list(nodes)
        for node in walk(nodes, skip=self._items.__contains__):
            self._items[node] = self._split(node)
        return tuple(item for node in nodes for item in self._items[node])

    def _statement(self, statement: Statement) -> Statement:
        changes: dict[str, Any] = {}
        if isinstance(statement, Parallel):
            pairs = zip(statement.combiners, statement.results, strict=True)
            changes["combiners"] = tuple(op for op, r in pairs for _ in range(r.type.size))
        return replace(
            statement,
            operands=self._flat(statement.operands),
            results=self._flat(statement.results),
            blocks=tuple(map(self.block, statement.blocks)),
            **changes,
        )

    def block(self, block: Block) -> Block:
        statements = tuple(map(self._statement, block.statements))
        return Block(self._flat(block.parameters), statements, self._flat(block.yields))


def scalarize(program: Program) -> Program:
    """Leaves no matrix. A dynamic index becomes a `choose`, which C spells as an array."""
    return program.doing(_Splitter().block(program.body))
