"""A target as outcomes to predict, and the standard by which a prediction gives it away."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from workbench.frames import Column, Frame, concat, locate, sequence, take
from workbench.profiling.leaks._fits import Fit
from workbench.profiling.leaks._suspects import as_floats
from workbench.stats._summary import Summary, top_values

FEWEST_ROWS = 30
FEWEST_IN_CLASS = 5
MOST_CLASSES = 20

# The most of a target's variation that a leak leaves unexplained. Strong honest predictors leave
# more: a tumour's size for malignancy, a petal's width for species, distance for time in the air.
_LEFT_OF_TWO_CLASSES = 0.15
_LEFT_OF_MORE_CLASSES = 0.1
_LEFT_OF_QUANTITY = 0.0125

# Chance may give one table in about e to this power a false finding.
_SURPRISE = 7


def _log_ways(rows: float, chosen: float) -> float:
    return math.lgamma(rows + 1) - math.lgamma(chosen + 1) - math.lgamma(rows - chosen + 1)


def is_beyond_chance(rows: float, minority: float, tries: int) -> bool:
    """Whether so many tries are unlikely to have set a minority of the rows apart by luck."""
    is_enough = rows >= FEWEST_ROWS and minority >= FEWEST_IN_CLASS
    return is_enough and _log_ways(rows, minority) >= math.log(tries) + _SURPRISE


@dataclass(frozen=True)
class Goal(ABC):
    """Something to be predicted, on rows that all have it."""

    name: str
    column: Column
    outcomes: list[Column]
    limit: float
    """The share of its variation that a leak leaves, at most."""

    def on(self, rows: Column) -> "Goal":
        """Only some of its rows."""
        column, *outcomes = take([self.column, *self.outcomes], rows)
        return replace(self, column=column, outcomes=outcomes)

    def sample(self, size: int) -> Column:
        """Up to `size` rows, of which any first few are a sample too."""
        rows = Frame({"row": sequence(0, len(self.column))})
        return rows.sample(min(size, len(rows)))["row"]

    @abstractmethod
    def left(self, fit: Fit) -> float:
        """The share of the variation that a fit leaves unexplained."""

    def left_at_most(self, fit: Fit) -> float:
        """The same, allowing for the luck of the rows."""
        return self.left(fit)

    @abstractmethod
    def minority(self, fit: Fit) -> float:
        """How many of a fit's rows are unlike most, up to a half."""

    def is_given_away(self, fit: Fit, tries: int) -> bool:
        """Whether a fit, the best of so many, is too good for an honest predictor or for luck."""
        return self.left_at_most(fit) <= self.limit and is_beyond_chance(
            fit.rows, self.minority(fit), tries
        )


@dataclass(frozen=True)
class ClassGoal(Goal):
    """`column` numbers the classes. Each is an outcome, though one is enough for two."""

    @classmethod
    def of(cls, name: str, labels: Column, kept: Column) -> "ClassGoal":
        """Labels that are not among those `kept` make one more class."""
        codes = locate(labels, kept)
        count = len(kept) + bool(codes.missing)
        codes = codes.fill_missing(len(kept))
        outcomes = [codes == code for code in range(count == 2, count)]
        return cls(
            name, codes, outcomes, _LEFT_OF_TWO_CLASSES if count == 2 else _LEFT_OF_MORE_CLASSES
        )

    @property
    def classes(self) -> int:
        """How many there are."""
        return max(2, len(self.outcomes))

    def sample(self, size: int) -> Column:
        """The classes take turns, so that rare ones are not lost."""
        parts = []
        for code in range(self.classes):
            members = Frame({"row": (self.column == code)._true_rows()})
            count = min(size, len(members))
            parts.append(members.sample(count, seed=code).assign(turn=sequence(0, count)))
        return concat(parts).sort("turn").head(size)["row"]

    def in_rows(self, fit: Fit) -> tuple[float, float]:
        """The error and the variation, in units of one row that is wholly mistaken."""
        outcomes_per_mistake = min(2, len(self.outcomes))
        # Even where classes lie apart, the two rows at each border are half mistaken.
        borders = (self.classes - 1) / 2
        error = max(0.0, float(fit.errors.sum()) / outcomes_per_mistake - borders)
        return round(error, 9), float(fit.variations.sum()) / outcomes_per_mistake

    def left(self, fit: Fit) -> float:
        """Of the Brier score of the classes' shares."""
        error, variation = self.in_rows(fit)
        return error / variation if variation > FEWEST_IN_CLASS / 2 else 1.0

    def left_at_most(self, fit: Fit) -> float:
        """Mistakes are counts, so two standard errors are twice their square root."""
        error, variation = self.in_rows(fit)
        return (error + 2 * math.sqrt(error)) / variation if variation else 1.0

    def minority(self, fit: Fit) -> float:
        """Two classes of m and n - m rows have a variation of m (n - m) / n."""
        variation = self.in_rows(fit)[1]
        return round(fit.rows * (1 - math.sqrt(max(0, 1 - 4 * variation / fit.rows))) / 2)


@dataclass(frozen=True)
class QuantityGoal(Goal):
    """The outcomes are its ranks and its values, and to predict either is enough."""

    unusual: float
    """The share of rows that differ from the commonest value, up to a half."""

    @classmethod
    def of(cls, name: str, values: Column, summary: Summary) -> "QuantityGoal":
        """The extreme values are drawn in, or a few rows would make up all the variation."""
        ranks = values.rank() / len(values)
        floats = as_floats(values)
        body = floats.where((ranks >= 0.01) & (ranks <= 0.99) & (abs(floats) < math.inf))
        low, high = body.min(), body.max()
        outcomes = [ranks]
        if low is not None and 0 < high - low < math.inf:
            outcomes.append((floats.clip(low, high) - low) / (high - low))
        unusual = min(0.5, 1 - summary.top_count / summary.count)
        return cls(name, values, outcomes, _LEFT_OF_QUANTITY, unusual)

    def left(self, fit: Fit) -> float:
        """One minus R squared."""
        pairs = zip(fit.errors, fit.variations, strict=True)
        return min((float(error / whole) for error, whole in pairs if whole), default=1.0)

    def minority(self, fit: Fit) -> float:
        """A quantity that is nearly always one value is as easy to hit by luck as a rare class."""
        return self.unusual * fit.rows


def common_classes(labels: Column) -> Column:
    """The labels that get an outcome of their own."""
    common = top_values(labels, MOST_CLASSES)
    codes = locate(labels, common)
    count = sum((codes == code).sum() >= FEWEST_IN_CLASS for code in range(len(common)))
    return take([common], sequence(0, count))[0]
