"""Mutual information, from contingency tables."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.frames import Column, Frame, locate
from workbench.frames._kernels import run
from workbench.scanning._jobs import Job
from workbench.scanning._reading import Place
from workbench.stats._pieces.counts import Counts
from workbench.stats._pieces.sketch import Sketches, tallying

Tables = dict[str, Counts]


class Classes(NamedTuple):
    """Every text, or the least number of each bin."""

    marks: Column

    @classmethod
    def of(cls, counts: Counts, bins: int, most_values: int) -> "Classes":
        """Equal values go to the bin that their middle falls in, as they do in C."""
        if counts.values.type == "text" or len(counts.values) <= max(bins, most_values):
            return cls(counts.values)
        rows = counts.rows.to_numpy().astype(float)
        places = np.minimum((np.cumsum(rows) - rows / 2) * bins / rows.sum(), bins - 1).astype(int)
        return cls(counts.frame.take(np.unique(places, return_index=True)[1])["value"])

    @property
    def size(self) -> int:
        """The last is that of the missing rows."""
        return len(self.marks) + 2

    def number(self, column: Column) -> Column:
        """Each row's class."""
        if column.type in ("text", "bool"):
            found = locate(column, self.marks)
        else:
            found = Column._of(run(lib.wb_column_bin, column._handle, self.marks._handle))
            # Where the ranks are sketched, some rows lie below the least value that was kept.
            found = found.clip(1)
        return found.where(~column.is_missing(), self.size - 1)


def _tabulate(classes: Mapping[str, Classes], target: str, frame: Frame, place: Place) -> Tables:
    frame = frame.drop_missing(target) if frame[target].missing else frame
    across, width = classes[target].number(frame[target]), classes[target].size
    return {
        name: tallying(name).work(Frame({name: own.number(frame[name]) * width + across}), place)
        for name, own in classes.items()
        if name != target
    }


def _merge(first: Tables, second: Tables) -> Tables:
    return {name: cells.plus(second[name]) for name, cells in first.items()}


class Contingency:
    """Each other column against the target.

    Attributes
    ----------
    omitted : list of str
        Those that have no score, since they or the target have more texts than a sketch keeps.
    """

    def __init__(self, sketches: Sketches, target: str, bins: int, most_values: int) -> None:
        self._target = target
        rough = {name for name, each in sketches.items() if not each.counts.is_exact}
        lost = {name for name in rough if sketches[name].counts.values.type == "text"}
        others = [name for name in sketches if name != target]
        self.omitted = [name for name in others if lost & {name, target}]
        kept = [name for name in others if name not in self.omitted]
        self.approximate = [name for name in kept if rough & {name, target}]
        self._classes = {
            name: Classes.of(sketches[name].counts, bins, most_values) for name in (target, *kept)
        }
        self.job = Job(partial(_tabulate, self._classes, target), _merge)

    def scores(self, tables: Tables, *, corrected: bool) -> dict[str, float]:
        """From what the job found."""
        out, width, scores = ffi.new("double *"), self._classes[self._target].size, {}
        for name, cells in tables.items():
            shape = self._classes[name].size, width
            native.call(lib.wb_counts_information, cells.struct, *shape, bool(corrected), out)
            scores[name] = out[0]
        return scores
