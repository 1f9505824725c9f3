"""Linear models, MLPs, k-means and PCA, beside scikit-learn's, on the same float64 array."""

import importlib
import warnings
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss

from tests.benchmarks.harness import OURS, Workload

SHAPES = {"tall": (200_000, 50), "broad": (10_000, 500), "small": (1_000, 10)}


def make_problem(shape):
    """Rows around eight centres, with a quantity and a label that depend on every column."""
    rng = np.random.default_rng(0)
    rows, columns = shape
    X = rng.normal(size=shape) + rng.normal(size=(8, columns))[rng.integers(8, size=rows)] / 2
    quantity = X @ rng.normal(size=columns) / columns**0.5 + rng.normal(size=rows)
    return X, quantity, (quantity > np.median(quantity)).astype(int)


def least_squares(make, X, quantity, _):
    return partial(make().fit, X, quantity), lambda model: model.coef_


def logistic(make, X, _, label):
    return partial(make().fit, X, label), lambda model: log_loss(label, model.predict_proba(X))


def clusters(make, X, *_):
    """From the same centres, so that both take the same steps."""
    model = make(8, init=X[:8], n_init=1)
    return partial(model.fit, X), lambda model: model.inertia_


def components(make, X, *_):
    return partial(make(5).fit_transform, X), lambda coordinates: coordinates.var(axis=0)


def network(make, X, _, label):
    """Three epochs in float32, at scikit-learn's batch size and rate. The first weights differ."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    X = X.astype("float32")
    if make.__module__.startswith("sklearn"):
        model = make((128, 64), max_iter=3, random_state=0)
    else:
        from workbench.schedules import Constant

        model = make((128, 64), epochs=3, batch_size=200, learning_rate=1e-3, schedule=Constant())
    return partial(model.fit, X, label), lambda model: model.score(X, label)


def prepare(task, module, name, shape):
    return task(getattr(importlib.import_module(module), name), *make_problem(shape))


for case, task, module, name, tolerance in [
    ("linear", least_squares, "linear_model", "LinearRegression", 1e-9),
    ("ridge", least_squares, "linear_model", "Ridge", 1e-9),
    ("logistic", logistic, "linear_model", "LogisticRegression", 1e-4),
    ("kmeans", clusters, "cluster", "KMeans", 1e-6),
    ("pca", components, "decomposition", "PCA", 1e-6),
    ("mlp", network, "neural_network", "MLPClassifier", 0.05),
]:
    for size, shape in SHAPES.items():
        Workload(
            f"model-{case}-{size}",
            f"{name} on {shape[0]:,} x {shape[1]}",
            {
                OURS: partial(prepare, task, "workbench.models", name, shape),
                "scikit-learn": partial(prepare, task, f"sklearn.{module}", name, shape),
            },
            tolerance=tolerance,
            repeats=2,
        )
