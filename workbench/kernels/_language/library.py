"""The functions and methods that a kernel can call. Each takes the builder first."""

import ast
import math
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any

import numpy as np

from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir import BOOL, INT64, Node, Op, composites, ops, reductions, shapes, small
from workbench.kernels import _fields as fields
from workbench.kernels._language import formulas, sequences
from workbench.kernels._language.arithmetic import (
    aligned,
    as_dtype,
    as_index,
    as_node,
    binary,
    product,
    promote,
    truth,
)
from workbench.kernels._language.builder import Builder
from workbench.kernels._language.indexing import select
from workbench.kernels._language.values import Region, Text, Value, describe, is_number
from workbench.kernels._program.statements import Allocate, Array, Home, Print
from workbench.kernels._types import ValueType, f32

Function = Callable[..., Value]


def _of_one(op: Callable[[Node], Node], least: str = "f") -> Function:
    return lambda builder, x, /: op(as_node(builder, x, least=least))


def _of_two(op: Callable[[Node, Node], Node], least: str = "f") -> Function:
    return lambda builder, a, b, /: op(*aligned(builder, (a, b), least=least))


def _rounding(op: Op, *, to_integer: bool) -> Function:
    def apply(node: Node) -> Node:
        if not node.type.is_float:
            return node
        return composites.as_dtype(op(node), INT64) if to_integer else op(node)

    return _of_one(apply, "i")


def _reducing(op: Op) -> Function:
    def apply(builder: Builder, x: Value, /, axis: int | None = None) -> Node:
        return reductions.reduce(op, as_node(builder, x, least="i"), axis)

    return apply


def _extreme(of_two: Op) -> Function:
    def apply(builder: Builder, first: Value, /, *others: Value) -> Node:
        values = (first, *others) if others else sequences.unpacked(builder, first)
        if not values:
            raise InvalidValueError("an empty sequence has no extreme")
        return reduce(of_two, aligned(builder, values, least="i"))

    return apply


def _sum(builder: Builder, sequence: Value, /, start: Value = 0) -> Value:
    return reduce(partial(binary, builder, ast.Add), sequences.unpacked(builder, sequence), start)


def _clip(builder: Builder, x: Value, /, min: Value = None, max: Value = None) -> Value:
    for bound, op in ((min, ops.maximum), (max, ops.minimum)):
        x = x if bound is None else op(*aligned(builder, (x, bound), least="i"))
    return x


def _where(builder: Builder, condition: Value, yes: Value, no: Value, /) -> Node:
    return composites.where(as_dtype(condition, BOOL), *promote(builder, (yes, no)))


def _outer(builder: Builder, a: Value, b: Value, /) -> Node:
    left, right = promote(builder, (a, b), least="i")
    return shapes.reshape(left, (-1, 1)) @ shapes.reshape(right, (1, -1))


def _cross(builder: Builder, a: Value, b: Value, /) -> Value:
    """That of two vectors in the plane is a number."""
    left, right = promote(builder, (a, b), least="i")
    if left.shape != (2,) or right.shape != (2,):
        return small.cross(left, right)
    (ax, ay), (bx, by) = (sequences.unpacked(builder, side) for side in (left, right))
    return ax * by - ay * bx


def _trace(builder: Builder, x: Value, /) -> Value:
    node = as_node(builder, x, least="i")
    if len(node.shape) != 2:
        raise InvalidTypeError(f"only a matrix has a trace, not {describe(node)}")
    return _sum(
        builder, tuple(select(builder, node, [at, at], "") for at in range(min(node.shape)))
    )


def _is_finite(x: Node) -> Node:
    return ops.absolute(x) < math.inf


def _hypot(builder: Builder, first: Value, /, *others: Value) -> Node:
    return formulas.hypot(*aligned(builder, (first, *others), least="f"))


def _log(builder: Builder, x: Value, base: Value = None, /) -> Node:
    if base is None:
        return ops.log(as_node(builder, x, least="f"))
    return formulas.logarithm(*aligned(builder, (x, base), least="f"))


def _operator(symbol: type) -> Function:
    return lambda builder, a, b, /: binary(builder, symbol, a, b)


def _converting(number: type) -> Function:
    return lambda builder, x, /: as_dtype(x, np.dtype(number))


def construct(builder: Builder, kind: ValueType, /, *items: Value) -> Node:
    """What calling a type gives."""
    parts = [as_dtype(item, kind.dtype) for item in items or (0,)]
    size = sum(part.type.size for part in parts)
    if len(parts) == 1 and not kind.shape:
        return parts[0]
    if size not in (1, kind._type.size):
        raise InvalidValueError(f"{kind} has {kind._type.size} items, not {size}")
    if size == 1:
        return shapes.broadcast(shapes.reshape(parts[0], ()), kind.shape)
    flat = parts[0] if len(parts) == 1 else shapes.concatenate(list(map(shapes.flatten, parts)), 0)
    return shapes.reshape(flat, kind.shape)


def _astype(builder: Builder, x: Value, kind: Value, /) -> Node:
    if kind is int or kind is float:
        return as_dtype(x, INT64 if kind is int else builder.real)
    return as_dtype(x, fields.checked_element(kind).dtype)


def _zeros(builder: Builder, shape: Value, element: Value = f32) -> Region:
    if not builder.is_at_top:
        raise InvalidValueError("make a field outside every loop and branch, or use a vector")
    given = shape if isinstance(shape, tuple) else (shape,)
    lengths = tuple(as_dtype(as_index(length, "a length"), INT64) for length in given)
    kind = fields.checked_element(element)._type
    array = Array(builder.naming, kind, fields.checked_rank(len(lengths)), Home.KERNEL)
    builder.add(Allocate, array=array, operands=lengths)
    return Region(array, lengths)


def _printed(builder: Builder, value: Value, form: str = "") -> Iterator[str | tuple[Node, str]]:
    if isinstance(value, Text):
        for part in value.parts:
            yield from [part] if isinstance(part, str) else _printed(builder, *part)
    elif isinstance(value, str) or is_number(value) or value is None:
        yield _formatted(value, form)
    else:
        node = as_node(builder, value)
        _formatted(node.dtype.type(0), form)
        yield node, form


def _formatted(value: Any, form: str) -> str:
    try:
        return format(value, form)
    except (TypeError, ValueError) as error:
        raise InvalidValueError(f"cannot format by {form}: {error}") from None


def _print(builder: Builder, /, *values: Value, sep: Value = " ", end: Value = "\n") -> None:
    spaced = [each for value in values for each in (sep, value)][1:]
    parts = [part for value in (*spaced, end) for part in _printed(builder, value)]
    builder.add(
        Print,
        operands=tuple(part[0] for part in parts if isinstance(part, tuple)),
        parts=tuple(p if isinstance(p, str) else (p[0].type, p[1]) for p in parts),
    )


_CURVES = (
    *(ops.sqrt, ops.exp, ops.expm1, ops.log, ops.log1p, ops.sin, ops.cos, ops.tan),
    *(ops.arcsin, ops.arccos, ops.arctan, ops.sinh, ops.cosh, ops.tanh),
)
_ACTIVATIONS = (ops.relu, ops.sigmoid, ops.softplus, ops.gelu, ops.silu)

METHODS: dict[str, Function] = {
    **{op.name: _of_one(op) for op in (*_CURVES, *_ACTIVATIONS)},
    **{op.name: _rounding(op, to_integer=False) for op in (ops.floor, ops.ceil, ops.round)},
    "abs": _of_one(ops.absolute, "i"),
    "sign": _of_one(ops.sign, "i"),
    "isnan": _of_one(lambda x: ops.not_equal(x, x)),
    "isfinite": _of_one(_is_finite),
    "clip": _clip,
    "astype": _astype,
    "copy": lambda builder, x, /: x,
    "detach": _of_one(ops.detach, "b"),
    "sum": _reducing(ops.sum_axis),
    "prod": _reducing(ops.product_axis),
    "max": _reducing(ops.max_axis),
    "min": _reducing(ops.min_axis),
    "mean": _of_one(reductions.mean),
    "any": _of_one(reductions.any_true, "b"),
    "all": _of_one(reductions.all_true, "b"),
    "transpose": _of_one(shapes.transpose, "b"),
    "dot": product,
    "cross": _cross,
    "outer": _outer,
    "norm": _of_one(small.norm),
    "normalized": _of_one(lambda x: x / ops.spread(small.norm(x), x)),
    "trace": _trace,
    "determinant": _of_one(small.determinant),
    "inverse": _of_one(small.inverse),
}
"""Those of numbers, vectors and matrices."""

_ALSO_IN_NUMPY = (
    *(op.name for op in _CURVES),
    *("floor", "ceil", "round", "abs", "sign", "isnan", "isfinite", "clip", "sum", "prod", "max"),
    *("min", "mean", "any", "all", "transpose", "dot", "cross", "outer", "trace"),
)

MATHEMATICAL: dict[Any, Function] = {
    **{getattr(np, name): METHODS[name] for name in _ALSO_IN_NUMPY},
    **{getattr(math, op.name.replace("arc", "a")): METHODS[op.name] for op in _CURVES},
    **dict.fromkeys([abs, math.fabs], METHODS["abs"]),
    **dict.fromkeys([np.arctan2, math.atan2], _of_two(small.arctan2)),
    **dict.fromkeys([np.hypot, math.hypot], _hypot),
    **dict.fromkeys([np.log2, math.log2], lambda builder, x, /: _log(builder, x, 2)),
    **dict.fromkeys([np.log10, math.log10], lambda builder, x, /: _log(builder, x, 10)),
    **dict.fromkeys(
        [np.isinf, math.isinf], _of_one(lambda x: ops.equal(ops.absolute(x), x.filled(math.inf)))
    ),
    **dict.fromkeys([pow, np.power], _operator(ast.Pow)),
    **dict.fromkeys([np.copysign, math.copysign], _of_two(formulas.copysign)),
    np.mod: _operator(ast.Mod),
    math.log: _log,
    math.pow: _of_two(ops.power),
    math.erf: _of_one(formulas.erf),
    math.isnan: METHODS["isnan"],
    math.isfinite: METHODS["isfinite"],
    math.floor: _rounding(ops.floor, to_integer=True),
    math.ceil: _rounding(ops.ceil, to_integer=True),
    round: _rounding(ops.round, to_integer=True),
    int: lambda builder, x, /: as_dtype(x, INT64),
    float: _of_one(lambda x: x),
    bool: lambda builder, x, /: truth(x),
    max: _extreme(ops.maximum),
    min: _extreme(ops.minimum),
    np.maximum: _of_two(ops.maximum, "i"),
    np.minimum: _of_two(ops.minimum, "i"),
    np.square: _of_one(lambda x: x * x, "i"),
    np.where: _where,
    np.matmul: product,
    np.linalg.norm: METHODS["norm"],
    np.linalg.det: METHODS["determinant"],
    np.linalg.inv: METHODS["inverse"],
}
"""Python's and NumPy's. Given Python numbers alone, the function itself is called."""

FUNCTIONS: dict[Any, Function] = {
    **MATHEMATICAL,
    **{number: _converting(number) for number in (np.float32, np.float64, np.int32, np.int64)},
    range: sequences.make_range,
    reversed: sequences.make_reversed,
    enumerate: sequences.make_enumerate,
    zip: sequences.make_zip,
    len: sequences.length,
    sum: _sum,
    any: METHODS["any"],
    all: METHODS["all"],
    print: _print,
    np.array: _of_one(lambda x: x, "b"),
    fields.zeros: _zeros,
}
