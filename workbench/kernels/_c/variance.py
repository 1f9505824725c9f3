"""Which values differ between the lanes, when iterations of a loop run side by side."""

from workbench.ir import Node
from workbench.kernels._program.rewriting import Dependence
from workbench.kernels._program.statements import Block, Branch, Counted, Home, Load, Loop


def is_divergent(loop: Loop, varying: Dependence) -> bool:
    """Whether the lanes may leave the loop at different times."""
    return any(node in varying for node in (loop.count, *loop.state[: loop.guarded]))


def _spread_through(block: Block, varying: Dependence, found: set[Node]) -> None:
    def mark(variables: tuple[Node, ...], *sources: tuple[Node, ...], always: bool) -> None:
        for target, *each in zip(variables, *sources, strict=True):
            if always or any(source in varying for source in each):
                found.add(target)
                varying.mark(target, True)

    for statement in block.statements:
        if isinstance(statement, Load):
            is_tape = statement.array.home is Home.TAPE
            mark(statement.results, always=is_tape or any(i in varying for i in statement.indices))
        elif isinstance(statement, Branch):
            for inner in statement.blocks:
                _spread_through(inner, varying, found)
            yields = (inner.yields for inner in statement.blocks)
            mark(statement.results, *yields, always=statement.operands[0] in varying)
        elif isinstance(statement, Loop):
            mark(statement.state, statement.initial, always=is_divergent(statement, varying))
            _spread_through(statement.body, varying, found)
            mark(statement.state, statement.body.yields, always=False)
            mark(statement.results, statement.state, always=False)


def find_varying(loop: Counted) -> Dependence:
    """All the others are computed once for all the lanes."""
    found, count = {loop.index}, 0
    while count < len(found):
        count = len(found)
        _spread_through(loop.body, Dependence(found), found)
    return Dependence(found)
