"""Moving out of a loop the reads and sums whose place in memory it does not change.

They may have been under a condition, so they become speculative. Their checks stay behind.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from workbench.ir import Node
from workbench.kernels._program.rewriting import Dependence, Rewriter, defined_in
from workbench.kernels._program.statements import (
    Access,
    Array,
    Block,
    Branch,
    Load,
    Loop,
    Program,
    Statement,
    Store,
    nested,
    variable,
    written,
)


class _Place(NamedTuple):
    array: Array
    indices: tuple[Node, ...]
    items: tuple[int, ...]


class _Extraction:
    """What can leave one loop."""

    def __init__(self, loop: Loop) -> None:
        self.loads: list[Load] = []
        self.stores: dict[_Place, Store] = {}
        self._inside = defined_in(loop.body)
        self._changing = Dependence(self._inside)
        self._written = written(loop.body)
        accesses = (each for each in nested(loop.body) if isinstance(each, Access))
        self._not_only_summed = {a.array for a in accesses if not (isinstance(a, Store) and a.adds)}

    def _is_fixed(self, access: Access) -> bool:
        return not any(index in self._changing for index in access.indices)

    def block(self, block: Block) -> tuple[Block, dict[_Place, Node]]:
        """The block without them, and what it adds at each place."""
        kept: list[Statement] = []
        sums: dict[_Place, Node] = {}
        for statement in block.statements:
            added: dict[_Place, Node] = {}
            match statement:
                case Load(array=array) if array not in self._written and self._is_fixed(statement):
                    self.loads.append(replace(statement, speculative=array.rank > 0))
                case Store(array=array, values=(value,)) if (
                    array not in self._not_only_summed and self._is_fixed(statement)
                ):
                    place = _Place(array, statement.indices, statement.items)
                    self.stores.setdefault(place, statement)
                    added = {place: value}
                case Branch():
                    branch, added = self._branch(statement)
                    kept.append(branch)
                case _:
                    kept.append(statement)
            sums |= {at: sums[at] + value if at in sums else value for at, value in added.items()}
        return block._replace(statements=tuple(kept)), sums

    def _branch(self, branch: Branch) -> tuple[Branch, dict[_Place, Node]]:
        sides = [self.block(block) for block in branch.blocks]
        results = {at: variable(value.type) for at, value in (sides[0][1] | sides[1][1]).items()}
        blocks = tuple(
            block._replace(
                yields=(*block.yields, *(sums.get(at) or r.filled(0) for at, r in results.items()))
            )
            for block, sums in sides
        )
        return replace(branch, blocks=blocks, results=(*branch.results, *results.values())), results


class _Hoister(Rewriter):
    def rewrite(self, statement: Statement) -> Iterable[Statement]:
        loop = self.inside(statement)
        if not isinstance(loop, Loop):
            return [loop]
        moved = _Extraction(loop)
        body, sums = moved.block(loop.body)
        if not (moved.loads or sums):
            return [loop]
        state, totals = ([variable(v.type, "sum") for v in sums.values()] for _ in range(2))
        following = [so_far + value for so_far, value in zip(state, sums.values(), strict=True)]
        loop = replace(
            loop,
            operands=(*loop.operands, *(total.filled(0) for total in totals)),
            blocks=(
                Block((*body.parameters, *state), body.statements, (*body.yields, *following)),
            ),
            results=(*loop.results, *totals),
        )
        stores = [
            replace(moved.stores[at], operands=(*at.indices, total), speculative=at.array.rank > 0)
            for at, total in zip(sums, totals, strict=True)
        ]
        return [*moved.loads, loop, *stores]


def hoist_accesses(program: Program) -> Program:
    """Reads a fixed element once before its loop, and adds to one once after it."""
    return _Hoister.apply(program)
