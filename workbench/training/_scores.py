"""The scores that every run reports, and those of a constant guess."""

from collections.abc import Sequence
from typing import Any

from workbench._arguments import one_or_many
from workbench._wording import listing, quote, suggestion
from workbench.errors import InvalidValueError
from workbench.metrics._kernels import (
    AVERAGES,
    label_scores,
    probability_scores,
    ranking_scores,
    value_scores,
)
from workbench.tensors import Tensor, zeros

CLASS_SCORES = ("auc", "accuracy", "log_loss")
VALUE_SCORES = ("rmse", "mae", "r2")


_RANKING_SCORES = ("auc", "average_precision")
_LABEL_SCORES = ("precision", "recall", "f1")
_BY_TASK = {
    "classification": ("accuracy", "log_loss", *_RANKING_SCORES, *_LABEL_SCORES),
    "regression": VALUE_SCORES,
}


def _name_of(metric: Any) -> str:
    is_ours = getattr(metric, "__module__", "").startswith("workbench.metrics.")
    name = metric.__name__ if is_ours else metric
    known = [name for names in _BY_TASK.values() for name in names]
    if name == "confusion_matrix":
        raise InvalidValueError(
            "a confusion matrix is no single number for the history; "
            "call wb.metrics.confusion_matrix on the trained model's predictions"
        )
    if not isinstance(name, str) or name not in known:
        raise InvalidValueError(f"there is no metric {quote(name)}; {suggestion(name, known)}")
    return name


def choose_scores(metrics: Any, task: str | None) -> tuple[tuple[str, ...], str | None]:
    """The names of the metrics, and the task: the loss's if it has one, and otherwise theirs."""
    names = tuple(dict.fromkeys(map(_name_of, one_or_many(metrics))))
    if not names:
        return names, task
    task = task or next(task for task, known in _BY_TASK.items() if names[0] in known)
    if unfit := [name for name in names if name not in _BY_TASK[task]]:
        raise InvalidValueError(
            f"{listing(unfit)} cannot score a {task}; choose from {listing(_BY_TASK[task])}"
        )
    return names, task


def score_classes(
    probabilities: Tensor,
    labels: Tensor,
    weights: Tensor | None = None,
    names: Sequence[str] = CLASS_SCORES,
) -> dict[str, float]:
    """Of two classes, the second is scored. Of more, the mean of each class's score is taken."""
    rated = probabilities, labels, weights
    scores = probability_scores(*rated)
    if any(name in _RANKING_SCORES for name in names):
        scores |= ranking_scores(*rated)
    if any(name in _LABEL_SCORES for name in names):
        classes = probabilities.shape[1]
        average = 1 if classes == 2 else AVERAGES["macro"]
        scores |= label_scores(labels, probabilities.argmax(axis=1), weights, classes, average)
    return {name: scores[name] for name in names}


def score_values(
    predicted: Tensor, actual: Tensor, weights: Tensor | None = None
) -> dict[str, float]:
    """R2 is NaN where the actual values are all the same."""
    return value_scores(predicted, actual, weights)


def class_shares(labels: Tensor, classes: int, weights: Tensor | None = None) -> Tensor:
    """Each class's share of the rows, or of their weight."""
    totals = zeros(classes).scatter_add(labels.ravel(), 1.0 if weights is None else weights)
    return totals / totals.sum()


def class_baseline(
    training: Tensor,
    labels: Tensor,
    classes: int,
    names: Sequence[str] = CLASS_SCORES,
    *,
    weights: tuple[Tensor | None, Tensor | None] = (None, None),
) -> dict[str, float]:
    """The scores of giving every row the class shares of the `training` labels.

    `weights` are those of the training rows, and those of the rows that are scored.
    """
    shares = class_shares(training, classes, weights[0])
    return score_classes(shares.broadcast_to(len(labels), classes), labels, weights[1], names)


def value_baseline(
    training: Tensor, actual: Tensor, *, weights: tuple[Tensor | None, Tensor | None] = (None, None)
) -> dict[str, float]:
    """The scores of giving every row the mean of the `training` values."""
    values, shares = training.astype("float64"), weights[0]
    mean = values.mean(axis=0) if shares is None else (values.T @ shares).T / shares.sum()
    return score_values(mean.broadcast_to(len(actual), *mean.shape), actual, weights[1])
