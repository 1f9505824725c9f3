"""Passes over a scan that is being explored, and what they have found so far."""

import operator
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from workbench.exploring._conditions import Condition
from workbench.exploring._edits import Edit, Exclude
from workbench.exploring._steps import Steps
from workbench.frames import Column, Frame, sequence
from workbench.profiling import Profile
from workbench.profiling._scanned import sample_rows
from workbench.scanning import Scan
from workbench.scanning._jobs import Job, each_of
from workbench.scanning._reading import Place, Step, Work
from workbench.scanning._runners import Folding
from workbench.scanning._sampling import Sample
from workbench.scanning._types import no_rows, types_of
from workbench.stats._binning import Binning
from workbench.stats._binning import Place as Bar
from workbench.stats._crossfilter import Binned, BinnedPart
from workbench.stats._pieces.bins import (
    Totals,
    as_bins,
    binning_of,
    counting,
    goal_of,
    sketched_bins,
)
from workbench.stats._pieces.sketch import Sketch, Sketches, sketching

_MOST_TALLIES = 8

Edits = tuple[Edit, ...]
Filters = Mapping[str, Condition]
Sweep = Generator[tuple[float, Callable[[], bool]], None, None]
"""After each part: the share that is done, and a call that keeps what is new, if anything is."""


class Due(NamedTuple):
    """A pass that is needed. Equal passes have equal keys."""

    key: Any
    start: Callable[[], Sweep]


class Overview(NamedTuple):
    """One column over all the rows, or over those read so far."""

    sketch: Sketch
    binning: Binning
    totals: Totals
    is_whole: bool
    is_counted: bool
    """Whether `totals` are exact, rather than read off a sketch."""

    @classmethod
    def of(cls, sketch: Sketch, is_whole: bool) -> "Overview":
        """From the first pass alone."""
        binning = binning_of(sketch)
        return cls(
            sketch, binning, sketched_bins(sketch, binning), is_whole, sketch.counts.is_exact
        )

    @property
    def bars(self) -> list[Bar]:
        """What each one that is drawn stands for."""
        bins = as_bins(self.totals)
        return [self.binning.places[at] for at in self.binning.shown(lambda at: bins[at].rows)]

    def binned(self, column: Column) -> Binned:
        """Some of the column's rows, in these bars."""
        return BinnedPart(column, self.sketch, self.binning, self.totals)


class Tally(NamedTuple):
    """The selected rows of the whole table. Only a filtered selection has sketches of its own."""

    rows: int
    totals: Mapping[str, Totals]
    sketches: Sketches


def _edits_of(names: Iterable[str], edits: Edits) -> Edits:
    """What those columns have been through."""
    names = set(names)
    narrowed = (replace(e, columns=tuple(n for n in e.columns if n in names)) for e in edits)
    return tuple(edit for edit in narrowed if edit.columns and not isinstance(edit, Exclude))


def _followed(edits: Edits, filters: Filters, frame: Frame) -> Frame:
    for edit in edits:
        frame = edit.apply(frame)
    for name, condition in filters.items():
        frame = frame.filter(condition.mask(frame[name]))
    return frame


def _where(filters: Filters, work: Work[Any], frame: Frame, place: Place) -> Any:
    return work(_followed((), filters, frame), place)


def _length(frame: Frame, place: Place) -> int:
    return len(frame)


class Sweeps:
    """One thread runs the passes, and any may read what they have found.

    Attributes
    ----------
    sample : Sample
        The first rows, until the first pass has drawn some at random.
    """

    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        first = scan.head(sample_rows(scan))
        self.sample = Sample(first, sequence(0, len(first)))
        self.is_random = False
        self._overviews: dict[tuple[str, Edits], Overview] = {}
        self._tallies: dict[Any, Tally] = {}
        self._profiles: dict[tuple[Edits, str | None], Profile] = {}

    @property
    def rows(self) -> int | None:
        """In the whole table, if they have been counted."""
        return self.scan._rows

    def names(self, edits: Edits) -> list[str]:
        """The columns that the edits leave."""
        gone = {name for edit in edits if isinstance(edit, Exclude) for name in edit.columns}
        return [name for name in self.scan.columns if name not in gone]

    def narrowed(self, names: Sequence[str], edits: Edits, filters: Filters) -> Scan:
        """Some columns of the rows that pass. No others are read than those and the filters'."""
        scan = self.scan.select(dict.fromkeys([*names, *filters]))
        edits = _edits_of(scan.columns, edits)
        if edits or filters:
            types = types_of(_followed(edits, {}, no_rows(scan._types)))
            step = Step(partial(_followed, edits, dict(filters)), types, types)
            scan = scan._then(step, rows=None if filters else scan._rows)
        return scan.select(names)

    def overview(self, name: str, edits: Edits) -> Overview | None:
        """Of a column, which edits to the others leave as it is."""
        return self._overviews.get((name, _edits_of([name], edits)))

    def _learn(self, name: str, edits: Edits, overview: Overview) -> None:
        self._overviews[name, _edits_of([name], edits)] = overview

    def tally(self, steps: Steps) -> Tally | None:
        """Once a pass has counted it."""
        return self._tallies.get(self._subject(steps))

    @staticmethod
    def _subject(steps: Steps) -> Any:
        return steps.edits, frozenset(steps.filters.items()), steps.target

    def profile(self, edits: Edits, target: str | None) -> Profile:
        """Of all the rows, which takes passes of its own."""
        if (edits, target) not in self._profiles:
            scan = self.narrowed(self.names(edits), edits, {})
            self._profiles[edits, target] = Profile(scan, target=target)
        return self._profiles[edits, target]

    def due(self, steps: Steps) -> Due | None:
        """The next pass that some steps need."""
        if not self.is_random:
            return Due("first", self._first)
        found = {name: self.overview(name, steps.edits) for name in self.names(steps.edits)}
        known = {name: each for name, each in found.items() if each and each.is_whole}
        if unknown := [name for name in found if name not in known]:
            return Due(("again", steps.edits), partial(self._again, unknown, steps.edits))
        is_plain = not steps.filters and steps.target is None
        if self.tally(steps) or (is_plain and all(each.is_counted for each in known.values())):
            return None
        return Due(self._subject(steps), partial(self._count, steps, known))

    def _first(self) -> Sweep:
        sampling = self.scan._sampling(sample_rows(self.scan), 0)

        def keep(found: dict[str, Any], is_whole: bool) -> None:
            self._sketched((), found["sketches"], is_whole)
            if is_whole:
                self.sample, self.is_random = sampling.sample(found["sample"]), True

        job = each_of({"sketches": sketching(self.scan), "sample": sampling.job})
        return _sweep(self.scan, job, keep)

    def _again(self, names: Sequence[str], edits: Edits) -> Sweep:
        scan = self.narrowed(names, edits, {})
        return _sweep(scan, sketching(scan), partial(self._sketched, edits))

    def _sketched(self, edits: Edits, sketches: Sketches, is_whole: bool) -> None:
        for name, sketch in sketches.items():
            self._learn(name, edits, Overview.of(sketch, is_whole))

    def _count(self, steps: Steps, known: Mapping[str, Overview]) -> Sweep:
        scan, target = self.narrowed(list(known), steps.edits, {}), steps.target
        goal = None if target is None else goal_of(target, known[target].sketch)[0]
        unsure = {n: counting(n, each.binning) for n, each in known.items() if not each.is_counted}
        selected = each_of(
            {
                "rows": Job(_length, operator.add),
                "totals": each_of(
                    {n: counting(n, each.binning, goal) for n, each in known.items()}
                ),
                "sketches": sketching(scan, is_filtered=True) if steps.filters else each_of({}),
            }
        )
        selected = selected._replace(work=partial(_where, dict(steps.filters), selected.work))

        def keep(found: dict[str, Any], is_whole: bool) -> None:
            for name, totals in found["all"].items():
                self._learn(name, steps.edits, known[name]._replace(totals=totals, is_counted=True))
            recent = list(self._tallies.items())[1 - _MOST_TALLIES :]
            self._tallies = dict(recent) | {self._subject(steps): Tally(**found["selected"])}

        job = each_of({"all": each_of(unsure), "selected": selected})
        return _sweep(scan, job, keep, fills_in=False)


def _sweep(
    scan: Scan, job: Job[Any], keep: Callable[[Any, bool], None], *, fills_in: bool = True
) -> Sweep:
    def kept(folding: Folding[Any], is_whole: bool) -> bool:
        if is_whole or fills_in:
            keep(folding.result(), is_whole)
        return is_whole or fills_in

    with closing(scan._folding(*job)) as pauses:
        for share, folding in pauses:
            yield share, partial(kept, folding, share == 1)
