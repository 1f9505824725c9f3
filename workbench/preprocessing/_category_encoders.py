"""The encoders that need no target."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from workbench._arguments import proper_share, whole_number
from workbench._wording import listing, quote, suggestion
from workbench.errors import ColumnNotFoundError, InvalidValueError
from workbench.frames import Column, Feature, Frame, as_column, factorize, locate
from workbench.frames._column import about
from workbench.preprocessing._category_treatments import Flags, Shares
from workbench.preprocessing._censuses import Census, take_census
from workbench.preprocessing._encoder import Encoder
from workbench.preprocessing._transformer import fitting
from workbench.storing import storable


@storable("preprocessing.FrequencyEncoder")
class FrequencyEncoder(Encoder):
    """Replace each category by its share of the training rows.

    Missing is a category of its own, and an unseen category gets 0.

    Parameters
    ----------
    normalize : bool
        False gives counts instead of shares.

    Examples
    --------
    >>> encoder = wb.preprocessing.FrequencyEncoder().fit({"c": ["a", "a", "b", None]})
    >>> encoder.transform({"c": ["a", None, "new"]}).ravel()
    array([0.5 , 0.25, 0.  ])
    >>> encoder.categories_
    [array(['a', 'b'], dtype=object)]
    """

    def __init__(self, *, normalize: bool = True) -> None:
        self.normalize = normalize

    @fitting
    def fit(self, X: Any, y: Any = None) -> "FrequencyEncoder":
        """Count the categories."""
        self._shares = {
            name: Shares.fit(census.missing, census.counts, census.rows if self.normalize else 1)
            for name, census in take_census(X, y).items()
        }
        self._end_fit(X, {name: shares.categories for name, shares in self._shares.items()})
        return self

    def _features(self, name: str, column: Column) -> list[Feature]:
        return [Feature(self._shares[name].apply(column))]


@storable("preprocessing.OneHotEncoder")
class OneHotEncoder(Encoder):
    """A column of zeros and ones for each category, named ``column_category``.

    Rare categories share a column, ``column_infrequent``, and missing rows have ``column_missing``
    if there were any in training. An unseen category is all zeros. The output is dense.

    Parameters
    ----------
    min_frequency : int or float, optional
        Categories with fewer rows than this, or a smaller share of them, are rare.
    max_categories : int, optional
        The most columns for one input's categories, counting that of the rare ones.

    Examples
    --------
    >>> encoder = wb.preprocessing.OneHotEncoder().fit({"colour": ["red", "blue"]})
    >>> encoder.get_feature_names_out().tolist()
    ['colour_blue', 'colour_red']
    >>> encoder.transform({"colour": ["blue", "teal"]}).tolist()
    [[1.0, 0.0], [0.0, 0.0]]
    """

    def __init__(
        self, *, min_frequency: float | None = None, max_categories: int | None = None
    ) -> None:
        self.min_frequency = min_frequency
        self.max_categories = max_categories

    def _choose(self, census: Census) -> Flags:
        counts = census.counts
        least = 1 if self.min_frequency is None else self.min_frequency
        if isinstance(least, float):
            least = proper_share("min_frequency", least) * census.rows
        else:
            whole_number("min_frequency", least)
        is_common = counts["count"] >= least
        if self.max_categories is not None:
            most = whole_number("max_categories", self.max_categories)
            room = most - (len(counts) > most or is_common.sum() < len(counts))
            is_common &= counts["count"].rank(ties="first", descending=True) <= room
        return Flags.fit(census.missing, counts, is_common, "set max_categories or min_frequency")

    @fitting
    def fit(self, X: Any, y: Any = None) -> "OneHotEncoder":
        """Find the categories, and which are rare."""
        censuses = take_census(X, y)
        self._flags = {}
        for name, census in censuses.items():
            with about(name):
                self._flags[name] = self._choose(census)
        self.infrequent_categories_ = [flags.rare.to_numpy() for flags in self._flags.values()]
        self._end_fit(X, {name: census.counts["value"] for name, census in censuses.items()})
        return self

    def _features(self, name: str, column: Column) -> list[Feature]:
        return self._flags[name].features(column)

    def _names(self, name: str, label: str) -> list[str]:
        return self._flags[name].names(label)


@storable("preprocessing.OrdinalEncoder")
class OrdinalEncoder(Encoder):
    """Number each category from 0: in sorted order, an ordered categorical's own, or one you give.

    Parameters
    ----------
    categories : dict, optional
        For some columns by name, their categories in order.
    unknown_value, missing_value : float
        What an unseen category and a missing row become.

    Examples
    --------
    >>> encoder = wb.preprocessing.OrdinalEncoder(categories={"size": ["S", "M", "L"]})
    >>> encoder.fit({"size": ["L", "S"]}).transform({"size": ["M", "XL", None]}).ravel()
    array([ 1., -1., nan])
    """

    def __init__(
        self,
        *,
        categories: Mapping[str, Sequence[Any]] | None = None,
        unknown_value: float = -1,
        missing_value: float = np.nan,
    ) -> None:
        self.categories = categories
        self.unknown_value = unknown_value
        self.missing_value = missing_value

    @fitting
    def fit(self, X: Any, y: Any = None) -> "OrdinalEncoder":
        """Find the categories, or check those given."""
        found = {name: census.counts["value"] for name, census in take_census(X, y).items()}
        for name, values in (self.categories or {}).items():
            given = as_column(values, copy=True)
            if len(factorize(given)[0]) < len(given):
                raise InvalidValueError(
                    f"the categories of {quote(name)} repeat, or one is missing"
                )
            if str(name) not in found:
                raise ColumnNotFoundError(f"no column {quote(name)}; {suggestion(name, found)}")
            seen = Frame({"value": found[str(name)]})
            if strays := seen.filter(~seen["value"].is_in(given))["value"].to_list():
                raise InvalidValueError(f"the categories of {quote(name)} lack {listing(strays)}")
            found[str(name)] = given
        self._end_fit(X, found)
        return self

    def _features(self, name: str, column: Column) -> list[Feature]:
        codes = locate(column, self._categories[name])
        known = (codes * 1.0).where(
            ~codes.is_missing() | column.is_missing(), float(self.unknown_value)
        )
        return [Feature(known, fill=float(self.missing_value))]
