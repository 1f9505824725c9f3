"""The rows that an estimator learns from or predicts."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench._arguments import one_or_many, whole_number
from workbench._wording import counted, quote, suggestion
from workbench.errors import ColumnNotFoundError, InvalidValueError
from workbench.frames import (
    Column,
    DataType,
    Frame,
    as_column,
    as_frame,
    as_tensor,
    deal,
    factorize,
)
from workbench.frames._types import FLOAT
from workbench.ir import FLOAT32, FLOAT64, INT64, ops
from workbench.preprocessing._fitted_columns import conform
from workbench.preprocessing._numbers import require_numbers
from workbench.preprocessing._table_estimator import require_rows_and_columns
from workbench.tensors import Tensor, compute, tensor
from workbench.training import digest


def _is_float_matrix(X: Any) -> bool:
    is_plain = type(X) in (np.ndarray, np.memmap) and X.flags.aligned
    return is_plain and X.ndim == 2 and X.shape[1] > 0 and X.dtype in (FLOAT32, FLOAT64)


def _is_float_table(X: Any) -> bool:
    """Whether it is a pandas table of one of NumPy's floats, with text for labels."""
    is_named = isinstance(X, pd.DataFrame) and X.columns.inferred_type == "string"
    return is_named and set(X.dtypes) in ({FLOAT32}, {FLOAT64})


@lru_cache(maxsize=4)
def _numbered(count: int) -> tuple[str, ...]:
    """Writing the names of a wide matrix can take longer than predicting from it."""
    return tuple(map(str, range(count)))


def named_columns(parameter: str, given: Any, names: list[str]) -> set[str]:
    """Those of `names` that a parameter picks, by name or by position."""
    chosen = set()
    for item in [] if given is None else one_or_many(given):
        if not isinstance(item, str):
            what = f"a position in {parameter}"
            item = names[whole_number(what, item, least=0, most=len(names) - 1)]
        if item not in names:
            raise ColumnNotFoundError(f"no column {quote(item)}; {suggestion(item, names)}")
        chosen.add(item)
    return chosen


class Features:
    """A table of inputs. A matrix of floats stays one, since making columns of it is a copy."""

    def __init__(self, table: Frame | NDArray[Any], names: list[str] | None = None) -> None:
        self._table = table
        self.array = None if isinstance(table, Frame) else table
        own = table.columns if isinstance(table, Frame) else _numbered(table.shape[1])
        self.names = names or list(own)

    @classmethod
    def read(cls, X: Any, *, copy: bool = False) -> "Features":
        """Any table. With `copy`, later edits to it cannot reach the result."""
        if isinstance(X, Features):
            return X
        if _is_float_matrix(X):
            return cls(np.array(X, copy=copy or None))
        require_rows_and_columns(X)
        if _is_float_table(X) and len(set(names := X.columns.tolist())) == len(names):
            return cls(X.to_numpy(copy=copy), names)
        return cls(as_frame(X, copy=copy))

    def __len__(self) -> int:
        return len(self._table)

    @property
    def sample(self) -> "Features":
        """The rows that are in memory, from which to learn how to prepare them all."""
        return self

    @cached_property
    def frame(self) -> Frame:
        """The same values as columns."""
        columns = as_frame(self._table)._columns.values()
        return Frame._wrap(dict(zip(self.names, columns, strict=True)))

    @property
    def types(self) -> dict[str, DataType]:
        """Each column's type."""
        if self.array is not None:
            return dict.fromkeys(self.names, FLOAT)
        return {name: column._type for name, column in self.frame._columns.items()}

    def renamed(self, names: list[str]) -> "Features":
        """The same columns under other names."""
        return Features(self._table, names)

    def conformed(self, types: Mapping[str, DataType]) -> "Features":
        """The named columns, each of the type it had in training."""
        kinds = list(types.values())
        is_numeric = kinds.count(FLOAT) == len(kinds) or all(kind.is_numeric for kind in kinds)
        if self.array is not None and is_numeric and self.names == list(types):
            return self
        return Features(Frame._wrap(conform(self.frame, types)))

    @property
    def are_numbers(self) -> bool:
        """Whether every column is, which a pandas categorical of numbers is not."""
        return self.array is not None or all(
            kind.is_numeric and not isinstance(kind.origin, pd.CategoricalDtype)
            for kind in self.types.values()
        )

    @cached_property
    def matrix(self) -> Tensor:
        """The values in the layout and the width of float that they came in, or else in float64."""
        if self.array is not None:
            return tensor(self.array)
        columns = {name: require_numbers(name, self.frame[name]) for name in self.names}
        return Frame._wrap(columns).to_tensor(dtype=FLOAT64)

    def take(self, rows: Column) -> "Features":
        """The rows at these positions."""
        if self.array is None:
            return Features(self.frame._take(rows))
        return Features(_gather(tensor(self.array), rows).numpy(), self.names)

    def digest(self) -> str:
        """A short text that tells these values from others."""
        if self.array is not None:
            return digest(tensor(self.array))
        checksum = 0
        for column in self.frame._columns.values():
            checksum = zlib.crc32(digest(_as_numbers(column)).encode(), checksum)
        return f"{len(self)} x {len(self.names)} with checksum {checksum:08x}"


def _as_numbers(column: Column) -> Tensor:
    return as_tensor(factorize(column)[1] if column.type == "text" else column)


def _gather(values: Tensor, rows: Column) -> Tensor:
    return compute(ops.take, values, as_tensor(rows))


@dataclass(frozen=True)
class Rows:
    """Inputs, with int64 class codes or float64 values to predict, and float64 weights."""

    features: Features
    targets: Tensor | None = None
    weights: Tensor | None = None

    def __len__(self) -> int:
        return len(self.features)

    def take(self, rows: Column) -> "Rows":
        """The rows at these positions."""
        parts = (part if part is None else _gather(part, rows) for part in self._tensors)
        return Rows(self.features.take(rows), *parts)

    def with_weight(self) -> "Rows":
        """Without the rows whose weight is zero."""
        if self.weights is None:
            return self
        kept = (as_column(self.weights.numpy()) > 0)._true_rows()
        return self if len(kept) == len(self) else self.take(kept)

    def hold_out(self, share: float, seed: int) -> tuple["Rows", "Rows"]:
        """Rows to train on and rows to validate on, with each class in both if it can be."""
        labels = self.targets
        strata = as_column(labels.numpy()) if labels is not None and labels.dtype == INT64 else None
        parts = deal(len(self), [1 - share, share], seed=seed, strata=strata, seed_first_part=True)
        training, validation = (self.take((parts == part)._true_rows()) for part in (0, 1))
        if len(validation) == 0:
            raise InvalidValueError(
                f"a share of {share:g} of {counted(len(self), 'sample')} holds none out to "
                "validate on; raise it, or turn early stopping off"
            )
        return training, validation

    def digest(self) -> str:
        """A short text that tells these rows from others, for a learner's fingerprint."""
        parts = [digest(part) for part in self._tensors if part is not None]
        return ", ".join([self.features.digest(), *parts])

    @property
    def _tensors(self) -> tuple[Tensor | None, Tensor | None]:
        return self.targets, self.weights
