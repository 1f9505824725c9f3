"""From raw columns to a network's input matrix, with everything learned from training rows only."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from workbench._wording import listing
from workbench.errors import InvalidValueError
from workbench.frames import Column, Feature, Frame, factorize, locate, pack
from workbench.preprocessing._fitted_columns import conform
from workbench.preprocessing._target_means import EMPIRICAL_BAYES, Folds, TargetMeans
from workbench.stats._describe import Summary, summarize
from workbench.tensors import Tensor

MOST_ONE_HOT_LEVELS = 20

# Values are clipped this many times the width of their middle 98% beyond it, so that a few wild
# entries cannot flatten all the others.
_REACH = 3


class Treatment(Protocol):
    """How one column becomes features."""

    def features(self, column: Column) -> list[Feature]:
        """The features of new rows."""


@dataclass(frozen=True)
class Scaling:
    """Gaps become the median, and values are standardised."""

    fill: float
    center: float
    scale: float
    flag_gaps: bool
    low: float
    high: float

    @classmethod
    def fit(cls, column: Column, summary: Summary) -> "Scaling":
        """A column with gaps also gets a flag for them, since a gap can be informative."""
        if summary.count == summary.infinite:
            return cls(0.0, 0.0, 1.0, summary.missing > 0, -1.0, 1.0)
        inner = (
            (summary.q01, summary.q99) if summary.q01 < summary.q99 else (summary.min, summary.max)
        )
        reach = _REACH * (inner[1] - inner[0] or max(1.0, abs(summary.max)))
        low = max(inner[0] - reach, -sys.float_info.max)
        high = min(inner[1] + reach, sys.float_info.max)
        if summary.min < low or summary.max > high:
            (summary,) = summarize([(Column._wrap(column._handle) * 1.0).clip(low, high)])
        scale = summary.std if 0 < summary.std < math.inf else max(1.0, abs(summary.max))
        return cls(summary.median, summary.mean, scale, summary.missing > 0, low, high)

    def features(self, column: Column) -> list[Feature]:
        """The value, and perhaps the flag."""
        value = Feature(column, self.fill, self.low, self.high, self.center, self.scale)
        return [value, Feature(column.is_missing())] if self.flag_gaps else [value]


@dataclass(frozen=True)
class OneHot:
    """A flag for each category. Missing and unseen values set none."""

    categories: Column

    def features(self, column: Column) -> list[Feature]:
        """The flags."""
        codes = locate(column, self.categories)
        return [Feature(codes == code, fill=0.0) for code in range(len(self.categories))]


@dataclass(frozen=True)
class TargetEncoding:
    """The category's mean outcomes, each standardised."""

    means: TargetMeans
    scalings: list[Scaling]

    def features(self, column: Column) -> list[Feature]:
        """New rows are encoded from all of the training rows."""
        return self.scaled(self.means.apply(column))

    def scaled(self, encoded: Sequence[Column]) -> list[Feature]:
        """The features of values that are already encoded."""
        pairs = zip(self.scalings, encoded, strict=True)
        return [feature for scaling, values in pairs for feature in scaling.features(values)]


def _fit_target_encoding(
    column: Column, outcomes: Sequence[Column], spreads: Sequence[Summary], folds: Folds
) -> tuple[TargetEncoding, list[Feature]]:
    means, encoded = TargetMeans.fit(column, outcomes, EMPIRICAL_BAYES, folds)
    # An identifier's encodings barely vary, and scaling them by their own spread would blow the
    # differences between folds up into a feature.
    scalings = [
        replace(Scaling.fit(values, own), scale=max(own.std, outcome.std / 10) or 1.0)
        for values, own, outcome in zip(encoded, summarize(encoded), spreads, strict=True)
    ]
    treatment = TargetEncoding(means, scalings)
    return treatment, treatment.scaled(encoded)


_SENTENCES = {
    Scaling: "Standardised: {}.",
    OneHot: "One-hot encoded: {}.",
    TargetEncoding: "Target encoded, out of fold: {}.",
}


class TableEncoder:
    """Picks a treatment for each column, by its type and its number of distinct values."""

    def fit_transform(self, frame: Frame, outcomes: Sequence[Column], folds: Folds) -> Tensor:
        """Learn from the training rows, and give their matrix."""
        self._treatments: dict[str, Treatment] = {}
        self._constant = []
        features = []
        spreads = summarize(outcomes)
        for name, summary in zip(frame, summarize([frame[name] for name in frame]), strict=True):
            column = frame[name]
            treatment: Treatment
            if summary.distinct + (summary.missing > 0) < 2:
                self._constant.append(name)
                continue
            if column.type == "text" and summary.distinct > MOST_ONE_HOT_LEVELS:
                treatment, made = _fit_target_encoding(column, outcomes, spreads, folds)
            else:
                is_text = column.type == "text"
                treatment = (
                    OneHot(factorize(column)[0]) if is_text else Scaling.fit(column, summary)
                )
                made = treatment.features(column)
            self._treatments[name] = treatment
            features += made
        if not features:
            raise InvalidValueError(
                f"there is nothing to learn from: {listing(frame)} never "
                f"{'varies' if frame.shape[1] == 1 else 'vary'} in the training rows"
            )
        self._types = {name: frame[name]._type for name in self._treatments}
        return pack(features, len(frame))

    def transform(self, frame: Frame) -> Tensor:
        """The matrix of new rows, whose columns are found by name."""
        columns = conform(frame, self._types)
        made = (treatment.features(columns[name]) for name, treatment in self._treatments.items())
        return pack([feature for features in made for feature in features], len(frame))

    @property
    def columns(self) -> list[str]:
        """The columns that `transform` needs."""
        return list(self._treatments)

    def explain(self) -> list[str]:
        """Sentences on what was done with each column."""
        treatments = self._treatments.items()
        groups = {
            sentence: [name for name, treatment in treatments if isinstance(treatment, kind)]
            for kind, sentence in _SENTENCES.items()
        }
        groups["Gaps filled with the median, and flagged: {}."] = [
            name for name, t in treatments if isinstance(t, Scaling) and t.flag_gaps
        ]
        groups["Left out for being constant: {}."] = self._constant
        return [text.format(listing(names, most=12)) for text, names in groups.items() if names]
