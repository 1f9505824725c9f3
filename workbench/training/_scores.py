"""Scores of predictions, computed in C."""

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.frames import as_column
from workbench.ir import ops
from workbench.stats._describe import summarize
from workbench.tensors import Tensor, compute, tensor

CLASS_SCORES = ("auc", "accuracy", "log_loss")
VALUE_SCORES = ("rmse", "mae", "r2")


def score_classes(probabilities: Tensor, labels: Tensor) -> dict[str, float]:
    """With more than two classes, the AUC is the mean of each class's against the rest."""
    shares, classes = probabilities.astype("float64"), labels.astype("int64")
    out = ffi.new("wb_class_scores *")
    native.call(lib.wb_score_classes, shares._storage.handle, classes._storage.handle, out)
    return {name: getattr(out, name) for name in CLASS_SCORES}


def score_values(predicted: Tensor, actual: Tensor) -> dict[str, float]:
    """R2 is NaN where the actual values are all the same."""
    guesses, truths = predicted.reshape(actual.shape).astype("float64"), actual.astype("float64")
    out = ffi.new("wb_value_scores *")
    native.call(lib.wb_score_values, guesses._storage.handle, truths._storage.handle, out)
    return {name: getattr(out, name) for name in VALUE_SCORES}


def _repeat(row: Tensor, rows: int) -> Tensor:
    return compute(lambda node: ops.broadcast(node, shape=(rows, *row.shape)), row)


def class_baseline(training: Tensor, labels: Tensor, classes: int) -> dict[str, float]:
    """The scores of giving every row the class shares of the `training` labels."""
    known = as_column(training.numpy())
    shares = [summary.mean for summary in summarize([known == label for label in range(classes)])]
    return score_classes(_repeat(tensor(shares), len(labels)), labels)


def value_baseline(training: Tensor, actual: Tensor) -> dict[str, float]:
    """The scores of giving every row the mean of the `training` values."""
    return score_values(_repeat(training.astype("float64").mean(axis=0), len(actual)), actual)
