import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.pipeline import make_pipeline


@pytest.fixture
def schedule():
    times = ["month", "day", "sched_dep_time", "sched_arr_time"]
    return [*times, "carrier", "origin", "dest", "distance"]


@pytest.fixture(scope="session")
def visits():
    """Patients have a level of their own, which their weight gives away, and days do not."""
    rng = np.random.default_rng(0)
    patient, x = rng.integers(0, 60, 1200), rng.normal(size=1200)
    return pd.DataFrame(
        {
            "row": np.arange(1200),
            "patient": [f"p{number}" for number in patient],
            "when": pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 90, 1200), "D"),
            "weight": rng.normal(70, 10, 60)[patient],
            "x": x,
            "y": x + 2 * rng.normal(size=60)[patient] + 0.5 * rng.normal(size=1200),
        }
    )


@pytest.fixture
def spy():
    """A pipeline that predicts its `level`, and a log of the rows of each call, by method."""
    log = []

    class Spy(RegressorMixin, BaseEstimator):
        def __init__(self, level=0.0):
            self.level = level

        def fit(self, X, y):
            log.append(("fit", set(X["row"])))
            self.is_fitted_ = True
            return self

        def predict(self, X):
            log.append(("predict", set(X["row"])))
            return np.full(len(X), self.level)

    return make_pipeline(Spy()), log
