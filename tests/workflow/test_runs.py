"""Runs side by side, and in a folder."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import workbench as wb

AWKWARD = '../<b>"שלום"</b>\n=1'


class Hold(wb.callbacks.Callback):
    def on_epoch_end(self, run):
        if run.epoch == 2:
            run.pause()


class Foreign(DummyClassifier):
    """A class that `wb.save` does not know."""


def train(table, target="sex", **options):
    return wb.train(table, target, **{"epochs": 6} | options)


def test_the_table_has_each_runs_scores_and_only_what_differs(penguins):
    slow = wb.models.BoostingClassifier(learning_rate=0.01)
    trained = {
        "base": train(penguins, model=wb.models.BoostingClassifier()),
        "slow": train(penguins, model=slow, exclude=["year"]),
    }
    runs = wb.Runs(runs=trained)
    assert runs.table.auc.to_dict() == {name: run.metrics["auc"] for name, run in trained.items()}
    assert list(runs.differences) == ["columns", "learning_rate"]
    assert runs.differences.loc["slow"].tolist() == ["6: − year", 0.01]
    assert (runs.table.held_out.tolist(), runs.cautions) == (["A", "A"], [])
    assert runs.history.query("run == 'slow'").loss.tolist() == runs["slow"].history.loss.tolist()


def test_scores_from_other_rows_are_flagged_however_the_rows_came_to_differ(penguins):
    by_year = wb.split.by_time("year")
    # The table is sorted by species, so any stratified split holds out the same run of labels.
    runs = wb.Runs(
        runs=[
            train(penguins, "species"),
            train(penguins.assign(year=penguins["year"] - 2000, more=1.5), "species"),
            train(penguins, "species", seed=1),
            train(penguins.sort("body_mass_g"), "species"),
            train(penguins, "species", split=by_year),
            train(penguins.filter(penguins["year"] > 2007), "species", split=by_year),
        ]
    )
    assert "".join(runs.table.held_out) == "AABCDD"
    assert {"split", "rows", "seed", "columns"} <= set(runs.differences)
    assert "different held-out rows" in runs.cautions[0]
    runs.add(train(penguins))
    assert 'different targets: "species" and "sex"' in runs.cautions[0]


def test_seeds_are_pooled_but_not_repeats_or_other_settings(penguins):
    seeded = [train(penguins, seed=seed) for seed in range(3)]
    runs = wb.Runs(runs=[*seeded, train(penguins, seed=0), train(penguins, seed=5, epochs=7)])
    aucs = pd.Series([run.metrics["auc"] for run in seeded])
    summary = runs.summary
    assert summary.runs.tolist() == [3, 1, 1]
    assert summary.iloc[0][["auc", "auc_std"]].tolist() == pytest.approx([aucs.mean(), aucs.std()])


def test_a_cross_validation_has_the_spread_of_its_folds(penguins, tmp_path):
    folds = wb.cross_validate(penguins, "sex", folds=3, epochs=5)
    wb.Runs(tmp_path, runs={"cv": folds})
    runs = wb.Runs(tmp_path)
    expected = [folds.scores.auc.mean(), folds.scores.auc.std()]
    assert runs.table.loc["cv", ["auc", "auc_std"]].tolist() == pytest.approx(expected)
    by_round = runs.history.groupby("epoch").val_loss
    curve = np.array([spread for _, spread in runs._outcomes()["cv"].curve("val_loss", "epoch")])
    np.testing.assert_allclose(curve, by_round.agg(["mean", "std"]))
    with pytest.raises(wb.WorkbenchError, match="only the scores and curves"):
        runs["cv"]


def test_trainers_estimators_and_pipelines_compare_too():
    X = np.random.default_rng(0).normal(size=(60, 2))
    y = X[:, 0] > 0
    replay = [wb.callbacks.Replay([(1, "set_learning_rate", 0.5)])]
    networks = wb.Runs(
        runs=[
            wb.Trainer(wb.nn.Linear(2, 2), epochs=2, **options).fit(X, y, validation=0.2)
            for options in ({"batch_size": 8}, {"batch_size": 16, "callbacks": replay})
        ]
    )
    assert networks.differences.to_dict("list") == {
        "batch_size": [8, 16],
        "steering": ["none", "[(1, 'set_learning_rate', 0.5)]"],
    }
    networks.add(wb.models.ForestClassifier(3).start(X, y).wait())
    assert networks.table.held_out.fillna("").tolist() == ["A", "A", ""]
    table = {"a": X[:, 0], "b": X[:, 1], "y": y}
    pipelines = [make_pipeline(StandardScaler(), LogisticRegression(C=C)) for C in (1.0, 0.1)]
    runs = wb.Runs(runs=[wb.train(table, "y", model=model) for model in pipelines])
    assert runs.differences.to_dict("list") == {"logisticregression__C": [1, 0.1]}


def test_a_live_run_is_in_its_folder_by_the_time_it_has_ended(penguins, tmp_path):
    run = train(penguins, callbacks=[Hold()], background=True)
    runs = wb.Runs(tmp_path / "new" / "runs")
    runs.add(run, AWKWARD)
    next(event for event in run.events() if event.kind == "pause")
    assert (runs.table.state.tolist(), len(wb.Runs(runs.folder))) == (["paused"], 0)
    run.resume()
    run.wait()
    again = wb.Runs(runs.folder)
    pd.testing.assert_frame_equal(again.table, runs.table)
    assert again[AWKWARD].code == run.code
    np.testing.assert_array_equal(
        again[AWKWARD].model.predict_proba(penguins), run.model.predict_proba(penguins)
    )


def test_renaming_and_removing_last_and_two_writers_lose_nothing(penguins, tmp_path):
    ours, theirs = wb.Runs(tmp_path), wb.Runs(tmp_path)
    for runs in (ours, ours, theirs):
        runs.add(train(penguins))
    assert list(wb.Runs(tmp_path)) == ["Boosting 1", "Boosting 2", "Boosting 1 2"]
    ours.rename("Boosting 1", "first")
    ours.remove("Boosting 2")
    ours.keep_in(tmp_path)
    assert list(ours) == list(wb.Runs(tmp_path)) == ["first", "Boosting 1"]
    ours.keep_in(tmp_path / "copy")
    ours.keep_in(tmp_path)
    assert list(ours) == list(wb.Runs(tmp_path / "copy")) == ["first", "Boosting 1"]


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: b"", bytes.upper])
def test_a_damaged_file_is_reported_and_left_alone_and_loses_no_other(penguins, tmp_path, damage):
    wb.Runs(tmp_path, runs={"a": train(penguins), "b": train(penguins)})
    file = min(tmp_path.iterdir())
    file.write_bytes(damaged := damage(file.read_bytes()))
    with pytest.warns(wb.WorkbenchWarning, match=file.name):
        runs = wb.Runs(tmp_path)
    assert (list(runs), len(runs.problems), file.read_bytes()) == (["b"], 1, damaged)


def test_what_cannot_be_written_is_reported_and_stays_in_memory(penguins, tmp_path):
    runs = wb.Runs(tmp_path / "runs")
    with pytest.warns(wb.WorkbenchWarning, match='model of "Foreign 1" was not kept'):
        runs.add(wb.train(penguins, "sex", model=Foreign()))
    assert wb.Runs(runs.folder).table.auc.tolist() == [0.5]
    shutil.rmtree(runs.folder)
    runs.folder.write_text("in the way")
    with pytest.warns(wb.WorkbenchWarning, match='run "Boosting 1" was not kept'):
        runs.add(train(penguins))
    runs.keep_in(tmp_path / "other")
    assert (len(wb.Runs(runs.folder)), len(runs.problems)) == (2, 1)


def test_a_folder_of_the_first_version_opens(penguins):
    runs = wb.Runs(Path(__file__).parent / "saved-runs")
    assert runs.table.auc.round(3).to_dict() == {"run": 0.983, "folds": 0.945}
    assert runs["run"].model.predict(penguins.head(2)).tolist() == ["male", "male"]


def test_mistakes_are_named(penguins, tmp_path):
    runs = wb.Runs(runs={"base": train(penguins)})
    (tmp_path / "file").touch()
    for mistake, message in [
        (lambda: runs["bass"], 'no run "bass"; did you mean "base"'),
        (lambda: runs.add(train(penguins), "base"), "already"),
        (lambda: runs.rename("base", " "), "cannot be blank"),
        (lambda: runs.add("base"), "not str"),
        (lambda: wb.Runs([runs["base"]]), "runs="),
        (lambda: runs.keep_in(tmp_path / "file"), "cannot write"),
    ]:
        with pytest.raises(wb.WorkbenchError, match=message):
            mistake()
    assert (list(runs), runs.folder, runs.add(runs["base"])) == (["base"], None, "base")
    assert wb.Runs().table.empty
