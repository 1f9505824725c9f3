"""What can be read of a run at any time."""

from typing import Any

import pandas as pd

from workbench.training._interventions import Intervention
from workbench.training._record import Record, Row
from workbench.training._steering import Steering

# A glance at a run waits this long for a stop or a pause, which a slow callback can hold up.
_PATIENCE_SECONDS = 2.0


class RunView:
    """The part of `Run` that reads its record."""

    _record: Record
    _steering: Steering

    def _settle(self, patience: float | None = None) -> None:
        """Lets `stop()` or `pause()` be followed at once by a question about the result."""
        self._steering.settle(patience)

    @property
    def state(self) -> str:
        """One of "running", "paused", "finished", "stopped" and "failed"."""
        self._settle(_PATIENCE_SECONDS)
        is_resuming = self._record.state == "paused" and not self._steering.paused
        return "running" if is_resuming else self._record.state

    @property
    def round_name(self) -> str:
        """What people call an epoch of this model, such as "epoch", "tree" or "iteration"."""
        return self._record.round_name

    @property
    def epoch(self) -> int:
        """Epochs completed."""
        return len(self._record.rows)

    @property
    def epochs(self) -> int:
        """Epochs planned."""
        return self._record.rounds

    @property
    def step(self) -> int:
        """Steps completed."""
        return self._record.step

    @property
    def steps(self) -> int:
        """Steps planned."""
        return self._record.rounds * self._record.steps_per_round

    @property
    def seconds(self) -> float:
        """Training time so far, without pauses."""
        return self._record.seconds

    @property
    def best_epoch(self) -> int | None:
        """The best so far by early stopping's metric, or else by ``val_loss`` or ``loss``."""
        return self._record.best_round

    @property
    def metric_names(self) -> list[str]:
        """What each epoch measures."""
        return [name for name in self._record.columns[1:] if name != "learning_rate"]

    @property
    def progress(self) -> dict[str, float]:
        """The present epoch's ``loss`` so far, and the ``learning_rate`` last used."""
        return dict(self._record.progress)

    @property
    def latest(self) -> dict[str, float]:
        """The last row of the history."""
        return dict(self._record.rows[-1]) if self._record.rows else {}

    @property
    def history(self) -> pd.DataFrame:
        """A row per completed epoch.

        ``epoch`` counts from one, ``learning_rate`` is the one its last step used, and ``loss`` is
        the mean over its rows. The ``val_`` columns are measured on the validation rows at its end.
        """
        self._settle(_PATIENCE_SECONDS)
        return self._record.history()

    @property
    def norms(self) -> pd.DataFrame:
        """For a network, the length of each ``layer``'s ``weights`` and of their ``gradient``.

        They are sampled as often as costs training nothing to speak of, so each ``step`` among them
        depends on timing. The first is after the first few steps, and the last at the planned end.

        Examples
        --------
        >>> run = wb.Trainer(wb.nn.Linear(1, 2), epochs=2).fit([[0.0], [1.0]], [0, 1])
        >>> run.norms.columns.tolist()
        ['step', 'layer', 'weights', 'gradient']
        """
        samples = self._record.norms[:]
        rows = [(step, layer, *pair) for step, norms in samples for layer, pair in norms.items()]
        return pd.DataFrame(rows, columns=["step", "layer", "weights", "gradient"])

    @property
    def interventions(self) -> list[Intervention]:
        """Each use of the controls, as ``(step, kind, value)``. `callbacks.Replay` repeats them."""
        self._settle()
        return list(self._record.interventions)

    @property
    def notes(self) -> list[str]:
        """Sentences on what was decided or left out on the way."""
        return list(self._record.notes)

    @property
    def findings(self) -> list[Any]:
        """Reasons to doubt the scores, such as a leak, as `wb.Finding`."""
        return list(self._record.findings)

    def _rows(self) -> list[Row]:
        return self._record.rows
