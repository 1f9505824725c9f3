"""Running loops in parallel, wherever that provably changes nothing but the order of sums."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from workbench.ir import Op, ops, walk
from workbench.kernels._passes.dependence import Distance, distance, linear_terms
from workbench.kernels._passes.reductions import find_combiner, identity_of
from workbench.kernels._program.rewriting import Dependence, Rewriter, defined_in
from workbench.kernels._program.statements import (
    Access,
    Allocate,
    Array,
    Block,
    Counted,
    Home,
    Loop,
    Parallel,
    Print,
    Program,
    Statement,
    Store,
    nested,
    variable,
)

# A loop that is known to be shorter leaves the threads and the lanes to the loops inside it.
_FEWEST_ITERATIONS = 32
_GUESSED_ITERATIONS = 256
_ACCESS_COST = 4


class _Sharing(NamedTuple):
    """How a loop's iterations meet in memory."""

    obstacle: str = ""
    shared: tuple[Array, ...] = ()
    can_be_copied: bool = True


def _adds(access: Access) -> bool:
    return isinstance(access, Store) and access.adds


def _find_sharing(loop: Counted) -> _Sharing:
    own = {each.array for each in nested(loop.body) if isinstance(each, Allocate)}
    accesses = [a for a in nested(loop.body) if isinstance(a, Access) and a.array not in own]
    if any(access.array.home is Home.TAPE for access in accesses):
        return _Sharing("each iteration needs the one before")
    changing = Dependence(defined_in(loop.body))
    shared: dict[Array, None] = {}
    for store, other in product([a for a in accesses if isinstance(a, Store)], accesses):
        both_add = _adds(store) and _adds(other)
        if both_add and store.array in shared:
            continue
        if distance(store, other, loop.index, changing) not in (0, Distance.NEVER):
            if not both_add:
                return _Sharing(f"one iteration may write what another uses of {store.array.name}")
            shared[store.array] = None
    can_be_copied = all(_adds(access) for access in accesses if access.array in shared)
    return _Sharing("", tuple(shared), can_be_copied)


def _iterations(loop: Counted) -> int:
    is_known = loop.count.op is ops.constant
    return min(loop.count.attributes["value"], 1 << 20) if is_known else _GUESSED_ITERATIONS


def _cost(block: Block) -> int:
    roots = [*(o for statement in block.statements for o in statement.operands), *block.yields]
    total = sum(node.type.size for node in walk(roots) if node.inputs and not node.op.view)
    for statement in block.statements:
        repeats = _iterations(statement) if isinstance(statement, Counted) else 1
        total += repeats * sum(map(_cost, statement.blocks))
        total += _ACCESS_COST * len(statement.items) if isinstance(statement, Access) else 0
    return min(total + 1, 1 << 40)


def _obstacle(loop: Loop, combiners: list[Op | None]) -> str:
    if loop.guarded:
        return "it can end early"
    if any(isinstance(statement, Print) for statement in nested(loop.body)):
        return "it prints"
    for state, combiner in zip(loop.state, combiners, strict=True):
        if combiner is None:
            return f"each iteration needs {state.attributes['name']} from the one before"
    return "it is short" if _iterations(loop) < _FEWEST_ITERATIONS else ""


class _Parallelizer(Rewriter):
    def rewrite(self, loop: Statement) -> Iterable[Statement]:
        if not isinstance(loop, Loop):
            return super().rewrite(loop)
        found = [find_combiner(loop, state) for state in loop.state]
        obstacle = _obstacle(loop, found)
        sharing = _Sharing(obstacle) if obstacle else _find_sharing(loop)
        if sharing.obstacle:
            return [replace(self.inside(loop), obstacle=sharing.obstacle)]
        combiners = tuple(filter(None, found))
        totals = [variable(result.type, result.attributes["name"]) for result in loop.results]
        for join, state, first, total, result in zip(
            combiners, loop.state, loop.initial, totals, loop.results, strict=True
        ):
            self.replaced[state] = identity_of(join, state.type)
            self.replaced[result] = join(first, total)
        body = Rewriter(self.replaced).block(loop.body)
        return [
            Parallel(
                line=loop.line,
                operands=(loop.count,),
                results=tuple(totals),
                blocks=(body._replace(parameters=(loop.index,)),),
                combiners=combiners,
                shared=sharing.shared if sharing.can_be_copied else (),
                cost=_cost(body) if sharing.can_be_copied else 0,
            )
        ]


def parallelize(program: Program) -> Program:
    """Makes each outermost loop parallel, or failing that, the loops inside it."""
    return _Parallelizer.apply(program)


def _walks_along_rows(loop: Statement) -> bool:
    """Whether its neighbouring iterations are independent, and write neighbouring elements."""
    if not isinstance(loop, Loop) or loop.state or _iterations(loop) < _FEWEST_ITERATIONS:
        return False
    stores = [each for each in nested(loop.body) if isinstance(each, Store)]
    is_along = all(s.indices and linear_terms(s.indices[-1]).get(loop.index) == 1 for s in stores)
    return bool(stores) and is_along and _find_sharing(loop) == _Sharing()


class _LaneChooser(Rewriter):
    def rewrite(self, loop: Statement) -> Iterable[Statement]:
        if not isinstance(loop, Parallel):
            return super().rewrite(loop)
        inner = [each for each in loop.body.statements if isinstance(each, Loop)]
        if not (inner and all(map(_walks_along_rows, inner))):
            return [replace(loop, lanes=True)]
        statements = [replace(s, lanes=True) if s in inner else s for s in loop.body.statements]
        return [replace(loop, blocks=(loop.body._replace(statements=tuple(statements)),))]


def choose_lanes(program: Program) -> Program:
    """Gives the lanes to each parallel loop, or to the loops in it that go along rows."""
    return _LaneChooser.apply(program)
