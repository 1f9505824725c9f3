"""The values of names where two paths through a kernel meet."""

from collections.abc import Iterator

from workbench.ir import Node, Type
from workbench.ir.shapes import broadcast
from workbench.kernels._language.arithmetic import as_dtype, as_node, common_dtype
from workbench.kernels._language.builder import Builder
from workbench.kernels._language.values import Listed, Unusable, Value, describe, is_number, leaves
from workbench.kernels._program.statements import variable

ANYTHING = Unusable("has no value here")
"""The value of a name on a path that will never read it."""


def is_same(a: Value, b: Value) -> bool:
    """Whether it makes no difference which is taken."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(is_same, a, b))
    if is_number(a) and is_number(b):
        return repr(a) == repr(b)
    return a is b or (type(a) is type(b) and not isinstance(a, Node) and bool(a == b))


def _is_numeric(value: Value) -> bool:
    return all(isinstance(item, Node) or is_number(item) for item in leaves(value))


def either(builder: Builder, a: Value, b: Value, name: str) -> Value:
    """New variables that can hold `a` or `b`, in their shape, or else why none can.

    What is the same in both and is no number stays as it is.
    """
    a, b = (b if a is ANYTHING else a), (a if b is ANYTHING else b)
    for side in (a, b):
        if isinstance(side, Unusable):
            return side
    if isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b):
        sequence = Listed if Listed in (type(a), type(b)) else tuple
        parts = sequence(either(builder, *pair, name) for pair in zip(a, b, strict=True))
        return next((part for part in parts if isinstance(part, Unusable)), parts)
    if _is_numeric(a) and _is_numeric(b):
        shapes = {as_node(builder, side).shape for side in (a, b) if not is_number(side)}
        if len(shapes) <= 1:
            kind = Type(shapes.pop() if shapes else (), common_dtype(builder, (a, b)))
            return variable(kind, name)
    elif is_same(a, b):
        return a
    return Unusable(f"may be either {describe(a)} or {describe(b)} here")


def variables_in(holder: Value) -> list[Node]:
    """Those that `either` made."""
    return [item for item in leaves(holder) if isinstance(item, Node)]


def filling(holder: Value, value: Value) -> Iterator[Node]:
    """What each of the variables in `holder` is to hold of `value`."""
    if value is ANYTHING:
        yield from (each.filled(0) for each in variables_in(holder))
    elif isinstance(holder, tuple):
        for part, item in zip(holder, value, strict=True):
            yield from filling(part, item)
    elif isinstance(holder, Node):
        yield broadcast(as_dtype(value, holder.dtype), holder.shape)


def is_alike(a: Value, b: Value) -> bool:
    """Whether two results of `either` have the same types."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        return all(map(is_alike, a, b))
    if isinstance(a, Node) and isinstance(b, Node):
        return a.type == b.type
    return type(a) is type(b)
