"""What makes one epoch better than another."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from workbench._arguments import instance_of, one_of, real_number
from workbench._wording import quote, suggestion
from workbench.errors import InvalidValueError

Row = Mapping[str, float]

_HIGHER_IS_BETTER = ("auc", "accuracy", "precision", "recall", "f1", "r2")


def is_higher_better(name: str) -> bool:
    """Going by the metric's name."""
    return name.endswith(_HIGHER_IS_BETTER)


class Standing(NamedTuple):
    """The best epoch so far. Before there is one, it is epoch zero."""

    badness: float = math.inf
    epoch: int = 0


@dataclass(frozen=True)
class Criterion:
    """A column of the history, its better direction, and the least change that counts."""

    monitor: str
    mode: str = "auto"
    min_delta: float = 0.0

    def __post_init__(self) -> None:
        instance_of("monitor", self.monitor, str, '"val_loss"')
        one_of("mode", self.mode, ("auto", "min", "max"))
        real_number("min_delta", self.min_delta)

    def after(self, standing: Standing, row: Row) -> Standing:
        """The standing once `row` is counted. NaN and infinities never improve it."""
        maximize = self.mode == "max" or (self.mode == "auto" and is_higher_better(self.monitor))
        badness = -row[self.monitor] if maximize else row[self.monitor]
        improves = -math.inf < badness < standing.badness - self.min_delta
        return Standing(badness, int(row["epoch"])) if improves else standing

    def over(self, rows: Iterable[Row]) -> Standing:
        """The standing after all of `rows`."""
        return reduce(self.after, rows, Standing())


def require_metric(name: str, measured: Collection[str]) -> None:
    """Raise unless `name` is among the metrics that a run measures."""
    if name in measured:
        return
    remedy = suggestion(name, measured)
    if name.startswith("val_") and not any(other.startswith("val_") for other in measured):
        remedy = 'pass validation= to measure it, or monitor "loss"'
    raise InvalidValueError(f"the run has no metric {quote(name)}; {remedy}")
