"""Curves of one class against the rest: ROC, precision-recall and calibration."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from workbench import metrics
from workbench._wording import quote
from workbench.diagnostics._bins import bin_floats, quantiles, wilson
from workbench.diagnostics._result import Diagnostic
from workbench.diagnostics._scored import Scored
from workbench.errors import InvalidValueError
from workbench.frames import Column, Frame, concat

_Measure = Callable[[Column, Column], tuple[Frame, float]]


def _by_class(
    scored: Scored, label: Any, purpose: str, measure: _Measure
) -> tuple[pd.DataFrame, "pd.Series[float]", "pd.Series[float]"]:
    """The tables, scores and shares of the classes that have rows both in and out of them."""
    classes = scored.classes(purpose)
    tables, scores, shares = [], {}, {}
    for position in scored.chosen(label, purpose):
        is_member, name = scored.codes == position, classes[position]
        if 0 < (share := is_member.mean()) < 1:
            table, scores[name] = measure(is_member, scored.outputs[position])
            tables.append(table.to_pandas())
            tables[-1].insert(0, "class", name)
            shares[name] = share
    if not tables:
        raise InvalidValueError(
            f"{purpose} needs rows both in and out of a class of {quote(scored.name)}, "
            f"which the {scored.description} do not have"
        )
    return pd.concat(tables, ignore_index=True), pd.Series(scores), pd.Series(shares)


def _summary(scored: Scored, name: str, scores: "pd.Series[float]") -> str:
    if len(scores) > 1:
        return (
            f"mean {name} {scores.mean():.3f} over {len(scores)} classes, on {scored.description}"
        )
    positive = scored.event(scores.index[0])
    return f"{name} {scores.iloc[0]:.3f} for {positive}, on {scored.description}"


def _sweep(is_member: Column, ratings: Column) -> tuple[Column, Column, Column]:
    """Each distinct rating from the highest, and the members and the others that reach it."""
    groups = Frame({"rating": ratings, "is_member": is_member}).group_by("rating")
    counts = groups.agg(members=("is_member", "sum"), rows=("is_member", "size"))[::-1]
    members = counts["members"].cumulative()
    return counts["rating"], members, counts["rows"].cumulative() - members


def _roc(is_member: Column, ratings: Column) -> tuple[Frame, float]:
    thresholds, members, others = _sweep(is_member, ratings)
    points = {
        "threshold": thresholds,
        "false_positive_rate": others / others.max(),
        "true_positive_rate": members / members.max(),
    }
    origin = dict(zip(points, ([math.inf], [0.0], [0.0]), strict=True))
    return concat([origin, points]), metrics.auc(is_member, ratings)


def _precision_recall(is_member: Column, ratings: Column) -> tuple[Frame, float]:
    thresholds, members, others = _sweep(is_member, ratings)
    points = {
        "threshold": thresholds,
        "recall": members / members.max(),
        "precision": members / (members + others),
    }
    return Frame(points), metrics.average_precision(is_member, ratings)


class ClassCurves(Diagnostic):
    """A curve for each class against the rest.

    Attributes
    ----------
    scores : pandas.Series
        Each class's own score.
    shares : pandas.Series
        Each class's share of the rows.
    """

    def __init__(
        self, scored: Scored, label: Any, title: str, score: str, measure: _Measure
    ) -> None:
        table, self.scores, self.shares = _by_class(scored, label, "this curve", measure)
        super().__init__(table, title, _summary(scored, score, self.scores))


class Roc(ClassCurves):
    """See `Diagnosis.roc`.

    Examples
    --------
    >>> roc = wb.train(wb.datasets.penguins(), "sex", model="linear").diagnose().roc()
    >>> round(roc.auc, 2), roc.table.columns.tolist()
    (0.97, ['class', 'threshold', 'false_positive_rate', 'true_positive_rate'])
    """

    def __init__(self, scored: Scored, label: Any) -> None:
        super().__init__(scored, label, "ROC curve", "AUC", _roc)

    @property
    def auc(self) -> float:
        """The area under the curve, or the mean of the classes' areas."""
        return float(self.scores.mean())


class PrecisionRecall(ClassCurves):
    """See `Diagnosis.precision_recall`.

    Examples
    --------
    >>> run = wb.train(wb.datasets.penguins(), "sex", model="linear")
    >>> round(run.diagnose().precision_recall().average_precision, 2)
    0.97
    """

    def __init__(self, scored: Scored, label: Any) -> None:
        super().__init__(
            scored, label, "Precision and recall", "average precision", _precision_recall
        )

    @property
    def average_precision(self) -> float:
        """That of the class, or the mean of the classes'."""
        return float(self.scores.mean())


class Calibration(ClassCurves):
    """See `Diagnosis.calibration`.

    Examples
    --------
    >>> run = wb.train(wb.datasets.penguins(), "sex", model="linear")
    >>> round(run.diagnose().calibration(bins=4).error, 2)
    0.04
    """

    def __init__(self, scored: Scored, label: Any, bins: int, strategy: str) -> None:
        def measure(is_member: Column, shares: Column) -> tuple[Frame, float]:
            edges = np.linspace(0, 1, bins + 1)[1:-1].tolist()
            edges = quantiles(shares, edges) if strategy == "quantile" else edges
            # A bin includes its upper edge, as in scikit-learn.
            places = -bin_floats(-shares, [-edge for edge in reversed(edges)])
            groups = Frame({"bin": places, "share": shares, "is_member": is_member}).group_by("bin")
            table = groups.agg(
                predicted=("share", "mean"), observed=("is_member", "mean"), rows=("share", "size")
            ).drop("bin")
            low, high = wilson(table["observed"], table["rows"])
            gaps = abs(table["observed"] - table["predicted"]) * table["rows"]
            return table.assign(low=low, high=high), gaps.sum() / len(shares)

        scored.require_probabilities("calibration")
        super().__init__(scored, label, "Calibration", "error", measure)

    @property
    def error(self) -> float:
        """The expected calibration error: the mean over rows of their bin's gap, in size."""
        return float(self.scores.mean())
