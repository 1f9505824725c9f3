"""Progress in a terminal."""

from tqdm import tqdm

from workbench.callbacks._callback import Callback
from workbench.callbacks._controls import RunControls
from workbench.storing import storable

_LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
_MOST_METRICS = 3


@storable("callbacks.ProgressBar")
class ProgressBar(Callback):
    """A bar on standard error with the epoch, the time left and the latest metrics.

    Examples
    --------
    >>> bar = wb.callbacks.ProgressBar()
    >>> run = wb.Trainer(wb.nn.Linear(1, 2), callbacks=[bar]).fit([[1.0]], [0])
    """

    def on_train_begin(self, run: RunControls) -> None:
        """Open the bar."""
        run._memory(self)["bar"] = tqdm(
            total=run.steps, initial=run.step, desc="Training", bar_format=_LAYOUT, mininterval=0.25
        )

    def on_progress(self, run: RunControls) -> None:
        """Advance it. Epochs may have been added."""
        bar = run._memory(self)["bar"]
        bar.total = run.steps
        bar.update(run.step - bar.n)

    def on_epoch_end(self, run: RunControls) -> None:
        """Show the epoch's metrics."""
        bar, row = run._memory(self)["bar"], run.latest
        place = f"{run.round_name.capitalize()} {run.epoch}/{run.epochs}"
        bar.set_description_str(place, refresh=False)
        shown = run.metric_names[:_MOST_METRICS]
        bar.set_postfix({name: f"{row[name]:.4f}" for name in shown}, refresh=False)

    def on_train_end(self, run: RunControls) -> None:
        """Close it."""
        run._memory(self)["bar"].close()
