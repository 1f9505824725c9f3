"""Where the statements of a kernel go as it is translated."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from workbench.errors import KernelError
from workbench.ir import INT64, DType, Node, composites
from workbench.ir.reductions import any_true
from workbench.kernels._language.source import Captures
from workbench.kernels._program.statements import Array, Check, Line, Statement, constant


class Builder:
    """One is shared by a kernel and all the helpers that it calls.

    Attributes
    ----------
    real : dtype
        That of a float which nothing else gives one.
    jumps : list
        Each word that keeps the kernel from being differentiated, and its line.
    written : list of Array
        That of each write so far.
    unrolled : int
        How many times over the statement at hand is being written out.
    naming : str
        The name that is being assigned, which a new field takes.
    """

    def __init__(self, line: Line, real: DType, *, check_bounds: bool) -> None:
        self.line = line
        self.real = real
        self.captures = Captures()
        self.jumps: list[tuple[str, Line]] = []
        self.written: list[Array] = []
        self.unrolled = 1
        self.naming = "zeros"
        self._check_bounds = check_bounds
        self._blocks: list[list[Statement]] = []

    @property
    def is_at_top(self) -> bool:
        """Whether it is outside every branch and loop."""
        return len(self._blocks) == 1

    def add(self, kind: type[Statement], **fields: Any) -> None:
        """Append a statement to the innermost block."""
        self._blocks[-1].append(kind(line=self.line, **fields))

    @contextmanager
    def block(self) -> Iterator[list[Statement]]:
        """Collect the statements that are added meanwhile."""
        line = self.line
        self._blocks.append([])
        try:
            yield self._blocks[-1]
        finally:
            self._blocks.pop()
        self.line = line

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Take back the statements that are added meanwhile, if that fails."""
        block, line = self._blocks[-1], self.line
        length = len(block)
        try:
            yield
        except KernelError:
            del block[length:]
            self.line = line
            raise

    def check_index(self, index: Node, length: Node, subject: str) -> None:
        """Have an index outside `subject` end the kernel, unless checks are off."""
        if self._check_bounds:
            self.add(Check, operands=(index, length), subject=subject)

    def forbid(self, condition: Node, message: str) -> None:
        """Have the kernel end with `message` where any item of `condition` holds."""
        condition = any_true(condition) if condition.shape else condition
        operands = (composites.as_dtype(condition, INT64), constant(1))
        self.add(Check, operands=operands, subject=message, is_index=False)
