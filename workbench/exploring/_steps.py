"""Everything that has been asked of a table, as a value. It holds nothing computed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.exploring._conditions import Condition
from workbench.exploring._edits import Edit, Exclude
from workbench.exploring._text_map import Region
from workbench.frames import Column, Frame


class Sort(NamedTuple):
    """The order of the rows."""

    column: str
    descending: bool


@dataclass(frozen=True, eq=False)
class Pick:
    """Rows named by their positions in the original table, and the filters that they replaced."""

    rows: Column
    label: str
    displaced: Mapping[str, Condition]


@dataclass(frozen=True)
class Steps:
    """They apply in this order: edits, the pick, filters, the sort."""

    edits: tuple[Edit, ...] = ()
    pick: Pick | None = None
    filters: Mapping[str, Condition] = field(default_factory=dict)
    sort: Sort | None = None
    target: str | None = None

    def filtered(self, name: str, condition: Condition | None) -> "Steps":
        """With a column's filter set, or removed."""
        if condition is None:
            return replace(self, filters={n: c for n, c in self.filters.items() if n != name})
        return replace(self, filters={**self.filters, name: condition})

    def picked(self, rows: Column, label: str) -> "Steps":
        """With just these rows, in place of the filters."""
        displaced = self.pick.displaced if self.pick else self.filters
        return replace(self, pick=Pick(rows, label, displaced), filters={})

    def unpicked(self) -> "Steps":
        """Back at the filters from before the pick."""
        return replace(self, pick=None, filters=self.pick.displaced) if self.pick else self

    def edited(self, edit: Edit) -> "Steps":
        """With one more edit, and without whatever it leaves meaningless."""
        steps = replace(self._without_filters_on(edit), edits=(*self.edits, edit))
        if not isinstance(edit, Exclude):
            return steps
        sort = None if self.sort and self.sort.column in edit.columns else self.sort
        return replace(
            steps, sort=sort, target=None if self.target in edit.columns else self.target
        )

    def unedited(self, index: int) -> "Steps":
        """Without one of the edits."""
        edits = self.edits[:index] + self.edits[index + 1 :]
        return replace(self._without_filters_on(self.edits[index]), edits=edits)

    def _without_filters_on(self, edit: Edit) -> "Steps":
        def rest(filters: Mapping[str, Condition]) -> dict[str, Condition]:
            # Any change to a column's texts makes another map of them.
            return {
                name: kept
                for name, kept in filters.items()
                if name not in edit.columns or not (edit.ends_filters or isinstance(kept, Region))
            }

        pick = self.pick
        if pick and (displaced := rest(pick.displaced)) != pick.displaced:
            pick = replace(pick, displaced=displaced)
        return replace(self, pick=pick, filters=rest(self.filters))


def follow(steps: Steps, frame: Frame) -> tuple[Frame, list[str]]:
    """Another table after the same edits and filters, and the columns whose steps did not fit."""
    skipped: list[str] = []
    for edit in steps.edits:
        shared = tuple(name for name in edit.columns if name in frame)
        try:
            frame = replace(edit, columns=shared).apply(frame)
        except WorkbenchError:
            skipped += shared
    for name, condition in steps.filters.items():
        try:
            frame = frame.filter(condition.mask(frame[name]))
        except WorkbenchError:
            skipped.append(name)
    return frame, list(dict.fromkeys(skipped))
