"""Models, each a scikit-learn estimator that is computed in C."""

from workbench.models._kmeans import KMeans
from workbench.models._linear import LinearRegression, LogisticRegression, Ridge
from workbench.models._mlp import MLPClassifier, MLPRegressor
from workbench.models._pca import PCA
from workbench.models._trees import (
    BoostingClassifier,
    BoostingRegressor,
    ForestClassifier,
    ForestRegressor,
    TreeClassifier,
    TreeRegressor,
)

__all__ = [
    "PCA",
    "BoostingClassifier",
    "BoostingRegressor",
    "ForestClassifier",
    "ForestRegressor",
    "KMeans",
    "LinearRegression",
    "LogisticRegression",
    "MLPClassifier",
    "MLPRegressor",
    "Ridge",
    "TreeClassifier",
    "TreeRegressor",
]
