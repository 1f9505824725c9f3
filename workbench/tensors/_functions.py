"""Making tensors, and the operations that take several."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from workbench._arguments import real_number, whole_number
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir import Op, Shape, Type, composites, indexing, linalg, ops, shapes
from workbench.tensors import _numpy
from workbench.tensors._conversion import as_array, checked_dtype
from workbench.tensors._storage import check_shape
from workbench.tensors._tensor import Tensor, as_operand, compute, tensor


def as_shape(shape: Any) -> Shape:
    """One length or several, checked."""
    lengths = shapes.as_integers("shape", shape)
    if min(lengths, default=0) < 0:
        raise InvalidValueError(f"a shape cannot be negative, as {lengths} is")
    check_shape(lengths)
    return lengths


def _number(name: str, value: Any, dtype: DTypeLike | None) -> Any:
    array = as_array(value, None if dtype is None else checked_dtype(dtype))
    if array.ndim:
        raise InvalidValueError(f"{name} must be one number, not shape {array.shape}")
    return array[()]


def full(shape: Any, value: Any, *, dtype: DTypeLike | None = None) -> Tensor:
    """A tensor whose items are all `value`, by default in the dtype of that.

    Examples
    --------
    >>> wb.full((1, 2), 7)
    tensor([[7, 7]], dtype=int64)
    """
    item = _number("value", value, dtype)
    kind = Type(as_shape(shape), item.dtype)
    return compute(lambda: composites.copy(ops.constant(type=kind, value=item.item())))


def zeros(shape: Any, *, dtype: DTypeLike = "float64") -> Tensor:
    """A tensor of zeros.

    Examples
    --------
    >>> wb.zeros((1, 2)).tolist()
    [[0.0, 0.0]]
    """
    return full(shape, 0, dtype=dtype)


def ones(shape: Any, *, dtype: DTypeLike = "float64") -> Tensor:
    """A tensor of ones.

    Examples
    --------
    >>> wb.ones(3, dtype="int64").tolist()
    [1, 1, 1]
    """
    return full(shape, 1, dtype=dtype)


def arange(
    start: float, stop: float | None = None, step: float = 1, *, dtype: DTypeLike | None = None
) -> Tensor:
    """Evenly spaced values from `start` up to `stop`, or from zero up to the only argument.

    Examples
    --------
    >>> wb.arange(1, 2, 0.25)
    tensor([1.  , 1.25, 1.5 , 1.75], dtype=float64)
    """
    start, stop = (0, start) if stop is None else (start, stop)
    for name, value in {"start": start, "stop": stop, "step": step}.items():
        real_number(name, value, least=-np.finfo(float).max.item())
    if step == 0:
        raise InvalidValueError("step cannot be zero")
    is_whole = all(isinstance(value, int | np.integer) for value in (start, stop, step))
    count = -((start - stop) // step) if is_whole else math.ceil((stop - start) / step)
    values = compute(partial(indexing.count_up, as_shape(max(count, 0))))
    values = values * (step if is_whole else float(step)) + start
    return values if dtype is None else values.astype(dtype)


def eye(size: int, *, dtype: DTypeLike = "float64") -> Tensor:
    """The identity matrix.

    Examples
    --------
    >>> wb.eye(2).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    size = whole_number("size", size, least=0)
    return compute(
        lambda: ops.cast(ops.equal(*linalg.grid(size, size)), dtype=checked_dtype(dtype))
    )


def from_dlpack(data: Any) -> Tensor:
    """A tensor over the memory of another library's array, such as PyTorch's.

    Examples
    --------
    >>> import numpy as np
    >>> wb.from_dlpack(np.ones(2))
    tensor([1., 1.], dtype=float64)
    """
    try:
        return tensor(np.from_dlpack(data))
    except (AttributeError, BufferError, RuntimeError) as error:
        raise InvalidTypeError(f"cannot take {type(data).__name__} by DLPack: {error}") from None


def _pair(a: Any, b: Any) -> tuple[Tensor, Tensor]:
    """A Python number goes second, so that it can take the other's dtype."""
    if type(a) in (bool, int, float):
        second = as_operand(b)
        return as_operand(a, second.dtype), second
    first = as_operand(a)
    return first, as_operand(b, first.dtype)


def _of_two(op: Op, a: Any, b: Any) -> Tensor:
    return compute(partial(composites.elementwise, op), *_pair(a, b))


@_numpy.implements(np.maximum)
def maximum(a: Any, b: Any) -> Tensor:
    """The larger of each pair of items, or NaN if either is.

    Examples
    --------
    >>> wb.maximum([1, 5], 3).tolist()
    [3, 5]
    """
    return _of_two(ops.maximum, a, b)


@_numpy.implements(np.minimum)
def minimum(a: Any, b: Any) -> Tensor:
    """The smaller of each pair of items, or NaN if either is.

    Examples
    --------
    >>> wb.minimum([1, 5], 3).tolist()
    [1, 3]
    """
    return _of_two(ops.minimum, a, b)


@_numpy.implements(np.where)
def where(condition: Any, yes: Any, no: Any) -> Tensor:
    """The item of `yes` where `condition` is true, and that of `no` elsewhere.

    Examples
    --------
    >>> x = wb.tensor([-1.0, 2.0])
    >>> wb.where(x > 0, x, 0.1 * x)
    tensor([-0.1,  2. ], dtype=float64)
    """
    return compute(composites.where, as_operand(condition), *_pair(yes, no))


def _parts(tensors: Iterable[Any]) -> list[Tensor]:
    if not isinstance(tensors, Iterable):
        raise InvalidTypeError(f"expected a list of tensors, not {type(tensors).__name__}")
    if parts := [as_operand(part) for part in tensors]:
        return parts
    raise InvalidValueError("expected at least one tensor to join")


@_numpy.implements(np.concatenate)
def concatenate(tensors: Iterable[Any], axis: int = 0) -> Tensor:
    """Join tensors along an axis that they have.

    Examples
    --------
    >>> wb.concatenate([[1, 2], [3]])
    tensor([1, 2, 3], dtype=int64)
    """
    return compute(lambda *n: shapes.concatenate(composites.promote(n), axis), *_parts(tensors))


@_numpy.implements(np.stack)
def stack(tensors: Iterable[Any], axis: int = 0) -> Tensor:
    """Join tensors of one shape along a new axis.

    Examples
    --------
    >>> wb.stack([[1, 2], [3, 4]], axis=1).tolist()
    [[1, 3], [2, 4]]
    """
    return compute(lambda *nodes: shapes.stack(composites.promote(nodes), axis), *_parts(tensors))


@_numpy.implements(np.pad)
def pad(array: Any, pad_width: Any, *, constant_values: Any = 0) -> Tensor:
    """Surround a tensor with a constant.

    Parameters
    ----------
    array : Tensor
    pad_width : int, (before, after), or such a pair for each axis
    constant_values : number

    Examples
    --------
    >>> wb.pad([1, 2], (1, 2))
    tensor([0, 1, 2, 0, 0], dtype=int64)
    """
    source = as_operand(array)
    try:
        widths = np.broadcast_to(pad_width, (source.ndim, 2))
    except ValueError:
        raise InvalidValueError(f"{pad_width!r} is no padding for {source._node.type}") from None
    pairs = [[whole_number("a width", n, least=0) for n in pair] for pair in widths.tolist()]
    fill = _number("constant_values", constant_values, source.dtype).item()
    return compute(partial(shapes.pad, widths=pairs, fill=fill), source)
