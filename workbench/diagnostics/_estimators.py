"""Asking anything that has scikit-learn's `predict`."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from workbench._wording import counted, listing
from workbench.diagnostics._models import Model, as_columns, require_trees
from workbench.errors import InvalidTypeError, InvalidValueError, StateError
from workbench.frames import Column, Frame, as_column
from workbench.models._estimator import Estimator


def _check_estimator(estimator: Any) -> None:
    kind = type(estimator).__name__
    has_tags = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
    if isinstance(estimator, type) or not hasattr(estimator, "predict"):
        raise InvalidTypeError(f"expected a run, or a fitted model with predict(), not {kind}")
    if not has_tags:
        return
    if getattr(estimator.__sklearn_tags__(), "estimator_type", None) and not (
        is_classifier(estimator) or is_regressor(estimator)
    ):
        raise InvalidTypeError(f"{kind} is neither a classifier nor a regressor")
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise StateError(f"this {kind} is not fitted; call fit() first") from None


def _match_features(estimator: Any, available: list[str]) -> list[str]:
    """By name if the estimator kept any, and otherwise all the columns in order."""
    names = list(map(str, getattr(estimator, "feature_names_in_", ())))
    # LightGBM makes names up if it is given none, and writes spaces as underscores.
    if names and names != [f"Column_{place}" for place in range(len(names))]:
        spelt = {re.sub(r"\s", "_", name): name for name in available}
        return [name if name in available else spelt.get(name, name) for name in names]
    wanted = getattr(estimator, "n_features_in_", len(available))
    if wanted != len(available):
        raise InvalidValueError(
            f"the model was fitted on {counted(wanted, 'unnamed column')}, but beside the target "
            f"the table has {len(available):,}: {listing(available)}"
        )
    return available


class Fitted(Model):
    """Anything with scikit-learn's `predict`. It is a classifier if it has `classes_`."""

    def __init__(self, estimator: Any, available: list[str]) -> None:
        _check_estimator(estimator)
        self._estimator = estimator
        self.features = _match_features(estimator, available)
        classes = getattr(estimator, "classes_", None)
        if classes is not None and not all(map(np.isscalar, list(classes)[:1])):
            raise InvalidValueError("the model has several targets; diagnose one at a time")
        self.labels = None if classes is None else as_column(classes, copy=True)
        self.has_probabilities = classes is not None and hasattr(estimator, "predict_proba")

    def _given(self, frame: Frame) -> Any:
        """The features in the form that the estimator was fitted on."""
        estimator, frame = self._estimator, frame.select(self.features)
        if isinstance(estimator, Estimator):
            return frame
        is_unnamed = hasattr(estimator, "n_features_in_") and not hasattr(
            estimator, "feature_names_in_"
        )
        if is_unnamed and all(frame[name]._type.is_numeric for name in frame):
            return frame.to_tensor(dtype="float64").numpy()
        return frame.to_pandas().to_numpy() if is_unnamed else frame.to_pandas()

    def _ask(self, method: str, frame: Frame) -> NDArray[Any]:
        return np.asarray(getattr(self._estimator, method)(self._given(frame)))

    def outputs(self, frame: Frame) -> list[Column]:
        """See `Model`."""
        if self.labels is None:
            return [self.predictions(frame)]
        if self.has_probabilities:
            return as_columns(self._ask("predict_proba", frame))
        # Margins for each pair of classes rate no class on its own.
        is_by_pairs = getattr(self._estimator, "decision_function_shape", None) == "ovo"
        if hasattr(self._estimator, "decision_function") and not is_by_pairs:
            margins = as_columns(self._ask("decision_function", frame))
            return [-margins[0], *margins] if len(margins) == 1 else margins
        predicted = self.predictions(frame)
        return [(predicted == label).cast("float") for label in self.labels]

    def predictions(self, frame: Frame) -> Column:
        """See `Model`."""
        predicted = self._ask("predict", frame)
        if predicted.size != len(frame):
            raise InvalidValueError(
                f"the model gives shape {predicted.shape} for {counted(len(frame), 'row')}; "
                "diagnostics need one prediction for each"
            )
        if self.labels is None and predicted.dtype.kind not in "fiub":
            raise InvalidTypeError(
                "the model predicts labels, so it needs to list them in classes_"
            )
        flat = predicted.reshape(len(frame))
        return as_columns(flat)[0] if self.labels is None else as_column(flat, copy=True)

    def contributions(self, frame: Frame) -> pd.DataFrame:
        """Those of a pipeline are of the columns that reach its last step."""
        estimator, given = self._estimator, self._given(frame)
        if isinstance(estimator, Pipeline):
            require_trees(estimator[-1])
            given = estimator[:-1].transform(given) if len(estimator) > 1 else given
            estimator = estimator[-1]
        table: pd.DataFrame = require_trees(estimator).contributions(given)
        return table

    def sources(self) -> list[str] | None:
        """See `Model`."""
        return None if isinstance(self._estimator, Pipeline) else self.features
