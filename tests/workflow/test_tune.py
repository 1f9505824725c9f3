import numpy as np
import pytest
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge

import workbench as wb


def test_the_search_never_sees_the_rows_of_the_final_score(visits, spy):
    model, log = spy
    split = wb.split.by_group("patient")
    search = wb.tune(
        visits, "y", model=model, space={"spy__level": [9, 0, -9]}, split=split, folds=np.int64(3)
    )
    held_out = set(search.run.predictions.index)
    assert log[-2:] == [("fit", set(visits.row) - held_out), ("predict", held_out)]
    assert all(rows.isdisjoint(held_out) for _, rows in log[:-1])
    kept, scored = (set(visits.patient[list(rows)]) for _, rows in log[:2])
    assert kept.isdisjoint(scored)
    assert search.best == {"spy__level": 0}


@pytest.mark.parametrize("metric", ["r2", "mae"])
def test_poor_trials_are_pruned_and_the_best_is_not(visits, spy, metric):
    space = {"spy__level": stats.uniform(5, 50)}
    search = wb.tune(visits, "y", model=spy[0], space=space, trials=12, metric=metric)
    levels = search.trials.spy__level
    is_poor = (levels > levels.expanding(3).median().shift()).to_numpy()
    assert is_poor.any()
    assert (search.trials.state[is_poor] == "pruned").all()
    assert (search.trials.folds[is_poor] == 1).all()
    assert search.best == {"spy__level": levels.min()}


@pytest.mark.parametrize("model", ["boosting", "mlp", "linear", "forest"])
def test_our_models_have_a_space_and_the_result_replays(penguins, model):
    search = wb.tune(penguins, "sex", model=model, trials=2, folds=2)
    assert search.trials.state.tolist() == ["complete"] * 2
    assert search.intervals["auc"].low > 0.7
    scope = {"frame": penguins}
    exec(search.run.code, scope)
    np.testing.assert_array_equal(
        scope["run"].model.predict_proba(penguins), search.model.predict_proba(penguins)
    )


def test_a_failed_trial_is_recorded_unless_all_fail(visits):
    search = wb.tune(visits, "y", model=Ridge(), space={"alpha": [-1, 1]}, folds=2)
    assert dict(zip(search.trials.alpha, search.trials.state, strict=True)) == {
        -1: "failed",
        1: "complete",
    }
    with pytest.raises(ValueError, match="alpha"):
        wb.tune(visits, "y", model=Ridge(), space={"alpha": [-1]})


def test_an_interrupted_search_still_trains_its_best(visits):
    fits = []

    class Interrupted(DummyRegressor):
        def fit(self, X, y):
            fits.append(len(y))
            if len(fits) == 4:
                raise KeyboardInterrupt
            return super().fit(X, y)

    search = wb.tune(visits, "y", model=Interrupted(), space={"quantile": stats.uniform()}, folds=2)
    assert (search.state, search.trials.state.tolist()) == ("stopped", ["complete", "stopped"])
    assert fits == [480] * 4 + [960]
    assert search.metrics == pytest.approx(search.baseline)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"space": {"max_leafs": [2]}}, 'no setting "max_leafs"; did you mean "max_leaves"'),
        ({"space": {"max_leaves": 2}}, "must be a list that is not empty"),
        ({"space": []}, "space must be a dict"),
        ({"model": Ridge()}, "no default settings to try for Ridge"),
        ({"metric": "auc"}, 'metric must be "rmse", "mae" or "r2"'),
        ({"trials": 0}, "trials must be at least 1"),
        ({"folds": 1}, "folds must be at least 2"),
    ],
)
def test_mistakes_are_one_clear_error_even_in_the_background(visits, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.tune(visits, "y", background=True, **options)
