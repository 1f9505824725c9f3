"""Which values lie on a differentiable path from a parameter to the result."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from workbench.ir import Node, ops, walk
from workbench.kernels._program.rewriting import used_in
from workbench.kernels._program.statements import Array, Load, Loop, Program, Store, nested

Value: TypeAlias = Node | Array


def _flows(program: Program) -> Iterable[tuple[Value, Value]]:
    """Each pair of which the first moves the second. Steps, such as `floor`, move nothing."""
    for node in walk(used_in(program.body)):
        if node.op.derivative:
            sources = node.inputs[:1] if node.op is ops.gate else node.inputs
            yield from ((source, node) for source in sources)
    for statement in nested(program.body):
        for block in statement.blocks:
            yield from zip(block.yields, statement.results, strict=True)
        if isinstance(statement, Load):
            yield statement.array, statement.results[0]
        elif isinstance(statement, Store):
            yield statement.values[0], statement.array
        elif isinstance(statement, Loop):
            yield from zip(statement.initial, statement.results, strict=True)
            yield from zip(statement.initial, statement.state, strict=True)
            yield from zip(statement.body.yields, statement.state, strict=True)


def _reached(starts: Iterable[Value], steps: Mapping[Value, list[Value]]) -> set[Value]:
    waiting = list(starts)
    found = set(waiting)
    while waiting:
        new = set(steps[waiting.pop()]) - found
        found |= new
        waiting += new
    return found


def _is_float(value: Value) -> bool:
    return (value.element if isinstance(value, Array) else value.type).is_float


def find_active(program: Program, parameters: Iterable[Array], result: Array) -> set[Value]:
    """The nodes and arrays that need an adjoint."""
    onward: defaultdict[Value, list[Value]] = defaultdict(list)
    back: defaultdict[Value, list[Value]] = defaultdict(list)
    for source, target in _flows(program):
        if _is_float(source) and _is_float(target):
            onward[source].append(target)
            back[target].append(source)
    return _reached(parameters, onward) & _reached([result], back)
