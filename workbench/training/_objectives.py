"""The losses that the Trainer knows by name, with how each checks targets and scores a model."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench._arguments import one_of
from workbench.errors import InvalidValueError
from workbench.frames import as_column
from workbench.ir import Type
from workbench.nn import cross_entropy, squared_error
from workbench.stats._describe import summarize
from workbench.tensors import Tensor
from workbench.training._scores import (
    CLASS_SCORES,
    VALUE_SCORES,
    class_baseline,
    score_classes,
    score_values,
    value_baseline,
)

Loss = Callable[[Tensor, Tensor], Tensor]


@dataclass(frozen=True)
class Objective:
    """A loss of the person's own. Nothing is known about it, so there are no other scores."""

    loss: Loss
    task: str | None = None
    score_names: tuple[str, ...] = ()

    def prepare(self, targets: Tensor, output: Type) -> Tensor:
        """`targets` in the form that the loss takes, for a model with this output."""
        return targets.astype(output.dtype) if targets.dtype.kind == "f" else targets

    def score(self, outputs: Tensor, targets: Tensor) -> dict[str, float]:
        """The scores besides the loss."""
        return {}

    def baseline(self, training: Tensor, targets: Tensor, output: Type) -> dict[str, float]:
        """Those of the best constant guess, going by the training targets."""
        return {}


class Classification(Objective):
    """Logits against labels numbered from zero."""

    def prepare(self, targets: Tensor, output: Type) -> Tensor:
        """Whole numbers of any dtype become int64."""
        if len(output.shape) != 2 or output.shape[1] < 2:
            raise InvalidValueError(
                f"cross_entropy needs an output for each of at least two classes, but the model "
                f"gives rows of shape {output.shape[1:]}"
            )
        if targets.size != len(targets):
            raise InvalidValueError(f"expected one label per row, found shape {targets.shape}")
        given = targets.reshape(-1)
        labels = given.astype("int64")
        summary, rounding = summarize([as_column(t.numpy()) for t in (labels, labels - given)])
        if rounding.min != 0 or rounding.max != 0:
            raise InvalidValueError(
                'labels must be whole numbers; for values, use loss="squared_error"'
            )
        if summary.lowest < 0 or summary.highest >= output.shape[1]:
            raise InvalidValueError(
                f"the model has {output.shape[1]} outputs, so labels must be from 0 to "
                f"{output.shape[1] - 1}, not {summary.lowest} to {summary.highest}"
            )
        return labels

    def score(self, outputs: Tensor, targets: Tensor) -> dict[str, float]:
        """Float64 keeps confident probabilities from rounding into ties."""
        return score_classes(outputs.astype("float64").softmax(), targets)

    def baseline(self, training: Tensor, targets: Tensor, output: Type) -> dict[str, float]:
        """The share of each class."""
        return class_baseline(training, targets, output.shape[1])


class Regression(Objective):
    """Outputs against values."""

    def prepare(self, targets: Tensor, output: Type) -> Tensor:
        """Values take the dtype of the output."""
        return targets.astype(output.dtype)

    def score(self, outputs: Tensor, targets: Tensor) -> dict[str, float]:
        """RMSE, MAE and R2."""
        return score_values(outputs, targets)

    def baseline(self, training: Tensor, targets: Tensor, output: Type) -> dict[str, float]:
        """The mean."""
        return value_baseline(training, targets)


CLASSIFICATION = Classification(cross_entropy, "classification", CLASS_SCORES)
REGRESSION = Regression(squared_error, "regression", VALUE_SCORES)

_BY_NAME = {"cross_entropy": CLASSIFICATION, "squared_error": REGRESSION, "mse": REGRESSION}


def as_objective(loss: str | Loss) -> Objective:
    """The objective for the Trainer's `loss` argument."""
    if callable(loss):
        return next((known for known in _BY_NAME.values() if known.loss is loss), Objective(loss))
    return _BY_NAME[one_of("loss", loss, _BY_NAME)]
