"""Counting a selection's rows, from columns that were binned once. None selects all rows."""

from collections.abc import Sequence

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.frames import Column, handles
from workbench.frames._kernels import run
from workbench.stats._binning import Binning, Place, choose_binning
from workbench.stats._histogram import Histogram, as_histogram
from workbench.stats._outcomes import Outcome
from workbench.stats._pieces.bins import Totals, as_bins, comparable
from workbench.stats._pieces.sketch import Sketch
from workbench.stats._summary import Summary


def _handle(column: Column | None) -> Handle:
    return ffi.NULL if column is None else column._handle


class Binned:
    """A column with the bin of each row, in a byte.

    Attributes
    ----------
    shown : list of int
        The bins that are drawn, in order. A bar is a position in this list.
    whole : Histogram
        Of all rows.
    values : Column
        What the rows that `summary` names are rows of.
    """

    def __init__(self, column: Column, summary: Summary) -> None:
        self.column, self.values, self.summary = column, column, summary
        self.binning: Binning = choose_binning(column, summary)
        self._place(column, self.binning.cuts)
        self._show(_count([self], None, None))

    def _place(self, column: Column, cuts: Column) -> None:
        self.handle = ffi.gc(ffi.new("wb_places *"), lib.wb_places_release)
        native.call(lib.wb_places_find, column._handle, cuts._handle, self.handle)

    def _show(self, totals: Handle) -> None:
        self.shown = self.binning.shown(lambda index: totals[index].rows)
        self.whole = as_histogram(self.binning, totals, self.shown, None)

    @property
    def places(self) -> list[Place]:
        """What each bar stands for."""
        return [self.binning.places[index] for index in self.shown]


class BinnedPart(Binned):
    """Some rows of a scan's column, under the figures and the bars of them all."""

    def __init__(self, column: Column, sketch: Sketch, binning: Binning, totals: Totals) -> None:
        self.column, self.values, self.summary = column, sketch.counts.values, sketch.summary
        self.binning = binning
        self._place(*comparable(column, binning.cuts))
        self._show(as_bins(totals))


def _count(columns: Sequence[Binned], selection: Column | None, target: Column | None) -> Handle:
    out = ffi.new("wb_bin[]", sum(len(column.binning.places) for column in columns))
    places = [column.handle for column in columns]
    native.call(lib.wb_places_count, places, len(places), _handle(selection), _handle(target), out)
    return out


def count_selected(
    columns: Sequence[Binned], selection: Column | None, outcome: Outcome | None = None
) -> list[Histogram]:
    """Each column's histogram of the selected rows, in the bars of its whole."""
    out = _count(columns, selection, outcome.values if outcome else None)
    histograms, first = [], 0
    for column in columns:
        histograms.append(as_histogram(column.binning, out + first, column.shown, outcome))
        first += len(column.binning.places)
    return histograms


def count_pairs(across: Binned, down: Binned, selection: Column | None) -> list[list[int]]:
    """For each bar of `down`, its selected rows in each bar of `across`."""
    width = len(across.binning.places)
    out = ffi.new("int64_t[]", width * len(down.binning.places))
    native.call(lib.wb_places_cross, across.handle, down.handle, _handle(selection), out)
    return [[out[y * width + x] for x in across.shown] for y in down.shown]


def count_rows(selection: Column) -> int:
    """How many rows are selected."""
    out = ffi.new("int64_t *")
    native.call(lib.wb_selection_count, selection._handle, out)
    return int(out[0])


def window(selection: Column, order: Column | None, skip: int, count: int) -> Column:
    """The positions of some of the selected rows, taken in `order`."""
    return Column._of(run(lib.wb_selection_window, selection._handle, _handle(order), skip, count))


def count_gaps(
    columns: Sequence[Column], rows: Column, strips: int
) -> tuple[list[int], list[list[int]]]:
    """Cut `rows` into even runs. Gives their bounds, and each column's missing rows in each."""
    out = ffi.new("int64_t[]", len(columns) * strips)
    native.call(
        lib.wb_columns_count_gaps, handles(columns), len(columns), rows._handle, strips, out
    )
    bounds = [strip * len(rows) // max(1, strips) for strip in range(strips + 1)]
    return bounds, [list(out[at * strips : (at + 1) * strips]) for at in range(len(columns))]
