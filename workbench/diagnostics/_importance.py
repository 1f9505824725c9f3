"""How much a model's score rests on each column."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from workbench import metrics
from workbench._arguments import one_of
from workbench._wording import counted, quote
from workbench.diagnostics._result import Diagnostic
from workbench.diagnostics._scored import Scored
from workbench.errors import InvalidValueError
from workbench.frames import Frame, sequence, take

_NAMES = {
    "auc": "AUC",
    "average_precision": "average precision",
    "log_loss": "log loss",
    "accuracy": "accuracy",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
}
_OF_QUANTITIES = ("r2", "rmse", "mae")
_LOSSES = ("log_loss", "rmse", "mae")


def _score(scored: Scored, metric: str, frame: Frame) -> float:
    model, function = scored.model, getattr(metrics, metric)
    if model.labels is None:
        return float(function(scored.actual, model.predictions(frame)))
    if metric == "accuracy":
        return float(function(scored.codes, scored.coded(model.predictions(frame))))
    outputs = model.outputs(frame)
    labels = list(range(len(outputs)))
    return float(function(scored.codes, Frame(dict(enumerate(outputs))), labels=labels))


def _scorer(scored: Scored, metric: str | None) -> tuple[str, Callable[[Frame], float]]:
    is_quantity = scored.model.labels is None
    choices = [name for name in _NAMES if (name in _OF_QUANTITIES) == is_quantity]
    metric = one_of("metric", choices[0] if metric is None else metric, choices)
    if metric == "log_loss":
        scored.require_probabilities("log loss")
    return metric, partial(_score, scored, metric)


class Importance(Diagnostic):
    """See `Diagnosis.importance`.

    Attributes
    ----------
    metric : str
    score : float
        With nothing shuffled.
    repeats : pandas.DataFrame
        What each shuffle cost, with a row per column.

    Examples
    --------
    >>> run = wb.train(wb.datasets.penguins(), "sex", model="linear")
    >>> importance = run.diagnose().importance(["body_mass_g", "year"], repeats=3)
    >>> importance.metric, importance.table.index.tolist(), importance.repeats.shape
    ('auc', ['body_mass_g', 'year'], (2, 3))
    """

    def __init__(
        self, scored: Scored, names: list[str], metric: str | None, repeats: int, seed: int
    ) -> None:
        self.metric, score = _scorer(scored, metric)
        frame = scored.table.select(scored.model.features)
        self.score = score(frame)
        if math.isnan(self.score):
            raise InvalidValueError(
                f"{_NAMES[self.metric]} is undefined where {quote(scored.name)} has one value, "
                f"as on these {scored.description}; pass another metric"
            )
        rows = Frame({"row": sequence(0, len(frame))})
        costs = np.empty((len(names), repeats))
        for repeat, own_seed in enumerate(np.random.SeedSequence(seed).generate_state(repeats)):
            order = rows.shuffle(seed=int(own_seed))["row"]
            for place, name in enumerate(names):
                change = score(frame.assign(**{name: take([frame[name]], order)[0]})) - self.score
                costs[place, repeat] = change if self.metric in _LOSSES else 0.0 - change
        index = pd.Index(names, name="column")
        table = pd.DataFrame({"importance": costs.mean(axis=1), "std": costs.std(axis=1)}, index)
        table = table.sort_values("importance", ascending=False, kind="stable")
        self.repeats = pd.DataFrame(costs, index).loc[table.index]
        self._cost = f"{'rise' if self.metric in _LOSSES else 'fall'} in {_NAMES[self.metric]}"
        summary = f"{counted(repeats, 'shuffle')} of each column, on {scored.description}"
        super().__init__(table, "Permutation importance", summary)
