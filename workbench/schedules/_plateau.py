"""A schedule that answers to a metric."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace

from workbench._arguments import real_number, whole_number
from workbench._criterion import Criterion, Standing
from workbench.schedules._schedule import Schedule, check_factor
from workbench.storing import storable


@storable("schedules.OnPlateau")
@dataclass(frozen=True)
class OnPlateau(Schedule):
    """Multiply the rate by `factor` whenever a metric has not improved for `patience` epochs.

    Its plot shows the quickest descent, that of a metric which never improves.

    Parameters
    ----------
    monitor : str
        A column of the run's history.
    factor : float
    patience : int
        As for `EarlyStopping`, which is one more than PyTorch's.
    cooldown : int
        Epochs after each cut that do not count against the patience.
    floor : float
        The least factor.
    min_delta, mode
        As for `EarlyStopping`.

    Examples
    --------
    >>> schedule = wb.schedules.OnPlateau("loss", factor=0.5, patience=2)
    >>> for epoch, loss in enumerate([3, 2, 2, 2], start=1):
    ...     schedule = schedule.after_epoch({"epoch": epoch, "loss": loss})
    >>> schedule(0, 1)
    0.5
    """

    monitor: str = "val_loss"
    _: KW_ONLY
    factor: float = 0.1
    patience: int = 3
    cooldown: int = 0
    floor: float = 0.0
    min_delta: float = 0.0
    mode: str = "auto"

    def __post_init__(self) -> None:
        self._criterion()
        check_factor(self.factor)
        whole_number("patience", self.patience)
        whole_number("cooldown", self.cooldown, least=0)
        real_number("floor", self.floor, below=1)

    def _criterion(self) -> Criterion:
        return Criterion(self.monitor, self.mode, self.min_delta)

    def __call__(self, step: int, total_steps: int) -> float:
        """One, until epochs have been seen."""
        return 1.0

    @property
    def metric_names(self) -> tuple[str, ...]:
        """The monitored one."""
        return (self.monitor,)

    def after_epoch(self, row: Mapping[str, float]) -> Schedule:
        """Begin to watch. Earlier epochs do not count against the patience."""
        return _Watching(self, rested_until=int(row["epoch"]) - 1).after_epoch(row)


@dataclass(frozen=True)
class _Watching(Schedule):
    """An `OnPlateau` with what it has seen."""

    rule: OnPlateau
    level: float = 1.0
    best: Standing = Standing()  # noqa: RUF009
    rested_until: int = 0

    def __call__(self, step: int, total_steps: int) -> float:
        return self.level

    def after_epoch(self, row: Mapping[str, float]) -> Schedule:
        rule, epoch = self.rule, int(row["epoch"])
        best = rule._criterion().after(self.best, row)
        if epoch - max(best.epoch, self.rested_until) < rule.patience:
            return replace(self, best=best)
        level = max(rule.floor, self.level * rule.factor)
        return _Watching(rule, level, best, epoch + rule.cooldown)
