"""Fields: arrays of numbers, vectors or matrices, in any layout."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._arguments import instance_of, one_of, one_or_many, whole_number
from workbench._native import lib
from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError, OutOfMemoryError
from workbench.frames import Column, as_frame
from workbench.ir import FLOAT64, INT64, Shape
from workbench.kernels._types import ValueType, f32, f64, i64, vector
from workbench.tensors import Tensor, tensor

_LAYOUTS = ("aos", "soa")


@dataclass(frozen=True)
class FieldType:
    """What `Field[element]` and `Field[element, rank]` stand for."""

    element: ValueType
    rank: int | None = None

    def __repr__(self) -> str:
        return f"Field[{self.element}{'' if self.rank is None else f', {self.rank}'}]"


def checked_element(element: Any) -> ValueType:
    """`element`, if it is a type."""
    return instance_of("the type of the elements", element, ValueType, "wk.f32 or wk.vec3")


def checked_rank(rank: Any) -> int:
    """`rank`, if a field can have that many axes."""
    return whole_number("the number of a field's axes", rank, most=lib.WB_FIELD_RANK)


class Field:
    """An array of numbers, vectors or matrices. `field`, `zeros` and `columns` make one.

    As an annotation, ``Field[wk.vec3]`` takes one of any rank, and ``Field[wk.vec3, 2]`` only one
    with two axes. Either also takes a tensor or a NumPy array whose last axes are the element's.

    Attributes
    ----------
    element : ValueType
    shape : tuple of int
        Without the element's own axes.

    Examples
    --------
    >>> wk = wb.kernels
    >>> x = wk.field([[1, 2], [3, 4], [5, 6]], wk.vec2, layout="soa")
    >>> x, len(x), x.shape, x.element, x.layout
    (Field[vec2] of shape (3,), soa, 3, (3,), vec2, 'soa')
    >>> x.numpy()[0].tolist(), x.tensor().sum().item()
    ([1.0, 2.0], 21.0)
    """

    def __init__(
        self, element: ValueType, parts: Sequence[NDArray[Any]], columns: Sequence[Column] = ()
    ) -> None:
        if not isinstance(element, ValueType):
            raise InvalidTypeError("make a field with wk.field(data, element), in lower case")
        self.element = element
        self._parts = tuple(part.view() for part in parts)
        """One array with the element's axes last, or else an array for each column."""
        self._columns = tuple(columns)
        self._as_arguments: dict[Any, Any] = {}
        """What kernels have made of it, which holds since no one else has its views."""
        whole = parts[0].shape
        self.shape: Shape = whole if columns else whole[: len(whole) - len(element.shape)]

    def __class_getitem__(cls, arguments: Any) -> FieldType:
        element, *rank = arguments if isinstance(arguments, tuple) else (arguments,)
        if len(rank) > 1:
            raise InvalidTypeError("write Field[element] or Field[element, rank]")
        return FieldType(checked_element(element), *map(checked_rank, rank))

    @property
    def layout(self) -> str:
        """How it lies in memory: "aos", "soa", "columns", or "strided" for any other way."""
        if self._columns:
            return "columns"
        found = (name for name in _LAYOUTS if _is_laid_out(self._parts[0], self.element, name))
        return next(found, "strided")

    def numpy(self) -> NDArray[Any]:
        """An array over the same memory, with the element's axes last. Columns are copied."""
        if not self._columns:
            return self._parts[0].view()
        joined = np.stack(self._parts, axis=-1).astype(self.element.dtype, copy=False)
        return joined.reshape(self.shape + self.element.shape)

    def tensor(self) -> Tensor:
        """As `numpy`. Since tensors have no 32-bit integers, those are copied too."""
        return tensor(self.numpy())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.numpy(), dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"Field[{self.element}] of shape {self.shape}, {self.layout}"


def _items_first(array: NDArray[Any], element: ValueType) -> NDArray[Any]:
    count = len(element.shape)
    return np.moveaxis(array, range(-count, 0), range(count))


def _is_laid_out(array: NDArray[Any], element: ValueType, layout: str) -> bool:
    return (array if layout == "aos" else _items_first(array, element)).flags.c_contiguous


def _empty(shape: Shape, element: ValueType, layout: str) -> NDArray[Any]:
    checked_rank(len(shape))
    is_apart, count = layout == "soa", len(element.shape)
    try:
        memory = np.zeros(
            element.shape + shape if is_apart else shape + element.shape, element.dtype
        )
    except (MemoryError, ValueError):
        raise OutOfMemoryError(f"a Field[{element}] of shape {shape} is too large") from None
    return np.moveaxis(memory, range(count), range(-count, 0)) if is_apart else memory


def as_numbers(data: Any, subject: str) -> NDArray[Any]:
    """An array over the memory of `data`, if it has any."""
    if np.ma.is_masked(data):
        raise InvalidValueError(f"{subject} has masked values; fill them first")
    try:
        array = data.numpy() if isinstance(data, Tensor) else np.asarray(data)
    except (TypeError, ValueError) as error:
        raise InvalidValueError(f"{subject} is not an array of numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        raise InvalidTypeError(f"{subject} must hold numbers, not {array.dtype}")
    return array


def own_shape(shape: Shape, element: ValueType, subject: str) -> Shape:
    """The shape of an array without the axes of its elements."""
    rank = len(shape) - len(element.shape)
    if not 1 <= rank <= lib.WB_FIELD_RANK or shape[rank:] != element.shape:
        wanted = ", ".join(["n", *map(str, element.shape)])
        raise InvalidValueError(
            f"{subject} must have a shape such as ({wanted}) to hold {element}, not {shape}"
        )
    return shape[:rank]


def field(data: Any, element: ValueType | None = None, *, layout: str | None = None) -> Field:
    """A field of `data`. It shares an array's or a tensor's memory, unless that must be converted.

    Parameters
    ----------
    data : array-like
        Its last axes are those of the elements.
    element : ValueType, optional
        By default, numbers of the data's own kind.
    layout : {"aos", "soa"}, optional
        An array of structures keeps each element together, and a structure of arrays keeps each of
        their items together. By default the data stays as it lies.

    Examples
    --------
    >>> wk = wb.kernels
    >>> wk.field(wb.zeros((4, 5, 3)), wk.vec3, layout="soa")
    Field[vec3] of shape (4, 5), soa
    """
    array = as_numbers(data, "the data")
    if element is None:
        wanted = ValueType((), array.dtype)
        is_kept = array.dtype.kind in "fi" and array.itemsize in (4, 8) and array.dtype.isnative
        element = wanted if is_kept else f64 if array.dtype.kind == "f" else i64
    shape = own_shape(array.shape, checked_element(element), "the data")
    fits = layout is None or _is_laid_out(array, element, one_of("layout", layout, _LAYOUTS))
    if fits and array.dtype == element.dtype and array.flags.aligned:
        return Field(element, [array])
    converted = _empty(shape, element, layout or "aos")
    with np.errstate(all="ignore"):
        converted[...] = array
    if element.dtype.kind == "i" and (changed := converted != array).any():
        raise InvalidValueError(f"{array[changed][0]} is not a value of {element.dtype}")
    return Field(element, [converted])


def zeros(shape: int | Sequence[int], element: ValueType = f32, *, layout: str = "aos") -> Field:
    """A new field of zeros. A kernel can make one too, to work in or to return.

    Examples
    --------
    >>> wb.kernels.zeros((2, 8), wb.kernels.mat2).numpy().shape
    (2, 8, 2, 2)
    """
    lengths = tuple(whole_number("shape", length, least=0) for length in one_or_many(shape))
    memory = _empty(lengths, checked_element(element), one_of("layout", layout, _LAYOUTS))
    return Field(element, [memory])


def joined(parts: Sequence[Column], names: Sequence[str]) -> Field:
    """Columns as one field, of numbers if there is only one."""
    arrays = []
    for name, column in zip(names, parts, strict=True):
        if column.type not in ("float", "int", "bool"):
            raise InvalidTypeError(f"{quote(name)} holds {column.type}, and a kernel takes numbers")
        array = column.to_numpy()
        if array.dtype.kind == "O":
            raise InvalidValueError(
                f"{quote(name)} has gaps among integers too large for a float; fill them first"
            )
        arrays.append(array)
    is_float = any(array.dtype.kind == "f" for array in arrays)
    number = ValueType((), FLOAT64 if is_float else INT64)
    return Field(vector(len(parts), number) if len(parts) > 1 else number, arrays, parts)


def columns(table: Any, names: str | Sequence[str]) -> Field:
    """Some columns of a table as one read-only field of vectors, without a copy.

    A missing value reads as NaN, so a column with gaps is copied. So is one of booleans.

    Examples
    --------
    >>> frame = wb.Frame({"x": [3.0, 1.0], "y": [4, None]})
    >>> points = wb.kernels.columns(frame, ["x", "y"])
    >>> points, points.numpy().tolist()
    (Field[vector(2, f64)] of shape (2,), columns, [[3.0, 4.0], [1.0, nan]])
    """
    frame, wanted = as_frame(table), one_or_many(names)
    if not wanted:
        raise InvalidValueError("name at least one column")
    return joined([frame[name] for name in wanted], wanted)
