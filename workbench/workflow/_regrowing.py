"""Giving boosted trees back the rows that early stopping took from them."""

from typing import Any

from sklearn.base import clone

from workbench.callbacks import Callback, RunControls
from workbench.models import BoostingClassifier, BoostingRegressor

# Below this, training without the validation rows costs up to 0.03 of AUC or R2, and growing the
# trees twice takes a moment. Above it, the loss is slight and the wait is not.
FEW_ROWS = 50_000

NOTE = (
    "Once early stopping has chosen the number of trees, they are grown again on the training and "
    "validation rows together, unless the run was steered or stopped."
)


def is_worth_regrowing(estimator: Any, rows: int) -> bool:
    """Whether it is boosting that stops early by its own rule, on few rows."""
    is_boosting = isinstance(estimator, BoostingClassifier | BoostingRegressor)
    return is_boosting and estimator.early_stopping and rows < FEW_ROWS


class Regrowing(Callback):
    """Notes how many trees a run chose. It goes by the history alone, so that a replay agrees."""

    def __init__(self, estimator: Any, growth: float) -> None:
        self._estimator, self._growth = estimator, growth
        self._trees: int | None = None

    def on_train_end(self, run: RunControls) -> None:
        """More rows bear proportionally more trees, up to the planned number."""
        if run.best_epoch is None:
            return
        ran_its_course = run.epoch in (run.epochs, run.best_epoch + self._estimator.patience)
        kinds = {kind for _, kind, _ in run.interventions}
        if ran_its_course and kinds.isdisjoint({"set_learning_rate", "rewind"}):
            self._trees = min(run.epochs, round(run.best_epoch * self._growth))

    def successor(self) -> Any:
        """The estimator to fit on all the rows, or None if the run's own is to be kept."""
        if self._trees is None:
            return None
        return clone(self._estimator).set_params(n_estimators=self._trees, early_stopping=False)
