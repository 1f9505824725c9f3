"""Ways to hold rows out for scoring: once, or in folds."""

from workbench.split._folds import (
    Folds,
    group_folds,
    k_fold,
    monte_carlo,
    stratified,
    time_folds,
    using,
)
from workbench.split._splits import Split, by_group, by_time, random

__all__ = [
    "Folds",
    "Split",
    "by_group",
    "by_time",
    "group_folds",
    "k_fold",
    "monte_carlo",
    "random",
    "stratified",
    "time_folds",
    "using",
]
