"""The record of how a run was steered."""

from typing import NamedTuple

from workbench.storing import storable


@storable("training.Intervention")
class Intervention(NamedTuple):
    """One use of a run's controls.

    Attributes
    ----------
    step : int
        How many steps had been completed when it took effect.
    kind : str
        "pause", "resume", "stop", "set_learning_rate", "add_epochs" or "rewind".
    value : float or None
        The new rate, the number of epochs added, or the epoch that was rewound to.

    Examples
    --------
    >>> run = wb.Trainer(wb.nn.Linear(1, 2), epochs=10**6).start([[0.0], [1.0]], [0, 1])
    >>> run.stop()
    >>> step, kind, value = run.wait().interventions[0]
    >>> kind, value
    ('stop', None)
    """

    step: int
    kind: str
    value: float | None = None
