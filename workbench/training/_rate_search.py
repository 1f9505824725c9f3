"""Finding a learning rate by raising it until the loss gives way (Smith, 2017)."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from workbench import _display
from workbench._wording import figure
from workbench.nn import Module
from workbench.schedules import Schedule
from workbench.storing import storable
from workbench.training._examples import Examples
from workbench.training._network import NetworkLearner
from workbench.training._recipe import Recipe
from workbench.training._retracing import left_untouched

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The smoothed loss averages about this share of the sweep.
_SMOOTHING_SHARE = 0.05

# The sweep ends when the smoothed loss is this many times the size of the first above its lowest.
_DIVERGED = 2

# The loss is lowest just before it gives way, and the smoothing lags, so that rate is too high.
_MARGIN = 10


@storable("training.RateSearch")
@dataclass(frozen=True, eq=False)
class RateSearch(_display.Pictured):
    """What `Trainer.find_learning_rate` saw. In a notebook it shows as its figure.

    Attributes
    ----------
    history : pandas.DataFrame
        For each step, its ``learning_rate``, its batch's ``loss`` and the ``smoothed`` loss.
    suggestion : float or None
        A tenth of the rate at which the smoothed loss was lowest. None if it never fell.

    Examples
    --------
    >>> X = [[x / 50] for x in range(-50, 50)]
    >>> search = wb.Trainer(wb.nn.Linear(1, 2, seed=0)).find_learning_rate(X, [x > 0 for (x,) in X])
    >>> search.history.columns.tolist(), search.suggestion > 0
    (['learning_rate', 'loss', 'smoothed'], True)
    >>> figure = search.plot()
    """

    history: pd.DataFrame
    suggestion: float | None

    def plot(self) -> "Figure":
        """Draw the loss against the rate."""
        drawn: Figure = _display.render("rate search", self)
        return drawn

    def __repr__(self) -> str:
        if self.suggestion is None:
            return "RateSearch: the loss did not fall at any rate"
        return f"RateSearch: try a learning rate of {figure(self.suggestion, digits=2)}"


@dataclass(frozen=True)
class Sweep(Schedule):
    """Rates from `low` to `high` in equal ratios, for an optimizer whose own rate is one."""

    low: float
    high: float
    steps: int

    def __call__(self, step: int, total_steps: int) -> float:
        """It stays at `high`."""
        progress = min(1.0, step / (self.steps - 1))
        return float(self.low ** (1 - progress) * self.high**progress)


def _follow(learner: NetworkLearner, steps: int) -> list[tuple[float, float, float]]:
    """The rate, loss and smoothed loss of each step."""
    keep = 1 - 1 / max(1, _SMOOTHING_SHARE * steps)
    rows, average, lowest = [], 0.0, math.inf
    for step in range(1, steps + 1):
        learner.begin_epoch()
        learner.advance(0, step)
        loss = learner.last_loss()
        average = keep * average + (1 - keep) * loss
        smoothed = average / (1 - keep**step)
        rows.append((learner.progress()["learning_rate"], loss, smoothed))
        lowest = min(lowest, smoothed)
        # The first few batches are too few to tell a rise from chance.
        limit = _DIVERGED * max(abs(rows[0][1]), abs(lowest)) if keep**step < 0.5 else math.inf
        if not math.isfinite(loss) or smoothed - lowest > limit:
            break
    return rows


def search_rates(model: Module, recipe: Recipe, training: Examples, sweep: Sweep) -> RateSearch:
    """Train `model` along the sweep, and put its weights back whatever happens."""
    optimizer = replace(recipe.optimizer, learning_rate=1.0)
    recipe = replace(recipe, optimizer=optimizer, schedule=sweep, epochs=sweep.steps)
    learner = NetworkLearner(model, recipe, training, None)
    with left_untouched(model):
        rows = _follow(learner, sweep.steps)
    settled = [row for row in rows[int(_SMOOTHING_SHARE * sweep.steps) :] if math.isfinite(row[2])]
    lowest = min(settled, key=lambda row: row[2], default=None)
    has_fallen = lowest is not None and lowest[2] < settled[0][2]
    return RateSearch(
        pd.DataFrame(rows, columns=["learning_rate", "loss", "smoothed"]),
        lowest[0] / _MARGIN if lowest and has_fallen else None,
    )


def search_rates_of(learner: NetworkLearner) -> RateSearch:
    """The usual sweep, for the network, rows and recipe of a learner that has not started."""
    sweep = Sweep(1e-6, 10.0, 100)
    return search_rates(learner._model, learner._recipe, learner.stepper.training, sweep)
