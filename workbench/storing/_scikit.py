"""The estimators of scikit-learn that can be saved.

Each predicts by NumPy operations on plain arrays, so no state can make it read out of bounds. That
rules out trees, neighbours and support vector machines, whose compiled code trusts its indices.
"""

import importlib
from functools import partial
from types import FunctionType
from typing import Any

import sklearn
from sklearn import feature_selection
from sklearn.utils import Bunch

from workbench._warnings import warn
from workbench.storing._classes import Attributes, instance_from, state_of
from workbench.storing._forms import register, register_constants

_ALLOWED = {
    "compose": "ColumnTransformer TransformedTargetRegressor make_column_selector",
    "decomposition": "PCA TruncatedSVD",
    "discriminant_analysis": "LinearDiscriminantAnalysis QuadraticDiscriminantAnalysis",
    "dummy": "DummyClassifier DummyRegressor",
    "feature_selection": "RFE SelectFromModel SelectKBest SelectPercentile VarianceThreshold",
    "impute": "MissingIndicator SimpleImputer",
    "linear_model": (
        "BayesianRidge ElasticNet ElasticNetCV HuberRegressor Lasso LassoCV LinearRegression "
        "LogisticRegression LogisticRegressionCV QuantileRegressor Ridge RidgeCV RidgeClassifier "
        "RidgeClassifierCV SGDRegressor"
    ),
    "model_selection": "GroupKFold KFold ShuffleSplit StratifiedKFold TimeSeriesSplit",
    "naive_bayes": "BernoulliNB ComplementNB GaussianNB MultinomialNB",
    "pipeline": "FeatureUnion Pipeline",
    "preprocessing": (
        "Binarizer FunctionTransformer KBinsDiscretizer LabelBinarizer LabelEncoder MaxAbsScaler "
        "MinMaxScaler Normalizer OneHotEncoder OrdinalEncoder PolynomialFeatures "
        "PowerTransformer QuantileTransformer RobustScaler StandardScaler TargetEncoder"
    ),
    "svm": "LinearSVC LinearSVR",
}

_SCORES = ("chi2", "f_classif", "f_regression", "mutual_info_classif", "mutual_info_regression")

_RELEASE = ".".join(sklearn.__version__.split(".")[:2])


def _reduce(estimator: Any) -> Attributes:
    # A pipeline's memory names a folder of pickles, which it would load at its next fit.
    return Attributes(state_of(estimator, omit=["memory"]), _sklearn_version=_RELEASE)


def _restore(cls: type, state: dict[str, Any]) -> Any:
    state.pop("memory", None)
    if (release := state.pop("_sklearn_version")) != _RELEASE:
        warn(
            f"this {cls.__name__} was saved with scikit-learn {release}, but this is {_RELEASE}; "
            "check its predictions, since scikit-learn does not promise that they stay the same",
        )
    return instance_from(cls, state)


def _register_all() -> None:
    for module, names in _ALLOWED.items():
        for name in names.split():
            cls = getattr(importlib.import_module(f"sklearn.{module}"), name)
            register(f"sklearn.{name}", cls, _reduce, partial(_restore, cls))


register_constants(
    "sklearn.score", FunctionType, {n: getattr(feature_selection, n) for n in _SCORES}
)
register("sklearn.Bunch", Bunch, dict, lambda items: Bunch(**items))
_register_all()
