"""Checking an index once for a whole loop."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.ir import INT64, Node, ops
from workbench.kernels._passes.dependence import linear_terms
from workbench.kernels._program.rewriting import Dependence, Rewriter, defined_in
from workbench.kernels._program.statements import (
    Block,
    Branch,
    Check,
    Loop,
    Print,
    Program,
    Statement,
    constant,
    nested,
)


def _ends(check: Check, loop: Loop, changing: Dependence) -> list[Node]:
    """The values whose checks stand for all the others', if there are any."""
    value, limit = check.operands
    if value not in changing:
        return [value]
    terms = linear_terms(value)
    step = terms.pop(loop.index, 0)
    if abs(step) != 1 or value.dtype != INT64 or any(n and n in changing for n in terms):
        return []
    first = sum(
        (constant(k) * node if node else constant(k) for node, k in terms.items()), constant(0)
    )
    last = first + (loop.count - 1) * step
    # The error then names the first index that is outside, as the loop would have.
    return [first, ops.minimum(last, limit) if step > 0 else ops.maximum(last, constant(-1))]


class _CheckHoister(Rewriter):
    def rewrite(self, statement: Statement) -> Iterable[Statement]:
        loop = self.inside(statement)
        if not isinstance(loop, Loop) or loop.guarded:
            return [loop]
        if any(isinstance(each, Print) for each in nested(loop.body)):
            return [loop]
        changing = Dependence(defined_in(loop.body))
        checks = [each for each in loop.body.statements if isinstance(each, Check)]
        moved = {check: ends for check in checks if (ends := _ends(check, loop, changing))}
        if not moved:
            return [loop]
        before = tuple(
            replace(check, operands=(value, check.operands[1]), is_repeat=False)
            for check, ends in moved.items()
            for value in ends
        )
        kept = tuple(each for each in loop.body.statements if each not in moved)
        return [
            Branch(
                line=loop.line,
                operands=(loop.count > 0,),
                blocks=(Block((), before), Block((), ())),
            ),
            replace(loop, blocks=(loop.body._replace(statements=kept),)),
        ]


def hoist_checks(program: Program) -> Program:
    """Checks before a loop the two ends of an index that every iteration uses."""
    return _CheckHoister.apply(program)
