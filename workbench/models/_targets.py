"""The two kinds of supervised model: how each reads its target, predicts and is scored."""

import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.exceptions import DataConversionWarning

from workbench._arguments import real_number
from workbench._wording import counted, listing, quote, unique_names
from workbench.errors import InvalidValueError
from workbench.frames import Column, Frame, as_column, as_frame, as_tensor, factorize, locate, take
from workbench.frames._tables import needs_memory
from workbench.frames._types import Originals
from workbench.models._estimator import Estimator, as_finite, as_vector
from workbench.models._rows import Features, Rows
from workbench.scanning import is_in_pieces
from workbench.tensors import Tensor
from workbench.training import (
    Evaluation,
    class_baseline,
    score_classes,
    score_values,
    value_baseline,
)

_MANY_CLASSES = 1000


def _target_columns(estimator: Estimator, y: Any) -> tuple[list[Column], bool]:
    """The columns of `y`, and whether it is a table of them."""
    if y is None:
        name = type(estimator).__name__
        raise InvalidValueError(f"{name} requires y to be passed, but the target y is None")
    if isinstance(y, Tensor) or (hasattr(y, "__array__") and not hasattr(y, "__iter__")):
        y = np.asarray(y)
    if getattr(getattr(y, "dtype", None), "kind", None) == "c":
        raise InvalidValueError("Complex data not supported")
    is_nested = isinstance(y, list) and bool(y) and isinstance(y[0], list | np.ndarray)
    if is_nested or len(getattr(y, "shape", ())) == 2:
        return list(as_frame(y)._columns.values()), True
    return [as_vector("y", y)], False


def _single_target(estimator: Estimator, y: Any) -> Column:
    columns, is_table = _target_columns(estimator, y)
    if len(columns) != 1:
        raise InvalidValueError(
            f"y should be a 1d array, but has {len(columns)} columns; fit a model for each"
        )
    if is_table:
        message = "A column-vector y was passed when a 1d array was expected; its column is used."
        warnings.warn(message, DataConversionWarning, stacklevel=2)
    return columns[0]


def _require_labels(column: Column) -> None:
    if column.missing:
        gaps = counted(column.missing, "row")
        raise InvalidValueError(f"y is missing or NaN on {gaps}; leave those out first")
    if column.type == "float":
        as_finite("y", column)
        if len((column % 1 != 0)._true_rows()):
            raise InvalidValueError(
                "Unknown label type: y is continuous; use a regressor, or make the labels text"
            )


def probability_frame(labels: Iterable[Any], shares: NDArray[np.float64]) -> Frame:
    """A column ``P(label)`` for each class."""
    names = unique_names([f"P({label})" for label in labels])
    return Frame(dict(zip(names, shares.T, strict=True)))


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """A subclass defines `_probabilities`. A `class_weight` parameter is applied for it."""

    _task = "classification"
    _labels: Column

    def _probabilities(self, features: Features) -> Tensor:
        """A float64 matrix with a column for each class."""
        raise NotImplementedError

    def _likeliest(self, features: Features) -> Tensor:
        return self._probabilities(features).argmax(axis=-1)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy of its predictions for a table in memory."""
        if is_in_pieces(X):
            raise needs_memory()
        return float(super().score(X, y, sample_weight))

    def predict_proba(self, X: Any) -> Any:
        """An array of each row's probability of each class, in the order of `classes_`.

        A scan or a Dask DataFrame gives another, with a column ``P(label)`` for each class.
        """
        if is_in_pieces(X):
            return self._of_pieces(X, Classifier._probability_frame)
        return self._probabilities(self._read(X)).numpy()

    def _probability_frame(self, frame: Frame) -> Frame:
        return probability_frame(self.classes_, self.predict_proba(frame))

    def _prediction_frame(self, frame: Frame) -> Frame:
        likeliest = as_column(self._likeliest(self._read(frame)).numpy())
        return Frame({"predicted": take([self._labels], likeliest)[0]})

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The log of `predict_proba`."""
        return self._probabilities(self._read(X)).log().numpy()

    def predict(self, X: Any) -> Any:
        """An array of each row's likeliest label. A table in pieces gives another."""
        if is_in_pieces(X):
            return self._of_pieces(X, Classifier._prediction_frame)
        likeliest = self._likeliest(self._read(X))
        return self.classes_[likeliest.numpy()]

    def _learn_classes(self, column: Column) -> None:
        labels = factorize(column)[0]
        if len(labels) < 2:
            raise InvalidValueError(
                f"y has only one class, {listing(labels)}; a classifier needs at least two"
            )
        if len(labels) > max(_MANY_CLASSES, len(column) / 2):
            raise InvalidValueError(
                f"y has {len(labels):,} different values in {counted(len(column), 'row')}, which "
                "is too many to be classes; use a regressor"
            )
        # Labels such as intervals are held as text, and only the way to pandas brings them back.
        are_objects = isinstance(labels._type.origin, Originals)
        self.classes_ = np.array(labels.to_pandas() if are_objects else labels.to_numpy())
        self._labels = labels

    def _read_targets(self, y: Any, *, learn: bool) -> Tensor:
        column = _single_target(self, y)
        _require_labels(column)
        if len(column) == 0:
            raise InvalidValueError("y is empty")
        if learn:
            self._learn_classes(column)
        codes = locate(column, self._labels)
        if codes.missing:
            unknown = factorize(*take([column], codes.is_missing()._true_rows()))[0]
            raise InvalidValueError(
                f"y holds {listing(unknown)}, but the classes are {listing(self._labels)}"
            )
        return as_tensor(codes)

    def _class_weights(self, codes: Column, weights: Column) -> list[float]:
        given, labels = getattr(self, "class_weight", None), self.classes_.tolist()
        if isinstance(given, Mapping):
            # A fold can lack a class, so an unknown one is a mistake only if another is left out.
            unknown = [label for label in given if label not in labels]
            if unknown and any(label not in given for label in labels):
                raise InvalidValueError(
                    f"class_weight names {listing(unknown)}, but the classes are {listing(labels)}"
                )
            return [real_number("a class_weight", given.get(label, 1)) for label in labels]
        if not (isinstance(given, str) and given == "balanced"):
            raise InvalidValueError(
                f'class_weight must be "balanced", a dict or None, not {quote(given)}'
            )
        sums = Frame({"code": codes, "weight": weights}).group_by("code").agg(w=("weight", "sum"))
        totals = {code: total for code, total in zip(sums["code"], sums["w"], strict=True) if total}
        mean = math.fsum(totals.values()) / len(totals)
        return [mean / totals.get(code, mean) for code in range(len(labels))]

    def _weigh(self, rows: Rows) -> Rows:
        if getattr(self, "class_weight", None) is None:
            return rows
        assert rows.targets is not None
        codes = as_column(rows.targets.numpy())
        weights = codes * 0.0 + 1 if rows.weights is None else as_column(rows.weights.numpy())
        (factors,) = take([as_column(self._class_weights(codes, weights))], codes)
        if not (weights := weights * factors).max():
            raise InvalidValueError("class_weight leaves every row with zero weight")
        return replace(rows, weights=as_finite("the weight of a row and its class", weights))

    def _evaluate(self, training: Rows, validation: Rows) -> Evaluation:
        known, actual = training.targets, validation.targets
        weights = training.weights, validation.weights
        assert known is not None
        assert actual is not None
        return Evaluation(
            score_classes(self._probabilities(validation.features), actual, validation.weights),
            class_baseline(known, actual, len(self.classes_), weights=weights),
            counted(len(validation), "validation row"),
        )


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """A subclass defines `_values`. If its tags say `multi_output`, a table `y` stays a matrix."""

    _task = "regression"

    def _values(self, features: Features) -> Tensor:
        """A float64 for each row."""
        raise NotImplementedError

    def predict(self, X: Any) -> Any:
        """An array of each row's value. A scan or a Dask DataFrame gives another."""
        if is_in_pieces(X):
            return self._of_pieces(X, Regressor._prediction_frame)
        return self._values(self._read(X)).numpy()

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The R² of its predictions for a table in memory."""
        if is_in_pieces(X):
            raise needs_memory()
        return float(super().score(X, y, sample_weight))

    def _prediction_frame(self, frame: Frame) -> Frame:
        values = self.predict(frame)
        if values.ndim == 1:
            return Frame({"predicted": values})
        return Frame({f"predicted_{at}": column for at, column in enumerate(values.T)})

    def _read_targets(self, y: Any, *, learn: bool) -> Tensor:
        if not self.__sklearn_tags__().target_tags.multi_output:
            return as_finite("y", _single_target(self, y))
        columns, is_table = _target_columns(self, y)
        vectors = [as_finite("y", column) for column in columns]
        return (
            Frame(dict(enumerate(columns))).to_tensor(dtype="float64") if is_table else vectors[0]
        )

    def _evaluate(self, training: Rows, validation: Rows) -> Evaluation:
        known, actual = training.targets, validation.targets
        weights = training.weights, validation.weights
        assert known is not None
        assert actual is not None
        return Evaluation(
            score_values(self._values(validation.features), actual, validation.weights),
            value_baseline(known, actual, weights=weights),
            counted(len(validation), "validation row"),
        )
