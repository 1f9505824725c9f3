"""Every estimator that learns in rounds can be steered, replayed and resumed."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier

import workbench as wb
from workbench.callbacks import Checkpoint, Replay
from workbench.models._rounds import RoundsEstimator

KINDS = [getattr(wb.models, name) for name in wb.models.__all__]


@pytest.mark.parametrize("kind", [kind for kind in KINDS if issubclass(kind, RoundsEstimator)])
def test_a_steered_run_resumes_from_each_checkpoint_to_the_same_bits(data, tmp_path, kind):
    X, y = data[0], data[1] if is_classifier(kind()) else data[0][:, 0] ** 2

    def fit(*callbacks, **options):
        estimator = kind()
        if "random_state" in estimator.get_params():
            estimator.set_params(random_state=0)
        return estimator.start(X, y, callbacks=callbacks, **options).wait()

    def outputs(run):
        method = next(n for n in ("predict_proba", "transform", "predict") if hasattr(run.model, n))
        return getattr(run.model, method)(X)

    plain = fit(Replay([(0, "stop")]))
    each = plain.steps // plain.epochs
    steering = Replay([(0, "add_epochs", 4), (2 * each, "rewind"), (4 * each, "stop")])
    unbroken = fit(steering, Checkpoint(tmp_path, keep="all"))
    assert unbroken.epochs == plain.epochs + 4
    files = list(tmp_path.iterdir())
    assert len(files) == unbroken.epoch > 0
    for file in files:
        resumed = fit(steering, resume_from=file)
        np.testing.assert_array_equal(outputs(resumed), outputs(unbroken))
        pd.testing.assert_frame_equal(resumed.history, unbroken.history, check_exact=True)
    wb.save(unbroken, tmp_path / "run")
    np.testing.assert_array_equal(outputs(wb.load(tmp_path / "run")), outputs(unbroken))
