"""Held-out AUC or R2 of the default booster beside default LightGBM, on the same splits.

Run it as `python -m tests.benchmarks.quality`.
"""

import lightgbm
import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import ShuffleSplit, cross_val_score

import workbench as wb
from tests.benchmarks.bench_trees import CATEGORIES, NUMBERS

CONTENDERS = {
    "roc_auc_ovr": (wb.models.BoostingClassifier(), lightgbm.LGBMClassifier(verbose=-1)),
    "r2": (wb.models.BoostingRegressor(), lightgbm.LGBMRegressor(verbose=-1)),
}


def problems():
    flights = wb.datasets.flights().drop_missing("arr_delay").to_pandas()
    yield "flights: late", flights[NUMBERS + CATEGORIES], flights["arr_delay"] > 15, "roc_auc_ovr"
    yield "flights: arr_delay", flights[NUMBERS + CATEGORIES], flights["arr_delay"], "r2"
    for target, score in [
        ("species", "roc_auc_ovr"),
        ("sex", "roc_auc_ovr"),
        ("body_mass_g", "r2"),
    ]:
        penguins = wb.datasets.penguins().drop_missing(target).to_pandas()
        yield f"penguins: {target}", penguins.drop(columns=target), penguins[target], score
    for name in ("iris", "wine", "breast_cancer", "digits", "diabetes"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        yield name, X, y, "r2" if name == "diabetes" else "roc_auc_ovr"


def main():
    rows = {}
    for name, X, y, score in problems():
        X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
        splits = ShuffleSplit(10 if len(X) < 1000 else 2, test_size=0.25, random_state=0)
        rows[name] = [
            cross_val_score(model, X, np.asarray(y), scoring=score, cv=splits).mean()
            for model in CONTENDERS[score]
        ]
    table = pd.DataFrame(rows, index=["workbench", "LightGBM"]).T
    table["lead"] = table["workbench"] - table["LightGBM"]
    table.loc["mean"] = table.mean()
    print(table.round(4))


if __name__ == "__main__":
    main()
