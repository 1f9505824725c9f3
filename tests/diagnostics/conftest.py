from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import workbench as wb


class Case(NamedTuple):
    model: Any
    X: pd.DataFrame
    y: pd.Series
    diagnosis: wb.Diagnosis


def fitted(name, model, columns, labels=None):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    y = y if labels is None else pd.Series(np.array(labels)[y], name="target")
    X_train, X, y_train, y = train_test_split(X.iloc[:, columns], y, test_size=0.5, random_state=0)
    model.fit(X_train, y_train)
    return Case(model, X, y, wb.diagnose(model, X.assign(target=y), "target"))


@pytest.fixture(scope="session")
def two():
    """A small forest, whose probabilities have many ties."""
    model = RandomForestClassifier(10, random_state=0)
    return fitted("breast_cancer", model, [0, 1, 4], ["malignant", "benign"])


@pytest.fixture(scope="session")
def three():
    return fitted("wine", make_pipeline(StandardScaler(), LogisticRegression()), [0, 1, 2])


@pytest.fixture(scope="session")
def quantity():
    return fitted("diabetes", Ridge(0.1), [1, 2, 3, 8])
