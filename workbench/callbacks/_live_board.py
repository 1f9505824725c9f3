"""The board, for a run that keeps its cell busy."""

from workbench import _display
from workbench.callbacks._callback import Callback
from workbench.callbacks._controls import RunControls
from workbench.storing import storable


@storable("callbacks.LiveBoard")
class LiveBoard(Callback):
    """In a notebook, show the run's board as training starts. Elsewhere it does nothing.

    A blocking fit needs it to be watched. The board's Stop then interrupts the kernel.

    Examples
    --------
    >>> board = wb.callbacks.LiveBoard()
    >>> run = wb.Trainer(wb.nn.Linear(1, 2), callbacks=[board]).fit([[1.0]], [0])
    """

    def on_train_begin(self, run: RunControls) -> None:
        """Show it."""
        _display.show(run)
