"""Histograms, which are exact once the first pass has chosen their cuts."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.frames import Column, Frame, locate, sequence
from workbench.scanning._jobs import Job
from workbench.scanning._reading import Place
from workbench.stats._binning import MOST_CATEGORIES, Binning, choose_binning, of_categories
from workbench.stats._outcomes import Outcome, as_outcome, counted_value
from workbench.stats._pieces.sketch import Sketch

Totals = NDArray[np.uint8]

_BIN_BYTES = ffi.sizeof("wb_bin")


class Goal(NamedTuple):
    """What to average in each bin: a column, or whether it is `value`."""

    name: str
    value: Any = None

    def of(self, frame: Frame) -> Column:
        return frame[self.name] if self.value is None else frame[self.name] == self.value


def goal_of(name: str, sketch: Sketch) -> tuple[Goal | None, Outcome | None]:
    """As `as_outcome` would choose from the whole column."""
    counts, summary = sketch.counts, sketch.summary
    values = counts.values if summary.distinct == 2 else counts.commonest(1)
    if (outcome := as_outcome(name, values, summary)) is None:
        return None, None
    if (value := counted_value(values, summary)) is None:
        return Goal(name), outcome
    rows = counts.frame.filter(counts.values == value)["count"].sum()
    return Goal(name, value), outcome._replace(overall=rows / summary.count)


def binning_of(sketch: Sketch, *, categories: int = MOST_CATEGORIES) -> Binning:
    """As `choose_binning` would choose from the whole column."""
    if sketch.counts.values.type != "text":
        return choose_binning(sketch.counts.values, sketch.summary)
    return of_categories(sketch.counts.commonest, sketch.summary, categories)


def as_bins(totals: Totals) -> Handle:
    """As `wb_bin`s."""
    return ffi.from_buffer("wb_bin[]", totals)


def comparable(column: Column, cuts: Column) -> tuple[Column, Column]:
    """A piece of a column and the cuts of the whole, as the kernels can take them together."""
    if column.type == "text":
        # Each piece numbers its texts in its own way.
        found = locate(column, cuts).fill_missing(-1)
        return found.where(~column.is_missing()), sequence(0, len(cuts))
    return column if column.type == cuts.type else column * 1.0, cuts


def count_in_bins(column: Column, cuts: Column, target: Column | None) -> Totals:
    """Of one piece."""
    column, cuts = comparable(column, cuts)
    totals = np.zeros((len(cuts) + 2) * _BIN_BYTES, np.uint8)
    outcomes = ffi.NULL if target is None else target._handle
    native.call(lib.wb_stats_histogram, column._handle, cuts._handle, outcomes, as_bins(totals))
    return totals


def sketched_bins(sketch: Sketch, binning: Binning) -> Totals:
    """What a second pass would count, as nearly as the sketch's counts can tell."""
    weighed = as_bins(count_in_bins(sketch.counts.values, binning.cuts, sketch.counts.rows))
    rows = [round(item.target_mean * item.rows) if item.rows else 0 for item in weighed]
    # The texts that the counts have dropped belong with the others.
    rows[0] += sketch.counts.total - sum(rows)
    rows[-1] = sketch.summary.missing
    totals = np.zeros(len(rows) * _BIN_BYTES, np.uint8)
    for item, count in zip(as_bins(totals), rows, strict=True):
        item.rows, item.target_mean = count, math.nan
    return totals


def _count(name: str, cuts: Column, goal: Goal | None, frame: Frame, place: Place) -> Totals:
    return count_in_bins(frame[name], cuts, goal.of(frame) if goal else None)


def merge_totals(first: Totals, second: Totals) -> Totals:
    """Of the rows of both."""
    totals = first.copy()
    lib.wb_bins_merge(as_bins(totals), as_bins(second), len(totals) // _BIN_BYTES)
    return totals


def counting(name: str, binning: Binning, goal: Goal | None = None) -> Job[Totals]:
    """A column's rows in bins."""
    return Job(partial(_count, name, binning.cuts, goal), merge_totals)
