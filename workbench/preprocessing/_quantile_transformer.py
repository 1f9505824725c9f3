"""The scaler that replaces values by their ranks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._arguments import one_of, whole_number
from workbench.preprocessing._numbers import Numbers, NumberTransformer, training_table
from workbench.preprocessing._transformer import fitting
from workbench.storing import storable


@storable("preprocessing.QuantileTransformer")
class QuantileTransformer(NumberTransformer):
    """Replace each value by the share of training values below it, which evens any shape out.

    The quantiles are exact: they come from every row, not from a sample. Values beyond those of
    training go to the ends, and missing stays missing.

    Parameters
    ----------
    n_quantiles : int
        How many quantiles to interpolate between, if there are that many rows.
    output_distribution : {"uniform", "normal"}
        "normal" gives standard normal deviates, of at most 5.2, in place of shares.

    Attributes
    ----------
    references_ : array
        The shares.
    quantiles_ : array
        A row for each share, and a column for each input column.
    n_quantiles_ : int

    Examples
    --------
    >>> scaler = wb.preprocessing.QuantileTransformer().fit({"x": [1, 10, 1000]})
    >>> scaler.transform({"x": [0, 10, 505]}).ravel()
    array([0.  , 0.5 , 0.75])
    >>> scaler.inverse_transform([[0.5]]).ravel()
    array([10.])
    """

    def __init__(self, *, n_quantiles: int = 1000, output_distribution: str = "uniform") -> None:
        self.n_quantiles = n_quantiles
        self.output_distribution = output_distribution

    @fitting
    def fit(self, X: Any, y: Any = None) -> "QuantileTransformer":
        """Learn each column's quantiles."""
        most = whole_number("n_quantiles", self.n_quantiles, least=2)
        self._is_normal()
        table = Numbers(*training_table(X))
        self.n_quantiles_ = min(most, table.rows)
        self.references_ = np.linspace(0, 1, self.n_quantiles_)
        # scikit-learn goes by way of percentages, and the last bit decides which quantiles tie.
        self.quantiles_ = table.quantiles(self.references_ * 100 / 100)
        self._note_inputs(X, table.names)
        return self

    def transform(self, X: Any) -> NDArray[Any]:
        """Scale new rows. Columns are found by name, or by position in an array."""
        table = self._numbers(X)
        return table.by_quantiles(self.quantiles_, normal=self._is_normal(), inverse=False)

    def inverse_transform(self, X: Any) -> NDArray[Any]:
        """Bring scaled rows back to their own units."""
        table = self._numbers(X)
        return table.by_quantiles(self.quantiles_, normal=self._is_normal(), inverse=True)

    def _is_normal(self) -> bool:
        choices = ("uniform", "normal")
        return one_of("output_distribution", self.output_distribution, choices) == "normal"
