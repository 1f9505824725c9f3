"""What a model predicts, on average, when a column or two are set to given values."""

import itertools
from typing import Any

import numpy as np
import pandas as pd

from workbench._wording import listing, quote, unique_names
from workbench.diagnostics._result import Diagnostic
from workbench.diagnostics._scored import Scored
from workbench.errors import InvalidValueError
from workbench.frames import Column, Frame, as_column, concat, factorize, locate, sequence, take
from workbench.frames._column import about
from workbench.stats._summary import top_values

# The grid stops short of the wildest values, which would stretch its axis.
_TRIMMED = 0.01


def usual_values(name: str, column: Column, points: int) -> Column:
    """Values that the column really holds: all, the commonest, or those at evenly spaced ranks."""
    if column.missing == len(column):
        raise InvalidValueError(f"{quote(name)} is missing on every row; pass values to try")
    if column.type == "text":
        return top_values(column, points)
    distinct = factorize(column)[0]
    if len(distinct) <= points:
        return distinct
    ordered = Frame({"value": column}).drop_missing().sort("value")
    ranks = np.linspace(_TRIMMED, 1 - _TRIMMED, points) * (len(ordered) - 1)
    return ordered.take(ranks.round().astype(np.int64)).distinct()["value"]


def given_values(name: str, column: Column, values: Any) -> Column:
    """The caller's values, in a type that they share with the column."""
    with about(name):
        given = Column._of(column._operand_of_all(values))
    if len(given) == 0:
        raise InvalidValueError(f"values for {quote(name)} is empty")
    both = concat([Frame({name: column}).head(1), {name: given}])
    # The column's own values keep their pandas dtype, which a model of categories may rely on.
    distinct = factorize(column)[0]
    places = locate(both[name], distinct) if both[name].type == column.type else None
    chosen = both if places is None or places.missing else Frame({name: distinct})._take(places)
    return chosen.slice(1)[name]


class PartialDependence(Diagnostic):
    """See `Diagnosis.partial_dependence`.

    Attributes
    ----------
    columns : list of str
        Those that were set. They are the table's index.

    Examples
    --------
    >>> run = wb.train(wb.datasets.penguins(), "body_mass_g", model="linear")
    >>> run.diagnose().partial_dependence("sex").table.round(-1)
            body_mass_g
    sex
    male         4340.0
    female       3940.0
    """

    def __init__(self, scored: Scored, grids: dict[str, Column], label: Any) -> None:
        model, rows = scored.model, len(scored.actual)
        if model.labels is None and label is None:
            shown = {0: scored.name}
        else:
            classes = scored.classes("label")
            form = "P({})" if model.has_probabilities else "rating of {}"
            shown = {at: form.format(classes[at]) for at in scored.chosen(label, "label")}
        frame = scored.table.select(model.features)
        places = list(itertools.product(*(range(len(grid)) for grid in grids.values())))
        means = []
        for place in places:
            fixed = {
                name: take([grid], sequence(at, rows, step=0))[0]
                for (name, grid), at in zip(grids.items(), place, strict=True)
            }
            outputs = model.outputs(frame.assign(**fixed))
            means.append([outputs[at].mean() for at in shown])
        index = Frame(
            {
                name: take([grid], as_column(list(positions)))[0]
                for (name, grid), positions in zip(
                    grids.items(), zip(*places, strict=True), strict=True
                )
            }
        )
        keys = index.to_pandas()
        # pandas has no index of half floats.
        keys = keys.astype(dict.fromkeys(keys.select_dtypes("float16"), "float32"))
        table = pd.DataFrame(means, columns=unique_names(list(shown.values())), dtype=float)
        table.index = (
            pd.MultiIndex.from_frame(keys) if len(grids) > 1 else pd.Index(keys.iloc[:, 0])
        )
        self.columns = list(grids)
        self._is_ordered = [grid.type not in ("text", "bool") for grid in grids.values()]
        summary = f"the mean prediction for {scored.description}, by {listing(grids)}"
        super().__init__(table, "Partial dependence", summary)
