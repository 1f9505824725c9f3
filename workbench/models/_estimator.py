"""What every model shares: scikit-learn's protocol, and reading what it is given.

Some errors are worded as scikit-learn's own checks expect.
"""

import copy
import numbers
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from workbench._arguments import random_seed
from workbench._wording import counted
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, DataType, Frame, as_column, as_tensor
from workbench.models._design import doubles, is_finite
from workbench.models._rows import Features, Rows
from workbench.preprocessing._table_estimator import TableEstimator
from workbench.scanning._mapping import map_rows
from workbench.tensors import Tensor
from workbench.training import Evaluation


def as_vector(name: str, values: Any) -> Column:
    """One value for each row, from any sequence or anything that can become an array."""
    if hasattr(values, "__array__") and not hasattr(values, "__iter__"):
        values = np.asarray(values)
    try:
        return as_column(values.numpy() if isinstance(values, Tensor) else values)
    except InvalidTypeError as error:
        raise InvalidValueError(f"{name} needs one value per row: {error}") from None


def as_finite(name: str, column: Column) -> Tensor:
    """A copy in float64 of a column that must hold a finite number on every row."""
    if not column._type.is_numeric:
        raise InvalidTypeError(f"{name} must be numbers, not {column.type}")
    values = doubles(as_tensor(column))
    if not is_finite(values):
        bad = int((~values.isfinite()).sum())
        raise InvalidValueError(
            f"{name} is missing, NaN or infinite on {counted(bad, 'row')}; leave those out first"
        )
    return values


def _as_weights(values: Any, rows: int) -> Tensor:
    given = [values] * rows if isinstance(values, numbers.Real) else values
    column = as_vector("sample_weight", given)
    weights = as_finite("sample_weight", column)
    if len(column) and column.min() < 0:
        raise InvalidValueError(f"sample_weight cannot be negative, but holds {column.min():g}")
    if not column.max():
        raise InvalidValueError(
            "sample_weight is zero on every row; some weight must be above zero"
        )
    return weights


class Estimator(TableEstimator):
    """A subclass defines `_fit`. To predict a target, it puts `Classifier` or `Regressor` first.

    The parameters `random_state` and `warm_start` have their usual meaning where it has them.
    """

    _task: str | None = None
    _types: dict[str, DataType]

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from the rows of `X`. If that fails, an earlier fit is kept.

        Parameters
        ----------
        X : table
        y : sequence
            Each row's label or value, matched by position.
        sample_weight : sequence, optional
            How much each row counts.
        """
        with self._refitting():
            self._fit(self._weigh(self._read_training(X, y, sample_weight)))
        return self

    def _fit(self, rows: Rows) -> None:
        raise NotImplementedError

    def _read_targets(self, y: Any, *, learn: bool) -> Tensor | None:
        """With `learn`, it also notes what it needs to give predictions in the terms of `y`."""
        return None

    def _weigh(self, rows: Rows) -> Rows:
        """The rows with any weights that the estimator's parameters add."""
        return rows

    def _evaluate(self, training: Rows, validation: Rows) -> Evaluation:
        """The scores on `validation`, beside those of a guess from the training targets."""
        return Evaluation()

    def _is_warm(self) -> bool:
        """Whether the fit that is under way goes on from an earlier one."""
        return bool(getattr(self, "warm_start", False)) and "_was_fitted" in vars(self)

    @contextmanager
    def _refitting(self) -> Iterator[None]:
        """Forget the last fit, unless this is a warm start, and bring it back on failure."""
        with self._restoring_on_failure():
            if getattr(self, "warm_start", False) and self.__sklearn_is_fitted__():
                self._was_fitted = True
            else:
                self._forget()
            yield
        self.__dict__.pop("_was_fitted", None)

    def _to_state(self) -> dict[str, Any]:
        """What was learned is saved too, which a dataclass's fields would leave out."""
        return dict(vars(self))

    def _read_training(self, X: Any, y: Any, weights: Any, *, copy: bool = False) -> Rows:
        """The rows to fit. Unless the estimator is fitted, they define its columns and classes."""
        if self.__sklearn_is_fitted__():
            return self._read_rows(X, y, weights, copy=copy)
        features = Features.read(X, copy=copy)
        rows = self._pair(features, y, weights, learn=True)
        self._types = {name: _plain(kind) for name, kind in features.types.items()}
        self._note_inputs(features.frame if X is features else X, features.names)
        return rows

    def _read_rows(self, X: Any, y: Any, weights: Any = None, *, copy: bool = False) -> Rows:
        """More rows, with the columns and classes of those in training."""
        return self._pair(self._read(X, copy=copy), y, weights, learn=False)

    def _pair(self, features: Features, y: Any, weights: Any, *, learn: bool) -> Rows:
        if len(features) == 0:
            raise InvalidValueError("X is empty: it has 0 samples, and a minimum of 1 is required")
        rows = Rows(
            features,
            self._read_targets(y, learn=learn),
            None if weights is None else _as_weights(weights, len(features)),
        )
        for name, part in (("y", rows.targets), ("sample_weight", rows.weights)):
            if part is not None and len(part) != len(rows):
                raise InvalidValueError(
                    f"X has {counted(len(rows), 'row')}, but {name} has {len(part):,}"
                )
        return rows

    def _read(self, X: Any, *, copy: bool = False) -> Features:
        """The columns of training: by name, or by position if either side has no names."""
        self._require_fit()
        features = Features.read(self._narrowed(X, self._inputs), copy=copy)
        if not self._goes_by_name(X):
            self._require_width(len(features.names))
            features = features.renamed(self._inputs)
        return features.conformed(self._types)

    def _of_pieces(self, X: Any, predict: Callable[[Self, Frame], Frame]) -> Any:
        """A table in pieces, like `X`, of what the model as it is now makes of each row."""
        self._require_fit()
        return map_rows(X, self._inputs, partial(predict, copy.deepcopy(self)))

    def _seed(self) -> int:
        """A seed for the C core. None draws one from NumPy's global state, as is the custom."""
        state = getattr(self, "random_state", 0)
        if state is None or isinstance(state, np.random.RandomState):
            return int(check_random_state(state).randint(2**32, dtype=np.uint64))
        return random_seed(state, "random_state")


def _plain(kind: DataType) -> DataType:
    """Without the objects or the pandas dtype that the column came from."""
    return kind if kind.origin is None else DataType(kind.name, kind.unit, kind.zone)
