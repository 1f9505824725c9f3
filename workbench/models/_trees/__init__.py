"""Boosting, forests and single trees, which share one builder and one way to predict."""

from workbench.models._trees.boosting import BoostingClassifier, BoostingRegressor
from workbench.models._trees.forest import ForestClassifier, ForestRegressor
from workbench.models._trees.single import TreeClassifier, TreeRegressor

__all__ = [
    "BoostingClassifier",
    "BoostingRegressor",
    "ForestClassifier",
    "ForestRegressor",
    "TreeClassifier",
    "TreeRegressor",
]
