"""The parts of a table on which a model does worst."""

import math
import sys
from typing import Any

import pandas as pd

from workbench._arguments import one_of, whole_number
from workbench._wording import counted
from workbench.diagnostics._bins import Z_95, wilson
from workbench.diagnostics._levels import Levels
from workbench.diagnostics._result import Diagnostic
from workbench.diagnostics._scored import Scored
from workbench.diagnostics._slice_search import MOST_PAIRED_COLUMNS, Slice, search
from workbench.errors import OutOfRangeError
from workbench.frames import Column, Frame, as_tensor, take

_NAMES = {
    "error_rate": "error rate",
    "log_loss": "log loss",
    "mae": "mean absolute error",
    "mse": "mean squared error",
}


def _losses(scored: Scored, metric: str | None) -> tuple[str, Column]:
    """The metric, and each row's part in it."""
    choices = ("mae", "mse") if scored.model.labels is None else ("error_rate", "log_loss")
    metric = one_of("metric", choices[0] if metric is None else metric, choices)
    if metric == "error_rate":
        return metric, (scored.codes != scored.coded(scored.predicted)).cast("float")
    if metric == "log_loss":
        scored.require_probabilities("log loss")
        shares = scored.outputs[0]
        for position, output in enumerate(scored.outputs):
            shares = shares.where(scored.codes != position, output)
        logs = as_tensor(shares.clip(sys.float_info.epsilon)).log()
        return metric, -Column(logs.numpy())
    residuals = scored.actual - scored.predicted
    return metric, abs(residuals) if metric == "mae" else residuals * residuals


def _tabulate(found: list[Slice], losses: Column, metric: str) -> pd.DataFrame:
    owns = [take([losses], item.mask()._true_rows())[0] for item in found]
    rows, means = Column([len(own) for own in owns]), Column([own.mean() for own in owns])
    rows, means = rows.cast("int"), means.cast("float")
    if metric == "error_rate":
        low, high = wilson(means, rows)
    else:
        reach = Z_95 * Column([own.std() for own in owns]).cast("float") / rows**0.5
        low, high = (means - reach).clip(0.0), means + reach
    names = [" and ".join(levels.spelt(at) for levels, at in item.parts) for item in found]
    table = {
        "slice": Column(names).cast("text"),
        "rows": rows,
        metric: means,
        "low": low,
        "high": high,
        "elsewhere": (losses.sum() - means * rows) / (len(losses) - rows),
        "p_value": Column([math.exp(-item.surprise) for item in found]).cast("float"),
    }
    return Frame(table).to_pandas()


class Slices(Diagnostic):
    """See `Diagnosis.slices`.

    Attributes
    ----------
    metric : str
    overall : float
        The metric on all rows.
    tried : int
        How many slices were examined.
    notes : list of str
        What was not searched.

    Examples
    --------
    >>> table = {"shop": ["a", "b", "c", "d"] * 50, "sold": [10, 10, 10, 40] * 50}
    >>> model = wb.models.Ridge().fit({"price": [1, 2]}, [10, 10])
    >>> slices = wb.diagnose(model, table | {"price": [1] * 200}, "sold").slices("shop")
    >>> slices.conditions(0), len(slices.rows(0))
    ({'shop': {'values': ['d']}}, 50)
    """

    def __init__(
        self, scored: Scored, names: list[str], metric: str | None, min_rows: int, most: int
    ) -> None:
        self._scored = scored
        self.metric, losses = _losses(scored, metric)
        self._metric_name = _NAMES[self.metric]
        columns = {name: scored.table[name] for name in names}
        levels = [Levels.of(n, c) for n, c in columns.items() if c.missing < len(c)]
        found, self.tried = search(levels, losses, min_rows, most)
        self._found = sorted(found, key=lambda item: -losses.where(item.mask()).mean())
        self.overall: float = losses.mean()
        self.notes = [
            f"Pairs come from the {MOST_PAIRED_COLUMNS} columns of {len(levels):,} that have the "
            "weakest slices alone."
        ] * (len(levels) > MOST_PAIRED_COLUMNS)
        verdict = (
            f"{len(self._found) or 'none'} worse than chance explains, of {self.tried:,} tried"
        )
        if len(found) == most:
            verdict = f"the {most} surest of {self.tried:,} tried, all worse than chance explains"
        elif not self.tried:
            same = "every row does equally well"
            verdict = f"no slice reaches {counted(min_rows, 'row')}" if losses.std() else same
        table = _tabulate(self._found, losses, self.metric)
        super().__init__(table, "Weakest slices", f"{verdict}, on {scored.description}")

    def _slice(self, number: int) -> Slice:
        if whole_number("number", number, least=0) >= len(self._found):
            raise OutOfRangeError(
                f"there is no slice {number}; the table has {counted(len(self._found), 'slice')}"
            )
        return self._found[number]

    def rows(self, number: int) -> Frame:
        """The rows of the slice with that label in `table`, beside their predictions."""
        return self._scored.opened(self._slice(number).mask())

    def conditions(self, number: int) -> dict[str, dict[str, Any]]:
        """For each of that slice's columns: its ``values``, ``between`` or ``missing``."""
        return {levels.name: levels.condition(at) for levels, at in self._slice(number).parts}
