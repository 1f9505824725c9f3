"""A table of numbers, in whatever layout it came, and the C kernels that scale and fill it."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Frame, handles
from workbench.frames._combining import gaps
from workbench.frames._types import FLOAT
from workbench.preprocessing._table_estimator import require_rows_and_columns
from workbench.preprocessing._transformer import Transformer, training_frame
from workbench.tensors import Storage

Figures = NDArray[np.float64]

# A frame borrows such columns one by one, which from this length is quicker than joining them.
_SHARED_WITH_FRAMES = {np.dtype(np.int64), np.dtype(np.float64)}
_LONG_TABLE = 20_000


class Spread(NamedTuple):
    """The `wb_spread` of each column."""

    weight: Figures
    mean: Figures
    std: Figures
    min: Figures
    max: Figures


def plain_matrix(X: Any) -> NDArray[Any] | None:
    """The floats of an array or a pandas table of NumPy's numbers, uncopied where they can be."""
    require_rows_and_columns(X)
    if isinstance(X, pd.DataFrame) and len(set(map(str, X.columns.tolist()))) == X.shape[1]:
        dtypes = set(X.dtypes)
    elif isinstance(X, np.ndarray) and not np.ma.isMaskedArray(X):
        dtypes = {X.dtype}
    else:
        return None
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes):
        return None
    if isinstance(X, pd.DataFrame) and len(X) >= _LONG_TABLE and dtypes == _SHARED_WITH_FRAMES:
        return None
    dtype = np.float32 if dtypes == {np.dtype(np.float32)} else np.float64
    return X.to_numpy(dtype) if isinstance(X, pd.DataFrame) else np.asarray(X, dtype)


def require_numbers(name: str, column: Column) -> Column:
    """The column, if it holds numbers or nothing at all."""
    if column._type.is_numeric:
        return column
    if column.missing == len(column):
        return Column._of(gaps(FLOAT, len(column)))
    # scikit-learn's checks look for this wording.
    raise InvalidTypeError(
        f"column {quote(name)} is {column.type}, but the argument must be a table with no strings "
        "or times, only numbers; cast or encode the column, or use a TableEncoder"
    )


class Numbers:
    """Named columns of numbers. Each method raises if it meets an infinity.

    Matrices come out in the order and width of float that went in.
    """

    def __init__(self, table: NDArray[Any] | Frame, names: Sequence[str]) -> None:
        self.names = names
        self.rows = len(table)
        self._source: tuple[Handle, Handle]
        if isinstance(table, Frame):
            self._columns = [require_numbers(name, table[name]) for name in names]
            self._source = ffi.NULL, handles(self._columns)
            self._dtype, self._by_columns = np.dtype(np.float64), True
        else:
            self._storage = Storage.borrow(table)
            self._source = self._storage.handle, ffi.NULL
            self._dtype, self._by_columns = table.dtype, table.strides[0] == table.itemsize

    def spread(self, weights: Any = None) -> Spread:
        """Each column's total weight, mean, deviation and range."""
        out = np.empty((len(self.names), len(Spread._fields)))
        given = ffi.NULL if weights is None else native.pointer(self._weights(weights))
        self._run(lib.wb_numbers_spread, given, ffi.from_buffer("wb_spread[]", out))
        return Spread(*out.T.copy())

    def quantiles(self, shares: ArrayLike) -> Figures:
        """A row for each share."""
        wanted = np.ascontiguousarray(shares, np.float64)
        out = np.empty((len(self.names), len(wanted)))
        self._run(
            lib.wb_numbers_quantiles, native.pointer(wanted), len(wanted), native.pointer(out)
        )
        return out.T

    def modes(self) -> Figures:
        """Each column's commonest value."""
        out = np.empty(len(self.names))
        self._run(lib.wb_numbers_modes, native.pointer(out))
        return out

    def rescale(
        self,
        *,
        minus: ArrayLike = 0,
        over: ArrayLike = 1,
        times: ArrayLike = 1,
        plus: ArrayLike = 0,
        within: tuple[float, float] = (-math.inf, math.inf),
    ) -> NDArray[Any]:
        """``(value - minus) / over * times + plus``, clipped."""
        lines = np.column_stack([self._each(f) for f in (minus, over, times, plus, *within)])
        return self._rewrite(lib.wb_numbers_rescale, ffi.from_buffer("wb_line[]", lines))

    def fill(self, values: ArrayLike, flagged: Sequence[int] = ()) -> NDArray[Any]:
        """With gaps filled, and then a flag for those of the columns at each position given."""
        arguments = native.pointer(self._each(values)), list(flagged), len(flagged)
        return self._rewrite(lib.wb_numbers_fill, *arguments, more_columns=len(flagged))

    def by_quantiles(self, quantiles: Figures, *, normal: bool, inverse: bool) -> NDArray[Any]:
        """Values as shares of the distributions with these `quantiles`, or the other way."""
        table = np.ascontiguousarray(quantiles.T, np.float64)
        table = table.reshape(len(self.names), len(quantiles))
        kernel = lib.wb_numbers_from_shares if inverse else lib.wb_numbers_to_shares
        return self._rewrite(kernel, (native.pointer(table), len(quantiles), normal))

    def _each(self, figures: ArrayLike) -> Figures:
        return np.full(len(self.names), figures, np.float64)

    def _weights(self, weights: Any) -> Figures:
        with suppress(TypeError, ValueError):
            given = np.ascontiguousarray(weights, np.float64)
            if given.shape == (self.rows,):
                return given
        raise InvalidValueError(f"sample_weight needs a number for each of {self.rows:,} rows")

    def _rewrite(
        self, kernel: Callable[..., int], *arguments: Any, more_columns: int = 0
    ) -> NDArray[Any]:
        shape = (self.rows, len(self.names) + more_columns)
        out = np.empty(shape, self._dtype, "F" if self._by_columns else "C")
        storage = Storage.borrow(out)
        self._run(kernel, *arguments, storage.handle)
        return out

    def _run(self, kernel: Callable[..., int], *arguments: Any) -> None:
        infinite = np.zeros(len(self.names), bool)
        flags = ffi.from_buffer("bool[]", infinite)
        table = ffi.new("wb_numbers *", [self.rows, len(self.names), *self._source, flags])
        native.call(kernel, table, *arguments)
        if infinite.any():
            raise InvalidValueError(
                f"column {quote(self.names[int(infinite.argmax())])} holds infinity; "
                "clip it, or make those values missing"
            )


def training_table(X: Any) -> tuple[NDArray[Any] | Frame, list[str]]:
    """A table that must have rows, and the names of its columns."""
    matrix = plain_matrix(X)
    if matrix is None or len(matrix) == 0:
        frame = training_frame(X)
        return frame, frame.columns
    return matrix, list(map(str, getattr(X, "columns", range(matrix.shape[1]))))


class NumberTransformer(Transformer):
    """A transformer that reads arrays and pandas' blocks where they lie."""

    def _new_table(self, X: Any) -> NDArray[Any] | Frame:
        """The columns of training, in their order."""
        self._require_fit()
        X = self._narrowed(X, self._inputs)
        matrix = plain_matrix(X)
        if matrix is None or (self._goes_by_name(X) and X.columns.tolist() != self._inputs):
            return self._find(X)
        self._require_width(matrix.shape[1])
        return matrix

    def _numbers(self, X: Any) -> Numbers:
        return Numbers(self._new_table(X), self._inputs)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = False
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
