"""Making the many methods of `Tensor` that differ only in their op."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir import Node, Op, composites
from workbench.ir.shapes import Axes

if TYPE_CHECKING:
    from workbench.tensors._tensor import Tensor

Binary = Callable[["Tensor", Any], "Tensor"]


class Reduction(Protocol):
    """A method that reduces axes, once it is bound."""

    def __get__(self, instance: Any, owner: Any) -> "Reduction": ...

    def __call__(self, axis: Axes = None, *, keepdims: bool = False) -> "Tensor": ...


def _is_foreign(value: Any) -> bool:
    return value is None or isinstance(value, str) or type(value) is object


def binary(op: Op, *, reflected: bool = False) -> Binary:
    """An operator."""
    build = partial(composites.elementwise, op)

    def method(self: "Tensor", other: Any) -> "Tensor":
        if _is_foreign(other):
            return NotImplemented  # type: ignore[no-any-return]
        operands = (self, self._operand(other))
        return self._compute(build, *operands[:: -1 if reflected else 1])

    return method


def stored_in(target: Node, result: Node) -> Node:
    """The result of an in-place operator, if `target` can hold it."""
    if result.shape != target.shape:
        raise InvalidValueError(f"cannot store {result.type} in place of {target.type}")
    if not np.can_cast(result.dtype, target.dtype, "same_kind"):
        raise InvalidTypeError(f"cannot store {result.dtype} in place of {target.dtype}")
    return composites.as_dtype(result, target.dtype)


def in_place(op: Op) -> Binary:
    """An operator such as ``+=``."""

    def method(self: "Tensor", other: Any) -> "Tensor":
        self._overwrite(
            lambda a, b: stored_in(a, composites.elementwise(op, a, b)), self._operand(other)
        )
        return self

    return method


def unary(build: Callable[[Node], Node], summary: str) -> Callable[["Tensor"], "Tensor"]:
    """A method of one tensor."""

    def method(self: "Tensor") -> "Tensor":
        return self._compute(build, self)

    method.__doc__ = summary
    return method


def on_floats(op: Op, summary: str) -> Callable[["Tensor"], "Tensor"]:
    """A method that first converts other dtypes to float64."""
    return unary(lambda node: op(composites.as_float(node)), summary)


def rounding(op: Op, summary: str) -> Callable[["Tensor"], "Tensor"]:
    """A method that leaves other dtypes as they are."""
    return unary(lambda node: op(node) if node.type.is_float else composites.copy(node), summary)


def reduction(build: Callable[..., Node], summary: str) -> Reduction:
    """A method over some axes, or all."""

    def method(self: "Tensor", axis: Axes = None, *, keepdims: bool = False) -> "Tensor":
        return self._compute(partial(build, axis=axis, keepdims=keepdims), self)

    method.__doc__ = summary
    return method  # type: ignore[return-value]
