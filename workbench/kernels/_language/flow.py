"""Branches and loops.

The program has no jumps. `break`, `continue` and `return` set flags instead, which are kept among
the names, and what follows them runs in a branch on those flags.
"""

from collections.abc import Callable, Collection

from workbench.errors import InvalidValueError
from workbench.ir import BOOL, INT64, Node
from workbench.kernels._language.arithmetic import as_dtype, negation, truth
from workbench.kernels._language.expressions import Expressions
from workbench.kernels._language.merging import (
    ANYTHING,
    either,
    filling,
    is_alike,
    is_same,
    variables_in,
)
from workbench.kernels._language.values import Unusable, Value, is_number
from workbench.kernels._program.statements import INDEX, Block, Branch, Loop, variable

# No name of Python's has a space.
SKIP = "is skipping"
"""Whether the rest of the iteration, or of the function, is passed over."""
STOP = "is stopping"
"""Whether the innermost loop ends with this iteration."""
DONE = "has returned"
RESULT = "the result"
_CHOSEN = "the value"

NO_JUMPS = {SKIP: False, STOP: False, DONE: False}


def _label(name: str) -> str:
    return name.rpartition(" ")[2]


class Flow(Expressions):
    """Adds control flow, across which it follows the values of the names."""

    def branch(self, condition: Value, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        test = truth(condition)
        if not isinstance(test, Node):
            return yes() if test else no()
        before, sides = self.names, []
        for run in (yes, no):
            self.names = dict(before)
            with self.builder.block() as statements:
                chosen = run()
            sides.append((statements, self.names | {_CHOSEN: chosen}))
        self.names = {}
        results: list[Node] = []
        yields: list[list[Node]] = [[], []]
        for name in sides[0][1] | sides[1][1]:
            a, b = (self._at_end(names, name) for _, names in sides)
            if is_same(a, b):
                self.names[name] = a
                continue
            holder = self.names[name] = either(self.builder, a, b, _label(name))
            results += variables_in(holder)
            for values, value in zip(yields, (a, b), strict=True):
                values += filling(holder, value)
        blocks = [Block((), tuple(s), tuple(y)) for (s, _), y in zip(sides, yields, strict=True)]
        self.builder.add(Branch, operands=(test,), results=tuple(results), blocks=tuple(blocks))
        if isinstance(chosen := self.names.pop(_CHOSEN), Unusable):
            raise InvalidValueError(f"{_CHOSEN} {chosen.reason}")
        return chosen

    @staticmethod
    def _at_end(names: dict[str, Value], name: str) -> Value:
        if name in names and not isinstance(names[name], Unusable):
            return names[name]
        if names[SKIP] is True and name != RESULT:
            return ANYTHING
        return names.get(
            name, Unusable("has a value on only some paths; give it one before the if")
        )

    def loop(
        self,
        count: int | Node,
        iterate: Callable[[Node], None],
        assigned: Collection[str],
        *,
        label: str,
        can_stop: bool,
    ) -> None:
        """Run `iterate` on each index below `count`. It may change the names in `assigned`.

        A name's type is the widest that it has in any iteration, so the body is translated until
        no type changes.
        """
        builder, before = self.builder, self.names
        first = {name: before[name] for name in sorted(assigned) if name in before}
        state = {name: either(builder, value, value, _label(name)) for name, value in first.items()}
        while True:
            self.names = before | state | NO_JUMPS
            index = variable(INDEX, label)
            with builder.block() as statements:
                iterate(index)
            last = self.names
            wider = {
                name: self._widened(name, first[name], state[name], last[name]) for name in state
            }
            if all(is_alike(state[name], wider[name]) for name in state):
                break
            state = wider

        def flat(values: dict[str, Value]) -> list[Node]:
            return [node for name in state for node in filling(state[name], values[name])]

        guard = [as_dtype(True, BOOL), variable(as_dtype(True, BOOL).type, "running")] * can_stop
        goes_on = [as_dtype(negation(last[STOP]), BOOL)] * can_stop
        parameters = (index, *guard[1:], *variables_in(tuple(state.values())))
        results = (*(variable(node.type) for node in goes_on), *variables_in(tuple(wider.values())))
        builder.add(
            Loop,
            operands=(as_dtype(count, INT64), *guard[:1], *flat(first)),
            blocks=(Block(parameters, tuple(statements), (*goes_on, *flat(last))),),
            results=results,
            guarded=can_stop,
        )
        local = Unusable("is given a value only inside the loop; give it one before")
        self.names = before | dict.fromkeys(assigned, local) | wider
        self.names[SKIP] = self.names[STOP] = self.names[DONE]

    def _widened(self, name: str, first: Value, so_far: Value, last: Value) -> Value:
        """What holds a name both as the loop starts and after an iteration.

        Only a Python number can grow into a vector.
        """
        is_number_so_far = is_number(first) and isinstance(so_far, Node) and not so_far.shape
        grows = is_number_so_far and isinstance(last, Node) and last.shape
        return either(self.builder, first if grows else so_far, last, _label(name))
