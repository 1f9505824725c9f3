"""Progress in a terminal."""

from typing import Any

from tqdm import tqdm

from workbench.callbacks._callback import Callback, RunControls

_SHOWN = ("loss", "val_loss", "val_auc", "val_r2")


class ProgressBar(Callback):
    """A bar on standard error with the epoch, the time left and the latest metrics."""

    def __init__(self) -> None:
        self._bars: dict[RunControls, Any] = {}

    def on_train_begin(self, run: RunControls) -> None:
        """Open the bar."""
        layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        self._bars[run] = tqdm(
            total=run.steps, desc="Training", bar_format=layout, mininterval=0.25
        )

    def on_progress(self, run: RunControls) -> None:
        """Advance it."""
        self._bars[run].update(run.step - self._bars[run].n)

    def on_epoch_end(self, run: RunControls) -> None:
        """Show the epoch's metrics."""
        metrics = {name: f"{run.latest[name]:.4f}" for name in _SHOWN if name in run.latest}
        self._bars[run].set_description_str(f"Epoch {run.epoch}/{run.epochs}", refresh=False)
        self._bars[run].set_postfix(metrics, refresh=False)

    def on_train_end(self, run: RunControls) -> None:
        """Close it."""
        self._bars.pop(run).close()

    def __repr__(self) -> str:
        return "ProgressBar()"
