"""The edited table, whose columns are binned when they are first looked at."""

from collections.abc import Sequence

from workbench.exploring._edits import DropCopies, Edit
from workbench.exploring._steps import Sort
from workbench.frames import Column, Frame, take
from workbench.frames._grouping import order
from workbench.profiling import Profile
from workbench.stats._crossfilter import Binned
from workbench.stats._outcomes import Outcome, as_outcome
from workbench.stats._summary import summarize

# Enough columns to keep the threads busy, and few enough that cancelling loses little.
_BATCH = 8


class Table:
    """The original table after some edits.

    Several threads may fill its caches at once; the worst outcome is work done twice.

    Attributes
    ----------
    frame : Frame
    origins : Column or None
        The position of each row in the original, if an edit has dropped any.
    """

    def __init__(
        self, original: Frame, edits: tuple[Edit, ...] = (), like: "Table | None" = None
    ) -> None:
        """`like` is another edition of the table, whose work is reused where it holds."""
        self.original, self.edits = original, edits
        self.frame, done = original, 0
        self.origins: Column | None = None
        if like and like.edits == edits[: len(like.edits)]:
            self.frame, self.origins, done = like.frame, like.origins, len(like.edits)
        for edit in edits[done:]:
            if isinstance(edit, DropCopies):
                self.origins = self.origins_of((~self.frame.is_duplicate())._true_rows())
            self.frame = edit.apply(self.frame)
        self._binned: dict[str, Binned] = {
            name: binned
            for name, binned in (like._binned.copy() if like else {}).items()
            if name in self.frame and self.frame[name] is binned.column
        }
        self._orders: dict[Sort, Column] = {}
        self._outcomes: dict[str, Outcome | None] = {}
        self._profiles: dict[str | None, Profile] = {}

    @property
    def last_number(self) -> int:
        """No row's number is larger."""
        return len(self.original)

    def is_drawn_as(self, other: "Table") -> bool:
        """Whether it has the same rows, and each bar stands for the same values."""
        return self is other

    def origins_of(self, rows: Column) -> Column:
        """Where these rows are in the original."""
        return rows if self.origins is None else take([self.origins], rows)[0]

    def binned(self, names: Sequence[str]) -> list[Binned]:
        """The named columns, ready to be counted."""
        absent = [name for name in dict.fromkeys(names) if name not in self._binned]
        for first in range(0, len(absent), _BATCH):
            batch = absent[first : first + _BATCH]
            summaries = summarize([self.frame[name] for name in batch])
            for name, summary in zip(batch, summaries, strict=True):
                self._binned[name] = Binned(self.frame[name], summary)
        return [self._binned[name] for name in names]

    def order(self, sort: Sort) -> Column:
        """All the rows, sorted. Only the latest order is kept: it takes eight bytes a row."""
        rows = self._orders.get(sort)
        if rows is None:
            self._orders = {}
            rows = order([self.frame[sort.column]], [sort.descending])
            self._orders = {sort: rows}
        return rows

    def profile(self, target: str | None) -> Profile:
        """Of all the rows."""
        if target not in self._profiles:
            self._profiles[target] = Profile(self.frame, target=target)
        return self._profiles[target]

    def outcome(self, target: str) -> Outcome | None:
        """The target as numbers to average, if it can be."""
        if target not in self._outcomes:
            (binned,) = self.binned([target])
            self._outcomes[target] = as_outcome(target, binned.column, binned.summary)
        return self._outcomes[target]
