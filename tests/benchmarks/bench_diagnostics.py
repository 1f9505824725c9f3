"""Diagnostics of one model on flights, beside scikit-learn's."""

from functools import partial

import numpy as np
import pandas as pd

from tests.benchmarks import tables
from tests.benchmarks.harness import OURS, Workload

COLUMNS = ["month", "day", "sched_dep_time", "sched_arr_time", "distance", "dep_delay"]


def fitted():
    """A linear model, so that the time is that of the diagnostics rather than of prediction."""
    from sklearn.linear_model import RidgeClassifier

    table = pd.read_csv(tables.flights_csv()).dropna(subset="arr_delay")
    X, y = table[COLUMNS].astype(float), (table.arr_delay > 15).to_numpy(bool)
    return RidgeClassifier().fit(X, y), X, y


def our_importance():
    from workbench import diagnose

    model, X, y = fitted()
    return lambda: diagnose(model, X, y).importance(), lambda r: r.table["importance"][COLUMNS]


def their_importance():
    from sklearn.inspection import permutation_importance

    work = partial(permutation_importance, *fitted(), scoring="roc_auc", random_state=0)
    return work, lambda result: np.asarray(result.importances_mean)


Workload(
    "diagnose-importance",
    "five shuffles of six columns of flights, by AUC",
    {OURS: our_importance, "scikit-learn": their_importance},
    tolerance=0.005,
    repeats=2,
)
