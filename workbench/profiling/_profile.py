"""The profile of a table."""

from typing import Any, NamedTuple

import pandas as pd

from workbench import _display
from workbench import _native as native
from workbench._arguments import one_of
from workbench._files import PathLike, write_text
from workbench._wording import counted, quote
from workbench.frames import Column, as_frame
from workbench.frames._preview import cells
from workbench.profiling import _column_checks, _table_checks
from workbench.profiling._finding import Finding, as_json, folded, ranked
from workbench.profiling._scanned import Passes, from_sample, sample_rows
from workbench.profiling._survey import Survey, survey
from workbench.profiling._target_checks import leaks, rare_classes
from workbench.profiling._texts import free_texts, profile_texts, tabulate_texts
from workbench.scanning import Scan, as_scan, is_in_pieces
from workbench.stats import mutual_info
from workbench.stats._binning import choose_binning
from workbench.stats._describe import tabulate, tabulate_sketches, time_range
from workbench.stats._histogram import Histogram, count_bins
from workbench.stats._outcomes import Outcome, as_outcome
from workbench.stats._summary import Summary

_CHECKS_OF_FIGURES = (
    _column_checks.constants,
    _column_checks.identifiers,
    _column_checks.heavy_gaps,
    _column_checks.shapes,
)
_CHECKS_OF_ROWS = (
    _column_checks.texts,
    _table_checks.shared_gaps,
    _table_checks.duplicate_rows,
    _table_checks.duplicate_columns,
)

_LABEL_WIDTH = 80


class ColumnProfile(NamedTuple):
    """What is drawn of one column."""

    type: str
    summary: Summary
    histogram: Histogram
    top: str | None
    """The commonest value, as text."""
    times: list[str | None]
    """The first and the last, if it holds times."""


def profile_column(column: Column, summary: Summary, histogram: Histogram) -> ColumnProfile:
    """Add what is spelt from the column's own values."""
    top = (
        cells(column, summary.top_row, 1, width=_LABEL_WIDTH)[0] if summary.distinct == 1 else None
    )
    times = (
        cells(time_range(column, summary), 0, 2, width=_LABEL_WIDTH)
        if column._type.is_temporal
        else []
    )
    return ColumnProfile(column.type, summary, histogram, top, times)


def _counted(column: Column, summary: Summary, outcome: Outcome | None) -> ColumnProfile:
    histogram = count_bins(column, choose_binning(column, summary), outcome)
    return profile_column(column, summary, histogram)


class Profile:
    """What is worth knowing about a table, from every row. Make one with `wb.profile`.

    It holds figures only, not the table. In a notebook it shows as its report.

    Examples
    --------
    >>> profile = wb.profile(wb.datasets.penguins(), target="species")
    >>> profile.shape, profile.target, len(profile.notes)
    ((344, 8), 'species', 1)
    >>> profile.columns["missing"].tolist()
    [0, 0, 2, 2, 2, 2, 11, 0]
    >>> profile.ranking.index[:2].tolist()
    ['flipper_length_mm', 'bill_length_mm']
    >>> print(profile.correlation().loc["flipper_length_mm", "body_mass_g"].round(2))
    0.87
    >>> profile.findings
    []
    >>> figure, text = profile.plot(), profile.to_json()
    >>> profile.to_html("penguins.html")
    """

    def __init__(self, table: Any, *, target: str | None = None) -> None:
        self._target = None if target is None else str(target)
        self._ranking: pd.Series[float] | None = None
        with native.showing_progress("Profiling"):
            found, findings, outcome = (
                self._of_scan(as_scan(table)) if is_in_pieces(table) else self._of_frame(table)
            )
        self._outcome = outcome and outcome._replace(values=Column([]))
        self._shape = found.rows, len(found.summaries)
        self._correlations = found.correlations
        self._findings = ranked(folded(findings))
        self._notes = [*found.frame.notes, *found.notes]

    def _of_frame(self, table: Any) -> tuple[Survey, list[Finding], Outcome | None]:
        frame, name, outcome = as_frame(table)._require_columns("profile"), self._target, None
        has_target = name is not None and not frame[name]._operand.is_blank
        found = survey(frame, name)
        checks = (*_CHECKS_OF_FIGURES, *_CHECKS_OF_ROWS) if len(frame) else ()
        findings = [finding for check in checks for finding in check(found)]
        self._texts = profile_texts(found)
        findings += free_texts(self._texts)
        if name is not None and has_target:
            self._ranking = mutual_info(frame, name)
            findings += [*rare_classes(found), *leaks(found)]
            outcome = as_outcome(name, frame[name], found.summaries[name])
        self._profiles = {
            other: _counted(frame[other], summary, None if other == name else outcome)
            for other, summary in found.summaries.items()
        }
        self._columns = tabulate(frame._columns, list(found.summaries.values()))
        return found, findings, outcome

    def _of_scan(self, scan: Scan) -> tuple[Survey, list[Finding], Outcome | None]:
        name = self._target
        scan.select(scan.columns if name is None else name)
        passes = Passes(scan, name)
        if len(scan) <= sample_rows(scan):
            result = self._of_frame(scan.collect())
            self._columns = tabulate_sketches(passes.sketches)
            return result
        passes.finish()
        found, sketches, self._ranking = passes.survey, passes.sketches, passes.ranking
        findings = [finding for check in _CHECKS_OF_FIGURES for finding in check(found)]
        sample = survey(found.frame, name)
        sampled = [finding for check in _CHECKS_OF_ROWS for finding in check(sample)]
        self._texts = profile_texts(sample, is_sampled=True)
        sampled += free_texts(self._texts)
        if name is not None and sample.summaries[name].count:
            findings += rare_classes(found, sketches[name].counts.ranked())
            sampled += leaks(sample)
        findings += [from_sample(finding, sample.rows) for finding in sampled]
        found.notes += [note for note in sample.notes if "correlation covers" not in note]
        self._profiles = {
            other: profile_column(each.counts.values, each.summary, passes.histograms[other])
            for other, each in sketches.items()
        }
        self._columns = tabulate_sketches(sketches)
        return found, findings, passes.outcome

    @property
    def shape(self) -> tuple[int, int]:
        """The table's rows and columns."""
        return self._shape

    @property
    def target(self) -> str | None:
        """The name of the column that the others are ranked against."""
        return self._target

    @property
    def columns(self) -> pd.DataFrame:
        """A row per column, as `wb.stats.describe` gives it."""
        return self._columns.copy()

    @property
    def texts(self) -> pd.DataFrame:
        """A row per column of free text: its lengths, frequent words and duplicates.

        `frequent_words` and `repeated_texts` hold pairs of a text and its number of rows. For a
        large scan the figures are those of a sample, and `sampled` is true.

        Examples
        --------
        >>> notes = [f"The parcel was {days} days late" for days in range(2, 32)] + ["No note"] * 3
        >>> texts = wb.profile({"note": notes}).texts
        >>> texts[["rows", "duplicates", "vocabulary", "median_words"]]
              rows  duplicates  vocabulary  median_words
        note    33           2          37           6.0
        >>> texts.loc["note", "frequent_words"][:2], texts.loc["note", "repeated_texts"]
        ([('days', 30), ('late', 30)], [('No note', 3)])
        """
        return tabulate_texts(self._texts)

    @property
    def findings(self) -> list[Finding]:
        """What someone should know before trusting the table, gravest first."""
        return list(self._findings)

    @property
    def notes(self) -> list[str]:
        """How the table was read, and what was left out of the work on pairs and on leaks."""
        return list(self._notes)

    @property
    def ranking(self) -> "pd.Series[float] | None":
        """Each other column's mutual information with the target, if it has any values."""
        return None if self._ranking is None else self._ranking.copy()

    def correlation(self, *, method: str = "pearson") -> pd.DataFrame:
        """The "pearson" or "spearman" matrix of the numeric columns that vary; see `notes`."""
        return self._correlations[one_of("method", method, self._correlations)].copy()

    def plot(self) -> Any:
        """The histograms as a matplotlib figure."""
        return _display.render("figure", self)

    def to_html(self, path: PathLike) -> None:
        """Write the profile as one HTML file that needs no network or scripts."""
        write_text(path, _display.render("report", profile=self))

    def to_json(self) -> str:
        """The findings, each column's figures, the ranking and the notes, as strict JSON."""
        parts = {"findings": self._findings, "columns": self._columns, "texts": self.texts}
        parts["ranking"] = self._ranking
        return as_json(
            "profile", rows=self._shape[0], target=self._target, notes=self._notes, **parts
        )

    def __repr__(self) -> str:
        rows, columns = self._shape
        against = "" if self._target is None else f", against {quote(self._target)}"
        return f"Profile of {counted(rows, 'row')} and {counted(columns, 'column')}{against}"

    def _repr_html_(self) -> str:
        return str(_display.render("report", profile=self, embedded=True))


def profile(table: Any, *, target: str | None = None) -> Profile:
    """Profile a table: every column's figures and histogram, and ranked findings.

    Parameters
    ----------
    table
        A Frame, anything that `wb.Frame` takes, a `wb.scan` or a Dask DataFrame. For the last two,
        the `notes` say what comes from sketches or from a sample.
    target : str, optional
        A column to rank the others against, and to check for leaks and imbalance.

    Examples
    --------
    >>> wb.profile({"age": [31, 45, -999, 28, 52, -999], "land": ["NO"] * 6}).findings
    [sentinel: "age" is -999 on 2 rows, and otherwise from 28 to 52.,
     constant: "land" has only one value.]
    """
    return Profile(table, target=target)
