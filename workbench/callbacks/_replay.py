"""Steering a run as another was steered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workbench._arguments import one_of, one_or_many, real_number, whole_number
from workbench.callbacks._callback import Callback
from workbench.callbacks._controls import Entry, RunControls
from workbench.errors import InvalidValueError
from workbench.storing import storable

_WITHOUT_EFFECT = ("pause", "resume")


def _checked(entry: Any) -> Entry:
    if not isinstance(entry, tuple | list) or len(entry) not in (2, 3):
        raise InvalidValueError(f"an intervention is (step, kind, value), not {entry!r}")
    step, value = entry[0], (*entry, None)[2]
    kinds = ("stop", "set_learning_rate", "add_epochs", "rewind", *_WITHOUT_EFFECT)
    kind = one_of("an intervention's kind", entry[1], kinds)
    if kind == "set_learning_rate":
        value = real_number("the rate", value)
    elif kind == "add_epochs":
        value = whole_number("the number of epochs", value)
    return whole_number("an intervention's step", step, least=0), kind, value


@storable("callbacks.Replay")
@dataclass(eq=False)
class Replay(Callback):
    """Repeat a run's `interventions`, each at its step, and so reach the same weights.

    Pauses are skipped, since they change nothing. What another callback asks for at the same step
    as the record does is done only once.

    Parameters
    ----------
    interventions : list of (step, kind, value)
        As `Run.interventions` gives them, or written by hand.

    Examples
    --------
    >>> replay = wb.callbacks.Replay([(1, "set_learning_rate", 0.5), (2, "add_epochs", 1)])
    >>> trainer = wb.Trainer(wb.nn.Linear(1, 2), epochs=2, callbacks=[replay])
    >>> trainer.fit([[1.0]], [0]).history.learning_rate.tolist()
    [0.001, 0.5, 0.5]
    """

    interventions: Sequence[Entry]

    def __post_init__(self) -> None:
        entries = map(_checked, one_or_many(self.interventions))
        self.interventions = [entry for entry in entries if entry[1] not in _WITHOUT_EFFECT]

    def check(self, run: RunControls) -> None:
        """Hand the record to the run, which refuses one that it cannot follow."""
        run._replay(self.interventions)
