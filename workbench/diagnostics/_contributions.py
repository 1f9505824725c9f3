"""Each row's prediction by a tree model, shared out among its columns."""

import functools
import operator
from collections import defaultdict
from typing import Any

import pandas as pd

from workbench import _display
from workbench._arguments import whole_number
from workbench._wording import quote, unique_names
from workbench.diagnostics._models import as_columns
from workbench.diagnostics._result import Diagnostic
from workbench.diagnostics._scored import Scored
from workbench.errors import InvalidValueError, OutOfRangeError
from workbench.frames import Column, Frame
from workbench.frames._preview import cells

_VALUE_WIDTH = 25
_ROUNDING = 1e-5


def _of_class(scored: Scored, table: pd.DataFrame, label: Any) -> tuple[pd.DataFrame, int]:
    """One class's part of an estimator's contributions, and the position of its output."""
    if scored.model.labels is None and label is None:
        return table, 0
    classes = scored.classes("label")
    if table.columns.nlevels == 1:
        if label is not None and scored.position_of(label, "label") == 0:
            raise InvalidValueError(
                f"with two classes, contributions are to {quote(classes[1])}; leave label out"
            )
        return table, len(classes) - 1
    learned = table.columns.unique(level=0).tolist()
    if label is not None:
        label = classes[scored.position_of(label, "label")]
    if label not in learned:
        raise InvalidValueError(
            f"with {len(learned)} classes, contributions need label= to name one that the model "
            f"was trained on, such as {quote(learned[0])}"
        )
    return pd.DataFrame(table.xs(label, axis="columns", level=0)), classes.index(label)


def _goal(scored: Scored, position: int, totals: Column) -> str:
    """What the contributions add up to."""
    if scored.model.labels is None:
        return scored.name
    classes = scored.classes("label")
    is_probability = abs(totals - scored.outputs[position]).max() < _ROUNDING
    unit = "probability" if is_probability else "log-odds" if len(classes) == 2 else "score"
    return f"the {unit} of {scored.event(classes[position])}"


class Contributions(Diagnostic):
    """See `Diagnosis.contributions`.

    Attributes
    ----------
    importance : pandas.Series
        The mean size of each column's contributions, largest first.

    Examples
    --------
    >>> run = wb.train(wb.datasets.penguins(), "body_mass_g", features=["sex", "species"])
    >>> parts = run.diagnose().contributions()
    >>> parts.importance.index.tolist()
    ['species', 'sex']
    >>> figure = parts.plot(row=parts.table.index[0])
    """

    def __init__(self, scored: Scored, label: Any) -> None:
        self._scored = scored
        given, position = _of_class(scored, scored.model.contributions(scored.table), label)
        *parts, baseline = as_columns(given)
        self._goal = _goal(scored, position, functools.reduce(operator.add, parts, baseline))
        by_source = defaultdict(list)
        for name, part in zip(scored.model.sources() or given.columns[:-1], parts, strict=True):
            by_source[str(name)].append(part)
        sums = {name: functools.reduce(operator.add, own) for name, own in by_source.items()}
        sizes = {name: abs(column).mean() for name, column in sums.items()}
        self.importance = pd.Series(sizes, dtype=float).sort_values(ascending=False, kind="stable")
        table = Frame(sums | {unique_names([*sums, "baseline"])[-1]: baseline}).to_pandas()
        table.index = pd.Index(scored.positions.to_numpy(), name="row")
        super().__init__(table, "Contributions", f"to {self._goal}, on {scored.description}")

    def plot(self, *, row: int | None = None) -> Any:
        """A matplotlib figure of all rows, or of how one, by its label in `table`, adds up."""
        if row is not None and whole_number("row", row, least=0) not in self.table.index:
            raise OutOfRangeError(
                f"row {row} is not among the {self._scored.description}; "
                f"the first of them is row {self.table.index[0]}"
            )
        return _display.render("diagnostic", self, row=row)

    def _values(self, name: str) -> Column | None:
        """The column behind some contributions, unless a pipeline made it."""
        return self._scored.table._columns.get(name)

    def _spelt(self, name: str, row: int) -> str:
        """Such as "month = 7"."""
        if (column := self._values(name)) is None:
            return name
        place = int(self.table.index.get_indexer(pd.Index([row]))[0])
        (cell,) = cells(column, place, 1, width=_VALUE_WIDTH)
        return f"{name} is missing" if cell is None else f"{name} = {cell}"
