"""What the transformers share: reading their columns, and naming and shaping their output."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
import sklearn
from numpy.typing import NDArray
from sklearn.base import TransformerMixin

from workbench._wording import quote, unique_names
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Feature, Frame, as_frame, pack
from workbench.ir import FLOAT64
from workbench.preprocessing._fitted_columns import require_columns
from workbench.preprocessing._table_estimator import (
    TableEstimator,
    is_positional,
    require_rows_and_columns,
)
from workbench.scanning import is_in_pieces

Method = TypeVar("Method", bound=Callable[..., Any])


def as_table(X: Any) -> Frame:
    """An estimator's input as a frame."""
    require_rows_and_columns(X)
    return as_frame(X)


def as_matrix(features: Sequence[Feature], rows: int) -> NDArray[np.float64]:
    """A transformer's output."""
    return pack(features, rows, FLOAT64).numpy()


def training_frame(X: Any) -> Frame:
    """As `as_table`, for a table that must have rows."""
    return as_table(X)._require_data("fit on")


def fitting(method: Method) -> Method:
    """Make a method start from nothing learned, and leave the earlier fit in place if it fails."""

    @functools.wraps(method)
    def fit(self: Any, *arguments: Any, **options: Any) -> Any:
        for name, default in (type(self).__init__.__kwdefaults__ or {}).items():
            if isinstance(default, bool) and not isinstance(getattr(self, name), bool | np.bool_):
                raise InvalidTypeError(
                    f"{name} must be True or False, not {quote(getattr(self, name))}"
                )
        with self._restoring_on_failure():
            self._forget()
            return method(self, *arguments, **options)

    return cast(Method, fit)


def _sparing_pieces(wrapped: Callable[..., Any], own: Callable[..., Any]) -> Callable[..., Any]:
    """scikit-learn wraps a method for `set_output`, which a table in pieces cannot follow."""

    @functools.wraps(own)
    def method(self: Any, X: Any, *others: Any, **options: Any) -> Any:
        return (own if is_in_pieces(X) else wrapped)(self, X, *others, **options)

    return method


class Transformer(TransformerMixin, TableEstimator):  # type: ignore[misc]
    """A subclass marks its fit with `fitting`, and ends it with `_note_inputs`."""

    def __init_subclass__(cls, **options: Any) -> None:
        own = {n: method for n, method in vars(cls).items() if n in ("transform", "fit_transform")}
        super().__init_subclass__(**options)
        for name, method in own.items():
            setattr(cls, name, _sparing_pieces(getattr(cls, name), method))

    def _names(self, name: str, label: str) -> list[str]:
        """The output names of the column `name`, which the caller knows as `label`."""
        return [label]

    def _all_names(self, labels: dict[str, str]) -> list[str]:
        return [new for pair in labels.items() for new in self._names(*pair)]

    def _find(self, X: Any, names: list[str] | None = None) -> Frame:
        """The columns of training, or those named, found by name or else by position."""
        self._require_fit()
        names = self._inputs if names is None else names
        frame = as_table(self._narrowed(X, names))
        if not self._goes_by_name(X):
            self._require_width(frame.shape[1])
            frame = Frame._wrap(dict(zip(self._inputs, frame._columns.values(), strict=True)))
        require_columns(frame, names)
        return frame.select(names)

    def _as_given(self, X: Any, columns: Sequence[Column]) -> Any:
        """Output that need not be numbers: an array or a Frame if `X` is one, and else pandas."""
        frame = Frame._wrap(dict(zip(self.get_feature_names_out(), columns, strict=True)))
        settings = getattr(self, "_sklearn_output_config", {})
        is_default = (
            settings.get("transform", sklearn.get_config()["transform_output"]) == "default"
        )
        if is_default and isinstance(X, Frame):
            return frame
        if is_default and is_positional(X):
            if all(column._type.is_numeric for column in columns):
                return frame.to_tensor(dtype=FLOAT64).numpy()
            return frame.to_pandas().to_numpy(dtype=object)
        table = frame.to_pandas()
        return table.set_axis(X.index) if isinstance(X, pd.DataFrame) else table

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> NDArray[Any]:
        """A name for each output column. No two are the same."""
        self._require_fit()
        labels = list(
            getattr(self, "feature_names_in_", (f"x{n}" for n in range(self.n_features_in_)))
        )
        given = labels if input_features is None else list(input_features)
        if len(given) != len(labels):
            raise InvalidValueError(f"input_features should have length equal to {len(labels)}")
        if given != labels and hasattr(self, "feature_names_in_"):
            raise InvalidValueError("input_features is not equal to feature_names_in_")
        names = self._all_names(dict(zip(self._inputs, given, strict=True)))
        return np.array(unique_names(names), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags
