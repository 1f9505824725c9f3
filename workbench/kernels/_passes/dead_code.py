"""Removing what no result, write, check or print depends on."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

from workbench.ir import Node, walk
from workbench.kernels._program.rewriting import Rewriter
from workbench.kernels._program.statements import (
    Allocate,
    Array,
    Block,
    Check,
    Home,
    Load,
    Loop,
    Print,
    Program,
    Statement,
    Store,
    keeping,
)


class _Sweeper(Rewriter):
    def __init__(self, program: Program) -> None:
        super().__init__()
        self._live: set[Node | Array | Statement] = set()
        count = -1
        while count < len(self._live):
            count = len(self._live)
            self._mark_block(program.body, is_live=True)

    def _need(self, nodes: Iterable[Node]) -> None:
        self._live.update(walk(nodes, skip=self._live.__contains__))

    def _wanted(self, statement: Statement) -> list[bool]:
        """Whether each result is needed, after the statement or by its next iteration."""
        wanted = [result in self._live for result in statement.results]
        if isinstance(statement, Loop):
            wanted = [a or b in self._live for a, b in zip(wanted, statement.state, strict=True)]
            wanted[: statement.guarded] = [True] * statement.guarded
        return wanted

    def _has_effect(self, statement: Statement, *, in_live_block: bool) -> bool:
        if isinstance(statement, Store | Allocate):
            array = statement.array
            return array.home in (Home.CALLER, Home.RESULT) or array in self._live
        if isinstance(statement, Check):
            return in_live_block or not statement.is_repeat
        return isinstance(statement, Print)

    def _mark_block(self, block: Block, *, is_live: bool) -> None:
        for statement in reversed(block.statements):
            wanted = self._wanted(statement)
            needed = any(wanted) or self._has_effect(statement, in_live_block=is_live)
            for inner in statement.blocks:
                self._need(compress(inner.yields, wanted))
                self._mark_block(inner, is_live=needed or statement in self._live)
                needed = needed or not self._live.isdisjoint(inner.statements)
            if not needed:
                continue
            self._live.add(statement)
            is_loop = isinstance(statement, Loop)
            self._need(
                compress(statement.operands, [True, *wanted]) if is_loop else statement.operands
            )
            if isinstance(statement, Load):
                self._live.add(statement.array)
            elif isinstance(statement, Allocate) and statement.source:
                self._live.add(statement.source)

    def rewrite(self, statement: Statement) -> Iterable[Statement]:
        if statement not in self._live:
            return []
        wanted = self._wanted(statement)
        if isinstance(statement, Load) and not all(wanted):
            items = tuple(compress(statement.items, wanted))
            results = tuple(compress(statement.results, wanted))
            return [replace(statement, items=items, results=results)]
        return [self.inside(keeping(statement, wanted))]


def remove_dead_code(program: Program) -> Program:
    """Removes statements, results, loop state and local arrays that nothing needs."""
    return program.doing(_Sweeper(program).block(program.body))
