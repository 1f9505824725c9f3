"""Scores of predicted quantities."""

from typing import Any

from workbench.errors import InvalidValueError
from workbench.metrics._inputs import as_numbers, matched_weights
from workbench.metrics._kernels import Scores, value_scores


def _scores(actual: Any, predicted: Any, weights: Any) -> Scores:
    truths, guesses = as_numbers("actual", actual), as_numbers("predicted", predicted)
    weights = matched_weights(weights, truths, "predicted", guesses)
    if truths.shape != guesses.shape:
        raise InvalidValueError(f"actual has shape {truths.shape}, but predicted {guesses.shape}")
    return value_scores(guesses, truths, weights)


def rmse(actual: Any, predicted: Any, *, weights: Any = None) -> float:
    """The root of the mean squared error, which is over all columns if there are several.

    Examples
    --------
    >>> wb.metrics.rmse([1, 2, 3, 4], [1, 2, 3, 8])
    2.0
    """
    return _scores(actual, predicted, weights)["rmse"]


def mae(actual: Any, predicted: Any, *, weights: Any = None) -> float:
    """The mean absolute error.

    Examples
    --------
    >>> wb.metrics.mae([1, 2], [1, 6], weights=[3, 1])
    1.0
    """
    return _scores(actual, predicted, weights)["mae"]


def r2(actual: Any, predicted: Any, *, weights: Any = None) -> float:
    """The share of the variance explained, or the mean of each column's. NaN if there is none.

    Examples
    --------
    >>> wb.metrics.r2([1, 2, 3], [1, 2, 4])
    0.5
    """
    return _scores(actual, predicted, weights)["r2"]
