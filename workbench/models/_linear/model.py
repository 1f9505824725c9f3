"""What the linear estimators share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._arguments import flag
from workbench.models._design import Design, Moments, is_finite, moments_of, unusable
from workbench.models._estimator import Estimator
from workbench.models._rows import Features, Rows
from workbench.tensors import Tensor, zeros


class LinearModel(Estimator):
    """A subclass has the parameter `fit_intercept`, and learns `coef_` and `intercept_`."""

    fit_intercept: bool
    coef_: NDArray[np.float64]
    intercept_: Any

    def _survey(self, rows: Rows) -> Moments:
        """The columns' moments about the point that they are centred on: their mean, or zero."""
        mean, variance, weight = moments_of(rows.features, rows.weights)
        if flag("fit_intercept", self.fit_intercept):
            return Moments(mean, variance, weight)
        return Moments(zeros(len(mean)), variance + mean * mean, weight)

    def _scores(self, features: Features) -> Tensor:
        return scores_of(features, np.atleast_2d(self.coef_), np.atleast_1d(self.intercept_))


def scores_of(features: Features, coefficients: Any, intercepts: Any) -> Tensor:
    """A column for each row of `coefficients`."""
    scores = Design(features.matrix).project(coefficients, intercepts)
    if not is_finite(scores):
        raise unusable(features)
    return scores
