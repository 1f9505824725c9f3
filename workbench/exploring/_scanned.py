"""A selection of a scan: a sample's rows, under the figures of all the rows."""

from collections.abc import Sequence
from textwrap import indent

from workbench._wording import counted
from workbench.errors import InvalidValueError
from workbench.exploring._edits import DropCopies, Edit
from workbench.exploring._selection import Selection
from workbench.exploring._steps import Steps
from workbench.exploring._sweeps import Sweeps
from workbench.exploring._table import Table
from workbench.exploring._text_map import Region
from workbench.frames import Column, Frame, concat
from workbench.profiling import Profile
from workbench.scanning import Scan
from workbench.stats._crossfilter import Binned, count_selected
from workbench.stats._histogram import Histogram, as_histogram
from workbench.stats._outcomes import Outcome
from workbench.stats._pieces.bins import as_bins, goal_of
from workbench.stats._summary import Summary


class ScannedTable(Table):
    """The edited sample, with what was known of each column when this was made."""

    def __init__(self, sweeps: Sweeps, edits: tuple[Edit, ...]) -> None:
        if any(isinstance(edit, DropCopies) for edit in edits):
            raise InvalidValueError("copies cannot be dropped from a scan; collect or sample it")
        self.sweeps, self.is_random, sample = sweeps, sweeps.is_random, sweeps.sample
        super().__init__(sample.frame, edits)
        self.origins = sample.positions
        found = {name: sweeps.overview(name, edits) for name in self.frame}
        self.overviews = {name: each for name, each in found.items() if each}

    @property
    def last_number(self) -> int:
        return self.sweeps.rows or len(self.original)

    def is_current(self, edits: tuple[Edit, ...]) -> bool:
        """Whether it has these edits, and nothing has been found since."""
        return (self.edits, self.is_random) == (edits, self.sweeps.is_random) and all(
            self.overviews.get(name) is self.sweeps.overview(name, edits) for name in self.frame
        )

    def _bars(self) -> dict[str, object]:
        return {name: each.bars for name, each in self.overviews.items()}

    def is_drawn_as(self, other: Table) -> bool:
        if self is other:
            return True
        is_same = self.original is other.original and self.edits == other.edits
        return is_same and isinstance(other, ScannedTable) and self._bars() == other._bars()

    def binned(self, names: Sequence[str]) -> list[Binned]:
        for name in names:
            if name not in self._binned and (known := self.overviews.get(name)):
                self._binned[name] = known.binned(self.frame[name])
        return super().binned(names)

    def profile(self, target: str | None) -> Profile:
        return self.sweeps.profile(self.edits, target)

    def outcome(self, target: str) -> Outcome | None:
        if target not in self._outcomes and (known := self.overviews.get(target)):
            goal, outcome = goal_of(target, known.sketch)
            self._outcomes[target] = (
                goal and outcome and outcome._replace(values=goal.of(self.frame))
            )
        return super().outcome(target)


class ScannedSelection(Selection):
    """`rows`, `mask` and `frame` are of the sample.

    Attributes
    ----------
    tally : Tally or None
        The selection's own counts over the whole table. Until a pass has made them, they are
        estimated from the sample.
    """

    table: ScannedTable

    def __init__(
        self, steps: Steps, sweeps: Sweeps, like: "ScannedSelection | None" = None
    ) -> None:
        if steps.pick:
            raise InvalidValueError("rows cannot be picked from a scan; collect or sample it")
        if any(isinstance(condition, Region) for condition in steps.filters.values()):
            raise InvalidValueError("the map of a scan cannot be brushed; collect or sample it")
        self.tally, self.is_settled = sweeps.tally(steps), sweeps.due(steps) is None
        kept = like.table if like and like.table.is_current(steps.edits) else None
        super().__init__(steps, kept or ScannedTable(sweeps, steps.edits), like)

    def then(self, steps: Steps) -> "ScannedSelection":
        return ScannedSelection(steps, self.table.sweeps, self)

    @property
    def description(self) -> str:
        drawn, rows = len(self.table.frame), self.table.sweeps.rows
        if rows is None or (self.mask is not None and not self.table.is_random):
            first = f"the first {counted(drawn, 'row')}"
            return first.capitalize() if self.mask is None else f"{self.rows:,} of {first}"
        if self.mask is None:
            return counted(rows, "row")
        if self.tally or drawn == rows:
            return f"{self.tally.rows if self.tally else self.rows:,} of {counted(rows, 'row')}"
        return f"≈{round(self.rows * rows / drawn):,} of {counted(rows, 'row')}"

    @property
    def provenance(self) -> str:
        table = self.table
        drawn = len(table.frame)
        if not table.is_random:
            read = [each.sketch.summary for each in table.overviews.values()]
            rows = max((summary.count + summary.missing for summary in read), default=drawn)
            brush = ", and the selection" * (self.mask is not None)
            trend = ", and the target's line" * (self.steps.target is not None)
            return (
                f"The rows listed{brush}{trend}{',' * bool(brush or trend)} are of the first "
                f"{drawn:,}. Bars and figures are of the first {rows:,} so far."
            )
        if drawn == table.sweeps.rows:
            return "This scan is small enough for every row to be listed."
        listed = f"The rows listed are {'from ' * (self.mask is not None)}a random sample"
        listed += f" of {drawn:,}" + ", sorted among themselves" * (self.steps.sort is not None)
        if self.is_settled:
            return f"{listed}. Charts and figures are of all rows; ≈ marks those from sketches."
        return f"{listed}. Charts are estimates until every row has been counted."

    def every_row(self, names: Sequence[str]) -> Scan:
        return self.table.sweeps.narrowed(names, self.steps.edits, self.steps.filters)

    @property
    def scan(self) -> Scan:
        """All the selected rows, in the table's own order."""
        return self.every_row(self.table.frame.columns)

    def count(self) -> int:
        """How many rows are selected in the whole table, which may take a pass."""
        return self.tally.rows if self.tally else len(self.every_row(self.table.frame.columns[:1]))

    def histograms(self, names: Sequence[str], outcome: Outcome | None = None) -> list[Histogram]:
        columns = self.table.binned(names)
        if self.tally:
            totals = (as_bins(self.tally.totals[name]) for name in names)
            pairs = zip(columns, totals, strict=True)
            return [as_histogram(each.binning, bins, each.shown, outcome) for each, bins in pairs]
        drawn = count_selected(columns, None)
        chosen = count_selected(columns, self.mask, outcome)
        return list(map(self._scaled, (each.whole for each in columns), drawn, chosen))

    def _scaled(self, whole: Histogram, drawn: Histogram, chosen: Histogram) -> Histogram:
        """In each bar, the same share of all the rows as is selected of the sample's."""
        bins = []
        for bar, some, part in zip(whole.bins, drawn.bins, chosen.bins, strict=True):
            share = 1 if self.mask is None else part.rows / (some.rows or 1)
            bins.append(part._replace(rows=round(bar.rows * share)))
        return Histogram(bins, whole.ends)

    def reach(self, name: str) -> list[int]:
        if (known := self.table.overviews.get(name)) is None:
            return super().reach(name)
        # A rare bar may have no row in the sample, but its values are in the sketch.
        kinds = (self.table.frame[name], known.sketch.counts.values, Column([None]))
        column = concat([Frame({name: kind}) for kind in kinds])[name]
        mask = self.steps.filters[name].mask(column)
        (own,) = count_selected([known.binned(column)], mask)
        return [bar for bar, item in enumerate(own.bins) if item.rows]

    def figures(self, name: str) -> tuple[Column, Summary] | None:
        sketch = self.tally and self.tally.sketches[name]
        return (sketch.counts.values, sketch.summary) if sketch else None

    @property
    def code(self) -> str:
        if not (lines := self._narrowing()):
            return "frame = wb.scan(frame)\n"
        body = indent("\n".join([*lines, "return frame"]), "    ")
        return f"def keep(frame):\n{body}\n\n\nframe = wb.scan(frame).map(keep)\n"
