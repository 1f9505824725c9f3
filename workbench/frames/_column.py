"""One immutable column, and its operators."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench._wording import counted
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import _arrow, _operands, _values
from workbench.frames._operands import Operand
from workbench.frames._types import BY_STORAGE, DataType, new_handle

_Operator = Callable[["Column", Any], "Column"]


def _binary(
    rule: _operands.Rule, symbol: str, function: Any, code: int, *, reflected: bool = False
) -> _Operator:
    def method(self: "Column", other: Any) -> "Column":
        operands = [Operand(self._handle, self._type), self._operand(other)]
        left, right, result = rule(symbol, *operands[:: -1 if reflected else 1])
        out = new_handle()
        native.call(function, code, left, right, out)
        return Column._wrap(out, result)

    return method


def _arithmetic(symbol: str, code: int) -> tuple[_Operator, _Operator]:
    arguments = (_operands.for_arithmetic, symbol, lib.wb_column_calculate, code)
    return _binary(*arguments), _binary(*arguments, reflected=True)


def _comparison(symbol: str, orderings: int) -> _Operator:
    return _binary(_operands.for_comparison, symbol, lib.wb_column_compare, orderings)


def _logic(symbol: str, code: int) -> _Operator:
    return _binary(_operands.for_logic, symbol, lib.wb_column_combine, code)


class Column:
    """An immutable sequence of values of one type, any of which may be missing.

    Operators work row by row against a scalar or a sequence of the same length. Missing stays
    missing, except that ``False & missing`` is False and ``True | missing`` is True. Integer
    arithmetic is exact or raises.

    Parameters
    ----------
    values : sequence
        A list, a NumPy or Arrow array, or a pandas or Polars series. None and NaN are missing.

    Examples
    --------
    >>> delay = wb.Column([3, 40, None])
    >>> (delay * 2).to_list(), (delay > 15).to_list()
    ([6, 80, None], [False, True, None])
    """

    __slots__ = ("_handle", "_type")

    _handle: Handle
    _type: DataType

    # These make NumPy and pandas leave `other + column` to the column.
    __array_ufunc__ = None
    __pandas_priority__ = 5000

    def __init__(self, values: Any) -> None:
        source = as_column(values, copy=True)
        self._handle, self._type = source._handle, source._type

    @classmethod
    def _wrap(cls, handle: Handle, kind: DataType | None = None) -> "Column":
        column = cls.__new__(cls)
        column._handle, column._type = handle, kind or BY_STORAGE[handle.storage]
        return column

    @property
    def type(self) -> str:
        """One of "bool", "int", "float", "text", "datetime" and "duration"."""
        return self._type.name

    @property
    def missing(self) -> int:
        """How many rows are missing."""
        return int(self._handle.missing)

    def is_missing(self) -> "Column":
        """Whether each row is missing."""
        out = new_handle()
        native.call(lib.wb_column_find_missing, self._handle, out)
        return Column._wrap(out)

    def to_list(self) -> list[Any]:
        """The values as Python objects, with None for missing."""
        values: list[Any] = self._to_arrow().to_pylist()
        return values

    def to_numpy(self) -> NDArray[Any]:
        """The values as an array, which is a read-only view for numbers with no gaps.

        Integers and booleans with gaps become floats with NaN, or objects where a float would
        change a value. Text becomes objects with None, and zoned times become UTC.
        """
        return _values.to_numpy(self._handle, self._type)

    def to_pandas(self) -> "pd.Series[Any]":
        """A copy as a pandas series. Integers and booleans with gaps get nullable dtypes."""
        return _values.to_series(self._handle, self._type).copy()

    def _to_arrow(self) -> Any:
        return _arrow.to_arrow(self._handle, self._type)

    def _true_rows(self) -> "Column":
        out = new_handle()
        native.call(lib.wb_column_find_true, self._handle, out)
        return Column._wrap(out)

    def _operand(self, other: Any) -> Operand:
        if not _values.is_sequence(other):
            return _operands.scalar(other, beside=self._type)
        column = as_column(other)
        if len(column) != len(self):
            raise InvalidValueError(f"cannot pair {counted(len(self), 'row')} with {len(column):,}")
        return Operand(column._handle, column._type)

    __add__, __radd__ = _arithmetic("+", lib.WB_ADD)
    __sub__, __rsub__ = _arithmetic("-", lib.WB_SUBTRACT)
    __mul__, __rmul__ = _arithmetic("*", lib.WB_MULTIPLY)
    __truediv__, __rtruediv__ = _arithmetic("/", lib.WB_DIVIDE)
    __floordiv__, __rfloordiv__ = _arithmetic("//", lib.WB_FLOOR_DIVIDE)
    __mod__, __rmod__ = _arithmetic("%", lib.WB_REMAINDER)
    __pow__, __rpow__ = _arithmetic("**", lib.WB_POWER)

    __lt__ = _comparison("<", lib.WB_LESS)
    __le__ = _comparison("<=", lib.WB_LESS | lib.WB_EQUAL)
    __gt__ = _comparison(">", lib.WB_GREATER)
    __ge__ = _comparison(">=", lib.WB_GREATER | lib.WB_EQUAL)
    __eq__ = _comparison("==", lib.WB_EQUAL)  # type: ignore[assignment]
    __ne__ = _comparison("!=", lib.WB_LESS | lib.WB_GREATER)  # type: ignore[assignment]

    __and__ = __rand__ = _logic("&", lib.WB_AND)
    __or__ = __ror__ = _logic("|", lib.WB_OR)
    __xor__ = __rxor__ = _logic("^", lib.WB_XOR)

    def __invert__(self) -> "Column":
        return self ^ True

    def __neg__(self) -> "Column":
        return self * -1

    def __abs__(self) -> "Column":
        return self * (1 - 2 * (self < self * 0 if self._type.is_temporal else self < 0))

    def __bool__(self) -> bool:
        raise InvalidTypeError(
            "a column is neither true nor false; combine conditions with &, | and ~, "
            "each in parentheses"
        )

    def __len__(self) -> int:
        return int(self._handle.length)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_list())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.to_numpy(), dtype=dtype, copy=copy)

    def __arrow_c_array__(self, requested_schema: object = None) -> object:
        return self._to_arrow().__arrow_c_array__(requested_schema)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._to_arrow(), self._type)

    def __repr__(self) -> str:
        shown = 8
        (head,) = take([self], sequence(0, min(len(self), shown)))
        cells = [repr(v) if isinstance(v, str) else str(v) for v in head.to_list()]
        items = ", ".join(cells + ["..."] * (len(self) > shown))
        return f"Column of {self.type}, {counted(len(self), 'row')}: [{items}]"


def _restore(array: Any, kind: DataType) -> Column:
    return Column._wrap(_arrow.from_arrow(array, copy=False).handle, kind)


def as_column(values: Any, *, copy: bool = False) -> Column:
    """`values` as a column that, unless `copy` is set, may share their memory."""
    if isinstance(values, Column):
        return values
    imported = _values.from_values(values, copy=copy)
    return Column._wrap(imported.handle, imported.type)


def handles(columns: Sequence[Column]) -> Handle:
    """An array of `wb_column *`, valid while the columns are."""
    return ffi.new("wb_column *[]", [column._handle for column in columns])


def sequence(start: int, length: int, *, step: int = 1) -> Column:
    """`length` evenly spaced integers."""
    out = new_handle()
    native.call(lib.wb_column_sequence, start, step, length, out)
    return Column._wrap(out)


def take(columns: Sequence[Column], rows: Column) -> list[Column]:
    """The given rows of each column."""
    taken = [Column._wrap(new_handle(), column._type) for column in columns]
    native.call(lib.wb_columns_take, handles(columns), len(columns), rows._handle, handles(taken))
    return taken
