"""Losses. Each gives the mean over rows."""

from typing import Any

from workbench.errors import InvalidValueError
from workbench.ir import composites, ops
from workbench.tensors import Tensor, compute, tensor


def _as_tensor(value: Any) -> Tensor:
    return value if isinstance(value, Tensor) else tensor(value)


def cross_entropy(logits: Any, labels: Any) -> Tensor:
    """The mean of ``-log(softmax(logits)[label])``, computed without overflow.

    Parameters
    ----------
    logits : tensor of shape (rows, classes)
    labels : integers from 0, one for each row

    Examples
    --------
    >>> round(wb.nn.cross_entropy([[0.0, 0.0], [900.0, 0.0]], [1, 0]).item(), 4)
    0.3466
    """
    return compute(
        lambda scores, classes: composites.mean(ops.cross_entropy(scores, classes)),
        _as_tensor(logits),
        _as_tensor(labels),
    )


def squared_error(predictions: Any, targets: Any) -> Tensor:
    """The mean of ``(predictions - targets) ** 2``.

    Shapes must agree, except that a vector pairs with a matrix of one column. Nothing is broadcast.

    Examples
    --------
    >>> wb.nn.squared_error([[1.0], [2.0]], [1.0, 4.0]).item()
    2.0
    """
    predictions, targets = _as_tensor(predictions), _as_tensor(targets)
    if (*targets.shape, 1) == predictions.shape or (*predictions.shape, 1) == targets.shape:
        targets = targets.reshape(predictions.shape)
    if targets.shape != predictions.shape:
        raise InvalidValueError(
            f"predictions of shape {predictions.shape} do not fit targets of shape {targets.shape}"
        )
    errors: Tensor = predictions - targets
    return (errors**2).mean()
