"""Multilayer perceptrons for tables."""

from workbench.models._mlp.model import MLPClassifier, MLPRegressor

__all__ = ["MLPClassifier", "MLPRegressor"]
