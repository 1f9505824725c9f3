"""Deciding where each node is computed."""

from dataclasses import dataclass, field, replace

from workbench.ir import Node, ops, small, walk
from workbench.kernels._program.statements import Block, Counted, Let, Line, Program, Statement

_NEED_NO_PLACE = (ops.variable, ops.constant, small.literal)


@dataclass
class _Scope:
    is_loop: bool
    statements: list[Statement] = field(default_factory=list)
    computed: list[Node] = field(default_factory=list)


class _Scheduler:
    def __init__(self) -> None:
        self._scopes: list[_Scope] = []
        self._depths: dict[Node, int] = {}

    def _place(self, roots: tuple[Node, ...], line: Line) -> None:
        """A node is computed where it is first needed, or before the loops that cannot alter it."""
        scopes, depths = self._scopes, self._depths
        for node in walk(roots, skip=depths.__contains__):
            if node.op in _NEED_NO_PLACE:
                continue
            earliest = max((depths.get(source, 0) for source in node.inputs), default=0)
            loops = (depth for depth in range(earliest + 1, len(scopes)) if scopes[depth].is_loop)
            depths[node] = next(loops, len(scopes)) - 1
            scopes[depths[node]].statements.append(Let(line=line, results=(node,)))
            scopes[depths[node]].computed.append(node)

    def block(self, block: Block, line: Line | None = None, *, is_loop: bool = False) -> Block:
        scope, depth = _Scope(is_loop), len(self._scopes)
        self._scopes.append(scope)
        self._depths.update(dict.fromkeys(block.parameters, depth))
        for statement in block.statements:
            self._place(statement.operands, statement.line)
            if statement.blocks:
                repeats = isinstance(statement, Counted)
                blocks = [self.block(b, statement.line, is_loop=repeats) for b in statement.blocks]
                statement = replace(statement, blocks=tuple(blocks))
            scope.statements.append(statement)
            self._depths.update(dict.fromkeys(statement.results, depth))
        if line:
            self._place(block.yields, line)
        self._scopes.pop()
        for node in scope.computed:
            del self._depths[node]
        return block._replace(statements=tuple(scope.statements))


def scheduled(program: Program) -> Program:
    """The program with a `Let` for each node, for printing and for generating code."""
    return program.doing(_Scheduler().block(program.body))
