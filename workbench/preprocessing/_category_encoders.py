"""The encoders that need no target."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench._arguments import proper_share, whole_number
from workbench._wording import listing, quote
from workbench.errors import InvalidValueError
from workbench.frames import Column, Feature, Frame, as_column, factorize, locate, take
from workbench.frames._column import about
from workbench.preprocessing._encoder import Encoder

MAX_ONE_HOT_COLUMNS = 10_000


def _tally(column: Column) -> Frame:
    """Each value that is present and its count, in the order of the values."""
    counts = Frame({"value": column}).group_by("value").agg(count=("value", "size"))
    return counts.drop_missing("value")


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
    """

    def __init__(self, *, normalize: bool = True) -> None:
        self.normalize = normalize

    def fit(self, X: Any, y: Any = None) -> "FrequencyEncoder":
        """Count the categories."""
        frame = self._begin_fit(X)
        total = len(frame) if self.normalize else 1
        tallies = {name: _tally(frame[name]) for name in frame}
        self._shares = {
            name: (tally["count"] / total, frame[name].missing / total)
            for name, tally in tallies.items()
        }
        self._end_fit(X, {name: tally["value"] for name, tally in tallies.items()})
        return self

    def _features(self, name: str, column: Column) -> list[Feature]:
        shares, missing = self._shares[name]
        (found,) = take([shares], locate(column, self._categories[name]))
        return [Feature(found.where(~column.is_missing(), missing), fill=0.0)]


class _Flags(NamedTuple):
    """The categories of one column that get a flag each, those that share one, and if gaps do."""

    common: Column
    rare: Column
    has_gaps: bool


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

    def _choose(self, tally: Frame, column: Column) -> _Flags:
        least = 1 if self.min_frequency is None else self.min_frequency
        if isinstance(least, float):
            least = proper_share("min_frequency", least) * len(column)
        else:
            whole_number("min_frequency", least)
        is_common = tally["count"] >= least
        if self.max_categories is not None:
            most = whole_number("max_categories", self.max_categories)
            room = most - (len(tally) > most or is_common.sum() < len(tally))
            is_common &= tally["count"].rank(ties="first", descending=True) <= room
        if is_common.sum() > MAX_ONE_HOT_COLUMNS:
            raise InvalidValueError(
                f"{is_common.sum():,} categories would each need a column; "
                "set max_categories or min_frequency"
            )
        return _Flags(
            tally.filter(is_common)["value"], tally.filter(~is_common)["value"], column.missing > 0
        )

    def fit(self, X: Any, y: Any = None) -> "OneHotEncoder":
        """Find the categories, and which are rare."""
        frame = self._begin_fit(X)
        tallies = {name: _tally(frame[name]) for name in frame}
        self._flags = {}
        for name, tally in tallies.items():
            with about(name):
                self._flags[name] = self._choose(tally, frame[name])
        self.infrequent_categories_ = [flags.rare.to_numpy() for flags in self._flags.values()]
        self._end_fit(X, {name: tally["value"] for name, tally in tallies.items()})
        return self

    def _features(self, name: str, column: Column) -> list[Feature]:
        common, rare, has_gaps = self._flags[name]
        codes = locate(column, common)
        flags = [codes == code for code in range(len(common))]
        flags += [column.is_in(rare)] if len(rare) else []
        flags += [column.is_missing()] * has_gaps
        return [Feature(flag, fill=0.0) for flag in flags]

    def _names(self, name: str, label: str) -> list[str]:
        common, rare, has_gaps = self._flags[name]
        endings = [*common, *["infrequent"] * (len(rare) > 0), *["missing"] * has_gaps]
        return [f"{label}_{ending}" for ending in endings]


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

    def fit(self, X: Any, y: Any = None) -> "OrdinalEncoder":
        """Find the categories, or check those given."""
        frame = self._begin_fit(X)
        found = {name: _tally(frame[name])["value"] for name in frame}
        for name, values in (self.categories or {}).items():
            given = as_column(values, copy=True)
            if len(factorize(given)[0]) < len(given):
                raise InvalidValueError(
                    f"the categories of {quote(name)} repeat, or one is missing"
                )
            seen = _tally(frame[name])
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
