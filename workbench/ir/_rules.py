"""The type rules of the op table. Each checks its inputs and gives the type of the result."""

import math
from typing import Any

from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir._node import BOOL, FLOAT32, FLOAT64, INT8, INT64, DType, Op, Shape, Step, Type

Ranges = tuple[range, ...]


def require(condition: bool, needs: str, *found: Type) -> None:
    if not condition:
        raise InvalidValueError(f"expected {needs}, found {' and '.join(map(str, found))}")


def stated(*inputs: Type, type: Type, **labels: Any) -> Type:
    return type


def same(first: Type, *others: Type) -> Type:
    require(others.count(first) == len(others), "operands of one type", first, *others)
    return first


def arithmetic(first: Type, *others: Type) -> Type:
    if first.dtype == BOOL:
        raise InvalidTypeError("booleans have no arithmetic; convert them with astype first")
    return same(first, *others)


def floating(first: Type, *others: Type) -> Type:
    require(first.is_float, "floats", first)
    return same(first, *others)


def bitwise(first: Type, *others: Type) -> Type:
    if first.is_float:
        raise InvalidTypeError(f"&, |, ^ and ~ need booleans or integers, not {first.dtype}")
    return same(first, *others)


def comparison(a: Type, b: Type) -> Type:
    return Type(same(a, b).shape, BOOL)


def where(condition: Type, yes: Type, no: Type) -> Type:
    require(condition == Type(yes.shape, BOOL), "a boolean for each item", condition, yes)
    return same(yes, no)


def cast(source: Type, *, dtype: DType) -> Type:
    return Type(source.shape, dtype)


def fused(*inputs: Type, steps: tuple[Step, ...]) -> Type:
    require(len({kind.shape for kind in inputs}) == 1, "operands of one shape", *inputs)
    return Type(inputs[0].shape, steps[-1].dtype)


def transpose(source: Type, *, axes: tuple[int, ...]) -> Type:
    if sorted(axes) != list(range(len(source.shape))):
        raise InvalidValueError(f"axes={axes} does not name each axis of {source} once")
    return Type(tuple(source.shape[axis] for axis in axes), source.dtype)


def reshape(source: Type, *, shape: Shape) -> Type:
    if min(shape, default=0) < 0 or math.prod(shape) != source.size:
        raise InvalidValueError(f"cannot reshape {source} to {list(shape)}")
    return Type(shape, source.dtype)


def broadcast(source: Type, *, shape: Shape) -> Type:
    lengths = zip(reversed(source.shape), reversed(shape), strict=False)
    fits = all(old in (1, new) for old, new in lengths) and min(shape, default=0) >= 0
    if len(shape) < len(source.shape) or not fits:
        raise InvalidValueError(f"cannot broadcast {source} to {list(shape)}")
    return Type(shape, source.dtype)


def part(source: Type, *, ranges: Ranges) -> Type:
    ends = zip(ranges, source.shape, strict=False)
    inside = all(0 <= end < length for part, length in ends if part for end in (part[0], part[-1]))
    require(len(ranges) == len(source.shape) and inside, f"room for {ranges}", source)
    return Type(tuple(map(len, ranges)), source.dtype)


def assemble(*parts: Type, shape: Shape, places: tuple[Ranges, ...], fill: float) -> Type:
    whole = Type(shape, parts[0].dtype)
    fits = parts == tuple(part(whole, ranges=ranges) for ranges in places)
    require(fits, f"parts that fit their places in {whole}", *parts)
    return whole


def _with_axis(source: Type, axis: int, lengths: Shape) -> Shape:
    require(0 <= axis < len(source.shape), f"a tensor with an axis {axis}", source)
    return (*source.shape[:axis], *lengths, *source.shape[axis + 1 :])


def total(source: Type, *, axis: int) -> Type:
    return Type(_with_axis(source, axis, (1,)), source.dtype if source.is_float else INT64)


def extreme(source: Type, *, axis: int) -> Type:
    result = Type(_with_axis(source, axis, (1,)), source.dtype)
    require(source.shape[axis] > 0, "at least one item to choose from", source)
    return result


def extreme_position(source: Type) -> Type:
    return Type(extreme(source, axis=len(source.shape) - 1).shape[:-1], INT64)


def float_rows(source: Type) -> Type:
    require(bool(source.shape) and source.shape[-1] > 0, "rows of at least one item", source)
    return floating(source)


def cross_entropy(logits: Type, labels: Type) -> Type:
    fits = len(logits.shape) == 2 and labels == Type(logits.shape[:1], INT64)
    require(fits, "a matrix of logits and an int64 label for each row", logits, labels)
    return Type(labels.shape, float_rows(logits).dtype)


def matmul(a: Type, b: Type) -> Type:
    is_stack = len(a.shape) == len(b.shape) in (2, 3) and a.shape[:-2] == b.shape[:-2]
    require(is_stack and a.shape[-1] == b.shape[-2], "matrices whose inner sizes agree", a, b)
    require(a.dtype == b.dtype and a.dtype.itemsize > 1, "matrices of one wide dtype", a, b)
    return Type((*a.shape[:-1], b.shape[-1]), a.dtype)


def fused_matmul(
    a: Type, b: Type, *extras: Type, bias: bool, gate: bool, activation: Op | None, both: bool
) -> Type:
    result = floating(matmul(a, b))
    expected = (Type(result.shape[1:], result.dtype),) * bias + (result,) * gate
    require(extras == expected, "a bias and a gate that fit the product", result, *extras)
    return Type((2, *result.shape), result.dtype) if both else result


def quantized_matmul(rows: Type, weights: Type, scales: Type) -> Type:
    fits = len(rows.shape) == 2 and rows.shape[1:] == weights.shape[1:]
    dtypes = (rows.dtype, weights.dtype, scales.dtype) == (FLOAT32, INT8, FLOAT32)
    require(fits and dtypes, "float32 rows, int8 weights and their scales", rows, weights, scales)
    return Type((rows.shape[0], weights.shape[0]), FLOAT32)


def position(source: Type, *, length: int, wrap: bool) -> Type:
    require(source.dtype in (INT64, FLOAT64), "int64 or float64 indices", source)
    return Type(source.shape, INT64)


def positions(source: Type, *, count: int) -> Type:
    return Type((count,), INT64)


def take(source: Type, positions: Type, *, axis: int = 0) -> Type:
    require(positions.dtype == INT64, "int64 positions", positions)
    return Type(_with_axis(source, axis, positions.shape), source.dtype)


def scatter_add(values: Type, positions: Type, *, axis: int, shape: Shape) -> Type:
    result = Type(shape, arithmetic(values).dtype)
    require(take(result, positions, axis=axis) == values, "a value for each position", values)
    return result


def update(
    parameter: Type, gradient: Type, rate: Type, step: Type, *moments: Type, **settings: float
) -> Type:
    scalars = rate == Type((), FLOAT64) and step == Type((), INT64)
    require(scalars, "a float64 rate and an int64 step", rate, step)
    return floating(parameter, gradient, *moments)
