"""Runs side by side: their outcomes, what differed between them, and the folder that keeps them."""

from workbench.workflow._runs.collection import Runs
from workbench.workflow._runs.comparison import Standing, cautions, standings
from workbench.workflow._runs.outcome import Outcome

__all__ = ["Outcome", "Runs", "Standing", "cautions", "standings"]
