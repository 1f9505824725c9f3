"""The profile of a table."""

from functools import cached_property
from typing import Any

import pandas as pd

from workbench import _display
from workbench._files import PathLike, write_text
from workbench._wording import counted, quote
from workbench.errors import InvalidValueError
from workbench.frames import Frame, as_frame
from workbench.stats import correlation, mutual_info
from workbench.stats._describe import summarize, tabulate
from workbench.stats._histogram import Histogram, as_outcome, count_bins


class Profile:
    """The statistics, histograms, correlations and target ranking of a table, from every row.

    Make one with `wb.profile`. In a notebook it shows as the explorer.
    """

    def __init__(self, table: Any, *, target: str | None = None) -> None:
        self._frame = as_frame(table, copy=True)._require_data("profile")
        self._target = None if target is None else str(target)
        if target is not None and self._frame[target].missing == len(self._frame):
            raise InvalidValueError(f"the target {quote(target)} is missing on every row")
        columns = self._frame._columns
        self._summaries = dict(zip(columns, summarize(list(columns.values())), strict=True))
        name = self._target
        self._outcome = (
            None if name is None else as_outcome(name, columns[name], self._summaries[name])
        )
        self._histograms: dict[str, Histogram] = {}

    @property
    def frame(self) -> Frame:
        """The table."""
        return self._frame

    @property
    def target(self) -> str | None:
        """The name of the column that the others are ranked against."""
        return self._target

    @property
    def columns(self) -> pd.DataFrame:
        """A row per column, as `wb.stats.describe` gives it."""
        return tabulate(self._frame._columns, list(self._summaries.values()))

    @cached_property
    def ranking(self) -> "pd.Series[float] | None":
        """Each other column's mutual information with the target, as `wb.stats.mutual_info`."""
        return None if self._target is None else mutual_info(self._frame, self._target)

    def correlation(self, *, method: str = "pearson") -> pd.DataFrame:
        """As `wb.stats.correlation`."""
        return correlation(self._frame, method=method)

    def _histogram(self, name: str) -> Histogram:
        if name not in self._histograms:
            outcome = None if name == self._target else self._outcome
            self._histograms[name] = count_bins(self._frame[name], self._summaries[name], outcome)
        return self._histograms[name]

    def to_html(self, path: PathLike) -> None:
        """Write the profile as one HTML file that needs no network or scripts."""
        write_text(path, _display.render("report", profile=self))

    def __repr__(self) -> str:
        rows, columns = self._frame.shape
        against = "" if self._target is None else f", against {quote(self._target)}"
        return f"Profile of {counted(rows, 'row')} and {counted(columns, 'column')}{against}"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return _display.notebook_form("explorer", self, **options)


def profile(table: Any, *, target: str | None = None) -> Profile:
    """Profile a table.

    Parameters
    ----------
    table
        A Frame, or anything that `wb.Frame` takes.
    target : str, optional
        A column to rank the others against. Each histogram then carries its rate or mean.

    Examples
    --------
    >>> profile = wb.profile(wb.datasets.penguins(), target="species")
    >>> profile.ranking.index[0], int(profile.columns.loc["sex", "missing"])
    ('flipper_length_mm', 11)
    """
    return Profile(table, target=target)
