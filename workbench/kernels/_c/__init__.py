"""The back end for the processor: C, compiled by the system's compiler and run on the pool."""

from dataclasses import dataclass

from workbench._native import runtime
from workbench.kernels._c.emitter import Code, emit
from workbench.kernels._c.routine import Routine
from workbench.kernels._c.toolchain import register_bytes
from workbench.kernels._program.statements import Program


@dataclass(frozen=True)
class CBackend:
    """For one instruction set."""

    target: str
    register_bytes: int

    @classmethod
    def current(cls) -> "CBackend":
        """For the instruction set that the core is using."""
        return cls(runtime.instruction_set(), register_bytes())

    def emit(self, program: Program) -> Code:
        """The source of a program."""
        return emit(program, self.register_bytes)

    def load(self, code: Code) -> Routine:
        """Compile the source, unless that has been done."""
        return Routine(code)
