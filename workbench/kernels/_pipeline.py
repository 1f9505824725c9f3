"""The order of the passes, from a translated program to a routine."""

from collections.abc import Sequence
from functools import cached_property
from itertools import cycle
from typing import NamedTuple

from workbench.kernels import _passes as passes
from workbench.kernels._backend import Backend, Code, Routine
from workbench.kernels._program.printer import format_program
from workbench.kernels._program.rewriting import Pass
from workbench.kernels._program.statements import Counted, Program, nested
from workbench.kernels._program.verifier import verify

MODES = ("simd", "matrix", "scalar")

_TIDYING: tuple[Pass, ...] = (
    passes.fold_constants,
    passes.drop_identities,
    passes.cancel_transposes,
    passes.merge_duplicates,
    passes.settle_control,
    passes.remove_dead_code,
)


class Stage(NamedTuple):
    """A program, and the passes that made it from the one before."""

    title: str
    passes: Sequence[str]
    program: Program

    @property
    def text(self) -> str:
        """The program, printed."""
        return format_program(self.program)


def _stage(title: str, program: Program, *steps: Pass | tuple[Pass, ...]) -> Stage:
    """Each step in turn. The passes in a tuple run round and round until they change nothing."""
    names: dict[str, None] = {}

    def changes(step: Pass) -> bool:
        nonlocal program
        before, program = program, step(program)
        if program is not before:
            names[step.__name__] = None
        return program is not before

    for step in steps:
        if not isinstance(step, tuple):
            changes(step)
            continue
        quiet, turns = 0, cycle(step)
        while quiet < len(step):
            quiet = 0 if changes(next(turns)) else quiet + 1
    verify(program)
    return Stage(title, list(names), program)


def simplified(program: Program, *, has_adjoint: bool = False) -> list[Stage]:
    """A new program, and the same after the passes that keep its matrices whole."""
    verify(program)
    round_of = (*_TIDYING, passes.hoist_accesses, *[passes.fuse_sweeps] * has_adjoint)
    first = Stage("Differentiated" if has_adjoint else "Translated", [], program)
    return [first, _stage("Simplified", program, round_of)]


def _lowered(program: Program, mode: str) -> list[Stage]:
    lanes: list[Pass] = [passes.choose_lanes] * (mode == "simd")
    planned = _stage(
        "Parallel", program, (passes.hoist_checks, *_TIDYING), passes.parallelize, *lanes
    )
    has_lanes = any(isinstance(s, Counted) and s.lanes for s in nested(planned.program.body))
    late: list[Pass] = [passes.scalarize] * (has_lanes or mode == "scalar")
    title = "Scalarised" if late else "Expanded"
    return [planned, _stage(title, planned.program, passes.expand_matrices, *late, _TIDYING)]


class Build:
    """One program on its way to running. Each step is taken when it is first needed."""

    def __init__(self, stages: Sequence[Stage], mode: str, backend: Backend) -> None:
        self.stages = [*stages, *_lowered(stages[-1].program, mode)]
        self.program = self.stages[-1].program
        self.backend = backend

    @cached_property
    def code(self) -> Code:
        """Its source."""
        return self.backend.emit(self.program)

    @cached_property
    def routine(self) -> Routine:
        """It, compiled."""
        return self.backend.load(self.code)

    @property
    def is_compiled(self) -> bool:
        """Whether `routine` has been asked for."""
        return "routine" in vars(self)
