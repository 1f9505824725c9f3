"""The one node type, and the record that defines an operation."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from workbench.ir._layout import Layout

Shape: TypeAlias = tuple[int, ...]
DType: TypeAlias = np.dtype[Any]

FLOAT32: DType = np.dtype("float32")
FLOAT64: DType = np.dtype("float64")
INT64: DType = np.dtype("int64")
BOOL: DType = np.dtype("bool")


class Type(NamedTuple):
    """What is known of a value before it is computed."""

    shape: Shape
    dtype: DType

    @property
    def size(self) -> int:
        """The number of items."""
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        """Whether it can have a gradient."""
        return self.dtype.kind == "f"

    def __str__(self) -> str:
        return f"{self.dtype}{list(self.shape)}"


@dataclass(frozen=True, eq=False, repr=False)
class Op:
    """Everything about one operation. Calling it makes a node.

    Attributes
    ----------
    rule
        Takes the inputs' types and the attributes, and gives the result's type or raises.
    derivative
        Takes the result's gradient, the result and the inputs, all as nodes, and gives a gradient
        for each input, written in ops. An entry is None for an input that is not differentiable.
    kernel
        The C kernel that computes it. Its attributes are the node's, as numbers.
    view
        Instead of a kernel: takes the input's layout and the result's shape, and gives the result's
        layout, or None if the input has to be made contiguous first.
    contiguous_from
        The position from which the kernel needs its inputs contiguous.
    in_place
        Whether the kernel overwrites its first input.
    """

    name: str
    rule: Callable[..., Type]
    derivative: Callable[..., Sequence["Node | None"]] | None = None
    kernel: str | None = None
    view: Callable[[Layout, Shape], Layout | None] | None = None
    contiguous_from: int | None = None
    in_place: bool = False

    def __call__(self, *inputs: "Node", **attributes: Any) -> "Node":
        """A node that applies this op."""
        result = self.rule(*(node.type for node in inputs), **attributes)
        return Node(self, inputs, attributes, result)

    def __repr__(self) -> str:
        return f"<op {self.name}>"


@dataclass(eq=False, repr=False, slots=True, weakref_slot=True)
class Node:
    """One operation applied to earlier nodes. Only `value` ever changes."""

    op: Op
    inputs: tuple["Node", ...]
    attributes: dict[str, Any]
    type: Type
    value: Any = None
    """The computed result, if there is one yet. This layer never looks inside it."""

    @property
    def shape(self) -> Shape:
        """The result's shape."""
        return self.type.shape

    @property
    def dtype(self) -> DType:
        """The result's dtype."""
        return self.type.dtype

    def __repr__(self) -> str:
        return f"<{self.op.name}: {self.type}>"


def walk(outputs: Iterable[Node], skip: Callable[[Node], bool] | None = None) -> list[Node]:
    """The nodes that `outputs` need, each after its inputs, and earlier outputs' needs first.

    It uses no recursion, so a graph can be of any depth.
    """
    order: list[Node] = []
    seen: set[Node] = set()
    stack = [(node, False) for node in reversed(list(outputs))]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            order.append(node)
        elif node not in seen and not (skip and skip(node)):
            seen.add(node)
            stack.append((node, True))
            stack.extend((source, False) for source in reversed(node.inputs))
    return order
