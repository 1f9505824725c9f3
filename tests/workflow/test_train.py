import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import workbench as wb

SCHEDULE = [
    "month",
    "day",
    "sched_dep_time",
    "sched_arr_time",
    "carrier",
    "origin",
    "dest",
    "distance",
]


def test_flights_reaches_its_held_out_auc(flights, flights_by_pandas):
    run = wb.train(flights, target="late", features=[*SCHEDULE, "dep_delay"], model="mlp", epochs=4)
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


def test_held_out_rows_influence_nothing(mixed):
    run = wb.train(mixed, "y", epochs=15)
    spoiled = mixed.copy()
    spoiled.loc[run.predictions.index, ["x", "few", "many", "same", "y"]] = [
        1e9,
        "new",
        "7",
        2,
        -5.5,
    ]
    other = wb.train(spoiled, "y", epochs=15)
    pd.testing.assert_frame_equal(other.history, run.history, check_exact=True)
    np.testing.assert_array_equal(other.model.predict(mixed), run.model.predict(mixed))
    assert other.metrics != run.metrics


def test_regression_is_scored_in_the_targets_units(mixed):
    run = wb.train(mixed, "y")
    actual, predicted = run.predictions.actual, run.predictions.predicted
    np.testing.assert_array_equal(actual, mixed.y.iloc[actual.index])
    assert run.metrics["rmse"] == pytest.approx(metrics.root_mean_squared_error(actual, predicted))
    assert run.metrics["r2"] > 0.8 > 0.01 > run.baseline["r2"]
    assert 'Left out for being constant: "same".' in run.notes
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
    assert run.history.loss.min() > 0.68
    assert abs(run.metrics["auc"] - 0.5) < 0.06


def test_prediction_takes_raw_columns_in_any_form(mixed):
    model = wb.train(mixed, "y", epochs=2).model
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


def test_labels_come_back_as_they_were_and_probabilities_follow_them(penguins):
    run = wb.train(penguins, "species", exclude="island")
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
    run = wb.train(mixed, "y", epochs=10**6, background=True)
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
        (TABLE, "late", {"model": "svm"}, 'model must be "mlp", not "svm"'),
        (TABLE, "late", {"split": 0.2}, r"split must be something like wb.split.random\(0.2\)"),
    ],
)
def test_mistakes_are_one_clear_error_even_in_the_background(table, target, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.train(table, target, background=True, **options)


def test_a_few_wild_values_do_not_flatten_a_column():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    y = x + 0.3 * rng.normal(size=2000) > 0
    x[:6] = 1e9
    assert wb.train({"x": x, "y": y}, "y", epochs=10).metrics["accuracy"] > 0.85


def test_a_class_that_cannot_be_scored_is_named():
    run = wb.train({"x": range(41), "y": ["a", "b"] * 20 + ["rare"]}, "y", epochs=1)
    assert 'Too rare to be held out, and so not scored: "rare".' in run.notes
