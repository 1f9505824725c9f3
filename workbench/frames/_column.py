"""One immutable column: its operators, and its methods, which the neighbouring modules compute."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from workbench import _native as native
from workbench._arguments import one_or_many, whole_number
from workbench._native import Handle, ffi, lib
from workbench._wording import counted, quote
from workbench.errors import IntegerOverflowError, InvalidTypeError, InvalidValueError
from workbench.frames import _arrow, _casting, _combining, _operands, _reducing, _sequences, _values
from workbench.frames._accessors import DateParts, TextMethods
from workbench.frames._kernels import Operand, run, span, value_at
from workbench.frames._types import BY_STORAGE, DataType, new_handle

Columns: TypeAlias = dict[str, "Column"]

_Operator = Callable[["Column", Any], "Column"]


def _binary(
    rule: _operands.Rule, symbol: str, function: Any, code: int, *, reflected: bool = False
) -> _Operator:
    def method(self: "Column", other: Any) -> "Column":
        operands = [self._operand, self._beside(other)]
        left, right, result = rule(symbol, *operands[:: -1 if reflected else 1])
        return Column._of(run(function, code, left, right, kind=result))

    return method


def _arithmetic(symbol: str, code: int) -> tuple[_Operator, _Operator]:
    arguments = (_operands.for_arithmetic, symbol, lib.wb_column_calculate, code)
    return _binary(*arguments), _binary(*arguments, reflected=True)


def _comparison(symbol: str, orderings: int) -> _Operator:
    rule = _operands.for_comparison if symbol in ("==", "!=") else _combining.for_ordering
    return _binary(rule, symbol, lib.wb_column_compare, orderings)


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
    >>> delay.type, delay.missing
    ('int', 1)
    >>> delay.sum(), delay.mean(), delay.median(), delay.min(), delay.max(), round(delay.std(), 2)
    (43, 21.5, 21.5, 3, 40, 26.16)
    >>> delay.to_numpy(), delay.to_pandas().dtype
    (array([ 3., 40., nan]), Int64Dtype())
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

    @classmethod
    def _of(cls, operand: Operand) -> "Column":
        return cls._wrap(*operand)

    @property
    def _operand(self) -> Operand:
        return Operand(self._handle, self._type)

    @property
    def type(self) -> str:
        """One of "bool", "int", "float", "text", "datetime" and "duration"."""
        return self._type.name

    @property
    def missing(self) -> int:
        """How many rows are missing."""
        return int(self._handle.missing)

    @property
    def text(self) -> "TextMethods[Column]":
        """Length, case, strip, contains, replace and split.

        Examples
        --------
        >>> wb.Column(["jfk", None]).text.upper().to_list()
        ['JFK', None]
        """
        return TextMethods(self._operand, Column._of)

    @property
    def date(self) -> "DateParts[Column]":
        """Year, month, weekday, hour and the other parts of a datetime.

        Examples
        --------
        >>> wb.Column(["2021-03-25"]).cast("datetime").date.year().to_list()
        [2021]
        """
        return DateParts(self._operand, Column._of)

    def is_missing(self) -> "Column":
        """Whether each row is missing.

        Examples
        --------
        >>> wb.Column([3, None]).is_missing().to_list()
        [False, True]
        """
        return Column._of(run(lib.wb_column_find_missing, self._handle))

    def is_in(self, values: Iterable[Any]) -> "Column":
        """Whether each row is among `values`. A missing row stays missing.

        Examples
        --------
        >>> wb.Column(["JFK", "EWR", None]).is_in(["JFK", "LGA"]).to_list()
        [True, False, None]
        """
        wanted = self._operand_of_all(values)
        found = ~Column._of(_combining.locate(self._operand, wanted)).is_missing()
        return found.where(~self.is_missing())

    def cast(
        self, kind: str, *, decimal: str | None = None, date_order: str | None = None
    ) -> "Column":
        """As "bool", "int", "float", "text" or "datetime". A value that does not fit is an error.

        Text is read in the spellings that `wb.read` knows, with the same two options.

        Examples
        --------
        >>> wb.Column(["007", "$1,200", "n/a"]).cast("int").to_list()
        [7, 1200, None]
        """
        return Column._of(
            _casting.cast(self._operand, kind, decimal=decimal, date_order=date_order)
        )

    def where(self, condition: Any, other: Any = None) -> "Column":
        """The values where `condition` is true, and `other` where it is false or missing.

        Examples
        --------
        >>> delay = wb.Column([-5, 40])
        >>> delay.where(delay > 0, 0).to_list()
        [0, 40]
        """
        mask = self._beside(as_column(condition))
        if mask.type.name != "bool" and not mask.is_blank:
            raise InvalidTypeError(f"a condition holds booleans, not {mask.type.name}")
        return Column._of(
            _combining.choose(_casting.cast(mask, "bool"), self._operand, self._beside(other))
        )

    def fill_missing(self, value: Any = None, *, direction: str | None = None) -> "Column":
        """With gaps filled by a value or a column, or by values going "forward" or "backward".

        Examples
        --------
        >>> delay = wb.Column([3, None, 9])
        >>> delay.fill_missing(0).to_list(), delay.fill_missing(direction="forward").to_list()
        ([3, 0, 9], [3, 3, 9])
        """
        if (value is None) == (direction is None):
            raise InvalidValueError("pass either a value or a direction to fill the gaps with")
        if direction is not None:
            return Column._of(_sequences.fill_along(self._operand, direction))
        return self.where(~self.is_missing(), value) if self.missing else self

    def clip(self, low: Any = None, high: Any = None) -> "Column":
        """With values below `low` raised to it, and values above `high` lowered to it.

        Examples
        --------
        >>> wb.Column([-5, 40, 900]).clip(0, 60).to_list()
        [0, 40, 60]
        """
        result = self
        for bound, is_within in ((low, Column.__ge__), (high, Column.__le__)):
            if bound is not None:
                result = result.where(is_within(result, bound).fill_missing(True), bound)
                if self._type.is_ordered and self.type == "text":
                    result = Column._wrap(result._handle, self._type)
        return result

    def round(self, decimals: int = 0) -> "Column":
        """Numbers to that many decimals, or to tens at -1. A half goes to the even side.

        Examples
        --------
        >>> wb.Column([1.25, 2.5, None]).round(1).to_list(), wb.Column([25, 36]).round(-1).to_list()
        ([1.2, 2.5, None], [20, 40])
        """
        places = whole_number("decimals", decimals, least=-308, most=308)
        if self.type not in ("int", "float"):
            raise InvalidTypeError(f"only integers and floats can be rounded, not {self.type}")
        return Column._of(run(lib.wb_column_round, self._handle, places))

    def bin(self, edges: int | Iterable[Any], *, labels: Sequence[str] | None = None) -> "Column":
        """The label of each row's bin. The labels sort in the order of the bins.

        Parameters
        ----------
        edges : list or int
            Ascending edges, or how many bins of about equal count to make. A bin includes its lower
            edge, and there is one below the first edge and one from the last.
        labels : list of str, optional

        Examples
        --------
        >>> wb.Column([5, 18, 70, None]).bin([18, 65]).to_list()
        ['< 18', '18 to 65', '≥ 65', None]
        """
        return Column._of(_sequences.bin_values(self._operand, edges, labels))

    def rank(self, *, ties: str = "average", descending: bool = False) -> "Column":
        """Ranks from 1. Equal values get their "average", "min", "max", "dense" or "first" rank.

        Examples
        --------
        >>> wb.Column([30, 10, 30]).rank().to_list()
        [2.5, 1.0, 2.5]
        """
        return Column._of(_sequences.rank(self._operand, ties, descending))

    def shift(self, rows: int = 1) -> "Column":
        """Moved down by `rows`, or up if that is negative, with gaps coming in.

        Examples
        --------
        >>> wb.Column([1, 2, 3]).shift().to_list()
        [None, 1, 2]
        """
        return Column._of(_sequences.shift(self._operand, rows))

    def cumulative(self, function: str = "sum") -> "Column":
        """The "sum", "min" or "max" of the rows so far. A missing row stays missing.

        Examples
        --------
        >>> wb.Column([1, None, 3]).cumulative().to_list()
        [1, None, 4]
        """
        return Column._of(_sequences.cumulative(self._operand, function))

    def rolling(
        self, window: int, function: str = "mean", *, min_rows: int | None = None
    ) -> "Column":
        """The "mean", "sum", "std", "min" or "max" of the last `window` rows, as floats.

        It is missing unless `min_rows` of them are present: by default, all.

        Examples
        --------
        >>> wb.Column([1, 2, 6]).rolling(2).to_list()
        [None, 1.5, 4.0]
        """
        return Column._of(_sequences.rolling(self._operand, window, function, min_rows))

    def _reduce(self, function: str) -> Any:
        return value_at(_reducing.reduce(function, self._operand), 0)

    def sum(self) -> Any:
        """The sum of the rows that are present. For integers it is exact, or raises."""
        return self._reduce("sum")

    def mean(self) -> Any:
        """The mean of the rows that are present, or None if there are none."""
        return self._reduce("mean")

    def median(self) -> Any:
        """The median of the rows that are present, or None if there are none."""
        return self._reduce("median")

    def std(self) -> Any:
        """The standard deviation, dividing by n - 1, or None with fewer than two values."""
        return self._reduce("std")

    def min(self) -> Any:
        """The least value, or None if there is none."""
        return self._reduce("min")

    def max(self) -> Any:
        """The greatest value, or None if there is none."""
        return self._reduce("max")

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
        return Column._of(run(lib.wb_column_find_true, self._handle))

    def _beside(self, other: Any) -> Operand:
        """A scalar, or a sequence of this length."""
        if not _values.is_sequence(other):
            return _operands.scalar(other, beside=self._type)
        column = as_column(other)
        if len(column) != len(self):
            raise InvalidValueError(f"cannot pair {counted(len(self), 'row')} with {len(column):,}")
        return column._operand

    def _operand_of_all(self, values: Iterable[Any]) -> Operand:
        """Any number of values to compare with. Beside times, text is read as times."""
        given = as_column(values if _values.is_sequence(values) else one_or_many(values))
        if self._type.is_temporal and given.type == "text":
            return _combining.concatenate([self._beside(value) for value in given])
        return given._operand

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

    def __round__(self, decimals: int = 0) -> "Column":
        return self.round(decimals)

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
    return Column._of(span(start, length, step))


def take(columns: Sequence[Column], rows: Column) -> list[Column]:
    """The given rows of each column."""
    taken = [Column._wrap(new_handle(), column._type) for column in columns]
    native.call(lib.wb_columns_take, handles(columns), len(columns), rows._handle, handles(taken))
    return taken


def take_all(columns: Columns, rows: Column) -> Columns:
    """The given rows of a table."""
    return dict(zip(columns, take(list(columns.values()), rows), strict=True))


@contextmanager
def about(name: str) -> Iterator[None]:
    """Say which column an error concerns."""
    try:
        yield
    except (InvalidTypeError, InvalidValueError, IntegerOverflowError) as error:
        raise type(error)(f"column {quote(name)}: {error}") from None
