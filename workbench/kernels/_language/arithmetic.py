"""Operators, and the dtypes and shapes in which their operands meet."""

import ast
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir import BOOL, INT32, INT64, DType, Node, Op, Type, composites, ops, small
from workbench.ir.shapes import broadcast, stack
from workbench.kernels._language.builder import Builder
from workbench.kernels._language.formulas import whole_power
from workbench.kernels._language.values import Listed, Region, Value, describe, is_number, leaves
from workbench.kernels._program.statements import constant
from workbench.kernels._types import MOST_ITEMS, name_of


def _require_numeric(value: Value) -> None:
    if isinstance(value, Region):
        needed = ", ".join("ijklmnop"[: value.array.rank])
        raise InvalidTypeError(
            f"{describe(value)} must be indexed here, as in {value.array.name}[{needed}]"
        )
    if not (isinstance(value, Node) or is_number(value)):
        raise InvalidTypeError(f"expected a number, a vector or a matrix, not {describe(value)}")


def common_dtype(builder: Builder, values: Sequence[Value], *, least: str = "b") -> DType:
    """Floats outrank integers, and the wider the narrower. A Python number has no width.

    `least` is the lowest kind that will do: "b", "i" or "f".
    """
    flat = list(leaves(tuple(values)))
    for value in flat:
        _require_numeric(value)
    known = [value.dtype for value in flat if isinstance(value, Node)]
    numbers = [value for value in flat if not isinstance(value, Node | bool)]
    if floats := [dtype for dtype in known if dtype.kind == "f"]:
        return max(floats)
    if least == "f" or any(isinstance(number, float) for number in numbers):
        return builder.real
    if INT32 in known and INT64 not in known and all(-(2**31) <= n < 2**31 for n in numbers):
        return INT32
    return INT64 if least == "i" or numbers or set(known) - {BOOL} else BOOL


def as_dtype(value: Value, dtype: DType) -> Node:
    """A number, a node or nested tuples of them as one node."""
    if isinstance(value, tuple):
        parts = [as_dtype(item, dtype) for item in value]
        if not parts or sum(part.type.size for part in parts) > MOST_ITEMS:
            raise InvalidValueError(f"a vector or a matrix has from 1 to {MOST_ITEMS} items")
        return stack(parts, 0)
    _require_numeric(value)
    if isinstance(value, Node):
        return composites.as_dtype(value, dtype)
    try:
        with np.errstate(over="ignore"):
            return constant(value, Type((), dtype))
    except (OverflowError, ValueError):
        raise InvalidValueError(f"{value} does not fit in {name_of(Type((), dtype))}") from None


def promote(builder: Builder, values: Sequence[Value], *, least: str = "b") -> list[Node]:
    """The values as nodes of their common dtype."""
    dtype = common_dtype(builder, values, least=least)
    return [as_dtype(value, dtype) for value in values]


def as_node(builder: Builder, value: Value, *, least: str = "b") -> Node:
    """As `promote`, for one."""
    return promote(builder, [value], least=least)[0]


def aligned(builder: Builder, values: Sequence[Value], *, least: str = "b") -> list[Node]:
    """The values as nodes of one type."""
    return composites.align("combine", promote(builder, values, least=least))


def fitted(value: Value, kind: Type, subject: str) -> Node:
    """`value` as something of type `kind` holds it. No fraction is dropped unasked."""
    for item in leaves(value):
        is_real = item.type.is_float if isinstance(item, Node) else isinstance(item, float)
        if is_real and not kind.is_float:
            raise InvalidTypeError(
                f"{subject} holds {name_of(kind)}, not floats; convert with int() or round()"
            )
    node = as_dtype(value, kind.dtype)
    if node.shape not in ((), kind.shape):
        raise InvalidTypeError(f"{subject} holds {name_of(kind)}, not {describe(node)}")
    return broadcast(node, kind.shape)


def as_index(value: Value, subject: str = "an index") -> int | Node:
    """`value`, if it is one integer."""
    is_integer = isinstance(value, Node) and not value.shape and value.dtype.kind == "i"
    if not is_integer and (not isinstance(value, int) or isinstance(value, bool)):
        raise InvalidTypeError(f"{subject} must be one integer, not {describe(value)}")
    found: int | Node = value
    return found


def truth(value: Value) -> bool | Node:
    """What `if` makes of a value."""
    if isinstance(value, Node):
        if value.shape:
            raise InvalidTypeError(f"{describe(value)} is no condition; use .any() or .all()")
        return value if value.dtype == BOOL else ops.not_equal(value, value.filled(0))
    if not (value is None or isinstance(value, int | float | str)):
        raise InvalidTypeError(f"{describe(value)} is no condition")
    return bool(value)


def negation(value: Value) -> bool | Node:
    """What `not` makes of a value."""
    found = truth(value)
    return composites.invert(found) if isinstance(found, Node) else not found


Operator = Callable[[Builder, Value, Value], Node]


def _plain(op: Op, least: str, *, swapped: bool = False) -> Operator:
    return lambda builder, a, b: op(*aligned(builder, (b, a) if swapped else (a, b), least=least))


def _dividing(op: Op) -> Operator:
    def apply(builder: Builder, a: Value, b: Value) -> Node:
        left, right = aligned(builder, (a, b), least="i")
        if not right.type.is_float and not (is_number(b) and b != 0):
            builder.forbid(ops.is_zero(right), "integer division by zero")
        return op(left, right)

    return apply


def _power(builder: Builder, a: Value, b: Value) -> Node:
    is_natural = isinstance(b, int) and b >= 0
    dtype = common_dtype(builder, (a, b), least="f" if is_number(b) and not is_natural else "i")
    if is_natural and (dtype.kind == "i" or 0 < b <= 2):
        return composites.power(as_dtype(a, dtype), b)
    if dtype.kind == "i":
        base, exponent = aligned(builder, (a, b), least="i")
        overflows = ops.bitwise_and(exponent > 63, ops.absolute(base) > 1)
        builder.forbid(
            ops.bitwise_or(exponent < 0, overflows),
            "an integer's exponent must be from 0 to 63; make one side a float",
        )
        return whole_power(base, exponent)
    return ops.power(*aligned(builder, (a, b), least="f"))


def product(builder: Builder, a: Value, b: Value) -> Node:
    """`a @ b`."""
    left, right = promote(builder, (a, b), least="i")
    ranks = {len(left.shape), len(right.shape)}
    if not ranks <= {1, 2} or left.shape[-1] != right.shape[0]:
        raise InvalidValueError(f"cannot multiply {describe(left)} by {describe(right)} with @")
    return composites.matmul(left, right)


_OPERATORS: dict[type, tuple[Callable[[Any, Any], Any], Operator]] = {
    ast.Add: (operator.add, _plain(ops.add, "i")),
    ast.Sub: (operator.sub, _plain(ops.subtract, "i")),
    ast.Mult: (operator.mul, _plain(ops.multiply, "i")),
    ast.Div: (operator.truediv, _plain(ops.divide, "f")),
    ast.FloorDiv: (operator.floordiv, _dividing(ops.floor_divide)),
    ast.Mod: (operator.mod, _dividing(ops.remainder)),
    ast.Pow: (operator.pow, _power),
    ast.MatMult: (operator.matmul, product),
    ast.BitAnd: (operator.and_, _plain(ops.bitwise_and, "b")),
    ast.BitOr: (operator.or_, _plain(ops.bitwise_or, "b")),
    ast.BitXor: (operator.xor, _plain(ops.bitwise_xor, "b")),
    ast.LShift: (operator.lshift, _plain(small.left_shift, "i")),
    ast.RShift: (operator.rshift, _plain(small.right_shift, "i")),
    ast.Eq: (operator.eq, _plain(ops.equal, "b")),
    ast.NotEq: (operator.ne, _plain(ops.not_equal, "b")),
    ast.Lt: (operator.lt, _plain(ops.less, "i")),
    ast.LtE: (operator.le, _plain(ops.less_equal, "i")),
    ast.Gt: (operator.gt, _plain(ops.less, "i", swapped=True)),
    ast.GtE: (operator.ge, _plain(ops.less_equal, "i", swapped=True)),
}
_SIGNS: dict[type, Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}


def in_python(function: Callable[..., Value], *arguments: Value) -> Value:
    """What Python makes of constants."""
    try:
        with np.errstate(all="ignore"):
            result = function(*arguments)
    except (ArithmeticError, TypeError, ValueError) as error:
        raise InvalidValueError(str(error)) from None
    return result.item() if isinstance(result, np.generic) else result


def binary(builder: Builder, symbol: type, a: Value, b: Value) -> Value:
    """The operator whose syntax is `symbol`."""
    if symbol not in _OPERATORS:
        raise InvalidTypeError("a kernel does not have this operator")
    python, compiled = _OPERATORS[symbol]
    if all(isinstance(side, int | float | str) for side in (a, b)):
        return in_python(python, a, b)
    sides = (a, b)
    if symbol is ast.Mult and isinstance(a, Listed) and isinstance(b, int) and b <= MOST_ITEMS:
        return Listed(a * b)
    has_vector = any(isinstance(side, Node) and side.shape for side in sides)
    if any(isinstance(side, tuple) for side in sides) and not has_vector:
        raise InvalidTypeError("a list has no arithmetic; make a vector of it, as in wk.vec2(a, b)")
    return compiled(builder, a, b)


def unary(builder: Builder, symbol: type, a: Value) -> Value:
    """The operator whose syntax is `symbol`."""
    if symbol is ast.Not:
        return negation(a)
    if is_number(a):
        return in_python(_SIGNS[symbol], a)
    if symbol is ast.Invert:
        return composites.invert(as_node(builder, a))
    node = as_node(builder, a, least="i")
    return -node if symbol is ast.USub else node
