"""What transformers and models share: remembering the columns that they were fitted on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
import sklearn.exceptions
from sklearn.base import BaseEstimator

from workbench.errors import InvalidTypeError, InvalidValueError, WorkbenchError
from workbench.frames._tables import needs_memory
from workbench.scanning import is_in_pieces


class NotFittedError(WorkbenchError, sklearn.exceptions.NotFittedError):  # type: ignore[misc]
    """An estimator was used before `fit`."""


def is_positional(table: Any) -> bool:
    """Whether a table's columns have no labels at all."""
    return not hasattr(table, "columns") and (
        isinstance(table, list | tuple) or hasattr(table, "__array__")
    )


def require_rows_and_columns(X: Any) -> None:
    """The wording of these errors is that which scikit-learn's own checks look for."""
    if is_in_pieces(X):
        raise needs_memory()
    if hasattr(X, "toarray") and not hasattr(X, "columns"):
        raise InvalidTypeError("X must be a dense table, not a sparse matrix; use X.toarray()")
    if getattr(getattr(X, "dtype", None), "kind", None) == "c":
        raise InvalidValueError("Complex data not supported")
    if len(shape := getattr(X, "shape", (1, 1))) != 2:
        raise InvalidValueError(f"Reshape your data: expected rows and columns, not shape {shape}")
    if shape[1] == 0:
        raise InvalidValueError(
            f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required."
        )


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    """A subclass fits between `_forget` and `_note_inputs`."""

    _inputs: list[str]

    def _forget(self) -> None:
        for learned in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, learned)

    @contextmanager
    def _restoring_on_failure(self) -> Iterator[None]:
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _note_inputs(self, X: Any, names: Iterable[str]) -> None:
        self._inputs = list(names)
        self.n_features_in_ = len(self._inputs)
        labels = X.columns if isinstance(X, pd.DataFrame) else self._inputs
        if not is_positional(X) and all(isinstance(label, str) for label in labels):
            self.feature_names_in_ = np.array(self._inputs, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def _require_width(self, width: int) -> None:
        if width != self.n_features_in_:
            raise InvalidValueError(
                f"X has {width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )

    def _goes_by_name(self, X: Any) -> bool:
        self._require_fit()
        return hasattr(self, "feature_names_in_") and not is_positional(X)

    def _narrowed(self, X: Any, names: list[str]) -> Any:
        """A pandas table without the columns that it would be a waste to convert."""
        if self._goes_by_name(X) and isinstance(X, pd.DataFrame):
            labels = X.columns.tolist()
            if labels != names and set(labels).issuperset(names):
                return X[names]
        return X
