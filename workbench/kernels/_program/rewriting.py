"""Making one program from another. What does not change stays the very same object."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from workbench.ir import Node, ops, walk
from workbench.kernels._program.statements import (
    Access,
    Allocate,
    Array,
    Block,
    Program,
    Statement,
    nested,
    variable,
)

S = TypeVar("S", bound=Statement)

Rule = Callable[[Node], Node | None]
Pass = Callable[[Program], Program]


class Rewriter:
    """Visits each node and statement in order. Subclasses override `rule` or `rewrite`."""

    def __init__(self, replaced: dict[Node, Node] | None = None) -> None:
        self.replaced = replaced or {}

    @classmethod
    def apply(cls, program: Program) -> Program:
        """The program after a new rewriter has seen it."""
        return program.doing(cls().block(program.body))

    def rule(self, node: Node) -> Node | None:
        """What takes the place of a node whose inputs have been rewritten, if anything."""
        return None

    def rewrite(self, statement: Statement) -> Iterable[Statement]:
        """What takes the place of a statement whose operands have been rewritten."""
        yield self.inside(statement)

    def node(self, root: Node) -> Node:
        replaced = self.replaced
        if root not in replaced:
            for node in walk([root], skip=replaced.__contains__):
                inputs = tuple([replaced[source] for source in node.inputs])
                same = inputs == node.inputs
                rebuilt = node if same else Node(node.op, inputs, node.attributes, node.type)
                replaced[node] = self.rule(rebuilt) or rebuilt
        return replaced[root]

    def nodes(self, nodes: Iterable[Node]) -> tuple[Node, ...]:
        return tuple(map(self.node, nodes))

    def statements(self, statements: Iterable[Statement]) -> Iterator[Statement]:
        for statement in statements:
            operands = self.nodes(statement.operands)
            same = operands == statement.operands
            yield from self.rewrite(statement if same else replace(statement, operands=operands))

    def block(self, block: Block) -> Block:
        new = Block(
            block.parameters, tuple(self.statements(block.statements)), self.nodes(block.yields)
        )
        return block if new == block else new

    def inside(self, statement: S) -> S:
        """The statement with its blocks rewritten."""
        blocks = tuple(map(self.block, statement.blocks))
        return statement if blocks == statement.blocks else replace(statement, blocks=blocks)


class _ByRule(Rewriter):
    def __init__(self, rule: Rule) -> None:
        super().__init__()
        self._rule = rule

    def rule(self, node: Node) -> Node | None:
        return self._rule(node)


def rewrite_nodes(program: Program, rule: Rule) -> Program:
    """The program after one rule has seen each node, inputs first."""
    return program.doing(_ByRule(rule).block(program.body))


class _Renamer(Rewriter):
    def __init__(self, arrays: Mapping[Array, Array]) -> None:
        super().__init__()
        self._arrays = arrays

    def rewrite(self, statement: Statement) -> Iterable[Statement]:
        if isinstance(statement, Access | Allocate) and statement.array in self._arrays:
            return [replace(statement, array=self._arrays[statement.array])]
        return super().rewrite(statement)


def with_arrays(block: Block, arrays: Mapping[Array, Array]) -> Block:
    """The block with other arrays in place of some."""
    return _Renamer(arrays).block(block)


class _Copier(Rewriter):
    def _fresh(self, variables: tuple[Node, ...]) -> tuple[Node, ...]:
        for old in variables:
            self.replaced[old] = variable(old.type, old.attributes["name"])
        return self.nodes(variables)

    def block(self, block: Block) -> Block:
        return super().block(block._replace(parameters=self._fresh(block.parameters)))

    def rewrite(self, statement: Statement) -> Iterable[Statement]:
        yield replace(self.inside(statement), results=self._fresh(statement.results))


def copied(block: Block) -> tuple[Block, dict[Node, Node]]:
    """The same block, defining variables of its own, and the twin there of each node."""
    copier = _Copier()
    return copier.block(block), copier.replaced


def defined_in(*blocks: Block) -> set[Node]:
    """The variables that the blocks define, at any depth."""
    found = {parameter for block in blocks for parameter in block.parameters}
    for statement in nested(*blocks):
        found.update(statement.results, *(inner.parameters for inner in statement.blocks))
    return found


def used_in(*blocks: Block) -> Iterator[Node]:
    """The operands and yields of the blocks, at any depth."""
    for block in blocks:
        for statement in block.statements:
            yield from statement.operands
            yield from used_in(*statement.blocks)
        yield from block.yields


def variables_of(nodes: Iterable[Node]) -> list[Node]:
    """The variables from which `nodes` are computed."""
    return [node for node in walk(nodes) if node.op is ops.variable]


class Dependence:
    """Tells whether a node is computed from any of some variables."""

    def __init__(self, variables: Iterable[Node]) -> None:
        self._known = dict.fromkeys(variables, True)

    def __contains__(self, root: Any) -> bool:
        known = self._known
        for node in walk([root], skip=known.__contains__):
            known[node] = any(known[source] for source in node.inputs)
        return known[root]

    def mark(self, variable: Node, depends: bool) -> None:
        """Settle a variable from which nothing that has been asked about is computed."""
        self._known[variable] = depends
