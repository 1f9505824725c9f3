"""The scoring kernels, on tensors. Labels are numbered from zero, and weights are by row."""

from collections.abc import Callable
from typing import Any

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.ir import FLOAT64, INT64, DType
from workbench.tensors import Storage, Tensor

Scores = dict[str, float]

AVERAGES: dict[str, int] = {"macro": lib.WB_AVERAGE_MACRO, "weighted": lib.WB_AVERAGE_WEIGHTED}


def _call(
    function: Callable[..., int], tensors: list[tuple[Tensor | None, DType]], *rest: Any
) -> None:
    packed = [
        given
        if given is None or (given.dtype == dtype and given._storage.layout.is_contiguous)
        else given.astype(dtype)
        for given, dtype in tensors
    ]
    handles = [ffi.NULL if given is None else given._storage.handle for given in packed]
    native.call(function, *handles, *rest)


def _fields(scores: Any) -> Scores:
    return {name: getattr(scores, name) for name, _ in ffi.typeof(scores).item.fields}


def ranking_scores(ratings: Tensor, labels: Tensor, weights: Tensor | None = None) -> Scores:
    """`auc` and `average_precision`, from a column for each class, or one for the second of two."""
    out = ffi.new("wb_ranking_scores *")
    _call(lib.wb_score_ranking, [(ratings, FLOAT64), (labels, INT64), (weights, FLOAT64)], out)
    return _fields(out)


def probability_scores(shares: Tensor, labels: Tensor, weights: Tensor | None = None) -> Scores:
    """`accuracy` and `log_loss`, from columns as for `ranking_scores`."""
    out = ffi.new("wb_probability_scores *")
    _call(lib.wb_score_probabilities, [(shares, FLOAT64), (labels, INT64), (weights, FLOAT64)], out)
    return _fields(out)


def label_scores(
    actual: Tensor, predicted: Tensor, weights: Tensor | None, classes: int, average: int
) -> Scores:
    """`accuracy`, `precision`, `recall` and `f1`. `average` is a class, or one of `AVERAGES`."""
    out = ffi.new("wb_label_scores *")
    tensors = [(actual, INT64), (predicted, INT64), (weights, FLOAT64)]
    _call(lib.wb_score_labels, tensors, classes, average, out)
    return _fields(out)


def confusion(actual: Tensor, predicted: Tensor, weights: Tensor | None, classes: int) -> Tensor:
    """The weight of rows for each actual class, down, and predicted class, across."""
    matrix = Storage.zeros((classes, classes), FLOAT64)
    tensors = [(actual, INT64), (predicted, INT64), (weights, FLOAT64)]
    _call(lib.wb_score_confusion, tensors, matrix.handle)
    return Tensor(matrix)


def value_scores(predicted: Tensor, actual: Tensor, weights: Tensor | None = None) -> Scores:
    """`rmse`, `mae` and `r2`, which is NaN where the actual values are all the same."""
    out = ffi.new("wb_value_scores *")
    guesses = predicted if predicted.shape == actual.shape else predicted.reshape(actual.shape)
    _call(lib.wb_score_values, [(guesses, FLOAT64), (actual, FLOAT64), (weights, FLOAT64)], out)
    return _fields(out)
