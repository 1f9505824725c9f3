import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.svm import LinearSVC

import workbench as wb

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_columns_are_matched_by_name_and_rows_without_a_target_left_out(quantity):
    table = quantity.X.iloc[:, ::-1].assign(row="mine", y=quantity.y.mask(quantity.y > 200))
    diagnosis = wb.diagnose(quantity.model, table, "y")
    is_known = table.y.notna()
    rows = diagnosis.rows()
    assert f"{is_known.sum()} rows with a target" in repr(diagnosis)
    assert_array_equal(rows["row_2"], np.flatnonzero(is_known))
    assert set(rows["row"]) == {"mine"}
    assert_allclose(rows["predicted"], quantity.model.predict(quantity.X[is_known]))


def test_a_model_of_arrays_takes_arrays_or_tables(two):
    X, y = two.X.to_numpy(), two.y.to_numpy()
    model = LogisticRegression().fit(X, y)
    expected = metrics.roc_auc_score(y, model.predict_proba(X)[:, 1])
    for table, target in ((X, y), (X, y[:, None]), (two.X.assign(y=y), "y")):
        assert wb.diagnose(model, table, target).roc().auc == pytest.approx(expected)


def test_later_edits_to_the_table_change_nothing(quantity):
    X, y = quantity.X.to_numpy().copy(), quantity.y.to_numpy().copy()
    diagnosis = wb.diagnose(LinearRegression().fit(X, y), X, y)
    before = diagnosis.importance().table
    X[:], y[:] = 0, 0
    assert diagnosis.importance().table.equals(before)


def test_a_model_without_probabilities_is_rated_by_its_margins(two):
    model = LinearSVC().fit(two.X, two.y)
    diagnosis = wb.diagnose(model, two.X, two.y)
    expected = metrics.roc_auc_score(two.y, model.decision_function(two.X))
    assert diagnosis.roc().auc == pytest.approx(expected)
    assert diagnosis.importance().score == pytest.approx(expected)
    assert len(diagnosis.plot().subfigs) == 4
    with pytest.raises(wb.errors.InvalidTypeError, match="needs probabilities"):
        diagnosis.calibration()


def test_a_models_own_threshold_is_respected(two):
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.1).fit(two.X, two.y)
    expected = metrics.confusion_matrix(two.y, model.predict(two.X))
    assert_array_equal(wb.diagnose(model, two.X, two.y).confusion().table, expected)


def test_a_class_that_the_rows_lack_has_no_curve(three):
    kept = three.y != 1
    diagnosis = wb.diagnose(three.model, three.X[kept], three.y[kept])
    assert list(diagnosis.roc().scores.index) == [0, 2]
    assert diagnosis.confusion().table.shape == (3, 3)


def test_mistakes_are_named(two, three, quantity):
    X, y = quantity.X, quantity.y
    benign = two.y == "benign"
    mistakes = {
        "is not fitted": lambda: wb.diagnose(LinearRegression(), X, y),
        "with predict": lambda: wb.diagnose("boosting", X, y),
        "neither a classifier": lambda: wb.diagnose(KMeans(2).fit(X), X, y),
        "with a table and its target": lambda: wb.diagnose(quantity.model),
        "pass the target": lambda: wb.diagnose(quantity.model, X),
        'no column "bmi"': lambda: wb.diagnose(quantity.model, X.drop(columns="bmi"), y),
        "4 unnamed columns": lambda: wb.diagnose(LinearRegression().fit(X.values, y), X[["bp"]], y),
        "the target has 3": lambda: wb.diagnose(quantity.model, X, y[:3]),
        "no rows": lambda: wb.diagnose(quantity.model, X[:0], y[:0]),
        "missing on every row": lambda: wb.diagnose(quantity.model, X, y * np.nan),
        "predicts numbers": lambda: wb.diagnose(quantity.model, X, y.astype(str)),
        "one prediction for each": lambda: wb.diagnose(LinearRegression().fit(X, X), X, y),
        "holds 3, but the model knows": lambda: wb.diagnose(three.model, three.X, three.y + 1),
        "holds False and True": lambda: wb.diagnose(two.model, two.X, benign),
        "both in and out": lambda: wb.diagnose(two.model, two.X[benign], two.y[benign]).roc(),
        "is undefined": lambda: wb.diagnose(two.model, two.X[benign], two.y[benign]).importance(),
        "needs classes": quantity.diagnosis.roc,
        "need a quantity": two.diagnosis.residuals,
        "tree models in wb.models": two.diagnosis.contributions,
        'label must be "benign" or': lambda: two.diagnosis.roc(label="Benign"),
        "from 0 to 1": lambda: two.diagnosis.confusion(threshold=50),
        "whose it is": lambda: three.diagnosis.confusion(threshold=0.5),
        "predicted must be 0, 1 or 2": lambda: three.diagnosis.confusion().rows(0, 3),
        'metric must be "r2"': lambda: quantity.diagnosis.importance(metric="auc"),
        'did you mean "bmi"': lambda: quantity.diagnosis.partial_dependence("BMI"),
        "cannot mix": lambda: quantity.diagnosis.partial_dependence("bmi", values=["high"]),
        "in that order": lambda: quantity.diagnosis.residuals().rows(between=(2, 1)),
        "no slice 9": lambda: quantity.diagnosis.slices().rows(9),
    }
    for words, mistake in mistakes.items():
        with pytest.raises(wb.WorkbenchError, match=words):
            mistake()


def test_a_prediction_that_is_not_a_number_is_refused():
    class Reciprocal:
        def predict(self, table):
            return 1 / table["x"]

    with pytest.raises(wb.WorkbenchError, match="NaN or infinity on 1 row"):
        wb.diagnose(Reciprocal(), pd.DataFrame({"x": [0.0, 1.0]}), [1.0, 1.0])


@pytest.mark.parametrize(("loss", "width"), [("cross_entropy", 3), ("mse", 1)])
def test_a_trainers_network_is_scored_as_its_run_scored_it(loss, width):
    X = np.random.default_rng(0).normal(size=(300, 2)).astype("float32")
    y = (X > 0).sum(axis=1) if width > 1 else X.sum(axis=1)
    trainer = wb.Trainer(wb.nn.Linear(2, width), loss=loss, epochs=2)
    run = trainer.fit(X[:200], y[:200], validation=(X[200:], y[200:]))
    for model in (run, run.model):
        diagnosis = wb.diagnose(model, X[200:], y[200:])
        score = diagnosis.roc().auc if width > 1 else diagnosis.residuals().scores["r2"]
        assert score == pytest.approx(run.metrics["auc" if width > 1 else "r2"], rel=1e-5)
    with pytest.raises(wb.WorkbenchError, match="holds no rows"):
        run.diagnose()


def test_a_network_with_one_logit_is_a_classifier_of_zeros_and_ones():
    X, network = np.random.default_rng(0).normal(size=(50, 2)), wb.nn.Linear(2, 1)
    logits = network(X.astype("float32")).numpy().ravel()
    rows = wb.diagnose(network, X, X[:, 0] > 0).rows()
    assert_allclose(rows["P(1)"], 1 / (1 + np.exp(-logits)), rtol=1e-5)
    assert_array_equal(rows["predicted"], logits > 0)


def test_chosen_categories_keep_their_dtype():
    class ByCode:
        def predict(self, table):
            return table["land"].cat.codes.to_numpy()

    table = pd.DataFrame({"land": pd.Categorical(["b", "a", "c"], categories=["c", "b", "a"])})
    result = wb.diagnose(ByCode(), table, [0, 1, 2]).partial_dependence("land", values=["a", "c"])
    assert result.table["target"].to_dict() == {"a": 2, "c": 0}
