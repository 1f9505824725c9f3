"""The Trainer, and the Run that any model which learns in epochs reports through."""

from workbench.training._events import Event
from workbench.training._examples import Examples
from workbench.training._inference import predict
from workbench.training._learner import Brief, Evaluation
from workbench.training._network import NetworkLearner, Recipe
from workbench.training._objectives import CLASSIFICATION, REGRESSION
from workbench.training._run import Run, as_callbacks
from workbench.training._scores import class_baseline, score_classes, score_values, value_baseline
from workbench.training._trainer import Trainer

__all__ = [
    "CLASSIFICATION",
    "REGRESSION",
    "Brief",
    "Evaluation",
    "Event",
    "Examples",
    "NetworkLearner",
    "Recipe",
    "Run",
    "Trainer",
    "as_callbacks",
    "class_baseline",
    "predict",
    "score_classes",
    "score_values",
    "value_baseline",
]
