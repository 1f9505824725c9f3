"""How two tables differ."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from workbench import _display
from workbench import _native as native
from workbench._files import PathLike, write_text
from workbench._wording import counted, figure, listing, percent, quote, suggestion
from workbench.errors import ColumnNotFoundError, InvalidTypeError
from workbench.frames import Frame, as_frame
from workbench.profiling._drift import Drift, Measured, measure
from workbench.profiling._finding import Finding, as_json, ranked
from workbench.profiling._scanned_drift import measure_scans
from workbench.scanning import as_scan, is_in_pieces

# A difference has to be both large enough to matter and too large for chance.
_LEAST_PSI = 0.1
_LEAST_KS = 0.1
_LEAST_GAP_CHANGE = 0.05
_FALSE_ALARMS = 0.001

_ACTION = (
    "Check that both tables were made in the same way before using a model of one on the other."
)


def _spell(value: Any) -> str:
    return figure(value) if isinstance(value, float) else str(value)


def _measure_frames(first: Frame, second: Frame) -> dict[str, Measured]:
    """The columns that both have, if they can be brought to one type."""
    measured = {}
    for name in (name for name in first if name in second):
        with suppress(InvalidTypeError):
            measured[name] = measure(first[name], second[name])
    return measured


def _mismatch(name: str, a: str, b: str) -> Finding:
    how = f"{a} in the first table and {b} in the second" if a != b else f"two kinds of {a}"
    return Finding(
        "schema",
        [name],
        f"{quote(name)} is {how}, so it was not compared.",
        "Bring both to one type, with the same time zone if they hold times.",
        0.95,
        {"type_a": a, "type_b": b},
    )


def _drifts(name: str, found: Measured, rows: tuple[int, int], alpha: float) -> Iterator[Finding]:
    drift = found.drift
    shifted = drift.ks >= _LEAST_KS and drift.ks_p_value < alpha
    if shifted or (drift.psi >= _LEAST_PSI and drift.psi_p_value < alpha):
        figures = f"PSI {drift.psi:.2f}"
        if not math.isnan(drift.ks):
            about = "≈" * bool(found.error)
            medians = " to ".join(about + _spell(median) for median in found.medians)
            figures += f", KS {about}{drift.ks:.2f}, median from {medians}"
        evidence = {"psi": drift.psi, "ks": drift.ks}
        severity = 0.5 + 0.4 * drift.psi / (0.5 + drift.psi)
        yield Finding(
            "drift", [name], f"{quote(name)} has drifted: {figures}.", _ACTION, severity, evidence
        )

    if drift.new_share > 3 * found.usual_new_share and found.new_p_value < _FALSE_ALARMS:
        examples = listing(text[:40] for text in found.new_examples[:3])
        yield Finding(
            "drift",
            [name],
            f"{quote(name)} has {counted(drift.new_categories, 'new value')}, "
            f"{'such as ' * (drift.new_categories > 3)}{examples}, "
            f"on {percent(drift.new_share)} of its rows.",
            "Check for renamed or misspelt categories; a model will treat these as unseen.",
            0.4 + 0.4 * drift.new_share,
            {"new_categories": drift.new_categories, "share": drift.new_share},
        )

    change = drift.missing_b - drift.missing_a
    pooled = (drift.missing_a * rows[0] + drift.missing_b * rows[1]) / sum(rows)
    error = math.sqrt(pooled * (1 - pooled) * (1 / rows[0] + 1 / rows[1]))
    if abs(change) >= _LEAST_GAP_CHANGE and math.erfc(abs(change) / error / math.sqrt(2)) < alpha:
        yield Finding(
            "drift",
            [name],
            f"{quote(name)} went from {percent(drift.missing_a)} to "
            f"{percent(drift.missing_b)} missing.",
            "Look for a source or a step that has started or stopped filling it.",
            0.5 + 0.4 * abs(change),
            {"missing_a": drift.missing_a, "missing_b": drift.missing_b},
        )


class Comparison:
    """How a second table differs from a first, column by column. Make one with `wb.compare`.

    Examples
    --------
    >>> drift = wb.compare({"x": range(200)}, {"x": range(100, 300)})
    >>> [finding.kind for finding in drift.findings], drift.columns["ks"].round(2).tolist()
    (['drift'], [0.5])
    >>> drift.histogram("x")[["a", "b"]].sum().tolist()
    [200, 200]
    >>> figure, text = drift.plot(), drift.to_json()
    >>> drift.to_html("drift.html")
    """

    def __init__(self, a: Any, b: Any) -> None:
        self._is_scanned = is_in_pieces(a) or is_in_pieces(b)
        first, second = (
            (as_scan(table) if self._is_scanned else as_frame(table)) for table in (a, b)
        )
        with native.showing_progress("Comparing"):
            self._rows = len(first._require_data("compare")), len(second._require_data("compare"))
            self._measured = (
                measure_scans(as_scan(first), as_scan(second))
                if self._is_scanned
                else _measure_frames(as_frame(first), as_frame(second))
            )
        findings, types = [], (first.types, second.types)
        for own, other, side in ((*types, "first"), (*types[::-1], "second")):
            if lone := [name for name in own if name not in other]:
                message = f"Only the {side} table has {listing(lone)}."
                action = "Add, drop or rename the columns."
                findings.append(Finding("schema", lone, message, action, 0.95, {"only_in": side}))
        for name, kind in types[0].items():
            if name in types[1] and name not in self._measured:
                findings.append(_mismatch(name, kind, types[1][name]))
        alpha = _FALSE_ALARMS / max(1, len(self._measured))
        for name, found in self._measured.items():
            findings += _drifts(name, found, self._rows, alpha)
        self._findings = ranked(findings)

    @property
    def columns(self) -> pd.DataFrame:
        """A row for each column that both tables have.

        ``ks`` is the Kolmogorov-Smirnov distance, for numbers and times. ``psi`` is the population
        stability index, over the first table's deciles or the commonest categories. Each has a
        ``_p_value``. ``new_categories`` counts the texts that only the second table has, and
        ``new_share`` is their share of its values. ``missing_a`` and ``missing_b`` are shares.

        With a scan, ``rank_error`` is how far sketches can have moved ``ks`` and the deciles. Text
        that has such an error has too many values for new ones to be counted.
        """
        drifts = [found.drift for found in self._measured.values()]
        table = pd.DataFrame(drifts, index=list(self._measured), columns=list(Drift._fields))
        errors = [found.error for found in self._measured.values()]
        return table.assign(rank_error=errors) if self._is_scanned else table

    @property
    def _notes(self) -> list[str]:
        rough = {name: found.error for name, found in self._measured.items() if found.error}
        return [
            f"For {listing(rough)}, KS and the medians come from sketches, which are right to "
            f"{max(rough.values(), default=0):.2%} of the rows, and new texts are not counted."
        ] * bool(rough)

    @property
    def findings(self) -> list[Finding]:
        """The differences that are both large and beyond chance, gravest first."""
        return list(self._findings)

    def histogram(self, column: str) -> pd.DataFrame:
        """The rows of each table, ``a`` and ``b``, in the same bins of one column."""
        if column not in self._measured:
            raise ColumnNotFoundError(
                f"{quote(column)} was not compared; {suggestion(column, self._measured)}"
            )
        overlay = self._measured[column].overlay
        return pd.DataFrame({"a": overlay.rows_a, "b": overlay.rows_b}, index=overlay.labels)

    def _by_drift(self) -> list[str]:
        """The columns, those with findings first."""
        flagged = [name for finding in self._findings for name in finding.columns]
        return [
            name for name in dict.fromkeys([*flagged, *self._measured]) if name in self._measured
        ]

    def plot(self) -> Any:
        """The overlaid histograms as a matplotlib figure."""
        return _display.render("figure", self)

    def to_html(self, path: PathLike) -> None:
        """Write the findings and the overlaid histograms as one HTML file."""
        write_text(path, _display.render("report", comparison=self))

    def to_json(self) -> str:
        """The findings and each column's figures, as strict JSON."""
        return as_json("comparison", rows=self._rows, findings=self._findings, columns=self.columns)

    def __repr__(self) -> str:
        sizes = f"{counted(self._rows[0], 'row')} with {self._rows[1]:,}"
        return f"Comparison of {sizes}: {counted(len(self._findings), 'finding')}"

    def _repr_html_(self) -> str:
        return str(_display.render("report", comparison=self, embedded=True))


def compare(a: Any, b: Any) -> Comparison:
    """Measure how each column of table `b` has drifted from the same column of table `a`.

    Either can be a `wb.scan` or a Dask DataFrame.

    Examples
    --------
    >>> penguins = wb.datasets.penguins().select(["island", "body_mass_g"])
    >>> wb.compare(penguins.head(150), penguins[150:270]).findings[0]
    drift: "body_mass_g" has drifted: PSI 3.93, KS 0.82, median from 3700 to 5000.
    """
    return Comparison(a, b)
