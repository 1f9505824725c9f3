"""Ending a run when its time is up."""

from dataclasses import dataclass

from workbench._arguments import real_number
from workbench.callbacks._callback import Callback
from workbench.callbacks._controls import RunControls
from workbench.storing import storable


@storable("callbacks.TimeLimit")
@dataclass(eq=False)
class TimeLimit(Callback):
    """Stop after `seconds` of training, in the middle of an epoch too.

    Pauses do not count, and a resumed run has the whole time again. The stop is recorded with its
    step, so the run can be replayed.

    Examples
    --------
    >>> limit = wb.callbacks.TimeLimit(0.01)
    >>> wb.Trainer(wb.nn.Linear(1, 2), epochs=10**9, callbacks=[limit]).fit([[1.0]], [0]).state
    'stopped'
    """

    seconds: float

    def __post_init__(self) -> None:
        real_number("seconds", self.seconds)

    def on_train_begin(self, run: RunControls) -> None:
        """Set the deadline."""
        run._memory(self)["deadline"] = run.seconds + self.seconds

    def on_progress(self, run: RunControls) -> None:
        """Look at the clock."""
        if run.seconds >= run._memory(self)["deadline"] and run.step < run.steps:
            run.stop(f"the time limit of {self.seconds:g} s was reached")
