"""What the encoders share: scikit-learn's protocol, and finding their columns in a table."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import sklearn.exceptions
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from workbench._wording import unique_names
from workbench.errors import InvalidTypeError, InvalidValueError, WorkbenchError
from workbench.frames import Column, Feature, Frame, as_frame, pack
from workbench.ir import FLOAT64
from workbench.preprocessing._fitted_columns import conform


class NotFittedError(WorkbenchError, sklearn.exceptions.NotFittedError):  # type: ignore[misc]
    """An estimator was used before `fit`."""


def _is_positional(table: Any) -> bool:
    return not hasattr(table, "columns") and (
        isinstance(table, list | tuple) or hasattr(table, "__array__")
    )


def _as_table(X: Any) -> Frame:
    """The wording of these errors is that which scikit-learn's own checks look for."""
    if hasattr(X, "toarray"):
        raise InvalidTypeError("an encoder needs a dense table, not a sparse matrix")
    if getattr(getattr(X, "dtype", None), "kind", None) == "c":
        raise InvalidValueError("Complex data not supported")
    if len(shape := getattr(X, "shape", (1, 1))) != 2:
        raise InvalidValueError(f"Reshape your data: expected rows and columns, not shape {shape}")
    if shape[1] == 0:
        raise InvalidValueError(
            f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required."
        )
    return as_frame(X)


def as_matrix(features: Sequence[Feature], rows: int) -> NDArray[np.float64]:
    """An encoder's output."""
    return pack(features, rows, FLOAT64).numpy()


class Encoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass sets `_categories` when it is fitted, and defines `_features` and `_names`."""

    _categories: dict[str, Column]

    def _features(self, name: str, column: Column) -> list[Feature]:
        raise NotImplementedError

    def _names(self, name: str, label: str) -> list[str]:
        """The output names of the column `name`, which the caller knows as `label`."""
        return [label]

    def _begin_fit(self, X: Any) -> Frame:
        for learned in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, learned)
        return _as_table(X)._require_data("encode")

    def _end_fit(self, X: Any, categories: dict[str, Column]) -> None:
        self._categories = categories
        self.categories_ = [values.to_numpy() for values in categories.values()]
        self.n_features_in_ = len(categories)
        labels = getattr(X, "column_names", getattr(X, "columns", categories))
        if not _is_positional(X) and all(isinstance(label, str) for label in labels):
            self.feature_names_in_ = np.array(list(categories), dtype=object)

    def _require_fit(self) -> None:
        if not hasattr(self, "categories_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Encode new rows. Columns are found by name, or by position in an array."""
        self._require_fit()
        frame = _as_table(X)
        if _is_positional(X) or not hasattr(self, "feature_names_in_"):
            if frame.shape[1] != self.n_features_in_:
                raise InvalidValueError(
                    f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input"
                )
            frame = as_frame(dict(zip(self._categories, frame._columns.values(), strict=True)))
        columns = conform(frame, {name: values._type for name, values in self._categories.items()})
        features = [feature for pair in columns.items() for feature in self._features(*pair)]
        return as_matrix(features, len(frame))

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> NDArray[Any]:
        """A name for each output column. No two are the same."""
        self._require_fit()
        labels = list(
            getattr(self, "feature_names_in_", (f"x{n}" for n in range(self.n_features_in_)))
        )
        given = labels if input_features is None else list(input_features)
        if len(given) != len(labels):
            raise InvalidValueError(f"input_features should have length equal to {len(labels)}")
        names = [
            new for pair in zip(self._categories, given, strict=True) for new in self._names(*pair)
        ]
        return np.array(unique_names(names), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags
