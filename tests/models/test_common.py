"""What holds for every public estimator, found by looking through `wb.models`."""

import inspect

import numpy as np
import pytest
from sklearn import cluster, decomposition, ensemble, linear_model, neural_network, tree
from sklearn.base import BaseEstimator
from sklearn.utils._test_common.instance_generator import _get_expected_failed_checks
from sklearn.utils.estimator_checks import check_estimator

import workbench as wb

COUNTERPARTS = {
    "BoostingClassifier": ensemble.HistGradientBoostingClassifier,
    "BoostingRegressor": ensemble.HistGradientBoostingRegressor,
    "ForestClassifier": ensemble.RandomForestClassifier,
    "ForestRegressor": ensemble.RandomForestRegressor,
    "KMeans": cluster.KMeans,
    "LinearRegression": linear_model.LinearRegression,
    "LogisticRegression": linear_model.LogisticRegression,
    "MLPClassifier": neural_network.MLPClassifier,
    "MLPRegressor": neural_network.MLPRegressor,
    "PCA": decomposition.PCA,
    "Ridge": linear_model.Ridge,
    "TreeClassifier": tree.DecisionTreeClassifier,
    "TreeRegressor": tree.DecisionTreeRegressor,
}

ESTIMATORS = [
    member
    for member in (getattr(wb.models, name) for name in wb.models.__all__)
    if inspect.isclass(member) and issubclass(member, BaseEstimator)
]

# Fewer rounds make the checks quick, and excuse nothing.
QUICK = {"n_estimators": 25, "epochs": 25, "hidden": (32,)}


@pytest.fixture(params=ESTIMATORS, ids=lambda kind: kind.__name__)
def estimator(request):
    made = request.param()
    return made.set_params(**{name: QUICK[name] for name in QUICK.keys() & made.get_params()})


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.filterwarnings("ignore:X has too few distinct rows")
def test_passes_every_check_that_its_counterpart_does(estimator):
    excused = _get_expected_failed_checks(COUNTERPARTS[type(estimator).__name__]())
    results = check_estimator(estimator, expected_failed_checks=excused, on_fail=None)
    assert len(results) > 30
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize("name", [name for name in wb.models.__all__ if "Classifier" in name])
def test_every_classifier_has_log_probabilities(name):
    X, y = np.arange(12.0).reshape(-1, 1), np.arange(12) // 4
    model = getattr(wb.models, name)().fit(X, y)
    np.testing.assert_allclose(np.exp(model.predict_log_proba(X)), model.predict_proba(X))
