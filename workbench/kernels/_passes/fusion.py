"""Joining a loop with the way back through it, where the order of their iterations is free.

Both then share what they compute, so that a loss which is a sum costs little beside its gradient.
"""

from dataclasses import replace

from workbench.ir import ops
from workbench.kernels._passes.reductions import find_combiner
from workbench.kernels._program.rewriting import Rewriter, used_in, variables_of
from workbench.kernels._program.statements import (
    Access,
    Allocate,
    Array,
    Block,
    Branch,
    Check,
    Home,
    Load,
    Loop,
    Print,
    Program,
    Statement,
    Store,
    nested,
    written,
)


def _touched(block: Block) -> set[Array]:
    return {each.array for each in nested(block) if isinstance(each, Access | Allocate)}


def _only_sums(loop: Loop) -> bool:
    """Whether its iterations hand on nothing but sums, so that any order will do."""
    changed = written(loop.body)
    own = {each.array for each in nested(loop.body) if isinstance(each, Allocate)}
    for each in nested(loop.body):
        if isinstance(each, Access) and each.array not in own:
            is_sum = isinstance(each, Store) and each.adds
            is_input = isinstance(each, Load) and each.array not in changed
            if each.array.home is Home.TAPE or not (is_sum or is_input):
                return False
        elif isinstance(each, Print):
            return False
    return all(find_combiner(loop, state) is ops.add for state in loop.state)


def _can_join(first: Statement, second: Statement) -> bool:
    if type(first) is not type(second) or first.operands[:1] != second.operands[:1]:
        return False
    if isinstance(first, Loop) and isinstance(second, Loop):
        return second.backward and not first.backward and _only_sums(first) and _only_sums(second)
    return isinstance(first, Branch)


def _can_pass(statement: Statement, others: list[Statement]) -> bool:
    """Whether it may run before them."""
    ours, theirs = Block((), (statement,)), Block((), tuple(others))
    needed = set(variables_of(used_in(ours)))
    return (
        not any(isinstance(each, Check) or needed.intersection(each.results) for each in others)
        and written(ours).isdisjoint(_touched(theirs))
        and written(theirs).isdisjoint(_touched(ours))
        and not any(isinstance(each, Print) for each in nested(ours))
    )


def _joined(first: Statement, second: Statement) -> Statement:
    blocks = []
    for ours, theirs in zip(first.blocks, second.blocks, strict=True):
        index = dict(zip(theirs.parameters[:1], ours.parameters, strict=False))
        moved = Rewriter(index).block(theirs)
        blocks.append(
            Block(
                (*ours.parameters, *moved.parameters[1:]),
                (*ours.statements, *moved.statements),
                (*ours.yields, *moved.yields),
            )
        )
    operands, results = (*first.operands, *second.operands[1:]), (*first.results, *second.results)
    return replace(first, operands=operands, results=results, blocks=tuple(blocks))


class _Fuser(Rewriter):
    def block(self, block: Block) -> Block:
        inner = super().block(block)
        kept: list[Statement] = []
        for statement in inner.statements:
            places = reversed(range(len(kept))) if statement.blocks else ()
            place = next((at for at in places if _can_join(kept[at], statement)), None)
            if place is not None and _can_pass(statement, kept[place:]):
                kept[place] = _joined(kept[place], statement)
            else:
                kept.append(statement)
        return (
            inner if len(kept) == len(inner.statements) else inner._replace(statements=tuple(kept))
        )


def fuse_sweeps(program: Program) -> Program:
    """Joins such loops, and branches on one condition."""
    return _Fuser.apply(program)
