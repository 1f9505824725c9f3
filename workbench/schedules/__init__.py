"""Learning-rate schedules: the share of the optimizer's rate to use at each step."""

from workbench.schedules._schedules import Constant, Cosine, Schedule, Warmup

__all__ = ["Constant", "Cosine", "Schedule", "Warmup"]
