import math

import numpy as np
import pytest
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import workbench as wb


def test_a_pipeline_is_fitted_once_on_exactly_the_rows_that_are_not_held_out(visits, spy):
    model, log = spy
    held_out = set(wb.train(visits, "y", model=model).predictions.index)
    assert log == [("fit", set(visits.row) - held_out), ("predict", held_out)]
    assert not hasattr(model[-1], "is_fitted_")


def test_a_pipeline_that_picks_columns_equals_itself_fitted_by_hand(penguins):
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["island", "sex"]),
        (make_pipeline(SimpleImputer(), StandardScaler()), ["body_mass_g", "bill_depth_mm"]),
    )
    pipeline, table = make_pipeline(columns, LogisticRegression()), penguins.to_pandas()
    run = wb.train(penguins, "species", model=pipeline)
    training = table.drop(run.predictions.index)
    expected = pipeline.fit(training, training.species).predict_proba(table)
    np.testing.assert_allclose(run.model.predict_proba(penguins), expected)
    with pytest.raises(TypeError, match='column "body_mass_g" is text'):
        run.model.predict(penguins.assign(body_mass_g="heavy"))


def test_a_pipeline_that_expects_numbers_gets_them(penguins):
    run = wb.train(penguins, "species", model=make_pipeline(StandardScaler(), LogisticRegression()))
    assert run.metrics["accuracy"] > 0.95


def test_a_line_extrapolates_and_its_estimator_settles_the_task():
    table = {"x": np.arange(100) % 4, "y": 2 * (np.arange(100) % 4)}
    run = wb.train(table, "y", model=LinearRegression())
    assert run.model.predict({"x": [1000]}) == pytest.approx([2000])


def test_a_classifier_with_no_probabilities_is_ranked_by_its_margins(penguins):
    run = wb.train(penguins, "sex", model=SVC())
    held_out = penguins.take(run.predictions.index)
    margins = run.model.estimator.decision_function(run.model.encoder.transform(held_out))
    expected = metrics.roc_auc_score(held_out["sex"].to_list(), margins)
    assert run.metrics["auc"] == pytest.approx(expected)
    assert math.isnan(run.metrics["log_loss"])
    with pytest.raises(TypeError, match="SVC gives no probabilities"):
        run.model.predict_proba(penguins)


def test_an_estimators_own_threshold_decides_predictions_and_accuracy(penguins):
    run = wb.train(
        penguins, "sex", model=FixedThresholdClassifier(LogisticRegression(), threshold=0.99)
    )
    rows = run.predictions
    assert (rows.predicted == "male").equals(rows["P(male)"] >= 0.99)
    assert run.metrics["accuracy"] == pytest.approx((rows.actual == rows.predicted).mean())
    assert run.intervals["accuracy"][1] < 0.85


def test_class_weights_name_the_original_labels(penguins):
    model = LogisticRegression(class_weight={"male": 1e6, "female": 1})
    assert (wb.train(penguins, "sex", model=model).predictions.predicted == "male").mean() > 0.6


def test_the_seed_reaches_an_estimator_that_has_none(penguins):
    first, again = (wb.train(penguins, "sex", model=ExtraTreesClassifier(5)) for _ in range(2))
    assert first.predictions.equals(again.predictions)


def test_a_run_stopped_before_its_one_fit_says_so(penguins):
    stop = wb.callbacks.Replay([(0, "stop")])
    run = wb.train(penguins, "sex", model=LogisticRegression(), callbacks=[stop])
    assert run.metrics == {}
    with pytest.raises(wb.errors.StateError, match="has not fitted its model"):
        run.model.predict(penguins)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": SVC}, r"write SVC\(\)"),
        ({"model": StandardScaler()}, "estimator that predicts, not StandardScaler"),
        ({"model": SVC(), "callbacks": [wb.callbacks.EarlyStopping()]}, "SVC is fitted in one go"),
        ({"split": wb.split.k_fold()}, "pass it as folds= to wb.cross_validate"),
        ({"model": KMeans()}, "neither a classifier nor a regressor"),
        ({"model": SVC(), "task": "regression"}, "SVC is for classification"),
        ({"model": LinearRegression()}, "regression needs numbers"),
        ({"model": SVC(class_weight={"mail": 2})}, 'class_weight names "mail"'),
    ],
)
def test_mistakes_are_one_clear_error(penguins, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.train(penguins, "sex", **options)
