"""What has been chosen in the studio's form. Typed text is kept as typed, and read when used."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from workbench import split
from workbench.errors import InvalidValueError
from workbench.split import Folds, Split
from workbench.split._folds import as_folds
from workbench.widgets._studio.settings import FOLDS, MODELS, PERCENT, SCHEDULES, SEED, SETTINGS
from workbench.workflow._advise import kind_of
from workbench.workflow._estimators import make_estimator

DEFAULT_PERCENT = 20
DEFAULT_FOLDS = 5


@dataclass
class Choices:
    """The arguments of a run in the making."""

    target: str | None = None
    task: str | None = None
    """None leaves it to be inferred."""
    ticks: dict[str, bool] = field(default_factory=dict)
    """The columns that were ticked or unticked by hand."""
    split_kind: str = "random"
    keys: list[str] = field(default_factory=list)
    """The columns to split by."""
    period: str | None = None
    percent: str = ""
    folds: str = ""
    seed: str = ""
    model: str = "boosting"
    text_model: str | None = None
    typed: dict[tuple[str, str], str] = field(default_factory=dict)
    """By model and setting, so that trying another model loses nothing."""
    schedule: str = next(iter(SCHEDULES))

    def features(self, names: Iterable[str], suspects: Collection[str]) -> list[str]:
        """The ticked columns. A suspect is unticked until someone decides otherwise."""
        return [n for n in names if n != self.target and self.ticks.get(n, n not in suspects)]

    def adopt(self, rule: Split) -> None:
        """Split as `rule` does, with the share that was chosen."""
        self.split_kind, self.keys = kind_of(rule), list(rule.columns)
        self.period = getattr(rule, "per", None)

    def follows(self, rule: Split) -> bool:
        """Whether `adopt` would change nothing."""
        theirs = kind_of(rule), list(rule.columns), getattr(rule, "per", None)
        return (self.split_kind, self.keys, self.period) == theirs

    def share(self) -> float:
        """Of the rows, to hold out."""
        percent: float = PERCENT.read(self.percent) if self.percent else DEFAULT_PERCENT
        return round(percent / 100, 12)

    def split(self) -> Split:
        """How rows are to be held out."""
        share = self.share()
        if self.split_kind == "random":
            return split.random(share)
        if not self.keys:
            raise InvalidValueError(f"choose a column that gives each row's {self.split_kind}")
        if self.split_kind == "time":
            return split.by_time(self.keys, share)
        return split.by_group(self.keys, share, per=self.period)

    def folding(self) -> Folds:
        """Folds of the same kind as the split."""
        return as_folds(self.split(), FOLDS.read(self.folds) if self.folds else DEFAULT_FOLDS)

    def random_seed(self) -> int:
        """Zero unless another was typed."""
        return int(SEED.read(self.seed)) if self.seed else 0

    def settings(self, estimator: Any) -> list[str]:
        """Those that the form shows for an estimator of the chosen model."""
        known = estimator.get_params()
        return [name for name in MODELS[self.model].settings if name in known]

    def estimator(self, is_classification: bool, shape: tuple[int, int]) -> Any:
        """What `wb.train` would make for a table of that shape, with the chosen settings."""
        estimator = make_estimator(self.model, is_classification, shape, None, self.random_seed())
        texts = {name: self.typed.get((self.model, name)) for name in self.settings(estimator)}
        changes = {name: SETTINGS[name].read(text) for name, text in texts.items() if text}
        if "schedule" in estimator.get_params():
            changes["schedule"] = SCHEDULES[self.schedule]
        return estimator.set_params(**changes)
