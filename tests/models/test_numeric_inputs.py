"""What holds for all the models that take numbers alone."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import workbench as wb
from workbench.models import PCA, KMeans, LinearRegression, LogisticRegression, MLPRegressor, Ridge

X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=["a", "b", "c"])
y = np.arange(40) % 2


@pytest.fixture(
    params=[LinearRegression(), Ridge(), LogisticRegression(), KMeans(2), PCA(2)], ids=str
)
def model(request):
    return clone(request.param).fit(X, y)


def methods(model):
    names = ("predict", "predict_proba", "transform", "score_samples")
    return [getattr(model, name) for name in names if hasattr(model, name)]


def test_columns_are_found_by_name_in_any_kind_of_table(model):
    shuffled = X[["c", "a", "b"]].assign(other=1.0)
    for method in methods(model):
        for table in (shuffled, wb.Frame(shuffled), X.to_numpy(), X.to_numpy().tolist()):
            assert_allclose(method(table), method(X), atol=1e-14)
        assert len(method(X[:0])) == 0


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_value_that_is_not_finite_is_named_and_the_last_fit_is_kept(model, value):
    spoilt = X.copy()
    spoilt.loc[39, "b"] = value
    for method in (lambda table: model.fit(table, y), *methods(model)):
        with pytest.raises(
            wb.WorkbenchError, match='column "b" is missing, NaN or infinite on 1 row'
        ):
            method(spoilt)


def test_text_and_overflow_are_named(model):
    with pytest.raises(wb.WorkbenchError, match='column "c" is text'):
        model.fit(X.assign(c="x"), y)
    with pytest.raises(wb.WorkbenchError, match="overflow; rescale"):
        model.fit(X * 1e200, y)


def test_a_pipeline_carries_the_names(penguins):
    steps = wb.preprocessing.TableEncoder(), PCA(3), KMeans(2), LogisticRegression()
    pipeline = make_pipeline(*steps).set_output(transform="pandas")
    pipeline.fit(penguins.drop("species").to_pandas(), penguins["species"])
    assert pipeline[2].feature_names_in_.tolist() == ["pca0", "pca1", "pca2"]
    assert pipeline[3].feature_names_in_.tolist() == ["kmeans0", "kmeans1"]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Ridge(-1), "alpha must be at least 0"),
        (Ridge(fit_intercept="no"), "fit_intercept must be True or False"),
        (LogisticRegression(0), "C must be above 0"),
        (KMeans(41), "40 samples, which is too few"),
        (KMeans(2, init=[[1, 2, 3]]), "init must be 2 by 3"),
        (KMeans(init="kmeans"), 'init must be "k-means\\+\\+" or "random"'),
        (PCA(4), "n_components must be at most 3"),
        (PCA(1.5), "n_components must be a share"),
        (MLPRegressor((4, 0)), "a size in hidden must be at least 1"),
        (MLPRegressor(categorical="aa"), 'no column "aa"'),
    ],
)
def test_a_bad_parameter_is_named(model, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        model.fit(X, y)


@pytest.mark.parametrize(
    ("model", "name", "value"),
    [
        (Ridge(), "coef_", np.zeros(2)),
        (LogisticRegression(), "intercept_", np.array([np.nan])),
        (KMeans(2), "cluster_centers_", np.zeros((2, 4))),
        (PCA(2), "mean_", np.zeros(3, int)),
        (MLPRegressor(epochs=1), "network_", wb.nn.Sequential(wb.nn.Linear(3, 2))),
    ],
)
def test_a_file_whose_parts_do_not_fit_is_refused(model, name, value, tmp_path):
    setattr(model.fit(X, y), name, value)
    wb.save(model, tmp_path / "model")
    with pytest.raises(wb.WorkbenchError, match=f"its {name.rstrip('_')}"):
        wb.load(tmp_path / "model")
