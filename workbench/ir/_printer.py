"""Printing and checking graphs."""

from collections.abc import Sequence

from workbench.errors import InvalidValueError
from workbench.ir._node import Node, walk


def format_graph(outputs: Sequence[Node]) -> str:
    """One line for each node, in the order they run.

    >>> from workbench.ir import FLOAT32, Type, ops
    >>> x = ops.variable(type=Type((4, 3), FLOAT32), name="x")
    >>> print(format_graph([ops.sum_axis(ops.relu(x), axis=0)]))
    %0: float32[4, 3] = variable(name=x)
    %1: float32[4, 3] = relu(%0)
    %2: float32[1, 3] = sum_axis(%1, axis=0)
    return %2
    """
    names = {node: f"%{number}" for number, node in enumerate(walk(outputs))}
    lines = []
    for node, name in names.items():
        arguments = [names[source] for source in node.inputs]
        arguments += [f"{key}={value}" for key, value in node.attributes.items() if key != "type"]
        lines.append(f"{name}: {node.type} = {node.op.name}({', '.join(arguments)})")
    return "\n".join([*lines, f"return {', '.join(names[node] for node in outputs)}"])


def verify(outputs: Sequence[Node]) -> None:
    """Raise unless every node obeys its type rule, and none reads what an update overwrote."""
    overwritten: set[Node] = set()
    for node in walk(outputs):
        expected = node.op.rule(*(source.type for source in node.inputs), **node.attributes)
        if node.type != expected:
            raise InvalidValueError(f"{node.op.name} should give {expected}, not {node.type}")
        if not overwritten.isdisjoint(node.inputs):
            raise InvalidValueError(f"{node.op.name} reads a value after it was changed in place")
        if node.op.in_place:
            overwritten.add(node.inputs[0])
