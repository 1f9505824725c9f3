"""How far held-out scores could be from those on all the data that they stand for."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.frames import Column, Frame, as_column, factorize, sequence, take
from workbench.frames._kernels import value_at
from workbench.frames._reducing import reduce
from workbench.storing import storable
from workbench.tensors import Tensor

LEVEL = 0.95
FEWEST_CLUSTERS = 5

_RESAMPLES = 1000
_TAIL = (1 - LEVEL) / 2

# More units than this are pooled at random. Pools of independent units are independent too, so the
# spread is the same, and the draws stay in the processor's cache.
_MOST_UNITS = 1024

_RANGES = {"auc": (0, 1), "accuracy": (0, 1), "r2": (-math.inf, 1)}


@storable("evaluation.Interval")
class Interval(NamedTuple):
    """A 95% interval. Its ends are NaN where the score is undefined.

    Examples
    --------
    >>> low, high = wb.train(wb.datasets.penguins(), "sex", model="linear").intervals["auc"]
    >>> 0.8 < low < high <= 1
    True
    """

    low: float
    high: float


def _spanning(*values: float) -> Interval:
    defined = [value for value in values if not math.isnan(value)] or [math.nan]
    return Interval(min(defined), max(defined))


def resample(
    outputs: Tensor, actual: Tensor, units: Column, count: int, seed: int
) -> dict[str, Column]:
    """Each score in each resample of the `count` units."""
    if len(outputs.shape) == 2:
        kernel, names = lib.wb_bootstrap_classes, ("auc", "accuracy", "log_loss")
    else:
        kernel, names = lib.wb_bootstrap_values, ("rmse", "mae", "r2")
        actual = actual.astype("float64")
    scores = np.empty((len(names), _RESAMPLES))
    bootstrap = ffi.new("wb_bootstrap *", (units._handle, count, _RESAMPLES, seed))
    handles = (outputs._storage.handle, actual._storage.handle)
    native.call(kernel, bootstrap, *handles, native.pointer(scores))
    return {name: as_column(row) for name, row in zip(names, scores, strict=True)}


def _percentiles(outputs: Tensor, actual: Tensor, units: Column, seed: int) -> dict[str, Interval]:
    """The expanded percentile interval, which widens as Student's t does when units are few."""
    distinct, codes = factorize(units)
    count = min(len(distinct), _MOST_UNITS)
    if count < len(distinct):
        pools = Frame({"pool": sequence(0, len(distinct)) % count}).shuffle(seed=seed)
        (codes,) = take([pools["pool"]], codes)
    tail = float(special.ndtr(math.sqrt(count / (count - 1)) * special.stdtrit(count - 1, _TAIL)))

    def quantile(scores: Column, share: float) -> float:
        value = value_at(reduce("quantile", scores._operand, share=share), 0)
        return math.nan if value is None else float(value)

    return {
        name: Interval(quantile(scores, tail), quantile(scores, 1 - tail))
        for name, scores in resample(outputs, actual, codes, count, seed).items()
    }


def _score_bounds(share: float, variance: Callable[[float], float]) -> Interval:
    """The true shares from which `share` is no surprise, given the variance at each."""
    critical = special.ndtri(_TAIL) ** 2

    def excess(true: float) -> float:
        return float((share - true) ** 2 - critical * variance(true))

    inner = min(max(share, 1e-12), 1 - 1e-12)
    low, high = (end if share == end else optimize.brentq(excess, end, inner) for end in (0, 1))
    return Interval(float(low), float(high))


def _share_bounds(scores: Mapping[str, float], labels: Tensor) -> dict[str, Interval]:
    """Wilson's bounds for accuracy, and their like for AUC with Hanley and McNeil's variance.

    No resample holds a mistake that the rows lack, so a bootstrap alone is sure of a perfect score.
    """
    rows = len(labels)
    counts = Frame({"label": labels.numpy()}).value_counts("label")["count"]
    others = rows - counts.max()

    def auc_variance(area: float) -> float:
        spread = 1 + (rows / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return float(area * (1 - area) * spread / (others * (rows - others)))

    variances = {"accuracy": lambda share: share * (1 - share) / rows, "auc": auc_variance}
    return {
        name: _score_bounds(scores[name], variance)
        for name, variance in variances.items()
        if not math.isnan(scores.get(name, math.nan))
    }


def intervals(
    scores: Mapping[str, float], outputs: Tensor, actual: Tensor, clusters: Column | None, seed: int
) -> dict[str, Interval]:
    """An interval around each of the `scores` of probabilities or values.

    Rows that share one of the `clusters` are resampled together. With under `FEWEST_CLUSTERS` of
    those, the interval also spans the one for independent rows.
    """
    rows = len(actual)
    if rows < 2:
        return dict.fromkeys(scores, _spanning())
    count = 0 if clusters is None else len(factorize(clusters)[0])
    found = []
    if clusters is not None and count > 1:
        found.append(_percentiles(outputs, actual, clusters, seed))
    if count < FEWEST_CLUSTERS:
        found.append(_percentiles(outputs, actual, sequence(0, rows), seed))
    if "accuracy" in scores:
        found.append(_share_bounds(scores, actual))
    return {
        name: _spanning()
        if math.isnan(score)
        else _spanning(score, *(end for each in found for end in each.get(name, ())))
        for name, score in scores.items()
    }


def mean_interval(name: str, scores: Sequence[float], overlap: float, actual: Tensor) -> Interval:
    """An interval around the mean of the folds' `scores`, which `actual` rows were held out for.

    Folds share training rows, so their scores agree more than independent ones would. Nadeau and
    Bengio's correction allows for that by `overlap`, the ratio of held-out to training rows.
    """
    count, column = len(scores), as_column(list(scores))
    if count < 2:
        return _spanning()
    mean = column.mean()
    reach = -special.stdtrit(count - 1, _TAIL) * column.std() * math.sqrt(1 / count + overlap)
    least, most = _RANGES.get(name, (0, math.inf))
    ends = [float(max(least, mean - reach)), float(min(most, mean + reach))]
    if name in ("auc", "accuracy"):
        ends += _share_bounds({name: mean}, actual).get(name, ())
    return _spanning(*ends)
