"""What became of a kernel, for people to read."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from workbench._display import render
from workbench.kernels._language import Source
from workbench.kernels._pipeline import Build
from workbench.kernels._program.statements import Block, Counted, Line, Loop, Parallel, nested
from workbench.kernels._variant import Variant


class Route(NamedTuple):
    """How one loop runs."""

    line: Line
    is_parallel: bool
    words: str

    @property
    def outermost_line(self) -> int:
        """The kernel's own line, if the loop is in a helper."""
        line = self.line
        while line.caller:
            line = line.caller
        return line.number


def _routes(block: Block) -> Iterator[Route]:
    for statement in block.statements:
        if isinstance(statement, Parallel):
            inner = [
                s.line.number for s in nested(statement.body) if isinstance(s, Counted) and s.lanes
            ]
            words = ["in parallel" if statement.cost else "on one thread, since its sums meet"]
            words += ["SIMD across iterations"] * statement.lanes
            words += [f"SIMD across the iterations of line {number}" for number in inner]
            words += [f"summing {array.name} in a fixed order" for array in statement.shared]
            yield Route(statement.line, True, ", ".join(words))
            continue
        if isinstance(statement, Loop):
            yield Route(statement.line, False, f"in order, since {statement.obstacle}")
        for each in statement.blocks:
            yield from _routes(each)


def routes_of(build: Build) -> list[Route]:
    """Those of the loops that are not inside a parallel one."""
    return list(dict.fromkeys(_routes(build.program.body)))


def matrix_form(build: Build) -> str:
    """What became of its vectors and matrices."""
    if "scalarize" not in build.stages[-1].passes:
        return "SIMD within matrices"
    has_lanes = any(isinstance(s, Counted) and s.lanes for s in nested(build.program.body))
    return "SIMD across iterations" if has_lanes else "scalar code"


class Explanation:
    """A kernel's Python, its IR at each stage, its C, and how it runs. A notebook shows them all.

    Attributes
    ----------
    python : str
    stages : dict of str
        The IR, from "Translated" on. Those of the gradients start with "Backward".
    forward, backward : str
        The C. `backward` is empty unless gradients were asked for.
    path : str
        How each loop runs, and why not in parallel if it does not.

    Examples
    --------
    >>> wk = wb.kernels
    >>> @wk.kernel
    ... def running_sum(x: wk.Field[wk.f32]):
    ...     for i in range(1, len(x)):
    ...         x[i] += x[i - 1]
    >>> found = running_sum.explain(wk.zeros(10))
    >>> print(found.path)
    forward: SIMD within matrices
      line 3: in order, since one iteration may write what another uses of x
    >>> list(found.stages), isinstance(found, wk.Explanation)
    (['Translated', 'Simplified', 'Parallel', 'Expanded'], True)
    >>> "wb_entry" in found.forward, found.backward, found.python.splitlines()[0]
    (True, '', '@wk.kernel')
    """

    def __init__(self, source: Source, variant: Variant | None, backward: Build | None) -> None:
        self._name = source.name
        self._first_line = source.first_line
        self.python = textwrap.dedent("".join(source.lines))
        builds = {"forward": variant and variant.forward, "backward": backward}
        self._builds = {name: build for name, build in builds.items() if build}

    @property
    def stages(self) -> dict[str, str]:
        """The IR."""
        return {
            stage.title if name == "forward" else f"Backward, {stage.title.lower()}": stage.text
            for name, build in self._builds.items()
            for stage in build.stages
        }

    def _text(self, name: str) -> str:
        build = self._builds.get(name)
        return build.code.support + build.code.main if build else ""

    @property
    def forward(self) -> str:
        """The C of the kernel itself."""
        return self._text("forward")

    @property
    def backward(self) -> str:
        """The C of its gradients."""
        return self._text("backward")

    @property
    def path(self) -> str:
        """How it runs."""
        lines = []
        for name, build in self._builds.items():
            lines.append(f"{name}: {matrix_form(build)}")
            lines += [f"  line {route.line.number}: {route.words}" for route in routes_of(build)]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.path

    def _repr_html_(self) -> str:
        return str(render("kernel", self))
