"""Predicting `late` from flights' schedule columns. All must agree on the AUC of held-out rows.

Each peer gets the form of the table on which it is quickest: pandas categoricals for LightGBM, and
a float32 matrix of category codes for XGBoost and scikit-learn. Our booster gets the categoricals.
Our forest and tree get the matrix, so that they grow the same kind of tree as scikit-learn's.
"""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from tests.benchmarks.harness import OURS, Workload
from tests.benchmarks.tables import flights_csv

NUMBERS = ["month", "day", "sched_dep_time", "sched_arr_time", "distance"]
CATEGORIES = ["carrier", "origin", "dest"]
FOREST_TREES = 16


def schedule(*, as_codes):
    """Four fifths of the flights to train on, and the rest."""
    types = dict.fromkeys(CATEGORIES, "category")
    flights = pd.read_csv(flights_csv(), usecols=[*NUMBERS, *CATEGORIES, "arr_delay"], dtype=types)
    flights = flights.dropna(subset="arr_delay")
    X, y = flights[NUMBERS + CATEGORIES], (flights["arr_delay"] > 15).to_numpy(int)
    if as_codes:
        X = X.assign(**{name: X[name].cat.codes for name in CATEGORIES}).to_numpy("float32")
    is_training = np.random.default_rng(0).random(len(y)) < 0.8
    return (X[is_training], y[is_training]), (X[~is_training], y[~is_training])


def our_booster():
    from workbench.models import BoostingClassifier

    return BoostingClassifier(200, 0.1, 31), schedule(as_codes=False)


def lightgbm():
    from lightgbm import LGBMClassifier

    model = LGBMClassifier(n_estimators=200, num_leaves=31, force_row_wise=True, verbose=-1)
    return model, schedule(as_codes=False)


def xgboost():
    from xgboost import XGBClassifier

    shape = {"max_leaves": 31, "max_depth": 0, "grow_policy": "lossguide"}
    return XGBClassifier(n_estimators=200, learning_rate=0.1, **shape), schedule(as_codes=True)


def our_forest():
    from workbench.models import ForestClassifier

    return ForestClassifier(FOREST_TREES), schedule(as_codes=True)


def their_forest():
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(FOREST_TREES, n_jobs=-1, random_state=0), schedule(as_codes=True)


def our_tree():
    from workbench.models import TreeClassifier

    return TreeClassifier(), schedule(as_codes=True)


def their_tree():
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(random_state=0), schedule(as_codes=True)


def fitting(make):
    model, (training, (X, y)) = make()
    return lambda: model.fit(*training), lambda _: roc_auc_score(y, model.predict_proba(X)[:, 1])


def predicting(make):
    model, (training, (X, y)) = make()
    model.fit(*training)
    return lambda: model.predict_proba(X), lambda shares: roc_auc_score(y, shares[:, 1])


# The tolerance counts once as it is and once times the AUC, so boosters agree within 0.003.
# Forests this small differ by more than that from seed to seed.
for name, title, makers, tolerance in [
    (
        "boosting",
        "200 trees of 31 leaves",
        {OURS: our_booster, "LightGBM": lightgbm, "XGBoost": xgboost},
        0.0016,
    ),
    (
        "forest",
        f"{FOREST_TREES} full trees",
        {OURS: our_forest, "scikit-learn": their_forest},
        0.01,
    ),
    ("tree", "one full tree", {OURS: our_tree, "scikit-learn": their_tree}, 0.005),
]:
    for action, prepare, rows in [("fit", fitting, "262,000"), ("predict", predicting, "65,000")]:
        Workload(
            f"{name}-{action}",
            f"{title}, on {rows} flights",
            {peer: partial(prepare, make) for peer, make in makers.items()},
            tolerance=tolerance,
            repeats=3 if action == "fit" else 5,
        )
