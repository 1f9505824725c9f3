"""Progress through Python's `logging`."""

import logging
from dataclasses import KW_ONLY, dataclass

from workbench._arguments import instance_of, whole_number
from workbench._wording import counted, figure
from workbench.callbacks._callback import Callback
from workbench.callbacks._controls import RunControls
from workbench.storing import storable


@storable("callbacks.PythonLogger")
@dataclass(eq=False)
class PythonLogger(Callback):
    """Log the start, each epoch and the end. An epoch's record has its row as ``record.metrics``.

    Parameters
    ----------
    logger : str or logging.Logger
    level : int
    every : int
        Log only every so many epochs.

    Examples
    --------
    >>> import logging
    >>> caplog = getfixture("caplog")
    >>> logger = wb.callbacks.PythonLogger(level=logging.WARNING)
    >>> run = wb.Trainer(wb.nn.Linear(1, 2), epochs=1, callbacks=[logger]).fit([[1.0]], [0])
    >>> caplog.messages[1]
    'Epoch 1 of 1: learning_rate 0.001, loss ...'
    """

    logger: str | logging.Logger = "workbench"
    _: KW_ONLY
    level: int = logging.INFO
    every: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.logger, logging.Logger | logging.LoggerAdapter):
            instance_of("logger", self.logger, str, '"workbench" or logging.getLogger()')
        whole_number("level", self.level, least=0)
        whole_number("every", self.every)

    def _log(self, message: str, **extra: object) -> None:
        logger = logging.getLogger(self.logger) if isinstance(self.logger, str) else self.logger
        logger.log(self.level, message, extra=extra)

    def on_train_begin(self, run: RunControls) -> None:
        """Say what is planned."""
        resumed = f", resumed at step {run.step:,}" if run.step else ""
        self._log(f"Training for {counted(run.epochs, run.round_name)}{resumed}")

    def on_epoch_end(self, run: RunControls) -> None:
        """Give the epoch's row."""
        if run.epoch % self.every == 0:
            row = run.latest
            values = ", ".join(f"{name} {row[name]:.6g}" for name in row if name != "epoch")
            place = f"{run.round_name.capitalize()} {run.epoch:,} of {run.epochs:,}"
            self._log(f"{place}: {values}", metrics=row)

    def on_train_end(self, run: RunControls) -> None:
        """Say how far it got."""
        done = counted(run.epoch, run.round_name)
        self._log(f"Training ended after {done}, in {figure(run.seconds, digits=3)} s")
