"""The models and schedules that the studio offers, and reading what is typed for them."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from workbench import schedules
from workbench._wording import quote
from workbench.errors import InvalidValueError


def typed_number(name: str, text: str) -> float:
    """A finite number. A comma is refused, as it could be either kind of mark."""
    try:
        if math.isfinite(value := float(text.replace("−", "-"))):
            return value
    except ValueError:
        pass
    raise InvalidValueError(f"{name} must be a number such as 0.5, not {quote(text)}")


def _whole(least: int, most: int) -> Callable[[str, str], int]:
    def read(name: str, text: str) -> int:
        if not (re.fullmatch(r"[0-9]{1,20}", text) and least <= int(text) <= most):
            raise InvalidValueError(
                f"{name} must be a whole number from {least} to {most:,}, not {quote(text)}"
            )
        return int(text)

    return read


def _real(rule: str, holds: Callable[[float], bool]) -> Callable[[str, str], float]:
    def read(name: str, text: str) -> float:
        if not holds(value := typed_number(name, text)):
            raise InvalidValueError(f"{name} must be {rule}, not {text}")
        return value

    return read


def _sizes(name: str, text: str) -> tuple[int, ...]:
    return tuple(_whole(1, 8192)(f"each of the {name}", size) for size in re.split(r"[,\s]+", text))


_COUNT = _whole(1, 1_000_000)
_POSITIVE = _real("above 0", lambda value: value > 0)
_PENALTY = _real("at least 0", lambda value: value >= 0)
_SHARE = _real("above 0 and at most 1", lambda value: 0 < value <= 1)


class Setting(NamedTuple):
    """A field. Left empty, it has its default."""

    label: str
    hint: str
    reader: Callable[[str, str], Any]

    def read(self, text: str) -> Any:
        """Its value, or an error that names it as the form does."""
        return self.reader(self.label.lower(), text)


SEED = Setting("Seed", "The same seed gives the same split and model", _whole(0, 2**32 - 1))
FOLDS = Setting("Folds", "How many times Cross-validate trains and scores", _whole(2, 100))
PERCENT = Setting(
    "Percent held out",
    "These rows give the final scores, and influence nothing",
    _real("between 0 and 100", lambda value: 0 < value < 100),
)

SETTINGS = {
    "n_estimators": Setting("Trees", "The most to grow", _COUNT),
    "epochs": Setting("Epochs", "The most passes over the training rows", _COUNT),
    "learning_rate": Setting("Learning rate", "The size of each step", _POSITIVE),
    "max_leaves": Setting("Leaves", "The most in one tree", _whole(2, 100_000)),
    "max_depth": Setting("Depth", "The most splits from a tree's root to a leaf", _whole(1, 1000)),
    "min_samples_leaf": Setting("Rows per leaf", "The fewest. More give smoother trees", _COUNT),
    "subsample": Setting("Share of rows", "Drawn afresh for each tree", _SHARE),
    "max_features": Setting("Share of columns", "Those that a split may choose from", _SHARE),
    "l2_regularization": Setting("Leaf penalty", "L2, which shrinks each leaf's value", _PENALTY),
    "patience": Setting("Patience", "Stop after so many rounds with no gain in validation", _COUNT),
    "hidden": Setting("Layer widths", "Such as 128, 64", _sizes),
    "batch_size": Setting("Batch size", "Rows in each step", _COUNT),
    "dropout": Setting(
        "Dropout",
        "The share of units left out of each step",
        _real("at least 0 and below 1", lambda value: 0 <= value < 1),
    ),
    "weight_decay": Setting("Weight decay", "Shrinks the weights at each step", _PENALTY),
    "alpha": Setting("Penalty", "L2. More gives smaller weights", _PENALTY),
    "C": Setting("Inverse penalty", "Less gives smaller weights", _POSITIVE),
    "max_iter": Setting("Iterations", "The most to take", _COUNT),
}


class Offer(NamedTuple):
    """A model, with the settings that are shown where its estimator has them."""

    title: str
    hint: str
    settings: tuple[str, ...]


MODELS = {
    "boosting": Offer(
        "Boosting",
        "Trees that each mend the last one's errors. The best start for most tables.",
        (
            *("n_estimators", "learning_rate", "max_leaves", "min_samples_leaf"),
            *("subsample", "max_features", "l2_regularization", "patience"),
        ),
    ),
    "forest": Offer(
        "Forest",
        "Deep trees, averaged. It needs little tuning.",
        ("n_estimators", "max_depth", "min_samples_leaf", "max_features"),
    ),
    "linear": Offer(
        "Linear",
        "One weight for each column. Quick, and the score to beat.",
        ("alpha", "C", "max_iter"),
    ),
    "mlp": Offer(
        "Network",
        "A multilayer perceptron, trained by AdamW along a schedule.",
        (
            *("epochs", "learning_rate", "hidden", "batch_size"),
            *("dropout", "weight_decay", "patience"),
        ),
    ),
}

SCHEDULES: dict[str, schedules.Schedule] = {
    "Warm-up, then cosine": schedules.Warmup(0.03, then=schedules.Cosine(floor=0.01)),
    "One cycle": schedules.OneCycle(),
    "Cosine with restarts": schedules.CosineRestarts(period=0.25),
    "Linear": schedules.Linear(),
    "Exponential": schedules.Exponential(factor=0.5, every=0.2),
    "Steps": schedules.Step(every=0.3, factor=0.3),
    "Cut on a plateau": schedules.OnPlateau(factor=0.5),
    "Constant": schedules.Constant(),
}
