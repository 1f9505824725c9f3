import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import workbench as wb
from workbench.workflow._estimators import make_estimator
from workbench.workflow._fitting import Fitting
from workbench.workflow._problem import Problem


def three_parts(table, split):
    problem = Problem.read(table, "y", None, None, None, "boosting").under(split)
    kept, held_out = problem.hold_out(split, 0)
    fitting = Fitting(
        problem, make_estimator("boosting", False, problem.shape, 1, 0), split, kept, 0
    )
    parts = [
        table.iloc[rows.to_numpy()] for rows in (fitting.training, fitting.validation, held_out)
    ]
    assert sorted(pd.concat(parts).row) == list(table.row)
    return parts


def test_validation_rows_lie_between_training_and_held_out_rows_in_time(visits):
    training, validation, held_out = three_parts(visits, wb.split.by_time("when"))
    assert training.when.max() < validation.when.min()
    assert validation.when.max() < held_out.when.min()


def test_no_group_is_in_two_of_the_three_parts(visits):
    parts = three_parts(visits, wb.split.by_group("patient"))
    assert sum(part.patient.nunique() for part in parts) == 60


def test_a_small_tables_trees_are_grown_again_on_all_the_kept_rows(visits):
    run = wb.train(visits, "y", features=["x"])
    kept, final = visits.drop(run.predictions.index), run.model.estimator
    assert final.n_estimators == round(run.best_epoch * 960 / 840)
    by_hand = clone(final).fit(kept[["x"]], kept.y)
    np.testing.assert_array_equal(run.model.predict(visits), by_hand.predict(visits))


def test_ctrl_c_while_regrowing_keeps_and_scores_the_first_trees(visits, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(wb.models.BoostingRegressor, "fit", interrupt)
    run = wb.train(visits, "y", epochs=20)
    assert run.metrics["rmse"] < run.baseline["rmse"]
    assert "the first ones are kept" in run.notes[-1]


def test_a_grouped_split_scores_lower_and_less_surely(visits):
    table = visits.drop(columns=["row", "when"])
    lenient, strict = (wb.train(table, "y", split=s) for s in (None, wb.split.by_group("patient")))
    assert lenient.metrics["r2"] > 0.85 > 0.5 > strict.metrics["r2"]
    assert np.ptp(strict.intervals["rmse"]) > 3 * np.ptp(lenient.intervals["rmse"])
    assert strict.model.features == ["weight", "x"]


def test_rows_with_no_time_take_no_part_and_are_counted(visits, spy):
    model, log = spy
    table = visits.assign(when=visits.when.mask(visits.row < 7))
    run = wb.train(table, "y", model=model, split=wb.split.by_time("when"))
    assert set().union(*(rows for _, rows in log)) == set(range(7, 1200))
    assert '7 rows lacked "when", and took no part.' in run.notes


def test_too_few_times_to_validate_by_is_said(visits):
    table = visits.assign(year=2020 + (visits.row > 900))
    run = wb.train(table, "y", split=wb.split.by_time("year"), epochs=2)
    assert any("early stopping watches random rows" in note for note in run.notes)
    assert run.predictions.index.tolist() == list(range(901, 1200))


def test_a_class_that_appears_only_later_is_never_predicted():
    table = {"t": range(200), "x": [0, 1] * 100, "y": ["a", "c"] * 95 + ["b"] * 10}
    run = wb.train(table, "y", split=wb.split.by_time("t"))
    assert run.model.predict_proba(table)[:, 1].max() == 0
    assert run.metrics["accuracy"] == 0.75
    assert 'Not among the rows to train on, so never predicted: "b".' in run.notes


def test_a_leak_is_on_the_run_and_its_report(visits, tmp_path):
    table = visits.assign(late=visits.y > 0)[["x", "y", "late"]]
    run = wb.train(table, "late", epochs=2)
    assert [(finding.kind, finding.columns) for finding in run.findings] == [("leak", ["y"])]
    run.to_html(tmp_path / "run.html")
    assert run.findings[0].action in (tmp_path / "run.html").read_text()
    assert not wb.train(table, "late", exclude="y", epochs=2).findings


def test_rows_on_both_sides_are_found_unless_they_are_grouped(visits):
    doubled = pd.concat([visits, visits])
    options = {"features": ["weight", "x"], "epochs": 2}
    assert [f.kind for f in wb.train(doubled, "y", **options).findings] == ["duplicate_rows"]
    assert not wb.train(doubled, "y", split=wb.split.by_group("row"), **options).findings


def test_the_held_out_rows_are_kept_with_their_positions(visits):
    table = visits.assign(y=visits.y.mask(visits.row % 3 == 0))
    run = wb.train(table, "y", features=["x"], epochs=2)
    held = run._evaluation().held_out
    assert held.rows.to_list() == held.table["row"].to_list() == run.predictions.index.tolist()
    assert held.outputs.numpy() == pytest.approx(run.model.predict(held.features))


@pytest.mark.parametrize(("differing", "kinds"), [(2, ["duplicate_rows"]), (3, [])])
def test_unused_columns_tell_separate_events_from_copies(differing, kinds):
    values = np.random.default_rng(0).normal(size=(200, 7)).round(2)
    first = pd.DataFrame(values, columns=[*"abcyuvw"]).assign(gaps=np.nan)
    again = first.assign(**{name: first[name] + 1 for name in "uvw"[:differing]})
    table = pd.concat([first, again]).assign(id=range(400))
    run = wb.train(table, "y", features=[*"abc"], model="linear")
    assert [finding.kind for finding in run.findings] == kinds
