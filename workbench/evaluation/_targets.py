"""The two kinds of target: how each is shown to a model, read back from it, and scored."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from workbench._arguments import one_of
from workbench._wording import counted, quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, as_column, as_tensor, factorize, locate, take
from workbench.preprocessing._target_means import outcomes_of
from workbench.stats._describe import Summary, summarize
from workbench.stats._tasks import infer_task
from workbench.tensors import Tensor
from workbench.training import class_baseline, score_classes, score_values, value_baseline

MAX_CLASSES = 1000

Scores = dict[str, float]


@dataclass(frozen=True)
class Classes:
    """A target of labels. Models see their positions in sorted order."""

    labels: Column
    task = "classification"

    def encode(self, actual: Column) -> Tensor:
        """What a model is trained to give."""
        return as_tensor(locate(actual, self.labels))

    def outcomes(self, actual: Column) -> list[Column]:
        """What target encoding averages."""
        return outcomes_of(locate(actual, self.labels), len(self.labels))

    def decode(self, probabilities: Tensor) -> NDArray[Any]:
        """The likeliest label of each row."""
        (labels,) = take([self.labels], as_column(probabilities.argmax(axis=-1).numpy()))
        return labels.to_numpy().copy()

    def score(
        self, probabilities: Tensor, actual: Column, training: Column
    ) -> tuple[Scores, Scores]:
        """The model's scores, and the baseline's."""
        labels = self.encode(actual)
        baseline = class_baseline(self.encode(training), labels, len(self.labels))
        return score_classes(probabilities, labels), baseline

    def details(self, probabilities: Tensor) -> pd.DataFrame:
        """The probability of the later of two classes, or of each of more."""
        names = [f"P({label})" for label in self.labels]
        table = pd.DataFrame(probabilities.numpy(), columns=names)
        return table[names[1:]] if len(names) == 2 else table


@dataclass(frozen=True)
class Quantity:
    """A target of numbers. Models see them standardised by the training rows."""

    center: float
    scale: float
    task = "regression"

    @classmethod
    def fit(cls, training: Column) -> "Quantity":
        """Learn the standardisation."""
        (summary,) = summarize([training])
        return cls(summary.mean, summary.std if 0 < summary.std < math.inf else 1.0)

    def encode(self, actual: Column) -> Tensor:
        """What a model is trained to give."""
        return as_tensor(*self.outcomes(actual))

    def outcomes(self, actual: Column) -> list[Column]:
        """What target encoding averages."""
        return [(actual - self.center) / self.scale]

    def _restore(self, outputs: Tensor) -> Tensor:
        return outputs * self.scale + self.center

    def decode(self, outputs: Tensor) -> NDArray[Any]:
        """Values in the target's own units."""
        return self._restore(outputs).numpy()

    def score(self, outputs: Tensor, actual: Column, training: Column) -> tuple[Scores, Scores]:
        """The model's scores, and the baseline's, in the target's own units."""
        values = as_tensor(actual)
        return score_values(self._restore(outputs), values), value_baseline(
            as_tensor(training), values
        )

    def details(self, outputs: Tensor) -> pd.DataFrame:
        """There is nothing to add to the value."""
        return pd.DataFrame(index=range(len(outputs)))


Target = Classes | Quantity


def _check_classes(name: str, summary: Summary) -> None:
    if summary.distinct > MAX_CLASSES or summary.distinct > max(10, summary.count / 2):
        raise InvalidValueError(
            f"the target {quote(name)} has {summary.distinct:,} different values in "
            f"{counted(summary.count, 'row')}, which is too many to be classes"
        )


def read_target(name: str, actual: Column, task: str | None) -> Classes | None:
    """The classes of a target with no gaps, or None if it is a quantity."""
    if actual._type.is_temporal:
        raise InvalidTypeError(
            f"the target {quote(name)} is a {actual.type}; make it a number first"
        )
    (summary,) = summarize([actual])
    if summary.distinct == 1:
        (only,) = factorize(actual)[0]
        raise InvalidValueError(
            f"the target {quote(name)} has only one class, {quote(only)}; "
            "a model needs at least two different values to learn from"
        )
    chosen = infer_task(actual, summary) if task is None else task
    if one_of("task", chosen, (Classes.task, Quantity.task)) == Classes.task:
        _check_classes(name, summary)
        return Classes(factorize(actual)[0])
    if actual.type == "text":
        raise InvalidTypeError(f"regression needs numbers, but the target {quote(name)} is text")
    return None
