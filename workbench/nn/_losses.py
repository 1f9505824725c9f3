"""Losses. Each gives the mean over rows.

With `weights`, one for each row, it is the weighted mean, or zero if they are all zero.
`class_weights` multiply those by the weight of each row's class.
"""

from functools import partial
from typing import Any

from workbench._arguments import real_number
from workbench.errors import InvalidValueError
from workbench.ir import composites, indexing, ops
from workbench.nn._linear import look_up
from workbench.tensors import Tensor, as_operand, compute, where


def _mean(losses: Tensor, weights: Any, class_shares: Tensor | None = None) -> Tensor:
    if weights is not None:
        weights = as_operand(weights)
        if weights.shape != losses.shape[:1]:
            raise InvalidValueError(
                f"expected one weight for each row of {losses.shape}, found shape {weights.shape}"
            )
        weights = weights.reshape(weights.shape + (1,) * (losses.ndim - 1))
    if class_shares is not None:
        weights = class_shares if weights is None else weights * class_shares
    if weights is None:
        return losses.mean()
    each: Tensor = weights.astype(losses.dtype).broadcast_to(losses.shape)
    total = each.sum()
    return (losses * each).sum() / (total + (total == 0))


def _paired(predictions: Any, targets: Any) -> tuple[Tensor, Tensor]:
    """Shapes must agree, except that a vector pairs with a matrix of one column."""
    predictions, targets = as_operand(predictions), as_operand(targets)
    if (*targets.shape, 1) == predictions.shape or (*predictions.shape, 1) == targets.shape:
        targets = targets.reshape(predictions.shape)
    if targets.shape != predictions.shape:
        raise InvalidValueError(
            f"predictions of shape {predictions.shape} do not fit targets of shape {targets.shape}"
        )
    predictions = predictions if predictions.dtype.kind == "f" else predictions.astype("float64")
    return predictions, targets if targets.dtype.kind == "f" else targets.astype(predictions.dtype)


def _per_class(class_weights: Any, classes: int) -> Tensor:
    table = as_operand(class_weights)
    if table.shape != (classes,):
        raise InvalidValueError(f"expected {classes} class weights, found shape {table.shape}")
    return table


def cross_entropy(
    logits: Any, labels: Any, *, weights: Any = None, class_weights: Any = None
) -> Tensor:
    """The mean of ``-log(softmax(logits)[label])``, computed in one pass without overflow.

    Parameters
    ----------
    logits : tensor of shape (rows, classes)
    labels : whole numbers from 0, one for each row
    weights, class_weights : optional
        One for each row, and one for each class.

    Examples
    --------
    >>> round(wb.nn.cross_entropy([[0.0, 0.0], [900.0, 0.0]], [1, 0]).item(), 4)
    0.3466
    """
    logits, labels = as_operand(logits), as_operand(labels)
    if labels.dtype.kind == "f" and logits.ndim == 2:
        labels = compute(partial(indexing.positions, length=logits.shape[1], wrap=False), labels)
    elif labels.dtype != "int64":
        labels = labels.astype("int64")
    losses = compute(lambda a, b: ops.cross_entropy(composites.as_float(a), b), logits, labels)
    if class_weights is None:
        return _mean(losses, weights)
    return _mean(losses, weights, look_up(_per_class(class_weights, logits.shape[1]), labels))


def binary_cross_entropy(
    logits: Any, targets: Any, *, weights: Any = None, class_weights: Any = None
) -> Tensor:
    """The cross-entropy of ``sigmoid(logits)``, computed in one pass without overflow.

    Parameters
    ----------
    logits : tensor
        Log-odds, not probabilities.
    targets : from 0 to 1, in the same shape
    weights, class_weights : optional
        One for each row; and a pair, for targets of 0 and of 1.

    Examples
    --------
    >>> round(wb.nn.binary_cross_entropy([0.0, 900.0], [0, 1]).item(), 4)
    0.3466
    """
    logits, targets = _paired(logits, targets)
    losses = compute(partial(composites.elementwise, ops.logistic_loss), logits, targets)
    if class_weights is None:
        return _mean(losses, weights)
    negative, positive = _per_class(class_weights, 2)
    return _mean(losses, weights, negative * (1 - targets) + positive * targets)


def squared_error(predictions: Any, targets: Any, *, weights: Any = None) -> Tensor:
    """The mean of ``(predictions - targets) ** 2``.

    Shapes must agree, except that a vector pairs with a matrix of one column. Nothing is broadcast.

    Examples
    --------
    >>> wb.nn.squared_error([[1.0], [2.0]], [1.0, 4.0]).item()
    2.0
    """
    predictions, targets = _paired(predictions, targets)
    return _mean((predictions - targets) ** 2, weights)


def absolute_error(predictions: Any, targets: Any, *, weights: Any = None) -> Tensor:
    """The mean of ``abs(predictions - targets)``, with shapes as for `squared_error`.

    Examples
    --------
    >>> wb.nn.absolute_error([1.0, 2.0], [1.0, 5.0], weights=[2, 1]).item()
    1.0
    """
    predictions, targets = _paired(predictions, targets)
    return _mean((predictions - targets).abs(), weights)


def huber(predictions: Any, targets: Any, *, delta: float = 1.0, weights: Any = None) -> Tensor:
    """Half the squared error up to an error of `delta`, and a straight line beyond (Huber, 1964).

    Examples
    --------
    >>> wb.nn.huber([0.0, 0.0], [1.0, 3.0]).item()
    1.5
    """
    if real_number("delta", delta) == 0:
        raise InvalidValueError("delta must be above 0")
    predictions, targets = _paired(predictions, targets)
    errors = (predictions - targets).abs()
    inner = where(errors < delta, errors, float(delta))
    return _mean(inner * (errors - 0.5 * inner), weights)
