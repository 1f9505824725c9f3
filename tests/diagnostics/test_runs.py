import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import LinearSVC

import workbench as wb


@pytest.fixture(scope="module")
def run(penguins):
    return wb.train(penguins, "species", features=["bill_depth_mm", "island", "body_mass_g"])


def test_a_run_is_diagnosed_on_its_held_out_rows(run, penguins):
    diagnosis = run.diagnose()
    assert diagnosis.roc().auc == pytest.approx(run.metrics["auc"])
    assert diagnosis.confusion().accuracy == pytest.approx(run.metrics["accuracy"])
    assert diagnosis.importance(repeats=1).score == pytest.approx(run.metrics["auc"])
    rows = wb.diagnose(run).rows()
    assert_array_equal(rows["row"], run.predictions.index)
    assert rows["sex"].to_list() == penguins.take(rows["row"])["sex"].to_list()


def test_a_saved_model_is_diagnosed_on_a_file(run, penguins, tmp_path):
    wb.save(run, tmp_path / "run.wb")
    penguins.write(tmp_path / "rows.csv")
    loaded = wb.load(tmp_path / "run.wb")
    expected = np.mean(run.model.predict(penguins) == penguins["species"].to_numpy())
    assert wb.diagnose(loaded, tmp_path / "rows.csv").confusion().accuracy == expected
    with pytest.raises(wb.WorkbenchError, match="holds no rows"):
        loaded.diagnose()


def test_a_runs_contributions_are_to_labels_and_from_raw_columns(run):
    diagnosis = run.diagnose()
    tables = [diagnosis.contributions(label=label).table for label in run.model.classes_]
    assert list(tables[0]) == [*run.model.features, "baseline"]
    powers = np.exp([table.sum(axis=1) for table in tables])
    assert_allclose((powers / powers.sum(axis=0)).T, run.model.predict_proba(diagnosis.rows()))


def test_the_parts_of_a_date_contribute_as_one_column(flights):
    run = wb.train(flights.sample(1500), "dep_time", features=["time_hour", "origin"])
    diagnosis = run.diagnose()
    table = diagnosis.contributions().table
    assert list(table) == ["time_hour", "origin", "baseline"]
    assert_allclose(table.sum(axis=1), run.predictions["predicted"])
    assert diagnosis.residuals().scores["rmse"] == pytest.approx(run.metrics["rmse"])
    assert len(diagnosis.partial_dependence("time_hour", values=["2013-06-01T12:00Z"]).table) == 1


def test_a_run_without_probabilities_has_curves_but_no_calibration(penguins):
    run = wb.train(penguins, "sex", model=LinearSVC())
    assert run.diagnose().roc().auc == pytest.approx(run.metrics["auc"])
    with pytest.raises(wb.WorkbenchError, match="needs probabilities"):
        run.diagnose().calibration()
