"""Reverse-mode differentiation of a whole kernel, from the derivatives in the op table."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from workbench.kernels._adjoint.activity import find_active
from workbench.kernels._adjoint.sweep import Sweep
from workbench.kernels._adjoint.writes import require_replayable
from workbench.kernels._program.rewriting import Rewriter, with_arrays
from workbench.kernels._program.statements import (
    Allocate,
    Array,
    Block,
    Check,
    Home,
    Load,
    Print,
    Program,
    Statement,
    constant,
    written,
)

__all__ = ["backward_only", "find_active", "with_gradients"]


def _adjoint_of(array: Array, home: Home) -> Array:
    return Array(f"d_{array.name}", array.element, array.rank, home)


class _Unseeded(Rewriter):
    """The adjoint of a loss is one."""

    def __init__(self, seed: Array) -> None:
        super().__init__()
        self._seed = seed

    def rewrite(self, statement: Statement) -> Iterable[Statement]:
        if isinstance(statement, Load) and statement.array is self._seed:
            self.replaced[statement.results[0]] = constant(1, self._seed.element)
            return []
        return super().rewrite(statement)


class _Repeated(Rewriter):
    """The forward code has run before, and has printed and checked."""

    def rewrite(self, statement: Statement) -> Iterable[Statement]:
        if isinstance(statement, Check):
            return [replace(statement, is_repeat=True)]
        return [] if isinstance(statement, Print) else super().rewrite(statement)


def _merged(
    program: Program, parameters: Sequence[Array], seed: Array
) -> tuple[Block, list[Array]]:
    """The way forward and then back, and the arrays of zeros in which that leaves the gradients."""
    require_replayable(program, parameters)
    result = program.arrays[-1]
    active = find_active(program, parameters, result)
    adjoints = {result: seed} | {array: _adjoint_of(array, Home.RESULT) for array in parameters}
    made = {s.array: s for s in program.body.statements if isinstance(s, Allocate)}
    allocations = []
    for array in dict.fromkeys([*program.arrays, *made]):
        if array.rank and array in active and array in written(program.body):
            adjoints[array] = _adjoint_of(array, Home.KERNEL)
            allocations.append(
                Allocate(
                    line=made.get(array, made[result]).line,
                    array=adjoints[array],
                    operands=made[array].operands if array in made else array.lengths,
                    source=seed if array is result else None,
                )
            )
    sweep = Sweep(active, adjoints).run(program.body, (), is_replay=False)
    body = Block((), (*sweep.forward, *allocations, *sweep.backward))
    return body, [adjoints[array] for array in parameters]


def with_gradients(program: Program, parameters: Sequence[Array]) -> Program:
    """A program that returns a loss, extended to give its gradient for each of `parameters` too."""
    seed = _adjoint_of(program.arrays[-1], Home.CALLER)
    body, gradients = _merged(program, parameters, seed)
    return Program(program.name, (*program.arrays, *gradients), _Unseeded(seed).block(body))


def backward_only(program: Program, parameters: Sequence[Array]) -> Program:
    """A program that takes the adjoint of the one result in its place, and gives the gradients."""
    *arguments, result = program.arrays
    seed = _adjoint_of(result, Home.CALLER)
    body, gradients = _merged(program, parameters, seed)
    body = with_arrays(_Repeated().block(body), {result: replace(result, home=Home.KERNEL)})
    return Program(program.name, (*arguments, seed, *gradients), body)
