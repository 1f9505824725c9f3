"""Ending a run that has stopped improving."""

import math
from dataclasses import KW_ONLY, dataclass
from weakref import WeakKeyDictionary

from workbench._arguments import one_of, real_number, whole_number
from workbench._wording import counted, quote, suggestion
from workbench.callbacks._callback import Callback, RunControls
from workbench.errors import InvalidValueError

_HIGHER_IS_BETTER = ("auc", "accuracy", "r2")


@dataclass(eq=False)
class EarlyStopping(Callback):
    """Finish when a metric has not improved for `patience` epochs. NaN is never an improvement.

    Parameters
    ----------
    monitor : str
        A column of the run's history.
    patience : int
    min_delta : float
        The smallest change that counts as an improvement.
    mode : {"auto", "min", "max"}
        "auto" maximises AUC, accuracy and R2, and minimises the rest.
    restore_best : bool
        Put back the best epoch's weights at the end, however the run ends.

    Examples
    --------
    >>> stopping = wb.callbacks.EarlyStopping("loss", patience=3)
    >>> still = wb.optim.AdamW(learning_rate=0)
    >>> trainer = wb.Trainer(wb.nn.Linear(1, 2), optimizer=still, epochs=50, callbacks=[stopping])
    >>> trainer.fit([[1.0]], [0]).epoch
    4
    """

    monitor: str = "val_loss"
    _: KW_ONLY
    patience: int = 5
    min_delta: float = 0.0
    mode: str = "auto"
    restore_best: bool = True

    def __post_init__(self) -> None:
        whole_number("patience", self.patience)
        real_number("min_delta", self.min_delta)
        one_of("mode", self.mode, ("auto", "min", "max"))
        # Kept per run, since one callback may serve several at once.
        self._records: WeakKeyDictionary[RunControls, tuple[float, int]] = WeakKeyDictionary()

    def check(self, run: RunControls) -> None:
        """The run must measure the metric."""
        if self.monitor in run.metric_names:
            return
        remedy = suggestion(self.monitor, run.metric_names)
        if str(self.monitor).startswith("val_") and "val_loss" not in run.metric_names:
            remedy = 'pass validation= to measure it, or monitor "loss"'
        raise InvalidValueError(f"the run has no metric {quote(self.monitor)}; {remedy}")

    def on_epoch_end(self, run: RunControls) -> None:
        """Note an improvement, or lose patience."""
        maximize = self.mode == "max" or (
            self.mode == "auto" and self.monitor.endswith(_HIGHER_IS_BETTER)
        )
        sign = -1 if maximize else 1
        badness = sign * run.latest[self.monitor]
        best, best_epoch = self._records.get(run, (math.inf, 0))
        if badness < best - self.min_delta:
            self._records[run] = badness, run.epoch
            run.mark_best()
        elif run.epoch - best_epoch >= self.patience:
            run.finish(f"{self.monitor} did not improve for {counted(self.patience, 'epoch')}")

    def on_train_end(self, run: RunControls) -> None:
        """Restore the best weights."""
        if self.restore_best:
            run.restore_best()
