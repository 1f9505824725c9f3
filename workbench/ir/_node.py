"""The one node type, and the record that defines an operation."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from workbench.ir._layout import Layout

Shape: TypeAlias = tuple[int, ...]
DType: TypeAlias = np.dtype[Any]

FLOAT32: DType = np.dtype("float32")
FLOAT64: DType = np.dtype("float64")
INT64: DType = np.dtype("int64")
INT32: DType = np.dtype("int32")
"""Kernels have it, and tensors do not."""
INT8: DType = np.dtype("int8")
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


TABLE: dict[str, "Op"] = {}
"""Every op, by name."""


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
    elementwise
        Whether it is the C core's elementwise function of the same name. Such ops can be fused.
    kernel
        Otherwise, the C kernel that computes it.
    settings
        The attributes that the kernel takes, in order.
    view
        Instead of a kernel: takes the input's layout and the attributes, and gives the result's
        layout, or None if the input has to be made contiguous first.
    contiguous_from
        The position from which the kernel needs its inputs contiguous.
    in_place
        Whether it overwrites its first input. Such ops run last, and nothing uses their results.
    """

    name: str
    rule: Callable[..., Type]
    derivative: Callable[..., Sequence["Node | None"]] | None = None
    _: KW_ONLY
    elementwise: bool = False
    kernel: str | None = None
    settings: tuple[str, ...] = ()
    view: Callable[..., Layout | None] | None = None
    contiguous_from: int = 0
    in_place: bool = False

    def __post_init__(self) -> None:
        TABLE[self.name] = self

    def __call__(self, *inputs: "Node", **attributes: Any) -> "Node":
        """A node that applies this op."""
        result = self.rule(*[node.type for node in inputs], **attributes)
        return Node(self, inputs, attributes, result)

    def __repr__(self) -> str:
        return self.name


def _operator(name: str, *, reflected: bool = False) -> Callable[["Node", "Node | float"], "Node"]:
    def method(self: "Node", other: "Node | float") -> "Node":
        operand = other if isinstance(other, Node) else self.filled(other)
        return TABLE[name](operand, self) if reflected else TABLE[name](self, operand)

    return method


@dataclass(eq=False, repr=False, slots=True, weakref_slot=True)
class Node:
    """One operation applied to earlier nodes. Only `value` and `seal` ever change.

    The operators take a number or a node of the same type. They neither broadcast nor promote.
    """

    op: Op
    inputs: tuple["Node", ...]
    attributes: dict[str, Any]
    type: Type
    value: Any = None
    """The computed result, if there is one yet. This layer never looks inside it."""
    seal: Any = None
    """What tells whether `value` has been changed in place since."""

    @property
    def shape(self) -> Shape:
        """The result's shape."""
        return self.type.shape

    @property
    def dtype(self) -> DType:
        """The result's dtype."""
        return self.type.dtype

    def filled(self, value: float) -> "Node":
        """A constant of this node's type."""
        return TABLE["constant"](type=self.type, value=value)

    @property
    def T(self) -> "Node":  # noqa: N802
        """With the last two axes swapped."""
        *leading, row, column = range(len(self.shape))
        return TABLE["transpose"](self, axes=(*leading, column, row))

    __add__ = __radd__ = _operator("add")
    __sub__ = _operator("subtract")
    __rsub__ = _operator("subtract", reflected=True)
    __mul__ = __rmul__ = _operator("multiply")
    __truediv__ = _operator("divide")
    __rtruediv__ = _operator("divide", reflected=True)
    __matmul__ = _operator("matmul")
    __lt__ = _operator("less")
    __gt__ = _operator("less", reflected=True)

    def __neg__(self) -> "Node":
        return TABLE["negative"](self)

    def __repr__(self) -> str:
        return f"<{self.op.name}: {self.type}>"


class Step(NamedTuple):
    """One op of a fused chain. `operands` count the chain's inputs, and then its earlier steps."""

    op: Op
    operands: tuple[int, ...]
    dtype: DType

    def __repr__(self) -> str:
        return f"{self.op.name}({', '.join(f'${operand}' for operand in self.operands)})"


def is_computed(node: Node) -> bool:
    """Whether it has a value, so that what it was made from no longer matters."""
    return node.value is not None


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
