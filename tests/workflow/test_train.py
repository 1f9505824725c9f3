import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, ensemble, metrics

import workbench as wb

MODELS = ["boosting", "mlp", "linear", "forest"]


def test_flights_reaches_its_held_out_auc(flights, flights_by_pandas, schedule):
    run = wb.train(flights, target="late", features=[*schedule, "dep_delay"], epochs=20)
    held_out = flights_by_pandas.iloc[run.predictions.index]
    shares = run.model.predict_proba(held_out)
    assert run.metrics["auc"] == pytest.approx(metrics.roc_auc_score(held_out.late, shares[:, 1]))
    assert run.metrics["auc"] >= 0.89
    assert run.baseline["auc"] == 0.5
    assert len(held_out) == round(0.2 * 327_346)
    assert held_out.late.mean() == pytest.approx(flights_by_pandas.late.mean(), abs=1e-4)
    assert run.unlabeled_rows == 9430
    assert "9,430 rows lacked a target, and took no part." in run.notes
    assert run.model.classes_.tolist() == [False, True]


@pytest.mark.parametrize("load", [datasets.load_breast_cancer, datasets.load_diabetes])
def test_defaults_are_level_with_a_booster_that_trains_on_all_the_kept_rows(load):
    table, gaps = load(as_frame=True).frame, []
    for seed in range(4):
        run = wb.train(table, "target", seed=seed)
        kept, held_out = table.drop(run.predictions.index), table.loc[run.predictions.index]
        name, peer = "r2", ensemble.HistGradientBoostingRegressor()
        if run.task == "classification":
            name, peer = "auc", ensemble.HistGradientBoostingClassifier()
        peer.fit(kept.drop(columns="target"), kept.target)
        scorer = metrics.get_scorer(name.replace("auc", "roc_auc"))
        gaps.append(
            scorer(peer, held_out.drop(columns="target"), held_out.target) - run.metrics[name]
        )
    assert np.mean(gaps) < 0.005


@pytest.fixture
def mixed():
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    return pd.DataFrame(
        {
            "x": np.where(rng.random(600) < 0.1, np.nan, x),
            "few": rng.choice([*"abc", None], 600),
            "many": rng.integers(0, 40, 600).astype(str),
            "when": pd.to_datetime(rng.integers(0, 10**9, 600), unit="s"),
            "flag": rng.random(600) < 0.5,
            "same": 1,
            "y": 1000 + 50 * x + rng.normal(size=600),
        }
    )


@pytest.mark.parametrize("model", MODELS)
def test_held_out_rows_influence_nothing(mixed, model):
    run = wb.train(mixed, "y", model=model)
    spoiled = mixed.copy()
    spoiled.loc[run.predictions.index, ["x", "few", "many", "same", "y"]] = [
        1e9,
        "new",
        "7",
        2,
        -5.5,
    ]
    other = wb.train(spoiled, "y", model=model)
    pd.testing.assert_frame_equal(other.history, run.history, check_exact=True)
    np.testing.assert_array_equal(other.model.predict(mixed), run.model.predict(mixed))
    assert other.metrics != run.metrics


@pytest.mark.parametrize("model", MODELS)
def test_regression_is_scored_in_the_targets_units(mixed, model):
    run = wb.train(mixed, "y", model=model)
    actual, predicted = run.predictions.actual, run.predictions.predicted
    np.testing.assert_array_equal(actual, mixed.y.iloc[actual.index])
    assert run.metrics["rmse"] == pytest.approx(metrics.root_mean_squared_error(actual, predicted))
    assert run.metrics["r2"] > 0.8 > 0.01 > run.baseline["r2"]
    assert "same" not in run.model.features
    assert all(low < run.metrics[name] < high for name, (low, high) in run.intervals.items())
    with pytest.raises(TypeError, match="has no probabilities"):
        run.model.predict_proba(mixed)


def test_identifiers_and_noise_score_no_better_than_chance():
    rng = np.random.default_rng(0)
    table = {
        "id": np.arange(4000).astype(str),
        "noise": rng.normal(size=4000),
        "y": rng.random(4000) < 0.5,
    }
    run = wb.train(table, "y", epochs=5)
    assert run.history.val_loss.min() > 0.68
    assert abs(run.metrics["auc"] - 0.5) < 0.06


@pytest.mark.parametrize("kind", MODELS)
def test_prediction_takes_raw_columns_in_any_form(mixed, kind):
    model = wb.train(mixed, "y", model=kind).model
    expected = model.predict(mixed)
    np.testing.assert_array_equal(model.predict(mixed[mixed.columns[::-1]].head(7)), expected[:7])
    np.testing.assert_array_equal(
        model.predict(mixed.assign(when=mixed.when.dt.as_unit("ns"))), expected
    )
    odd = {
        "x": [np.inf, None],
        "few": [None, None],
        "many": ["?", None],
        "when": [None] * 2,
        "flag": [1, None],
    }
    assert np.isfinite(model.predict(odd)).all()
    assert model.predict(mixed.head(0)).shape == (0,)
    with pytest.raises(KeyError, match='no column "few"'):
        model.predict(mixed.drop(columns="few"))
    with pytest.raises(TypeError, match='column "x" is text, but it was float in training'):
        model.predict(mixed.assign(x="a"))


@pytest.mark.parametrize("model", MODELS)
def test_labels_come_back_as_they_were_and_probabilities_follow_them(penguins, model):
    run = wb.train(penguins, "species", model=model, exclude="island")
    assert run.model.classes_.tolist() == ["Adelie", "Chinstrap", "Gentoo"]
    assert "island" not in run.model.features
    shares = run.model.predict_proba(penguins)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_array_equal(run.model.predict(penguins), run.model.classes_[shares.argmax(1)])
    assert run.metrics["accuracy"] > 0.95


def test_the_task_is_inferred_shown_and_overridable():
    table = {"x": np.arange(200) % 4, "y": [100, 110, 120, 130] * 50}
    run = wb.train(table, "y", epochs=1)
    assert run.task == "classification"
    assert (
        run.notes[0] == 'Predicting "y" is a classification into 4 classes; task= overrides that.'
    )
    assert "rmse" in wb.train(table, "y", epochs=1, task="regression").metrics


def test_the_seed_decides_everything(penguins):
    first, again, other = (wb.train(penguins, "sex", epochs=3, seed=seed) for seed in (4, 4, 5))
    assert first.predictions.equals(again.predictions)
    assert not first.predictions.index.equals(other.predictions.index)


def test_a_class_of_one_row_is_trained_on():
    table = {"x": range(41), "y": ["a", "b"] * 20 + ["rare"]}
    for seed in range(10):
        assert "rare" not in set(wb.train(table, "y", epochs=1, seed=seed).predictions.actual)


def test_a_stopped_background_run_predicts(mixed):
    patient = [wb.callbacks.EarlyStopping(patience=10**6)]
    run = wb.train(mixed, "y", epochs=10**6, callbacks=patient, background=True)
    next(event for event in run.events() if event.epoch >= 2)
    run.stop()
    assert run.model.predict(mixed).shape == (600,)
    assert (run.state, len(run.predictions)) == ("stopped", 120)


TABLE = {
    "x": range(40),
    "late": [0, 1] * 20,
    "one": ["a", None] * 20,
    "id": list(map(str, range(40))),
}


@pytest.mark.parametrize(
    ("table", "target", "options", "message"),
    [
        ("nothing.csv", "late", {}, 'cannot read "nothing.csv": no such file'),
        (TABLE, "lat", {}, 'no column "lat"; did you mean "late"'),
        (TABLE, "late", {"features": ["z"]}, 'no column "z"'),
        (TABLE, "late", {"exclude": ["z"]}, 'no column "z"'),
        ({"x": [], "late": []}, "late", {}, "the table is empty: it has no rows to train on"),
        (TABLE, "one", {}, 'the target "one" has only one class, "a"'),
        ({**TABLE, "y": [None] * 40}, "y", {}, 'the target "y" is missing on every row'),
        (TABLE, "id", {}, "40 different values in 40 rows, which is too many to be classes"),
        (TABLE, "id", {"task": "regression"}, "regression needs numbers"),
        (TABLE, "late", {"features": ["x", "late"]}, "cannot also be one of the features"),
        (TABLE, "late", {"features": []}, 'there are no columns to predict "late" from'),
        ({"x": [1] * 40, "late": TABLE["late"]}, "late", {}, '"x" never varies'),
        ({"x": [1, 2], "late": [0, 1]}, "late", {}, "2 rows with a target cannot be split"),
        (TABLE, "late", {"model": "svm"}, 'or "forest", not "svm"'),
        (TABLE, "late", {"model": 3}, "or a scikit-learn estimator that predicts, not int"),
        (TABLE, "late", {"epochs": 0}, "epochs"),
        (TABLE, "late", {"split": wb.split.by_time("wen")}, 'no column "wen"'),
        (TABLE, "late", {"split": wb.split.by_group("late")}, "cannot be split by the target"),
        ({**TABLE, "g": [1] * 40}, "late", {"split": wb.split.by_group("g")}, "needs more groups"),
        (
            {"x": range(40), "y": [0] * 35 + [1] * 5},
            "y",
            {"split": wb.split.by_time("x")},
            "the rows to train on have only one class",
        ),
        (TABLE, "late", {"split": 0.2}, r"split must be something like wb.split.random\(0.2\)"),
    ],
)
def test_mistakes_are_one_clear_error_even_in_the_background(table, target, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.train(table, target, background=True, **options)


@pytest.mark.parametrize("model", MODELS)
def test_a_few_wild_values_do_not_flatten_a_column(model):
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    y = x + 0.3 * rng.normal(size=2000) > 0
    x[:6] = 1e9
    assert wb.train({"x": x, "y": y}, "y", model=model, epochs=10).metrics["accuracy"] > 0.85


def test_a_class_that_cannot_be_scored_is_named():
    run = wb.train({"x": range(41), "y": ["a", "b"] * 20 + ["rare"]}, "y", epochs=1)
    assert 'Not among the held-out rows, and so not scored: "rare".' in run.notes
