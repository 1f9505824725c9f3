"""Least squares, with and without a penalty."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from workbench._arguments import real_number
from workbench.models._design import Design, is_finite, unusable
from workbench.models._learned import require_shapes
from workbench.models._linear.least_squares import LeastSquares
from workbench.models._linear.model import LinearModel
from workbench.models._rows import Features, Rows
from workbench.models._targets import Regressor
from workbench.storing import storable
from workbench.tensors import Tensor


class _LeastSquaresModel(Regressor, LinearModel):
    def _penalty(self) -> float:
        return 0.0

    def _fit(self, rows: Rows) -> None:
        alpha, rows = self._penalty(), rows.with_weight()
        assert rows.targets is not None
        targets = rows.targets.reshape(len(rows), -1)
        center, variance, weight = self._survey(rows)
        level = self._survey(Rows(Features(targets.numpy()), weights=rows.weights)).mean
        roots = None if rows.weights is None else rows.weights.sqrt()
        coefficients = LeastSquares(
            Design(rows.features.matrix, center, roots),
            Design(targets, level, roots).dense(),
            alpha,
            magnitudes=((variance + center * center) * weight).sqrt(),
            is_centered=self.fit_intercept,
        ).solve()
        intercepts = level - coefficients @ center
        if not is_finite(intercepts):
            raise unusable(rows.features)
        self.coef_, self.intercept_ = coefficients.numpy().copy(), intercepts.numpy().copy()
        if rows.targets.ndim == 1:
            self.coef_, self.intercept_ = self.coef_[0], self.intercept_[0]

    def _values(self, features: Features) -> Tensor:
        return self._scores(features).reshape(len(features), *np.shape(self.coef_)[:-1])

    def _after_load(self) -> None:
        if self.__sklearn_is_fitted__():
            outputs = np.shape(self.intercept_)[:1]
            require_shapes(self, coef_=(*outputs, self.n_features_in_), intercept_=outputs)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


@storable("models.LinearRegression")
@dataclass(eq=False, repr=False)
class LinearRegression(_LeastSquaresModel):
    """Ordinary least squares, for one target or a table of them.

    It is as accurate as a QR decomposition, whatever the columns' units. If some columns are
    combinations of others, the coefficients are the smallest that fit.

    Parameters
    ----------
    fit_intercept : bool

    Attributes
    ----------
    coef_ : array
        One for each column, or a row of them for each target in a table.
    intercept_ : float or array

    Examples
    --------
    >>> model = wb.models.LinearRegression().fit({"x": [0, 1, 2]}, [1, 3, 5])
    >>> model.coef_.round(9), float(model.intercept_.round(9))
    (array([2.]), 1.0)
    """

    _: KW_ONLY
    fit_intercept: bool = True


@storable("models.Ridge")
@dataclass(eq=False, repr=False)
class Ridge(_LeastSquaresModel):
    """Least squares with a penalty. It has the attributes of `LinearRegression`.

    Parameters
    ----------
    alpha : float
        This times the sum of the squared coefficients is added to the sum of squared errors. The
        intercept is free. Scale the columns first, so that the penalty treats them alike.
    fit_intercept : bool

    Examples
    --------
    >>> wb.models.Ridge(alpha=2).fit({"x": [0, 1, 2]}, [1, 3, 5]).coef_.round(9)
    array([1.])
    """

    alpha: float = 1.0
    _: KW_ONLY
    fit_intercept: bool = True

    def _penalty(self) -> float:
        return real_number("alpha", self.alpha)
