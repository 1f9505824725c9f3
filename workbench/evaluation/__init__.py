"""Targets, and honest scores for models of them."""

from workbench.evaluation._held_out import HeldOut
from workbench.evaluation._intervals import Interval, intervals, mean_interval
from workbench.evaluation._phrases import score_name, score_text, stated
from workbench.evaluation._targets import Classes, Quantity, Scores, Target, read_target

__all__ = [
    "Classes",
    "HeldOut",
    "Interval",
    "Quantity",
    "Scores",
    "Target",
    "intervals",
    "mean_interval",
    "read_target",
    "score_name",
    "score_text",
    "stated",
]
