"""Scores of predictions, computed in C. Each takes the actual values first."""

from workbench.metrics._classes import (
    accuracy,
    auc,
    average_precision,
    confusion_matrix,
    f1,
    log_loss,
    precision,
    recall,
)
from workbench.metrics._values import mae, r2, rmse

__all__ = [
    "accuracy",
    "auc",
    "average_precision",
    "confusion_matrix",
    "f1",
    "log_loss",
    "mae",
    "precision",
    "r2",
    "recall",
    "rmse",
]
