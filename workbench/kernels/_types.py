"""The types of the numbers, vectors and matrices that kernels compute with."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._arguments import instance_of, whole_number
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir import FLOAT32, FLOAT64, INT32, INT64, DType, Shape, Type

MOST_ITEMS = 256
"""A value lives in registers, and the code for it grows with its size."""


@dataclass(frozen=True, repr=False)
class ValueType:
    """The type of a number, a vector or a matrix. Calling it makes or converts one.

    It takes every item, the rows, one number to repeat, or nothing for zeros. Outside a kernel the
    result is a NumPy array.

    Attributes
    ----------
    shape : tuple of int
    dtype : numpy.dtype

    Examples
    --------
    >>> wk = wb.kernels
    >>> wk.vec3(1, 2, 3), wk.vec2(0.5), wk.vec4().shape, wk.i32(7.9)
    (array([1., 2., 3.], dtype=float32), array([0.5, 0.5], dtype=float32), (4,), np.int32(7))
    >>> wk.mat2([1, 2], [3, 4]).tolist(), wk.mat3.shape, wk.mat4.dtype
    ([[1.0, 2.0], [3.0, 4.0]], (3, 3), dtype('float32'))
    >>> wk.f32, wk.f64, wk.i64, isinstance(wk.f32, wk.ValueType)
    (f32, f64, i64, True)
    """

    shape: Shape
    dtype: DType

    @property
    def _type(self) -> Type:
        return Type(self.shape, self.dtype)

    def __call__(self, *items: Any) -> Any:
        """A value of this type."""
        parts = [np.ravel(item) for item in items or (0,)]
        flat = np.concatenate(parts).astype(self.dtype)
        if flat.size not in (1, self._type.size):
            raise InvalidValueError(f"{self} has {self._type.size} items, not {flat.size}")
        return np.resize(flat, self.shape)[()]

    def identity(self) -> NDArray[Any]:
        """The matrix with ones on its diagonal.

        Examples
        --------
        >>> wb.kernels.mat2.identity().tolist()
        [[1.0, 0.0], [0.0, 1.0]]
        """
        if len(self.shape) != 2:
            raise InvalidTypeError(f"only a matrix has an identity, and {self} is none")
        return np.eye(self.shape[0], self.shape[1], dtype=self.dtype)

    def __repr__(self) -> str:
        number = "bool" if self.dtype.kind == "b" else f"{self.dtype.kind}{8 * self.dtype.itemsize}"
        if not self.shape:
            return number
        is_named = number == "f32" and len(set(self.shape)) == 1 and 2 <= self.shape[0] <= 4
        if is_named and len(self.shape) <= 2:
            return f"{'vec' if len(self.shape) == 1 else 'mat'}{self.shape[0]}"
        maker = "vector" if len(self.shape) == 1 else "matrix"
        return f"{maker}({', '.join(map(str, self.shape))}, {number})"


f32 = ValueType((), FLOAT32)
f64 = ValueType((), FLOAT64)
i32 = ValueType((), INT32)
i64 = ValueType((), INT64)


def _of_shape(shape: Shape, number: ValueType) -> ValueType:
    if instance_of("the type of the items", number, ValueType, "wk.f32").shape:
        raise InvalidTypeError(f"the items must be numbers, such as wk.f32, not {number}")
    if (size := Type(shape, number.dtype).size) > MOST_ITEMS:
        raise InvalidValueError(f"a value has at most {MOST_ITEMS} items, not {size}; use a field")
    return ValueType(shape, number.dtype)


def vector(length: int, number: ValueType = f32) -> ValueType:
    """The type of a vector of up to 256 numbers.

    Examples
    --------
    >>> wk = wb.kernels
    >>> wk.vector(3) == wk.vec3, wk.vector(2, wk.i32)(1, 2)
    (True, array([1, 2], dtype=int32))
    """
    return _of_shape((whole_number("length", length),), number)


def matrix(rows: int, columns: int, number: ValueType = f32) -> ValueType:
    """The type of a matrix of up to 256 numbers.

    Examples
    --------
    >>> wb.kernels.matrix(2, 3, wb.kernels.f64)
    matrix(2, 3, f64)
    """
    return _of_shape((whole_number("rows", rows), whole_number("columns", columns)), number)


vec2, vec3, vec4 = (vector(length) for length in (2, 3, 4))
mat2, mat3, mat4 = (matrix(order, order) for order in (2, 3, 4))


def name_of(kind: Type) -> str:
    """As a person would write it."""
    return repr(ValueType(*kind))
