"""Scores of predicted classes, and of the probabilities or ratings given to them."""

from typing import Any, NamedTuple

import pandas as pd

from workbench._arguments import one_of
from workbench._wording import counted, listing, quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Frame, as_tensor, concat, factorize, locate, take
from workbench.metrics import _kernels
from workbench.metrics._inputs import as_labels, as_numbers, matched_weights
from workbench.tensors import Tensor

_MOST_CONFUSED_CLASSES = 10_000


class _Pairs(NamedTuple):
    """Actual and predicted labels as positions among `classes`."""

    actual: Tensor
    predicted: Tensor
    weights: Tensor | None
    classes: Column

    def scores(self, average: int) -> _kernels.Scores:
        return _kernels.label_scores(*self[:3], len(self.classes), average)


def _given_classes(labels: Any) -> Column:
    classes = as_labels("labels", labels)
    if len(factorize(classes)[0]) < len(classes):
        raise InvalidValueError(f"labels names a class twice: {listing(classes)}")
    return classes


def _positions(name: str, column: Column, classes: Column) -> Tensor:
    positions = locate(column, classes)
    if positions.missing:
        strangers = factorize(*take([column], positions.is_missing()._true_rows()))[0]
        raise InvalidValueError(f"{name} holds {listing(strangers)}, which labels does not")
    return as_tensor(positions)


def _pair(actual: Any, predicted: Any, weights: Any, labels: Any = None) -> _Pairs:
    truths, guesses = as_labels("actual", actual), as_labels("predicted", predicted)
    weights = matched_weights(weights, truths, "predicted", guesses)
    if truths.type != guesses.type and not (truths._type.is_numeric and guesses._type.is_numeric):
        raise InvalidTypeError(f"actual is {truths.type}, but predicted is {guesses.type}")
    if guesses.type == "float" != truths.type and len((guesses % 1 > 0)._true_rows()):
        raise InvalidValueError("predicted holds fractions; this metric takes labels, not shares")
    if labels is None:
        both = concat([Frame({"label": factorize(side)[0]}) for side in (truths, guesses)])
        classes = factorize(both["label"])[0]
    else:
        classes = _given_classes(labels)
    actual = _positions("actual", truths, classes)
    return _Pairs(actual, _positions("predicted", guesses, classes), weights, classes)


def _two_classes(found: list[Any], positive: Any) -> tuple[int, int]:
    """How many classes to score, and which is positive. It may be one that no row has."""
    if positive is None:
        positive = 1 if set(found) <= {0, 1} else found[-1]
    if positive in found:
        return len(found), found.index(positive)
    if len(found) > 1:
        raise InvalidValueError(
            f"positive is {quote(positive)}, but the labels are {listing(found)}"
        )
    return len(found) + 1, len(found)


def _averaged(
    actual: Any, predicted: Any, weights: Any, average: str | None, positive: Any
) -> _kernels.Scores:
    pairs = _pair(actual, predicted, weights)
    if average is None and (positive is not None or len(pairs.classes) <= 2):
        return _kernels.label_scores(*pairs[:3], *_two_classes(pairs.classes.to_list(), positive))
    if positive is not None:
        raise InvalidValueError("give either positive, to score one class, or average, not both")
    chosen = one_of("average", average or "macro", [*_kernels.AVERAGES, "micro"])
    if chosen != "micro":
        return pairs.scores(_kernels.AVERAGES[chosen])
    # Each wrong row is one false positive and one false negative, so pooled they are all equal.
    scores = pairs.scores(_kernels.AVERAGES["macro"])
    return dict.fromkeys(scores, scores["accuracy"])


def accuracy(actual: Any, predicted: Any, *, weights: Any = None) -> float:
    """The share of rows whose label is right.

    Examples
    --------
    >>> wb.metrics.accuracy(["a", "b", "b", "c"], ["a", "b", "c", "c"])
    0.75
    """
    return _averaged(actual, predicted, weights, "macro", None)["accuracy"]


def precision(
    actual: Any,
    predicted: Any,
    *,
    weights: Any = None,
    average: str | None = None,
    positive: Any = None,
) -> float:
    """Of the rows predicted to be of a class, the share that are. Zero if there are none.

    Parameters
    ----------
    actual, predicted : array, tensor or column
        Labels of any type.
    weights : array, optional
        How much each row counts.
    average : {"macro", "weighted", "micro"}, optional
        Count each class equally, count each by its rows, or pool the rows. By default the later of
        two classes is scored alone, and more than two by "macro".
    positive : optional
        The label of the one class to score.

    Examples
    --------
    >>> wb.metrics.precision([0, 0, 1, 1], [0, 1, 1, 0])
    0.5
    """
    return _averaged(actual, predicted, weights, average, positive)["precision"]


def recall(
    actual: Any,
    predicted: Any,
    *,
    weights: Any = None,
    average: str | None = None,
    positive: Any = None,
) -> float:
    """Of the rows of a class, the share predicted to be. The options are those of `precision`.

    Examples
    --------
    >>> wb.metrics.recall(["no", "no", "yes"], ["no", "yes", "yes"], positive="no")
    0.5
    """
    return _averaged(actual, predicted, weights, average, positive)["recall"]


def f1(
    actual: Any,
    predicted: Any,
    *,
    weights: Any = None,
    average: str | None = None,
    positive: Any = None,
) -> float:
    """The harmonic mean of precision and recall. The options are those of `precision`.

    Examples
    --------
    >>> wb.metrics.f1([0, 1, 1, 1], [0, 1, 0, 0])
    0.5
    """
    return _averaged(actual, predicted, weights, average, positive)["f1"]


def confusion_matrix(
    actual: Any, predicted: Any, *, weights: Any = None, labels: Any = None
) -> pd.DataFrame:
    """The rows, or their weight, for each actual class, down, and predicted class, across.

    The classes are sorted, unless `labels` lists them.

    Examples
    --------
    >>> wb.metrics.confusion_matrix(["cat", "cat", "dog"], ["cat", "dog", "dog"])
    predicted  cat  dog
    actual
    cat          1    1
    dog          0    1
    """
    pairs = _pair(actual, predicted, weights, labels)
    if not 0 < len(pairs.classes) <= _MOST_CONFUSED_CLASSES:
        raise InvalidValueError(
            f"a confusion matrix takes 1 to {_MOST_CONFUSED_CLASSES:,} classes, "
            f"not {len(pairs.classes):,}"
        )
    cells = _kernels.confusion(*pairs[:3], len(pairs.classes))
    names = pairs.classes.to_list()
    return pd.DataFrame(
        (cells.astype("int64") if weights is None else cells).numpy(),
        index=pd.Index(names, name="actual"),
        columns=pd.Index(names, name="predicted"),
    )


def _rated(
    actual: Any, name: str, ratings: Any, weights: Any, labels: Any
) -> tuple[Tensor, Tensor, Tensor | None]:
    truths, figures = as_labels("actual", actual), as_numbers(name, ratings)
    weights = matched_weights(weights, truths, name, figures)
    classes = factorize(truths)[0] if labels is None else _given_classes(labels)
    wanted = max(2, figures.shape[1])
    if len(classes) == wanted:
        return figures, _positions("actual", truths, classes), weights
    if labels is None and len(classes) < wanted == 2 and set(classes) <= {0, 1}:
        return figures, as_tensor(truths), weights
    raise InvalidValueError(
        f"{name} is for {wanted:,} classes, but {'actual' if labels is None else 'labels'} has "
        f"{counted(len(classes), 'class')}; give a column for each class, and name them in labels"
    )


def auc(actual: Any, ratings: Any, *, weights: Any = None, labels: Any = None) -> float:
    """The area under the ROC curve: the chance that a row of a class outrates a row of another.

    Parameters
    ----------
    actual : array, tensor or column
        Labels of any type.
    ratings : array, tensor or table
        Probabilities, or any numbers that rise with them: a column for each class, or one for the
        later of two. With more than two, the score is the mean of each class's against the rest.
    weights : array, optional
        How much each row counts.
    labels : list, optional
        The class of each column. By default, the sorted labels of `actual`.

    Examples
    --------
    >>> wb.metrics.auc(["no", "no", "yes", "yes"], [0.1, 0.6, 0.5, 0.9])
    0.75
    """
    return _kernels.ranking_scores(*_rated(actual, "ratings", ratings, weights, labels))["auc"]


def average_precision(
    actual: Any, ratings: Any, *, weights: Any = None, labels: Any = None
) -> float:
    """The mean of the precision at each positive row's rating. The options are those of `auc`.

    Examples
    --------
    >>> wb.metrics.average_precision([0, 1, 0, 1], [0.6, 0.1, 0.5, 0.9])
    0.75
    """
    rated = _rated(actual, "ratings", ratings, weights, labels)
    return _kernels.ranking_scores(*rated)["average_precision"]


def log_loss(actual: Any, probabilities: Any, *, weights: Any = None, labels: Any = None) -> float:
    """The mean of minus the log of the actual class's probability. The options are as for `auc`.

    A probability below 2.2e-16 counts as that.

    Examples
    --------
    >>> round(wb.metrics.log_loss([0, 1], [0.5, 0.5]), 4)
    0.6931
    """
    rated = _rated(actual, "probabilities", probabilities, weights, labels)
    return _kernels.probability_scores(*rated)["log_loss"]
