"""Scalers and the imputer: `fit_transform` beside scikit-learn's class of the same name."""

import importlib
from functools import partial

import numpy as np

from tests.benchmarks import tables
from tests.benchmarks.harness import OURS, Workload

CASES = {
    "standard": ("preprocessing", "StandardScaler", {}),
    "minmax": ("preprocessing", "MinMaxScaler", {}),
    "robust": ("preprocessing", "RobustScaler", {}),
    "quantile": ("preprocessing", "QuantileTransformer", {}),
    "mean": ("impute", "SimpleImputer", {"add_indicator": True}),
    "median": ("impute", "SimpleImputer", {"strategy": "median"}),
}


def row_major():
    """200,000 x 50 normal values, 1% of them missing."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200_000, 50))
    values[rng.random(values.shape) < 0.01] = np.nan
    return values


def prepare(module, name, options, load):
    transformer = getattr(importlib.import_module(module), name)(**options)
    if "subsample" in transformer.get_params():
        # Ours uses every row. On a sample, the answers could not be compared.
        transformer.set_params(subsample=None)
    return partial(transformer.fit_transform, load()), lambda matrix: matrix[::97]


for size, load in {"flights": tables.flights_numbers, "array": row_major}.items():
    for case, (module, name, options) in CASES.items():
        Workload(
            f"preprocess-{size}-{case}",
            f"{name}.fit_transform",
            {
                OURS: partial(prepare, "workbench.preprocessing", name, options, load),
                "scikit-learn": partial(prepare, f"sklearn.{module}", name, options, load),
            },
            repeats=2,
        )
