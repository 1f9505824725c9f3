"""The writes that differentiation allows.

The way back reads again what the way forward read, from memory as it was left at the end. So no
item may be written once it has been read.
"""

from collections.abc import Collection, Iterator
from itertools import product, takewhile
from typing import NamedTuple

from workbench.kernels._passes.dependence import Distance, distance
from workbench.kernels._program.rewriting import Dependence, defined_in
from workbench.kernels._program.statements import Access, Array, Block, Load, Loop, Program, Store


class _Use(NamedTuple):
    access: Access
    loops: tuple[Loop, ...]


def _uses(block: Block, loops: tuple[Loop, ...] = ()) -> Iterator[_Use]:
    for statement in block.statements:
        if isinstance(statement, Access):
            yield _Use(statement, loops)
        for inner in statement.blocks:
            yield from _uses(inner, (*loops, statement) if isinstance(statement, Loop) else loops)


def _may_follow(read: _Use, write: _Use, *, is_written_later: bool) -> bool:
    """Whether the write can come after the read, at the same item."""
    pairs = zip(read.loops, write.loops, strict=False)
    around_both = [loop for loop, _ in takewhile(lambda pair: pair[0] is pair[1], pairs)]
    for loop in around_both:
        changing = Dependence(defined_in(loop.body))
        found = distance(read.access, write.access, loop.index, changing)
        if found != 0:
            return found is Distance.UNKNOWN or (isinstance(found, int) and found > 0)
    return is_written_later and distance(read.access, write.access, None, ()) is not Distance.NEVER


def require_replayable(program: Program, parameters: Collection[Array]) -> None:
    """Raise for a write to a parameter, or one that destroys what was read."""
    uses = list(enumerate(_uses(program.body)))
    writes = [(place, use) for place, use in uses if isinstance(use.access, Store)]
    reads = [(place, use) for place, use in uses if isinstance(use.access, Load)]
    for _, write in writes:
        if (array := write.access.array) in parameters:
            raise write.access.line.error(
                f"cannot differentiate by {array.name}, since the kernel writes to it"
            )
    for (first, read), (second, write) in product(reads, writes):
        is_same = read.access.array is write.access.array
        if is_same and _may_follow(read, write, is_written_later=second > first):
            raise write.access.line.error(
                f"cannot differentiate this write, which may change an item of "
                f"{write.access.array.name} that line {read.access.line.number} has read; keep the "
                "value in a variable, or give each step its own place, as in x[step + 1, i]"
            )
