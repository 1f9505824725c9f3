"""The scalers that move each column along a straight line."""

import math
import numbers
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._wording import quote
from workbench.errors import InvalidValueError
from workbench.preprocessing._numbers import Figures, Numbers, NumberTransformer, training_table
from workbench.preprocessing._transformer import fitting
from workbench.storing import storable

_EPSILON = np.finfo(np.float64).eps


def _interval(name: str, value: Any) -> tuple[float, float]:
    match value:
        case [numbers.Real() as low, numbers.Real() as high] if (
            -math.inf < float(low) < float(high) < math.inf
        ):
            return float(low), float(high)
    raise InvalidValueError(f"{name} must be two finite numbers that increase, not {quote(value)}")


def _divisors(widths: Figures, sizes: Figures) -> Figures:
    """The widths, or 1 where one is no more than the rounding error of values of that size."""
    return np.where(widths <= 4 * _EPSILON * abs(sizes), 1.0, widths)


class _CenteringScaler(NumberTransformer):
    """Subtracts a centre and divides by `scale_`."""

    scale_: Figures | None

    def _center(self) -> Figures | None:
        raise NotImplementedError

    def _line(self) -> tuple[Any, Any]:
        center = self._center()
        return 0 if center is None else center, 1 if self.scale_ is None else self.scale_

    def transform(self, X: Any) -> NDArray[Any]:
        """Scale new rows. Columns are found by name, or by position in an array."""
        table = self._numbers(X)
        center, scale = self._line()
        return table.rescale(minus=center, over=scale)

    def inverse_transform(self, X: Any) -> NDArray[Any]:
        """Bring scaled rows back to their own units."""
        table = self._numbers(X)
        center, scale = self._line()
        return table.rescale(times=scale, plus=center)


@storable("preprocessing.StandardScaler")
class StandardScaler(_CenteringScaler):
    """Give each column a mean of 0 and a standard deviation of 1.

    Missing values are passed over and stay missing. A constant column is only centred.

    Parameters
    ----------
    with_mean, with_std : bool
        Whether to subtract the mean, and whether to divide by the deviation.

    Attributes
    ----------
    mean_, var_ : array
        The variance divides by n.
    scale_ : array or None
    n_samples_seen_ : array
        Each column's number of values, or their total weight.

    Examples
    --------
    >>> wb.preprocessing.StandardScaler().fit_transform({"x": [1, 3, None]}).ravel()
    array([-1.,  1., nan])
    >>> wb.preprocessing.StandardScaler().fit({"x": [1, 3]}).partial_fit({"x": [8]}).mean_
    array([4.])
    """

    def __init__(self, *, with_mean: bool = True, with_std: bool = True) -> None:
        self.with_mean = with_mean
        self.with_std = with_std

    @fitting
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "StandardScaler":
        """Learn each column's mean and deviation."""
        table = Numbers(*training_table(X))
        spread = table.spread(sample_weight)
        if sample_weight is not None and not spread.weight.any():
            raise InvalidValueError("sample_weight is zero on every row that has a value")
        self._keep(spread.weight, spread.mean, spread.std)
        self._note_inputs(X, table.names)
        return self

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "StandardScaler":
        """Learn from more rows, as if they had been fitted together with the earlier ones."""
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, sample_weight)
        new = self._numbers(X).spread(sample_weight)
        weight = self.n_samples_seen_ + new.weight
        with np.errstate(invalid="ignore"):
            share = new.weight / weight
        distance = new.mean - self.mean_
        within = np.hypot(self._std * np.sqrt(1 - share), new.std * np.sqrt(share))
        std = np.hypot(within, distance * np.sqrt(share * (1 - share)))
        alone = [new.weight == 0, self.n_samples_seen_ == 0]
        mean = np.select(alone, [self.mean_, new.mean], self.mean_ + distance * share)
        self._keep(weight, mean, np.select(alone, [self._std, new.std], std))
        return self

    def _keep(self, weight: Figures, mean: Figures, std: Figures) -> None:
        self.n_samples_seen_, self.mean_, self._std = weight, mean, std
        with np.errstate(over="ignore"):
            self.var_ = std**2
        self.scale_ = _divisors(std, mean) if self.with_std else None

    def _center(self) -> Figures | None:
        return self.mean_ if self.with_mean else None


@storable("preprocessing.RobustScaler")
class RobustScaler(_CenteringScaler):
    """Subtract each column's median and divide by its interquartile range, which outliers spare.

    Missing values are passed over and stay missing. Where the range is zero, the scale is 1.

    Parameters
    ----------
    with_centering, with_scaling : bool
    quantile_range : (float, float)
        The percentiles whose distance is the scale.
    unit_variance : bool
        Adjust the scale so that a normal column comes out with a deviation of 1.

    Attributes
    ----------
    center_, scale_ : array or None

    Examples
    --------
    >>> wb.preprocessing.RobustScaler().fit_transform({"x": [1, 2, 3, 4, 99]}).ravel()
    array([-1. , -0.5,  0. ,  0.5, 48. ])
    >>> scaler = wb.preprocessing.RobustScaler().fit({"x": [1, 2, 3, 4, 99]})
    >>> scaler.transform({"x": [5]}).ravel(), scaler.inverse_transform([[0.0]]).ravel()
    (array([1.]), array([3.]))
    """

    def __init__(
        self,
        *,
        with_centering: bool = True,
        with_scaling: bool = True,
        quantile_range: tuple[float, float] = (25.0, 75.0),
        unit_variance: bool = False,
    ) -> None:
        self.with_centering = with_centering
        self.with_scaling = with_scaling
        self.quantile_range = quantile_range
        self.unit_variance = unit_variance

    @fitting
    def fit(self, X: Any, y: Any = None) -> "RobustScaler":
        """Learn each column's exact quantiles."""
        low, high = (end / 100 for end in _interval("quantile_range", self.quantile_range))
        if low < 0 or high > 1 or (self.unit_variance and (low == 0 or high == 1)):
            rule = "strictly between 0 and" if self.unit_variance else "from 0 to"
            raise InvalidValueError(
                f"quantile_range must lie {rule} 100, not {self.quantile_range}"
            )
        table = Numbers(*training_table(X))
        below, median, above = table.quantiles([low, 0.5, high])
        scale = _divisors(above - below, median)
        if self.unit_variance:
            scale /= NormalDist().inv_cdf(high) - NormalDist().inv_cdf(low)
        self.center_ = median.copy() if self.with_centering else None
        self.scale_ = scale if self.with_scaling else None
        self._note_inputs(X, table.names)
        return self

    def _center(self) -> Figures | None:
        return self.center_


@storable("preprocessing.MinMaxScaler")
class MinMaxScaler(NumberTransformer):
    """Stretch each column so that its least and greatest training values are the ends of a range.

    Missing values are passed over and stay missing. A constant column goes to the lower end.

    Parameters
    ----------
    feature_range : (float, float)
    clip : bool
        Keep new values within the range too.

    Attributes
    ----------
    data_min_, data_max_, data_range_ : array
    scale_, min_ : array
        A value becomes ``value * scale_ + min_``.

    Examples
    --------
    >>> scaler = wb.preprocessing.MinMaxScaler().fit({"x": [10, 30]})
    >>> scaler.transform({"x": [15, 40]}).ravel()
    array([0.25, 1.5 ])
    >>> scaler.partial_fit({"x": [50]}).inverse_transform([[0.5]]).ravel()
    array([30.])
    """

    def __init__(self, feature_range: tuple[float, float] = (0, 1), *, clip: bool = False) -> None:
        self.feature_range = feature_range
        self.clip = clip

    @fitting
    def fit(self, X: Any, y: Any = None) -> "MinMaxScaler":
        """Learn each column's range."""
        self._ends = _interval("feature_range", self.feature_range)
        table = Numbers(*training_table(X))
        spread = table.spread()
        self._keep(spread.min, spread.max)
        self._note_inputs(X, table.names)
        return self

    def partial_fit(self, X: Any, y: Any = None) -> "MinMaxScaler":
        """Widen the ranges to take in more rows."""
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y)
        new = self._numbers(X).spread()
        self._keep(np.fmin(self.data_min_, new.min), np.fmax(self.data_max_, new.max))
        return self

    def _keep(self, least: Figures, greatest: Figures) -> None:
        low, high = self._ends
        self.data_min_, self.data_max_ = least, greatest
        with np.errstate(over="ignore"):
            self.data_range_ = greatest - least
            # A range that overflows is halved, and so is the one that it is stretched to.
            parts = np.where(np.isinf(self.data_range_), 2, 1)
            self._widths = _divisors(greatest / parts - least / parts, least), (high - low) / parts
            self.scale_ = self._widths[1] / self._widths[0]
            self.min_ = low - least * self.scale_

    def transform(self, X: Any) -> NDArray[Any]:
        """Scale new rows. Columns are found by name, or by position in an array."""
        table = self._numbers(X)
        old, new = self._widths
        within = self._ends if self.clip else (-math.inf, math.inf)
        return table.rescale(
            minus=self.data_min_, over=old, times=new, plus=self._ends[0], within=within
        )

    def inverse_transform(self, X: Any) -> NDArray[Any]:
        """Bring scaled rows back to their own units."""
        table = self._numbers(X)
        old, new = self._widths
        return table.rescale(minus=self._ends[0], over=new, times=old, plus=self.data_min_)
