"""The two kinds of target: how each is shown to a model, read back from it, and scored."""

from dataclasses import dataclass

import pandas as pd

from workbench._arguments import one_of
from workbench._wording import counted, quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, as_column, as_tensor, factorize, locate, take
from workbench.stats._summary import Summary, summarize
from workbench.stats._tasks import infer_task
from workbench.storing import storable
from workbench.tensors import Tensor
from workbench.training import class_baseline, score_classes, score_values, value_baseline
from workbench.training._scores import CLASS_SCORES, VALUE_SCORES

MAX_CLASSES = 1000

Scores = dict[str, float]


@storable("evaluation.Classes")
@dataclass(frozen=True)
class Classes:
    """A target of labels. A model's outputs are a probability for each, in sorted order."""

    labels: Column
    task = "classification"
    score_names = CLASS_SCORES
    main_score = "auc"

    def encode(self, actual: Column) -> Tensor:
        """Each label's position."""
        return as_tensor(locate(actual, self.labels))

    def decode(self, probabilities: Tensor) -> Column:
        """The likeliest label of each row."""
        return take([self.labels], as_column(probabilities.argmax(axis=-1).numpy()))[0]

    def score(self, probabilities: Tensor, actual: Column) -> Scores:
        """How good a model's outputs are."""
        return score_classes(probabilities, self.encode(actual))

    def baseline(self, training: Column, actual: Column) -> Scores:
        """The scores of giving every row the class shares of the training rows."""
        return class_baseline(self.encode(training), self.encode(actual), len(self.labels))

    def details(self, probabilities: Tensor) -> pd.DataFrame:
        """The probability of the later of two classes, or of each of more."""
        names = [f"P({label})" for label in self.labels]
        table = pd.DataFrame(probabilities.numpy(), columns=names)
        return table[names[1:]] if len(names) == 2 else table


@storable("evaluation.Quantity")
@dataclass(frozen=True)
class Quantity:
    """A target of numbers. A model's outputs are values in its own units."""

    task = "regression"
    score_names = VALUE_SCORES
    main_score = "r2"

    def encode(self, actual: Column) -> Tensor:
        """The values as float64."""
        return as_tensor(actual).astype("float64")

    def decode(self, outputs: Tensor) -> Column:
        """The outputs as they are."""
        return as_column(outputs.numpy())

    def score(self, outputs: Tensor, actual: Column) -> Scores:
        """How good a model's outputs are."""
        return score_values(outputs, self.encode(actual))

    def baseline(self, training: Column, actual: Column) -> Scores:
        """The scores of giving every row the mean of the training rows."""
        return value_baseline(self.encode(training), self.encode(actual))

    def details(self, outputs: Tensor) -> pd.DataFrame:
        """There is nothing to add to the value."""
        return pd.DataFrame(index=range(len(outputs)))


Target = Classes | Quantity


def _check_classes(name: str, actual: Column, summary: Summary) -> None:
    if summary.distinct > MAX_CLASSES or summary.distinct > max(10, summary.count / 2):
        remedy = (
            'if they are numbers, blank any that are not and cast it to "float"'
            if actual.type == "text"
            else 'pass task="regression" if they are a quantity'
        )
        raise InvalidValueError(
            f"the target {quote(name)} has {summary.distinct:,} different values in "
            f"{counted(summary.count, 'row')}, which is too many to be classes; {remedy}"
        )


def read_target(name: str, actual: Column, task: str | None) -> Target:
    """What a target with no gaps holds."""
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
        _check_classes(name, actual, summary)
        return Classes(factorize(actual)[0])
    if actual.type == "text":
        raise InvalidTypeError(f"regression needs numbers, but the target {quote(name)} is text")
    return Quantity()
