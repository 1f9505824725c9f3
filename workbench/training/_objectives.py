"""The losses that the Trainer knows by name, with how each checks targets and scores a model."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from workbench import nn
from workbench._arguments import one_of
from workbench._wording import counted
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir import FLOAT64, Type
from workbench.tensors import Tensor, pad
from workbench.training._examples import Examples
from workbench.training._scores import (
    CLASS_SCORES,
    VALUE_SCORES,
    choose_scores,
    class_baseline,
    score_classes,
    score_values,
    value_baseline,
)

Loss = Callable[..., Tensor]


@dataclass(frozen=True)
class Objective:
    """A loss of the person's own. Nothing is known about it, so there are no other scores."""

    loss: Loss
    task: str | None = None
    score_names: tuple[str, ...] = ()

    @property
    def is_built_in(self) -> bool:
        """Whether the loss is one of ours, perhaps with some arguments fixed."""
        return _known(self.loss) is not None

    def measure(self, outputs: Tensor, targets: Tensor, weights: Tensor | None) -> Tensor:
        """The loss, checked to be a tensor."""
        if weights is None:
            loss = self.loss(outputs, targets)
        else:
            try:
                inspect.signature(self.loss).bind(outputs, targets, weights=weights)
            except TypeError:
                raise InvalidTypeError(
                    "to train with weights, the loss must take (outputs, targets, weights)"
                ) from None
            loss = self.loss(outputs, targets, weights=weights.astype(outputs.dtype))
        if not isinstance(loss, Tensor):
            raise InvalidTypeError(f"the loss must return a tensor, not {type(loss).__name__}")
        return loss

    def prepare(self, targets: Tensor, output: Type) -> Tensor:
        """`targets` in the form that the loss takes, for a model with this output."""
        return targets.astype(output.dtype) if targets.dtype.kind == "f" else targets

    def score(self, outputs: Tensor, rows: Examples) -> dict[str, float]:
        """The scores besides the loss."""
        return {}

    def baseline(self, training: Examples, rows: Examples, output: Type) -> dict[str, float]:
        """Those of the best constant guess, going by the training targets."""
        return {}


def classes_of(output: Type) -> int:
    """How many classes a model tells apart. One logit is that of the second of two."""
    return max(2, math.prod(output.shape[1:]))


def _each(weights: Tensor | None, targets: Tensor) -> Tensor | None:
    """The weight of each of the targets, where a row can have several."""
    if weights is None:
        return None
    return weights[:, None].broadcast_to(len(targets), targets.size // len(targets)).flatten()


class Classification(Objective):
    """Logits against labels numbered from zero."""

    def prepare(self, targets: Tensor, output: Type) -> Tensor:
        """Whole numbers of any dtype become int64."""
        has_logits = len(output.shape) == 2 and output.shape[1] >= 2
        if not has_logits and (self.is_built_in or output.size != output.shape[0]):
            raise InvalidValueError(
                f"cross_entropy needs an output for each of at least two classes, but the model "
                f'gives rows of shape {output.shape[1:]}; for one, use loss="binary_cross_entropy"'
            )
        if targets.size != len(targets):
            raise InvalidValueError(f"expected one label per row, found shape {targets.shape}")
        labels, classes = targets.ravel().astype("int64"), classes_of(output)
        if (labels != targets.ravel()).any():
            raise InvalidValueError(
                'labels must be whole numbers; for values, use loss="squared_error"'
            )
        if not 0 <= (lowest := int(labels.min())) <= (highest := int(labels.max())) < classes:
            raise InvalidValueError(
                f"the model has {counted(output.size // output.shape[0], 'output')}, so labels "
                f"must be from 0 to {classes - 1}, not {lowest} to {highest}"
            )
        return labels

    def score(self, outputs: Tensor, rows: Examples) -> dict[str, float]:
        """Float64 keeps confident probabilities from rounding into ties."""
        logits = outputs.astype(FLOAT64).reshape(len(outputs), -1)
        if logits.shape[1] == 1:
            logits = pad(logits, [(0, 0), (1, 0)])
        return score_classes(logits.softmax(), rows.targets, rows.weights, self.score_names)

    def baseline(self, training: Examples, rows: Examples, output: Type) -> dict[str, float]:
        """The share of each class."""
        labels, weights = (training.targets, rows.targets), (training.weights, rows.weights)
        return class_baseline(*labels, classes_of(output), self.score_names, weights=weights)


class BinaryClassification(Classification):
    """One logit for each target, of which a row may have several. Scores pool them all."""

    def prepare(self, targets: Tensor, output: Type) -> Tensor:
        """A target between 0 and 1 is a probability, and is scored as the nearer of the two."""
        if not 0 <= (lowest := targets.min().item()) <= (highest := targets.max().item()) <= 1:
            raise InvalidValueError(
                f"binary_cross_entropy needs targets from 0 to 1, not {lowest} to {highest}"
            )
        return targets.astype(output.dtype)

    @staticmethod
    def _pooled(rows: Examples) -> Examples:
        labels = (rows.targets > 0.5).ravel().astype("int64")
        return rows._replace(targets=labels, weights=_each(rows.weights, rows.targets))

    def score(self, outputs: Tensor, rows: Examples) -> dict[str, float]:
        """As for two classes."""
        return super().score(outputs.ravel(), self._pooled(rows))

    def baseline(self, training: Examples, rows: Examples, output: Type) -> dict[str, float]:
        """The share of ones."""
        one_logit = Type(output.shape[:1], output.dtype)
        return super().baseline(self._pooled(training), self._pooled(rows), one_logit)


class Regression(Objective):
    """Outputs against values."""

    def prepare(self, targets: Tensor, output: Type) -> Tensor:
        """Values take the dtype of the output."""
        return targets.astype(output.dtype)

    def score(self, outputs: Tensor, rows: Examples) -> dict[str, float]:
        """RMSE, MAE and R2."""
        return score_values(outputs, rows.targets, rows.weights)

    def baseline(self, training: Examples, rows: Examples, output: Type) -> dict[str, float]:
        """The mean."""
        weights = training.weights, rows.weights
        return value_baseline(training.targets, rows.targets, weights=weights)


CLASSIFICATION = Classification(nn.cross_entropy, "classification", CLASS_SCORES)
REGRESSION = Regression(nn.squared_error, "regression", VALUE_SCORES)

_BY_NAME: dict[str, Objective] = {
    "cross_entropy": CLASSIFICATION,
    "binary_cross_entropy": BinaryClassification(
        nn.binary_cross_entropy, "classification", CLASS_SCORES
    ),
    "squared_error": REGRESSION,
    "absolute_error": replace(REGRESSION, loss=nn.absolute_error),
    "huber": replace(REGRESSION, loss=nn.huber),
    "mse": REGRESSION,
    "mae": replace(REGRESSION, loss=nn.absolute_error),
}


def _known(loss: Loss) -> Objective | None:
    function = loss.func if isinstance(loss, partial) else loss
    return next((known for known in _BY_NAME.values() if known.loss is function), None)


def as_objective(loss: str | Loss) -> Objective:
    """The objective for the Trainer's `loss` argument."""
    if not callable(loss):
        return _BY_NAME[one_of("loss", loss, _BY_NAME)]
    return replace(known, loss=loss) if (known := _known(loss)) else Objective(loss)


def with_metrics(objective: Objective, metrics: Any) -> Objective:
    """The objective with these scores. They tell what a loss of the person's own is for."""
    names, task = choose_scores(metrics, objective.task)
    if task != objective.task:
        known = CLASSIFICATION if task == "classification" else REGRESSION
        objective = replace(known, loss=objective.loss)
    return replace(objective, score_names=names)
