"""The type rules of the op table. Each checks its inputs and gives the type of the result."""

import math
from typing import Any

from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir._node import BOOL, FLOAT64, INT64, DType, Shape, Type


def _require(condition: bool, needs: str, *found: Type) -> None:
    if not condition:
        raise InvalidValueError(f"expected {needs}, found {' and '.join(map(str, found))}")


def leaf(*, type: Type, **labels: Any) -> Type:
    return type


def same(source: Type) -> Type:
    return source


def arithmetic(first: Type, *others: Type) -> Type:
    _require(all(other == first for other in others), "operands of one type", first, *others)
    if first.dtype == BOOL:
        raise InvalidTypeError("booleans have no arithmetic; convert them with astype first")
    return first


def floating(first: Type, *others: Type) -> Type:
    _require(first.is_float, "floats", first)
    return arithmetic(first, *others)


def cast(source: Type, *, dtype: DType) -> Type:
    return Type(source.shape, dtype)


def transpose(source: Type) -> Type:
    return Type(source.shape[::-1], source.dtype)


def reshape(source: Type, *, shape: Shape) -> Type:
    if min(shape, default=0) < 0 or math.prod(shape) != source.size:
        raise InvalidValueError(f"cannot reshape {source} to {list(shape)}")
    return Type(shape, source.dtype)


def broadcast(source: Type, *, shape: Shape) -> Type:
    lengths = zip(reversed(source.shape), reversed(shape), strict=False)
    if len(shape) < len(source.shape) or any(old not in (1, new) for old, new in lengths):
        raise InvalidValueError(f"cannot broadcast {source} to {list(shape)}")
    return Type(shape, source.dtype)


def reduction(source: Type, *, axis: int) -> Type:
    _require(0 <= axis < len(source.shape), f"a tensor with an axis {axis}", source)
    return Type((*source.shape[:axis], 1, *source.shape[axis + 1 :]), arithmetic(source).dtype)


def float_rows(source: Type) -> Type:
    _require(bool(source.shape) and source.shape[-1] > 0, "rows of at least one item", source)
    return floating(source)


def argmax(source: Type) -> Type:
    return Type(float_rows(source).shape[:-1], INT64)


def matmul(a: Type, b: Type) -> Type:
    fits = len(a.shape) == len(b.shape) == 2 and a.shape[1] == b.shape[0]
    _require(fits, "two matrices whose inner sizes agree", a, b)
    _require(a.is_float and a.dtype == b.dtype, "matrices of one float dtype", a, b)
    return Type((a.shape[0], b.shape[1]), a.dtype)


def fused_matmul(a: Type, b: Type, *extras: Type, bias: bool, relu: bool, gate: bool) -> Type:
    result = matmul(a, b)
    expected = (Type(result.shape[1:], result.dtype),) * bias + (result,) * gate
    _require(extras == expected, "a bias and a gate that fit the product", result, *extras)
    return result


def cross_entropy(logits: Type, labels: Type) -> Type:
    fits = len(logits.shape) == 2 and labels == Type(logits.shape[:1], INT64)
    _require(fits, "a matrix of logits and an int64 label for each row", logits, labels)
    return Type(labels.shape, float_rows(logits).dtype)


def one_hot(labels: Type, *, classes: int, dtype: DType) -> Type:
    _require(labels.dtype == INT64, "int64 labels", labels)
    return float_rows(Type((*labels.shape, classes), dtype))


def take(source: Type, rows: Type) -> Type:
    _require(bool(source.shape) and rows.dtype == INT64, "rows and int64 positions", source, rows)
    return Type(rows.shape + source.shape[1:], source.dtype)


def adamw(
    parameter: Type,
    gradient: Type,
    first: Type,
    second: Type,
    rate: Type,
    step: Type,
    **settings: float,
) -> Type:
    _require(rate == step == Type((), FLOAT64), "a float64 rate and step", rate, step)
    return floating(parameter, gradient, first, second)
