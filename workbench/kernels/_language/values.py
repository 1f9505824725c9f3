"""What an expression can stand for while a kernel is translated.

That is a `Node` if it is known only at run time, a tuple of values, one of the classes here, or any
Python object that is known already. A Python number has no dtype until it meets one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from workbench.ir import Node
from workbench.kernels._program.statements import Array
from workbench.kernels._types import name_of

Value: TypeAlias = Any


@dataclass(frozen=True)
class Region:
    """A field, or what is left of one after its first indices."""

    array: Array
    shape: tuple[Node, ...]
    indices: tuple[Node, ...] = ()
    is_one_wide: bool = False
    """Whether its last axis has length one, so that the index for that may be left out."""

    @property
    def lengths(self) -> tuple[Node, ...]:
        """Those of the axes that have no index yet."""
        return self.shape[len(self.indices) :]


class Listed(tuple[Value, ...]):
    """A list. It is a tuple in all but that NumPy would index by it differently."""


@dataclass(frozen=True)
class Items:
    """Something to loop over."""

    count: int | Node
    at: Callable[[int | Node], Value]


@dataclass(frozen=True)
class Text:
    """An f-string: text, and values with their formats."""

    parts: tuple[str | tuple[Value, str], ...]


@dataclass(frozen=True)
class Method:
    """A function of the library, with its first argument."""

    function: Callable[..., Value]
    owner: Value


@dataclass(frozen=True)
class Unusable:
    """In place of a name's value, why it has none that is certain."""

    reason: str


def leaves(value: Value) -> Iterator[Value]:
    """The value itself, or everything in its tuples."""
    if isinstance(value, tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def is_number(value: Value) -> bool:
    """Whether it is a Python number."""
    return isinstance(value, int | float)


def describe(value: Value) -> str:
    """What kind of thing it is, for a message."""
    if isinstance(value, Node):
        return name_of(value.type)
    if isinstance(value, Region):
        return f"the field {value.array.name}"
    if isinstance(value, tuple):
        return f"a tuple of {len(value)}"
    kinds = {
        Items: "a range",
        Text: "text",
        str: "text",
        Method: "a method",
        np.ndarray: "an array",
    }
    return kinds.get(type(value)) or ("None" if value is None else type(value).__name__)
