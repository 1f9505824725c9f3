"""The way back through a block.

Going back through a branch or through one iteration of a loop starts by going forward through it
again. So the only values that are kept are a loop's state at each iteration, and dead code removal
drops those that no derivative reads.

An adjoint is zero where its value went unused, and must stay so whatever that value was. So the
sweep follows which adjoints are sure to be of used values, and masks the products of the others.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from workbench.ir import Node, Op, ops, small, walk
from workbench.ir.reductions import all_true
from workbench.kernels._adjoint.activity import Value
from workbench.kernels._passes.reductions import find_combiner
from workbench.kernels._program.rewriting import Rewriter, copied
from workbench.kernels._program.statements import (
    Allocate,
    Array,
    Block,
    Branch,
    Check,
    Home,
    Load,
    Loop,
    Print,
    Statement,
    Store,
    variable,
)

Adjoints = dict[Node, Node]

# Their derivatives may leave out some of an input, or else only move the adjoint about.
_CHOOSING = (ops.where, ops.part, ops.take, ops.maximum, ops.minimum, ops.max_axis, ops.min_axis)
_MOVING = (
    *(ops.add, ops.subtract, ops.negative, ops.cast, ops.reshape, ops.broadcast, ops.transpose),
    *(ops.sum_axis, ops.assemble, ops.scatter_add, ops.where, ops.part, ops.take),
)


class _Replay(Rewriter):
    """The same computation again, without its effects."""

    def rewrite(self, statement: Statement) -> Iterable[Statement]:
        if isinstance(statement, Check):
            return [replace(statement, is_repeat=True)]
        return [] if isinstance(statement, Store | Print) else super().rewrite(statement)


class _Reciprocals(Rewriter):
    """The derivatives of a quotient and a norm divide by one number, and can share the division."""

    def rule(self, node: Node) -> Node | None:
        if node.op is not ops.divide:
            return None
        above, below = node.inputs
        one = below.inputs[0] if below.op is ops.broadcast else below
        return above * ops.spread(1 / one, above)


def _masked(share: Node, g: Node, op: Op) -> Node:
    unused = ops.is_zero(g) if op.elementwise else ops.spread(all_true(ops.is_zero(g)), share)
    return ops.zero_where(unused, share)


def _named_for(node: Node) -> Node:
    name = node.attributes["name"]
    return variable(node.type, name and f"d_{name}")


def _everything(array: Array) -> tuple[int, ...]:
    return tuple(range(array.element.size))


class Sweep:
    """Differentiates one block.

    Attributes
    ----------
    forward, backward : list of Statement
        To be run in turn.
    found : dict
        Afterwards, what the block adds to the adjoint of each variable from outside it.
    """

    def __init__(
        self, active: set[Value], arrays: Mapping[Array, Array], sure: set[Node] | None = None
    ) -> None:
        self._sure = set() if sure is None else sure
        self._active = active
        self._arrays = arrays
        self._tapes: dict[Node, Array] = {}
        self.forward: list[Statement] = []
        self.backward: list[Statement] = []
        self.found: Adjoints = {}

    def run(self, block: Block, seeds: Iterable[Node | None], *, is_replay: bool) -> "Sweep":
        """`seeds` are the adjoints of the block's yields."""
        for statement in block.statements:
            for again in _Replay().statements([statement]) if is_replay else [statement]:
                self.forward += self._taped(again) if isinstance(again, Loop) else [again]
        for value, seed in zip(block.yields, seeds, strict=True):
            self._add(value, seed)
        for step in reversed(list(_in_order(block))):
            if isinstance(step, Node):
                self._through_node(step)
            elif isinstance(step, Load):
                self._through_load(step)
            elif isinstance(step, Store):
                self._through_store(step)
            elif isinstance(step, Branch):
                self._through_branch(step)
            elif isinstance(step, Loop):
                self._through_loop(step)
        return self

    def _add(self, node: Node, share: Node | None) -> None:
        if share is not None and node in self._active:
            earlier = self.found.get(node)
            self.found[node] = earlier + share if earlier else share
            self._trust(self.found[node], earlier in self._sure or share in self._sure)

    def _trust(self, adjoint: Node, is_sure: bool) -> None:
        if is_sure:
            self._sure.add(adjoint)

    def _taped(self, loop: Loop) -> Iterator[Statement]:
        saves = []
        for state in loop.state:
            tape = self._tapes[state] = Array(state.attributes["name"], state.type, 1, Home.TAPE)
            yield Allocate(line=loop.line, array=tape, operands=(loop.count,))
            operands = (loop.index, state)
            saves.append(
                Store(line=loop.line, array=tape, items=_everything(tape), operands=operands)
            )
        yield replace(
            loop, blocks=(loop.body._replace(statements=(*saves, *loop.body.statements)),)
        )

    def _inside(self, block: Block, seeds: Iterable[Node | None]) -> tuple[Block, "Sweep"]:
        """A copy of an inner block, and the sweep through that."""
        copy, twins = copied(block)
        self._active.update([new for old, new in twins.items() if old in self._active])
        return copy, Sweep(self._active, self._arrays, self._sure).run(copy, seeds, is_replay=True)

    def _through_node(self, node: Node) -> None:
        if (g := self.found.pop(node, None)) and node.op.derivative:
            shares = node.op.derivative(g, node, *node.inputs)
            if node.op in (ops.divide, small.norm):
                known = _Reciprocals({each: each for each in (g, node, *node.inputs)})
                shares = [share and known.node(share) for share in shares]
            for source, share in zip(node.inputs, shares, strict=True):
                if share and g in self._sure:
                    self._trust(share, node.op not in _CHOOSING)
                elif share and node.op not in _MOVING:
                    share = _masked(share, g, node.op)
                self._add(source, share)

    def _through_load(self, load: Load) -> None:
        if g := self.found.pop(load.results[0], None):
            self.backward.append(self._writing(load, g, adds=True))

    def _writing(self, access: Load | Store, value: Node, *, adds: bool) -> Store:
        return Store(
            line=access.line,
            array=self._arrays[access.array],
            items=access.items,
            speculative=access.speculative,
            operands=(*access.indices, value),
            adds=adds,
        )

    def _through_store(self, store: Store) -> None:
        if store.array not in self._arrays:
            return
        g = variable(store.values[0].type, self._arrays[store.array].name)
        self.backward.append(
            Load(
                line=store.line,
                array=self._arrays[store.array],
                items=store.items,
                speculative=store.speculative,
                operands=store.indices,
                results=(g,),
            )
        )
        # What the item held before has no more influence. A lone result held nothing.
        if not store.adds and not (store.array.home is Home.RESULT and store.array.rank == 0):
            self.backward.append(self._writing(store, g.filled(0), adds=False))
        self._trust(g, store.array.home is Home.RESULT)
        self._add(store.values[0], g)

    def _through_branch(self, branch: Branch) -> None:
        seeds = [self.found.pop(result, None) for result in branch.results]
        sides = [self._inside(block, seeds)[1] for block in branch.blocks]
        outer = list(sides[0].found | sides[1].found)
        blocks = tuple(
            Block(
                (),
                (*side.forward, *side.backward),
                tuple(side.found.get(node) or node.filled(0) for node in outer),
            )
            for side in sides
        )
        shares = tuple(map(_named_for, outer))
        self.backward.append(replace(branch, blocks=blocks, results=shares))
        for node, share in zip(outer, shares, strict=True):
            self._trust(share, all(side.found.get(node) in self._sure for side in sides))
            self._add(node, share)

    def _through_loop(self, loop: Loop) -> None:
        """The adjoints of the state are carried back, and those of outer variables add up."""
        slots = [slot for slot, state in enumerate(loop.state) if self._is_active(loop, slot)]
        carried = {slot: _named_for(loop.state[slot]) for slot in slots}
        for slot, adjoint in carried.items():
            is_sum = find_combiner(loop, loop.state[slot]) is ops.add
            self._trust(adjoint, is_sum and self.found.get(loop.results[slot]) in self._sure)
        body, sweep = self._inside(loop.body, map(carried.get, range(len(loop.state))))
        index, *state = body.parameters
        restores = [
            Load(
                line=loop.line, array=tape, items=_everything(tape), operands=(index,), results=(v,)
            )
            for tape, v in zip(map(self._tapes.__getitem__, loop.state), state, strict=True)
        ]
        earlier = [sweep.found.pop(state[slot], state[slot].filled(0)) for slot in slots]
        sums = {node: _named_for(node) for node in sweep.found}
        last = [self.found.pop(loop.results[slot], state[slot].filled(0)) for slot in slots]
        parameters = (index, *carried.values(), *sums.values())
        following = (*earlier, *(total + sweep.found[node] for node, total in sums.items()))
        results = tuple(variable(each.type, each.attributes["name"]) for each in parameters[1:])
        self.backward.append(
            Loop(
                line=loop.line,
                operands=(loop.count, *last, *(total.filled(0) for total in sums.values())),
                blocks=(
                    Block(parameters, (*restores, *sweep.forward, *sweep.backward), following),
                ),
                results=results,
                backward=True,
            )
        )
        for adjoint, result in zip(carried.values(), results, strict=False):
            self._trust(result, adjoint in self._sure)
        for node, share in zip([*(loop.initial[s] for s in slots), *sums], results, strict=True):
            self._add(node, share)

    def _is_active(self, loop: Loop, slot: int) -> bool:
        return loop.state[slot] in self._active or loop.results[slot] in self._active


def _in_order(block: Block) -> Iterator[Node | Statement]:
    """Its statements, each after the nodes that it needs.

    Nodes count as the block's own even if an outer block computes them too. Their derivatives are
    then taken only where the block runs, so a branch that is not taken multiplies nothing by zero.
    """
    seen: set[Node] = set()

    def new(roots: tuple[Node, ...]) -> list[Node]:
        nodes = walk(roots, skip=lambda node: node in seen or node.op is ops.variable)
        seen.update(nodes)
        return nodes

    for statement in block.statements:
        yield from new(statement.operands)
        yield statement
    yield from new(block.yields)
