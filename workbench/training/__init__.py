"""The Trainer, and the Run that any model which learns in epochs reports through."""

from workbench.training._events import Event
from workbench.training._examples import Examples
from workbench.training._inference import predict
from workbench.training._interventions import Intervention
from workbench.training._learner import Brief, Evaluation, Learner, State, digest
from workbench.training._monitor import Monitor
from workbench.training._network import NetworkLearner
from workbench.training._objectives import CLASSIFICATION, REGRESSION
from workbench.training._rate_search import RateSearch
from workbench.training._recipe import Recipe
from workbench.training._record import Record
from workbench.training._run import Run, as_callbacks
from workbench.training._scores import class_baseline, score_classes, score_values, value_baseline
from workbench.training._setup import Setting, Setup, plain_settings
from workbench.training._source import replay_callbacks, source
from workbench.training._trainer import Trainer

__all__ = [
    "CLASSIFICATION",
    "REGRESSION",
    "Brief",
    "Evaluation",
    "Event",
    "Examples",
    "Intervention",
    "Learner",
    "Monitor",
    "NetworkLearner",
    "RateSearch",
    "Recipe",
    "Record",
    "Run",
    "Setting",
    "Setup",
    "State",
    "Trainer",
    "as_callbacks",
    "class_baseline",
    "digest",
    "plain_settings",
    "predict",
    "replay_callbacks",
    "score_classes",
    "score_values",
    "source",
    "value_baseline",
]
