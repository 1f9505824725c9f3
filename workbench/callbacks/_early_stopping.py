"""Ending a run that has stopped improving."""

from dataclasses import KW_ONLY, dataclass

from workbench._arguments import whole_number
from workbench._criterion import Criterion, require_metric
from workbench._wording import counted
from workbench.callbacks._callback import Callback
from workbench.callbacks._controls import RunControls
from workbench.storing import storable


@storable("callbacks.EarlyStopping")
@dataclass(eq=False)
class EarlyStopping(Callback):
    """Finish when a metric has not improved for `patience` epochs. NaN is never an improvement.

    Its metric decides the run's best epoch. It goes by the history alone, so it can be added to a
    resumed run.

    Parameters
    ----------
    monitor : str
        A column of the run's history.
    patience : int
        The count starts again when the run is rewound.
    min_delta : float
        The smallest change that counts as an improvement.
    mode : {"auto", "min", "max"}
        "auto" maximises AUC, accuracy, precision, recall, F1 and R2, and minimises the rest.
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
        self._criterion()

    def _criterion(self) -> Criterion:
        return Criterion(self.monitor, self.mode, self.min_delta)

    def check(self, run: RunControls) -> None:
        """The run must measure the metric."""
        require_metric(self.monitor, run.metric_names)

    def on_train_begin(self, run: RunControls) -> None:
        """Catch up with the history of a resumed run."""
        run._memory(self)["best"] = self._criterion().over(run._rows())
        self._judge(run)

    def on_epoch_end(self, run: RunControls) -> None:
        """Note an improvement, or lose patience."""
        memory = run._memory(self)
        memory["best"] = self._criterion().after(memory["best"], run.latest)
        self._judge(run)

    def _judge(self, run: RunControls) -> None:
        steps_per_epoch = run.steps // run.epochs
        rewinds = [at // steps_per_epoch for at, kind, _ in run.interventions if kind == "rewind"]
        since = max(run._memory(self)["best"].epoch, run._unmeasured(self.monitor), *rewinds)
        if run.epoch - since >= self.patience:
            waited = counted(self.patience, run.round_name)
            run._finish_by_rule(f"{self.monitor} did not improve for {waited}")

    def on_train_end(self, run: RunControls) -> None:
        """Restore the best weights."""
        if self.restore_best:
            run.restore_best()
