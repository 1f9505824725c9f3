"""What the compiler needs of a back end. Nothing before this point knows any C."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from workbench.ir import Shape
from workbench.kernels._program.statements import Array, Program


class Placement(NamedTuple):
    """Where an array lies: the address of each item of its first element, and strides in items."""

    shape: Shape
    strides: Shape
    starts: tuple[int, ...]


class Slot(NamedTuple):
    """Where an array will lie, row-major, in an instruction's input. Input zero is its output."""

    shape: Shape
    input: int
    offset: int = 0
    """In bytes."""


class Code(Protocol):
    """A program in a back end's own language."""

    @property
    def support(self) -> str:
        """The types and helpers that come first."""

    @property
    def main(self) -> str:
        """The kernel's own functions."""


class Launch(Protocol):
    """A routine on given arrays."""

    @property
    def address(self) -> int:
        """By which the core's instruction runs it."""

    def run(self) -> None:
        """Run it now."""


class Routine(Protocol):
    """Code that is ready to run."""

    was_cached: bool

    def launch(self, places: Mapping[Array, Placement | Slot]) -> Launch:
        """With a place for each of the program's arrays."""


class Backend(Protocol):
    """Equal back ends make the same code."""

    @property
    def target(self) -> str:
        """What the code runs on."""

    def emit(self, program: Program) -> Code:
        """It has only elementwise ops, `pick` and `choose`."""

    def load(self, code: Any) -> Routine:
        """Of what `emit` gave."""
