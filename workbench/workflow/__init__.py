"""The calls that join the parts."""

from workbench.workflow._advise import SplitAdvice, advise_split
from workbench.workflow._cross_validate import CrossValidation, cross_validate
from workbench.workflow._model import TableModel
from workbench.workflow._runs import Runs
from workbench.workflow._study import Line, Study
from workbench.workflow._train import train
from workbench.workflow._tune import Tuning, tune

__all__ = [
    "CrossValidation",
    "Line",
    "Runs",
    "SplitAdvice",
    "Study",
    "TableModel",
    "Tuning",
    "advise_split",
    "cross_validate",
    "train",
    "tune",
]
