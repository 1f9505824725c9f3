"""How far a regression is off, and where."""

import numbers
from typing import Any

import numpy as np
import pandas as pd

from workbench import metrics
from workbench._wording import figure, quote
from workbench.diagnostics._bins import bin_floats, quantiles
from workbench.diagnostics._result import Diagnostic
from workbench.diagnostics._scored import Scored
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Frame

_MOST_BINS = 20
_ROWS_PER_BIN = 25

Range = tuple[float | None, float | None]


def _within(column: Column, parameter: str, bounds: Any) -> Column:
    match bounds:
        case (numbers.Real() | None as low, numbers.Real() | None as high):
            lowest, highest = -np.inf if low is None else low, np.inf if high is None else high
            if float(lowest) <= float(highest):
                return (column >= lowest) & (column <= highest)
    raise InvalidValueError(
        f"{parameter} must be (low, high) in that order, with None for an open end, "
        f"not {quote(bounds)}"
    )


def _trend(predicted: Column, residual: Column) -> pd.DataFrame:
    bins = max(1, min(_MOST_BINS, len(predicted) // _ROWS_PER_BIN))
    places = bin_floats(predicted, quantiles(predicted, np.arange(1, bins) / bins))
    groups = Frame({"bin": places, "predicted": predicted, "residual": residual}).group_by("bin")
    figures = groups.agg(
        predicted=("predicted", "mean"),
        mean=("residual", "mean"),
        q10=("residual", "quantile", 0.1),
        q90=("residual", "quantile", 0.9),
        rows=("residual", "size"),
    )
    return figures.drop("bin").to_pandas()


class Residuals(Diagnostic):
    """See `Diagnosis.residuals`.

    Attributes
    ----------
    scores : dict
        "rmse", "mae", "r2", and the mean residual as "bias".
    trend : pandas.DataFrame
        The residuals' mean, and their 10th and 90th percentiles, in bins of the prediction.

    Examples
    --------
    >>> run = wb.train(wb.datasets.penguins(), "body_mass_g", model="linear")
    >>> residuals = run.diagnose().residuals()
    >>> round(residuals.scores["r2"], 2), len(residuals.rows(between=(500, None)))
    (0.88, 3)
    """

    def __init__(self, scored: Scored) -> None:
        if scored.model.labels is not None:
            raise InvalidTypeError(
                f"residuals need a quantity, but {quote(scored.name)} holds classes; "
                "try confusion()"
            )
        self._scored = scored
        actual, predicted = scored.actual, scored.predicted
        self._residual = residual = actual - predicted
        self.scores = {
            name: getattr(metrics, name)(actual, predicted) for name in ("rmse", "mae", "r2")
        } | {"bias": residual.mean()}
        self.trend = _trend(predicted, residual)
        table = Frame(
            {"row": scored.positions, "actual": actual, "predicted": predicted}
            | {"residual": residual}
        )
        rmse, mae, r2, _ = (figure(score, digits=3) for score in self.scores.values())
        summary = f"RMSE {rmse}, MAE {mae} and R² {r2} on {scored.description}"
        super().__init__(table.to_pandas().set_index("row"), "Residuals", summary)

    def rows(self, *, between: Range = (None, None), predicted: Range = (None, None)) -> Frame:
        """The rows whose residual, and whose prediction, are within these inclusive ranges."""
        return self._scored.opened(
            _within(self._residual, "between", between)
            & _within(self._scored.predicted, "predicted", predicted)
        )

    def _central(self, share: float) -> tuple[list[float], list[float]]:
        """The range of the predictions and of the residuals, without `share` at each end."""
        ends = (share, 1 - share)
        return quantiles(self._scored.predicted, ends), quantiles(self._residual, ends)

    def _counts(self, across: list[float], down: list[float]) -> dict[tuple[int, int], int]:
        """The rows in each cell, by how many edges their prediction and their residual reach."""
        places = {
            "across": bin_floats(self._scored.predicted, across),
            "down": bin_floats(self._residual, down),
        }
        cells = Frame(places).group_by(list(places)).agg(rows=("down", "size"))
        return dict(
            zip(zip(cells["across"], cells["down"], strict=True), cells["rows"], strict=True)
        )
