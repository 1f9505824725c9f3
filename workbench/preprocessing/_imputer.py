"""Filling gaps."""

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._arguments import one_of
from workbench._wording import quote
from workbench.errors import InvalidTypeError
from workbench.frames import Column, Frame, as_column, as_frame, sequence, take
from workbench.frames._column import about
from workbench.preprocessing._fitted_columns import conform
from workbench.preprocessing._numbers import Figures, Numbers, NumberTransformer, training_table
from workbench.preprocessing._transformer import fitting
from workbench.scanning._types import types_of
from workbench.stats._summary import top_values
from workbench.storing import storable

_STRATEGIES = ("mean", "median", "most_frequent", "constant")


@storable("preprocessing.SimpleImputer")
class SimpleImputer(NumberTransformer):
    """Fill each column's gaps with one value, and optionally flag where they were.

    Every column is kept: one of numbers that had no values in training is filled with 0. A table of
    numbers gives a matrix. One that also has text or times gives a table.

    Parameters
    ----------
    strategy : {"mean", "median", "most_frequent", "constant"}
        With any but the last, text and times get their most frequent value, the least on a tie.
    fill_value : optional
        The constant. By default it is 0 for numbers and "missing_value" for text.
    add_indicator : bool
        Add a flag, ``missingindicator_column``, for each column that had gaps in training.

    Attributes
    ----------
    statistics_ : array
        The value that fills each column.

    Examples
    --------
    >>> imputer = wb.preprocessing.SimpleImputer(strategy="median", add_indicator=True)
    >>> imputer.fit_transform({"x": [1, None, 2, 9]}).tolist()
    [[1.0, 0.0], [2.0, 1.0], [2.0, 0.0], [9.0, 0.0]]
    >>> imputer.fit_transform({"x": [1, 3, 5], "c": ["a", "a", None]})
         x  c  missingindicator_c
    0  1.0  a                 0.0
    1  3.0  a                 0.0
    2  5.0  a                 1.0
    >>> imputer.fit({"x": [1, 2, 9]}).transform({"x": [None, 4]}).tolist()
    [[2.0], [4.0]]
    """

    def __init__(
        self, *, strategy: str = "mean", fill_value: Any = None, add_indicator: bool = False
    ) -> None:
        self.strategy = strategy
        self.fill_value = fill_value
        self.add_indicator = add_indicator

    @fitting
    def fit(self, X: Any, y: Any = None) -> "SimpleImputer":
        """Learn each column's filling, and which columns have gaps."""
        one_of("strategy", self.strategy, _STRATEGIES)
        table, names = training_table(X)
        others = {}
        if isinstance(table, Frame):
            others = {name: table[name] for name in names if not table[name]._type.is_numeric}
        numeric = Numbers(table, [name for name in names if name not in others])
        spread = numeric.spread()
        self._number_fills = self._fills_of(numeric, spread.mean)
        self._other_fills = {name: self._fill_of(name, column) for name, column in others.items()}
        self._types = types_of(table.select(names)) if isinstance(table, Frame) and others else {}

        present = dict(zip(numeric.names, spread.weight, strict=True))
        present |= {name: len(column) - column.missing for name, column in others.items()}
        has_gaps = [place for place, name in enumerate(names) if present[name] < len(table)]
        self._flagged = has_gaps if self.add_indicator else []
        fills = dict(zip(numeric.names, self._number_fills, strict=True))
        fills |= {name: fill.to_numpy()[0] for name, fill in self._other_fills.items()}
        self.statistics_ = np.array([fills[name] for name in names], object if others else float)
        self._note_inputs(X, names)
        return self

    def _fills_of(self, table: Numbers, means: Figures) -> Figures:
        if self.strategy == "constant":
            value = 0 if self.fill_value is None else self.fill_value
            if table.names and not (isinstance(value, numbers.Real) and math.isfinite(value)):
                raise InvalidTypeError(
                    f"fill_value {quote(value)} cannot fill the numbers of {quote(table.names[0])}"
                )
            return np.array([value] * len(table.names), float)
        if self.strategy == "mean":
            return np.nan_to_num(means)
        return np.nan_to_num(
            table.quantiles([0.5])[0] if self.strategy == "median" else table.modes()
        )

    def _fill_of(self, name: str, column: Column) -> Column:
        """A column of one row. It is missing only for times that have nothing to go by."""
        is_constant = self.strategy == "constant"
        if column.missing < len(column) and not is_constant:
            return top_values(column, 1)
        value = self.fill_value if is_constant else None
        if value is None and column.type == "text":
            value = "missing_value"
        (first,) = take([column], sequence(0, 1))
        with about(name):
            if value is None and is_constant:
                raise InvalidTypeError("times have no default fill_value; pass one")
            return first.where([False], value)

    def transform(self, X: Any) -> Any:
        """Fill new rows. Columns are found by name, or by position in an array."""
        self._require_fit()
        if not self._other_fills:
            return self._numbers(X).fill(self._number_fills, self._flagged)
        frame = self._find(X)
        # Times that are present keep their own unit, which may be finer than that of training.
        own = {name: frame[name] for name in frame if frame[name]._type.is_temporal}
        columns = conform(frame, self._types) | own
        names = [name for name in columns if name not in self._other_fills]
        matrix: NDArray[Any] = Numbers(as_frame(columns), names).fill(self._number_fills)
        filled = dict(zip(names, map(as_column, matrix.T), strict=True))
        for name, fill in self._other_fills.items():
            (repeated,) = take([fill], sequence(0, len(matrix), step=0))
            filled[name] = columns[name].fill_missing(repeated)
        flags = [columns[self._inputs[place]].is_missing() * 1.0 for place in self._flagged]
        return self._as_given(X, [filled[name] for name in columns] + flags)

    def _all_names(self, labels: dict[str, str]) -> list[str]:
        names = list(labels.values())
        return names + [f"missingindicator_{names[place]}" for place in self._flagged]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags
