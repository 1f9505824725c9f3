"""Ending a run that has diverged."""

import math
from dataclasses import dataclass

from workbench.callbacks._callback import Callback
from workbench.callbacks._controls import RunControls
from workbench.storing import storable


@storable("callbacks.StopOnNaN")
@dataclass(eq=False, kw_only=True)
class StopOnNaN(Callback):
    """Stop when the training or validation loss is NaN or infinite, in the middle of an epoch too.

    Parameters
    ----------
    restore_best : bool
        Then put back the best epoch's weights, if an epoch was completed before.

    Examples
    --------
    >>> wild, stopping = wb.optim.AdamW(1e30), wb.callbacks.StopOnNaN()
    >>> trainer = wb.Trainer(wb.nn.Linear(1, 1), loss="mse", optimizer=wild, callbacks=[stopping])
    >>> trainer.fit([[1.0]], [5.0]).notes[-1]
    'Training ended after 2 epochs: loss was inf by step 2.'
    """

    restore_best: bool = True

    def on_progress(self, run: RunControls) -> None:
        """Look at the training loss."""
        self._look_at(run, "loss", run.progress)

    def on_epoch_end(self, run: RunControls) -> None:
        """Look at the validation loss."""
        self._look_at(run, "val_loss", run.latest)

    def _look_at(self, run: RunControls, name: str, values: dict[str, float]) -> None:
        if not math.isfinite(values.get(name, 0)):
            run._memory(self)["diverged"] = True
            run.stop(f"{name} was {values[name]} by step {run.step:,}")

    def on_train_end(self, run: RunControls) -> None:
        """Restore the best weights, if the last ones are ruined."""
        if self.restore_best and run._memory(self).get("diverged"):
            run.restore_best()
