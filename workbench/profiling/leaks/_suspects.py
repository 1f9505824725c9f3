"""A column, and the ways in which it can be read on its own."""

from dataclasses import dataclass, replace

from workbench._native import lib
from workbench.frames import Column, take
from workbench.frames._kernels import run
from workbench.frames._spellings import Interpreter
from workbench.frames._types import TICKS_PER_SECOND
from workbench.profiling.leaks._fits import Lineup
from workbench.stats._summary import Summary, summarize

FEW_VALUES = 20

# With fewer, a value could be told from a mere copy of its row.
ROWS_PER_CATEGORY = 5


def as_floats(column: Column) -> Column:
    """Numbers, or times in seconds, for arithmetic that can neither overflow nor be refused."""
    if column.type == "float":
        return column
    floats = Column._of(run(lib.wb_column_convert, column._handle, lib.WB_FLOAT, True))
    return floats / TICKS_PER_SECOND[column._type.unit] if column._type.is_temporal else floats


@dataclass(frozen=True)
class Suspect:
    """Some rows of a column. The summary is that of all of them."""

    name: str
    column: Column
    summary: Summary

    @classmethod
    def of(cls, name: str, column: Column, summary: Summary) -> "Suspect":
        """Text that spells numbers or dates is read as those."""
        if column.type == "text" and summary.distinct > FEW_VALUES:
            for reading in Interpreter(column._operand).infer()[:1]:
                column = Column._of(reading.values)
                (summary,) = summarize([column])
        return cls(name, column, summary)

    @property
    def is_text(self) -> bool:
        """Whether it takes no part in arithmetic."""
        return self.column.type == "text"

    @property
    def is_category(self) -> bool:
        """Whether its values may be labels, with enough rows each to learn them."""
        has_labels = self.column.type in ("text", "bool", "int") or self.summary.distinct == 2
        return has_labels and self.summary.count >= ROWS_PER_CATEGORY * self.summary.distinct

    def on(self, rows: Column) -> "Suspect":
        """Only some of its rows."""
        return replace(self, column=take([self.column], rows)[0])

    def gaps(self) -> "Suspect":
        """Only whether each row is missing."""
        column = self.column.is_missing()
        return Suspect(self.name, column, summarize([column])[0])

    def lineups(self) -> list[Lineup]:
        """By category and by order, as far as each applies."""
        found = [Lineup(categories=self.column)] if self.is_category else []
        if not self.is_text and (self.summary.distinct > 2 or not found):
            found.append(Lineup(numbers=self.column))
        elif self.summary.distinct > FEW_VALUES:
            # Alphabetical order brings together the keys that share a telling prefix.
            found.append(Lineup(numbers=self.column.rank(ties="dense")))
        return found
