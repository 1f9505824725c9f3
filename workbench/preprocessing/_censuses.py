"""The categories of each column with their rows, from a table in memory or in pieces."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from workbench import _native as native
from workbench._native import lib
from workbench._wording import counted
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Frame, locate
from workbench.preprocessing._category_treatments import tally
from workbench.preprocessing._outcomes import Outcomes
from workbench.preprocessing._target_means import TargetMeans, outcomes_of
from workbench.preprocessing._transformer import training_frame
from workbench.scanning import Scan, as_scan, is_in_pieces
from workbench.scanning._jobs import Job, each_of
from workbench.scanning._reading import Place
from workbench.stats._pieces.bins import Totals, as_bins, count_in_bins, merge_totals
from workbench.stats._pieces.sketch import sketching, tallying


class Census(NamedTuple):
    """Of one column."""

    counts: Frame
    """Its `tally`."""
    rows: int

    @property
    def missing(self) -> int:
        """The rows with no category."""
        return self.rows - int(self.counts["count"].sum())


def take_census(X: Any, y: Any) -> dict[str, Census]:
    """Every category is kept, so they have to fit in memory, though the rows need not.

    A scan has its target among its columns, and `y` names that one to leave it out.
    """
    if not is_in_pieces(X):
        frame = training_frame(X)
        return {name: Census(tally(frame[name]), len(frame)) for name in frame}
    scan = as_scan(X)._require_data("fit on")
    scan = scan.drop(y) if isinstance(y, str) else scan
    found = scan._fold(*each_of({name: tallying(name) for name in scan.columns}))
    return {name: Census(counts.frame, len(scan)) for name, counts in found.items()}


def _sum_targets(
    name: str, categories: Column, y: str, classes: Column | None, at: int, frame: Frame, _: Place
) -> Totals:
    values = frame[y]
    outcome = values if classes is None else outcomes_of(locate(values, classes), len(classes))[at]
    return count_in_bins(
        locate(frame[name], categories), Column(np.arange(len(categories))), outcome
    )


def _encodings(totals: Totals, smoothing: float) -> Any:
    """The first bin, for what lies below every category, is empty."""
    bins = as_bins(totals)
    table = np.empty(len(bins))
    native.call(lib.wb_bins_encode, bins + 1, len(bins) - 1, smoothing, native.pointer(table))
    return table


def means_of_scan(
    scan: Scan, y: Any, kind: str, smoothing: float
) -> tuple[Outcomes, dict[str, TargetMeans]]:
    """One pass finds the categories and the classes, and another sums the targets."""
    if not isinstance(y, str):
        raise InvalidTypeError("for a table in pieces, y must be the name of its target column")
    names, target = scan.drop(y).columns, scan.select(y)
    jobs = {"categories": each_of({n: tallying(n) for n in names}), "target": sketching(target)}
    found = scan._fold(*each_of(jobs))
    counts, summary = found["target"][y].counts, found["target"][y].summary
    if summary.count + summary.missing == 0:
        raise InvalidValueError("the table is empty: it has no rows to fit on")
    outcomes = Outcomes.of(counts.values, summary, kind)
    if outcomes.classes is not None and not counts.is_exact:
        raise InvalidValueError(f"y has about {counted(summary.distinct, 'class')}, too many")
    categories = {name: found["categories"][name].values for name in names}
    sums = {
        name: each_of(
            {
                str(at): Job(
                    partial(_sum_targets, name, own, y, outcomes.classes, at), merge_totals
                )
                for at in range(len(outcomes.columns))
            }
        )
        for name, own in categories.items()
    }
    return outcomes, {
        name: TargetMeans(categories[name], [_encodings(each, smoothing) for each in own.values()])
        for name, own in scan._fold(*each_of(sums)).items()
    }
