"""Learning-rate schedules: the share of the optimizer's rate to use at each step."""

from workbench.schedules._cycles import CosineRestarts, OneCycle
from workbench.schedules._decays import Constant, Cosine, Exponential, Linear, Step
from workbench.schedules._plateau import OnPlateau
from workbench.schedules._schedule import Schedule
from workbench.schedules._warmup import Warmup

__all__ = [
    "Constant",
    "Cosine",
    "CosineRestarts",
    "Exponential",
    "Linear",
    "OnPlateau",
    "OneCycle",
    "Schedule",
    "Step",
    "Warmup",
]
