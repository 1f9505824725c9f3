"""Printing and checking graphs."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.errors import InvalidValueError
from workbench.ir._node import Node, is_computed, walk

# The result's type already shows these.
_EVIDENT = ("type", "shape", "dtype")


def _format_attribute(value: Any) -> str:
    if isinstance(value, range):
        return f"{value.start}:{value.stop}" + f":{value.step}" * (value.step != 1)
    if isinstance(value, tuple) and not hasattr(value, "_fields"):
        return f"[{', '.join(map(_format_attribute, value))}]"
    return str(value)


def format_attributes(attributes: Mapping[str, Any]) -> list[str]:
    """Those that say something, each as a keyword argument."""
    return [
        f"{key}={_format_attribute(value)}"
        for key, value in attributes.items()
        if key not in _EVIDENT and value is not None and value is not False
    ]


def format_graph(outputs: Sequence[Node], labels: Mapping[Node, str] | None = None) -> str:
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
        label = {"name": labels[node]} if labels and node in labels else {}
        arguments = [names[source] for source in node.inputs]
        arguments += format_attributes(node.attributes | label)
        lines.append(f"{name}: {node.type} = {node.op.name}({', '.join(arguments)})")
    return "\n".join([*lines, f"return {', '.join(names[node] for node in outputs)}"])


def verify(outputs: Sequence[Node]) -> None:
    """Raise unless every node obeys its type rule, and the changes in place can all run last."""
    overwritten: set[Node] = set()
    for node in walk(outputs, skip=is_computed):
        expected = node.op.rule(*(source.type for source in node.inputs), **node.attributes)
        if node.type != expected:
            raise InvalidValueError(f"{node.op.name} should give {expected}, not {node.type}")
        if any(source.op.in_place for source in node.inputs):
            raise InvalidValueError(f"{node.op.name} uses the result of a change in place")
        if node.op.in_place:
            if not overwritten.isdisjoint(node.inputs):
                raise InvalidValueError(f"{node.op.name} reads a value that is changed in place")
            overwritten.add(node.inputs[0])
