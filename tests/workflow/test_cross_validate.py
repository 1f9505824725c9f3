import math
import threading

import numpy as np
import pytest
from scipy import stats
from sklearn import model_selection
from sklearn.datasets import load_breast_cancer
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import workbench as wb


def test_fold_scores_equal_scikit_learns():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    model = make_pipeline(StandardScaler(), LogisticRegression())
    folds = model_selection.StratifiedKFold(4, shuffle=True, random_state=0)
    result = wb.cross_validate(X.assign(y=y), "y", model=model, folds=folds)
    expected = model_selection.cross_val_score(model, X, y, cv=folds, scoring="roc_auc")
    np.testing.assert_allclose(result.scores.auc, expected)
    assert result.metrics["auc"] == pytest.approx(expected.mean())
    shares = model_selection.cross_val_predict(model, X, y, cv=folds, method="predict_proba")
    np.testing.assert_allclose(result.predictions["P(1)"], shares[:, 1])


def test_the_interval_is_nadeau_and_bengios(visits):
    result = wb.cross_validate(visits, "y", folds=wb.split.k_fold(5), epochs=3)
    spread = result.scores.rmse.std() * math.sqrt(1 / 5 + 1 / 4)
    expected = stats.t.interval(0.95, 4, result.metrics["rmse"], spread)
    assert result.intervals["rmse"] == pytest.approx(expected)
    assert result.metrics["rmse"] < result.baseline["rmse"]


@pytest.mark.parametrize(
    ("folds", "key"),
    [
        (3, "row"),
        (wb.split.monte_carlo(3), "row"),
        (wb.split.group_folds("patient", 3), "patient"),
        (wb.split.time_folds("when", 3), "when"),
    ],
)
def test_each_fold_is_fitted_apart_from_the_rows_that_score_it(visits, spy, folds, key):
    model, log = spy
    result = wb.cross_validate(visits, "y", model=model, folds=folds)
    sides = [set(visits[key][list(rows)]) for _, rows in log]
    assert len(result.scores) == 3 == len(sides) / 2
    assert all(kept.isdisjoint(held) for kept, held in zip(sides[::2], sides[1::2], strict=True))


def test_results_stream_in_and_a_stop_keeps_them(visits):
    turns, waiting = threading.Semaphore(0), threading.Semaphore(0)

    class Gated(DummyRegressor):
        def fit(self, X, y):
            waiting.release()
            turns.acquire()
            return super().fit(X, y)

    result = wb.cross_validate(visits, "y", model=Gated(), background=True)
    for done in range(3):
        assert waiting.acquire(timeout=60)
        assert (result.state, len(result.scores)) == ("running", done)
        if done == 2:
            result.stop()
        turns.release()
    assert (len(result.scores), result.state) == (2, "stopped")
    assert set(result.predictions.fold) == {1, 2}


def test_ctrl_c_keeps_the_folds_so_far(visits):
    fits = []

    class Interrupted(DummyRegressor):
        def fit(self, X, y):
            fits.append(len(y))
            if len(fits) == 2:
                raise KeyboardInterrupt
            return super().fit(X, y)

    result = wb.cross_validate(visits, "y", model=Interrupted())
    assert (result.state, len(result.scores), len(fits)) == ("stopped", 1, 2)


def test_a_failure_in_the_background_is_shown_and_raised(visits):
    result = wb.cross_validate(visits, "y", model=DummyRegressor(strategy="x"), background=True)
    with pytest.raises(ValueError, match="strategy"):
        result.wait()
    assert "strategy" in repr(result)


def test_a_score_that_some_folds_lack_is_averaged_over_the_others():
    table = {"x": range(60), "y": [1, 1, 1] + [0] * 57}
    result = wb.cross_validate(table, "y", model=LogisticRegression())
    assert result.metrics["auc"] == result.scores.auc.mean()
    assert "AUC is undefined in 2 folds, and its mean is over the others." in result.notes


def test_a_terminal_shows_progress(visits, capsys, monkeypatch):
    monkeypatch.setenv("WORKBENCH_PROGRESS", "1")
    wb.cross_validate(visits, "y", folds=2, epochs=2)
    assert "Fold 1 of 2" in capsys.readouterr().err
