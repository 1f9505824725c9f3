"""The ways in which a `TableEncoder` turns one column into features."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from workbench.frames import Column, Feature
from workbench.frames._types import TICKS_PER_SECOND
from workbench.preprocessing._calendar import in_seconds, part_columns, part_names
from workbench.preprocessing._category_treatments import Shares, tally
from workbench.preprocessing._outcomes import Outcomes
from workbench.preprocessing._target_means import EMPIRICAL_BAYES, Folds, TargetMeans
from workbench.stats._summary import Summary, summarize
from workbench.storing import storable

# Values are clipped this many times the width of their middle 98% beyond it, so that a few wild
# entries cannot flatten all the others.
REACH = 3

_DAY = 86_400

# The seconds that training must span for a part to have come round. Before that, it says nothing
# that the timestamp does not, and later rows would bring values that the model has never met.
_CYCLES = {"month": 360 * _DAY, "day": 56 * _DAY, "weekday": 7 * _DAY, "hour": _DAY, "minute": 3600}
_SMOOTH_CYCLES = ("month", "weekday", "hour")


class Treatment(Protocol):
    """How one column becomes features."""

    def features(self, column: Column) -> list[Feature]:
        """The features of new rows."""

    def names(self, label: str) -> list[str]:
        """A name for each feature, if the column is known as `label`."""


@storable("preprocessing.Kept")
@dataclass(frozen=True)
class Kept:
    """The column as it is, gaps and all. Times become seconds."""

    def features(self, column: Column) -> list[Feature]:
        """The column."""
        return [Feature(in_seconds(column) if column._type.is_temporal else column)]

    def names(self, label: str) -> list[str]:
        """A name for each feature."""
        return [label]


@storable("preprocessing.Scaling")
@dataclass(frozen=True)
class Scaling:
    """Gaps become the median, and values are standardised.

    A column that had gaps also gets a flag for them, since a gap can be informative. Where there
    are no bounds to clip it to, an infinite value counts as a gap.
    """

    fill: float
    center: float
    scale: float
    flag_gaps: bool
    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def fit(cls, column: Column, summary: Summary, *, clip: bool) -> "Scaling":
        """`summary` is that of the column."""
        flag_gaps = summary.missing + (0 if clip else summary.infinite) > 0
        if summary.count == summary.infinite:
            return cls(0.0, 0.0, 1.0, flag_gaps, *((-1.0, 1.0) if clip else ()))
        low, high = _bounds(summary) if clip else (-math.inf, math.inf)
        if summary.min < low or summary.max > high:
            (summary,) = summarize([(Column._wrap(column._handle) * 1.0).clip(low, high)])
        scale = summary.std if 0 < summary.std < math.inf else max(1.0, abs(summary.max))
        return cls(summary.median, summary.mean, scale, flag_gaps, low, high)

    def features(self, column: Column) -> list[Feature]:
        """The value, and perhaps the flag."""
        if self.high == math.inf and column.type == "float":
            column = column.where((column > self.low) & (column < self.high))
        value = Feature(column, self.fill, self.low, self.high, self.center, self.scale)
        return [value, Feature(column.is_missing())] if self.flag_gaps else [value]

    def names(self, label: str) -> list[str]:
        """A name for each feature."""
        return [label, f"{label}_missing"] if self.flag_gaps else [label]


def _bounds(summary: Summary) -> tuple[float, float]:
    inner = (summary.q01, summary.q99) if summary.q01 < summary.q99 else (summary.min, summary.max)
    reach = REACH * (inner[1] - inner[0] or max(1.0, abs(summary.max)))
    return max(inner[0] - reach, -sys.float_info.max), min(inner[1] + reach, sys.float_info.max)


@storable("preprocessing.Dates")
@dataclass(frozen=True)
class Dates:
    """The timestamp, and the parts that recur: as they are, or with a `scaling` on circles."""

    parts: list[str]
    scaling: Scaling | None

    @classmethod
    def fit(cls, column: Column, summary: Summary, *, scaled: bool, clip: bool) -> "Dates":
        """Keeps the parts that vary, and that the training rows see come round."""
        span = (summary.highest - summary.lowest) / TICKS_PER_SECOND[column._type.unit]
        parts = [part for part in (_SMOOTH_CYCLES if scaled else _CYCLES) if span >= _CYCLES[part]]
        pairs = zip(parts, part_columns(column, parts, cyclical=False), strict=True)
        varying = [part for part, values in pairs if values.min() < values.max()]
        return cls(varying, Scaling.fit(column, summary, clip=clip) if scaled else None)

    def features(self, column: Column) -> list[Feature]:
        """A missing time lies at the centre of each circle."""
        parts = part_columns(column, self.parts, cyclical=self.scaling is not None)
        made = [Feature(part, fill=0.0) if self.scaling else Feature(part) for part in parts]
        return (self.scaling or Kept()).features(column) + made

    def names(self, label: str) -> list[str]:
        """A name for each feature."""
        parts = part_names(label, self.parts, cyclical=self.scaling is not None)
        return (self.scaling or Kept()).names(f"{label}_timestamp") + parts


@storable("preprocessing.Frequency")
@dataclass(frozen=True)
class Frequency:
    """The category's share of the training rows, standardised."""

    shares: Shares
    scaling: Scaling

    @classmethod
    def fit(cls, column: Column) -> "Frequency":
        """Count the categories."""
        shares = Shares.fit(column.missing, tally(column), len(column))
        encoded = shares.apply(column)
        return cls(shares, Scaling.fit(encoded, summarize([encoded])[0], clip=True))

    def features(self, column: Column) -> list[Feature]:
        """The share."""
        return self.scaling.features(self.shares.apply(column))

    def names(self, label: str) -> list[str]:
        """A name for each feature."""
        return [label]


@storable("preprocessing.TargetEncoding")
@dataclass(frozen=True)
class TargetEncoding:
    """The category's mean outcomes, each standardised. `endings` tell their names apart."""

    means: TargetMeans
    scalings: list[Scaling]
    endings: list[str]

    @classmethod
    def fit(
        cls, column: Column, outcomes: Outcomes, folds: Folds
    ) -> tuple["TargetEncoding", list[Feature]]:
        """The treatment, and the features of the training rows, each from the other folds alone."""
        means, encoded = TargetMeans.fit(column, outcomes.columns, EMPIRICAL_BAYES, folds)
        # Where categories have a row or two each, their encodings barely vary, and scaling them by
        # their own spread would blow the differences between folds up into a feature.
        scalings = [
            replace(Scaling.fit(values, own, clip=True), scale=max(own.std, target.std / 10) or 1.0)
            for values, own, target in zip(
                encoded, summarize(encoded), summarize(outcomes.columns), strict=True
            )
        ]
        treatment = cls(means, scalings, outcomes.endings)
        return treatment, treatment._scaled(encoded)

    def features(self, column: Column) -> list[Feature]:
        """New rows are encoded from all of the training rows."""
        return self._scaled(self.means.apply(column))

    def names(self, label: str) -> list[str]:
        """A name for each feature."""
        return [label + ending for ending in self.endings]

    def _scaled(self, encoded: Sequence[Column]) -> list[Feature]:
        pairs = zip(self.scalings, encoded, strict=True)
        return [feature for scaling, values in pairs for feature in scaling.features(values)]
