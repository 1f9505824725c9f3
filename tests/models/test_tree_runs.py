"""Boosting and forests as runs: stopping, steering, resuming and threads."""

import os
import signal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.base import clone

import workbench as wb
from workbench.callbacks import Callback, Checkpoint, EarlyStopping
from workbench.models import BoostingClassifier, BoostingRegressor, ForestClassifier, TreeClassifier


class At(Callback):
    def __init__(self, epoch, action):
        self.epoch, self.action = epoch, action

    def on_epoch_end(self, run):
        if run.epoch == self.epoch:
            self.action(run)


def problem(rows=600, classes=3):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 9))).add_prefix("x")
    X["kind"] = rng.choice(list("abcdefg"), rows)
    y = X["x0"] + X["kind"].isin(["a", "d"]) + rng.normal(size=rows)
    return X, pd.qcut(y, classes, labels=False) if classes else y


@pytest.fixture(params=["boosting", "forest"])
def model(request):
    if request.param == "boosting":
        return BoostingClassifier(12, subsample=0.7, max_features=0.5, random_state=3)
    return ForestClassifier(12, random_state=3)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "estimator",
    [
        BoostingClassifier(3, subsample=0.8, max_features=0.7),
        ForestClassifier(3, max_depth=8),
        TreeClassifier(max_depth=8),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_the_bits_do_not_depend_on_the_threads(estimator, classes, on_threads):
    X, y = problem(40_000, classes)
    weights = np.random.default_rng(1).random(len(y))
    first, *others = on_threads(lambda: estimator.fit(X, y, weights).predict_proba(X))
    for other in others:
        assert_array_equal(other, first)


def test_a_warm_start_ends_where_one_fit_would(model):
    X, y = problem()
    expected = clone(model).fit(X, y).predict_proba(X)
    model.set_params(n_estimators=5, warm_start=True).fit(X, y)
    model.set_params(n_estimators=12).fit(X, y)
    assert len(model.history_) == 7
    assert_array_equal(model.predict_proba(X), expected)
    assert_array_equal(model.fit(X, y).predict_proba(X), expected)
    with pytest.raises(wb.WorkbenchError, match="cannot go back from 12 to n_estimators=4"):
        model.set_params(n_estimators=4).fit(X, y)
    assert_array_equal(model.predict_proba(X), expected)


def test_a_resumed_fit_ends_where_an_unbroken_one_would(model, tmp_path):
    X, y = problem()
    path = tmp_path / "checkpoint"
    unbroken = clone(model).fit(X, y, validation=0.2)
    clone(model).fit(X, y, validation=0.2, callbacks=[Checkpoint(path), At(5, wb.Run.stop)])
    model.fit(X, y, validation=0.2, resume_from=path)
    assert_array_equal(model.predict_proba(X), unbroken.predict_proba(X))
    pd.testing.assert_frame_equal(model.history_, unbroken.history_, check_exact=True)
    with pytest.raises(wb.WorkbenchError, match="training data"):
        model.fit(X.assign(x3=X["x4"]), y, validation=0.2, resume_from=path)


def test_rounds_can_be_added(model):
    X, y = problem()
    expected = clone(model).set_params(n_estimators=15).fit(X, y).predict_proba(X)
    model.fit(X, y, callbacks=[At(12, lambda run: run.add_epochs(3))])
    assert_array_equal(model.predict_proba(X), expected)


def test_ctrl_c_is_raised_and_the_rounds_so_far_are_kept(model):
    X, y = problem()
    expected = clone(model).set_params(n_estimators=4).fit(X, y).predict_proba(X)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y, callbacks=[At(4, lambda run: os.kill(os.getpid(), signal.SIGINT))])
    assert_array_equal(model.predict_proba(X), expected)


def test_before_its_first_round_a_model_gives_the_class_shares(model):
    X, y = problem()
    model._prepare(X, y, np.where(y == 0, 2, 1))
    assert_allclose(model.predict_proba(X[:1]), [[0.5, 0.25, 0.25]])
    assert not model.feature_importances_.any()


def test_a_background_run_scores_its_validation_rows_and_holds_the_model(model):
    X, y = problem(classes=2)
    run = model.start(
        X[:400], y[:400], validation=(X[400:], y[400:]), callbacks=[At(2, wb.Run.pause)]
    )
    next(event for event in run.events() if event.kind == "pause")
    with pytest.raises(wb.errors.StateError, match="another run is still training this model"):
        model.fit(X, y)
    run.resume()
    assert run.wait().model is model
    auc = metrics.roc_auc_score(y[400:], model.predict_proba(X[400:])[:, 1])
    assert run.metrics["auc"] == run.history["val_auc"].iloc[-1] == pytest.approx(auc)
    assert run.baseline["auc"] == 0.5


def test_early_stopping_keeps_the_best_round():
    X, y = problem(classes=0)
    training, validation = (X[:400], y[:400]), (X[400:], y[400:])
    model = BoostingRegressor(500, 0.3, early_stopping=True, patience=7)
    losses = model.fit(*training, validation=validation).history_["val_loss"]
    assert model.n_estimators_ == losses.idxmin() + 1 == len(losses) - 7
    assert metrics.mean_squared_error(y[400:], model.predict(X[400:])) == pytest.approx(
        losses.min()
    )
    assert model.fit(X, y).n_estimators_ < 50
    own = model.fit(*training, validation=validation, callbacks=[EarlyStopping(patience=20)])
    assert len(own.history_) == own.n_estimators_ + 20


def test_after_a_rewind_and_a_new_rate_it_goes_on_from_the_best_round():
    X, y = problem(classes=0)
    training, validation = (X[:400], y[:400]), (X[400:], y[400:])

    def steer(run):
        run.rewind()
        run.set_learning_rate(0.05)

    model = BoostingRegressor(25, 0.5)
    history = model.fit(*training, validation=validation, callbacks=[At(20, steer)]).history_
    best = int(history["val_loss"][:20].idxmin()) + 1
    twin = BoostingRegressor(best, 0.5, warm_start=True).fit(*training)
    twin.set_params(n_estimators=best + 5, learning_rate=0.05).fit(*training, validation=validation)
    assert_array_equal(model.predict(X), twin.predict(X))
    assert_array_equal(history.iloc[20:, 1:], twin.history_.iloc[:, 1:])


def test_a_steered_run_is_repeated_by_its_code():
    X, y = problem(classes=0)
    weights = np.arange(len(y)) % 3
    model = BoostingRegressor(30, max_leaves=None, subsample=0.5, early_stopping=True)
    slow_down = At(3, lambda run: run.set_learning_rate(0.02))
    run = model.start(X, y, weights, validation=0.3, callbacks=[slow_down]).wait()
    names = {"wb": wb, "X": X, "y": y, "sample_weight": weights}
    assert run.code.startswith("# Given wb, X, y and sample_weight.")
    exec(run.code, names)
    assert_array_equal(names["run"].model.predict(X), model.predict(X))
