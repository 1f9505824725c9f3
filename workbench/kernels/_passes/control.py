"""Taking out control flow whose outcome is known."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from workbench.ir import ops
from workbench.kernels._passes.algebra import is_filled_with
from workbench.kernels._program.rewriting import Rewriter
from workbench.kernels._program.statements import (
    Branch,
    Check,
    Loop,
    Program,
    Statement,
    Store,
    keeping,
)


class _Settler(Rewriter):
    def _branch(self, branch: Branch) -> Iterator[Statement]:
        (condition,) = branch.operands
        if condition.op is ops.constant:
            taken = self.block(branch.blocks[not condition.attributes["value"]])
            self.replaced.update(zip(branch.results, taken.yields, strict=True))
            yield from taken.statements
            return
        inner = self.inside(branch)
        pairs = list(zip(*(block.yields for block in inner.blocks), strict=True))
        # What both blocks yield cannot come from inside either.
        self.replaced.update(
            (r, a) for r, (a, b) in zip(inner.results, pairs, strict=True) if a is b
        )
        yield keeping(inner, [a is not b for a, b in pairs])

    def _loop(self, loop: Loop) -> Iterator[Statement]:
        if loop.count.op is ops.constant and loop.count.attributes["value"] <= 0:
            self.replaced.update(zip(loop.results, loop.initial, strict=True))
            return
        changes: list[bool] = []
        for state, first, following, result in zip(
            loop.state, loop.initial, loop.body.yields, loop.results, strict=True
        ):
            is_guard = loop.guarded and not changes
            changes.append(is_guard or (following is not state and following is not first))
            if not changes[-1]:
                self.replaced[state] = self.replaced[result] = first
        yield self.inside(keeping(loop, changes))

    def rewrite(self, statement: Statement) -> Iterable[Statement]:
        match statement:
            case Branch():
                return self._branch(statement)
            case Loop():
                return self._loop(statement)
            case Check(operands=(value, limit)) if value.op is limit.op is ops.constant:
                return [statement] * (
                    not 0 <= value.attributes["value"] < limit.attributes["value"]
                )
            case Store(adds=True):
                return _without_zeros(statement)
        return super().rewrite(statement)


def _without_zeros(store: Store) -> Sequence[Store]:
    kept = [at for at, value in enumerate(store.values) if not is_filled_with(value, 0)]
    if len(kept) in (0, len(store.values)):
        return [store] * bool(kept)
    operands = (*store.indices, *(store.values[at] for at in kept))
    return [replace(store, operands=operands, items=tuple(store.items[at] for at in kept))]


def settle_control(program: Program) -> Program:
    """Constant conditions and checks, empty loops, state that never changes, and adding zero."""
    return _Settler.apply(program)
