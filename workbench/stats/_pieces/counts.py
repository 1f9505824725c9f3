"""How many rows have each value of a column: exact while the values are few, and then a sketch."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench import _native as native
from workbench._native import Handle, lib
from workbench.frames import Column, Frame, concat, new_handle
from workbench.frames._kernels import run

MOST_VALUES = 1 << 16
KEPT_QUANTILES = 1 << 13


@dataclass(frozen=True)
class Counts:
    """Numbers ascend, and are thinned to quantiles. Of text, only the commonest values stay."""

    values: Column
    rows: Column
    total: int
    """The rows that have a value."""
    slack: int = 0
    """The most rows by which thinning can have moved a rank, or lowered a text's count."""
    variance: float = 0
    """That of a rank, where pieces were sampled."""

    @property
    def is_exact(self) -> bool:
        return not (self.slack or self.variance)

    @property
    def error(self) -> float:
        """As a share of the rows, with three standard errors for the sampling."""
        return (self.slack + 3 * math.sqrt(self.variance)) / max(1, self.total)

    @property
    def struct(self) -> list[Handle]:
        """A `wb_counts`."""
        return [self.values._handle, self.rows._handle]

    @cached_property
    def frame(self) -> Frame:
        return Frame({"value": self.values, "count": self.rows})

    def ranked(self) -> Frame:
        """Most frequent first, and ties to the smaller value."""
        return self.frame.sort(["count", "value"], descending=[True, False])

    def commonest(self, limit: int) -> Column:
        """The first values of `ranked`."""
        return self.ranked().head(limit)["value"]

    def at_ranks(self, ranks: Any) -> list[Any]:
        """The values that are at those places in sorted order, as they are stored."""
        places = np.searchsorted(np.cumsum(self.rows.to_numpy()), ranks, side="right")
        stored = Frame({"x": Column._wrap(self.values._handle)})
        return stored.take(np.minimum(places, len(self.values) - 1))["x"].to_list()

    def shares_below(self, column: Column) -> Column:
        """Each row's rank as a share, going by these counts."""
        return Column._of(run(lib.wb_counts_rank, self.struct, not self.is_exact, column._handle))

    def plus(self, other: "Counts") -> "Counts":
        """Those of the rows of both, with no further loss."""
        sums = self.total + other.total, self.slack + other.slack, self.variance + other.variance
        if not (len(self.values) and len(other.values)):
            kept = self if len(self.values) else other
            return Counts(kept.values, kept.rows, *sums)
        if self.values.type != "text":
            values, rows = self._joined(other, 1)
            return Counts(values, rows, *sums)
        both = concat([self.frame, other.frame]).group_by("value").agg(count=("count", "sum"))
        return Counts(both["value"], both["count"], *sums)

    def _joined(self, other: "Counts", grain: int) -> tuple[Column, Column]:
        values, rows = new_handle(), new_handle()
        native.call(lib.wb_counts_merge, self.struct, other.struct, grain, [values, rows])
        return Column._wrap(values, self.values._type), Column._wrap(rows)

    def bounded(self) -> "Counts":
        """With no more than `MOST_VALUES`."""
        if len(self.values) <= (MOST_VALUES if self.is_exact else MOST_VALUES // 2):
            return self
        if self.values.type == "text":
            ranked = self.ranked()
            kept, dropped = ranked.head(KEPT_QUANTILES), ranked[KEPT_QUANTILES:]["count"].max()
            # A copy, or it would hold on to the text of all the others.
            values = Column(kept["value"].to_list())
            return replace(self, values=values, rows=kept["count"], slack=self.slack + dropped)
        grain, nothing = self.total // KEPT_QUANTILES + 1, self.frame.head(0)
        values, rows = self._joined(Counts(nothing["value"], nothing["count"], 0), grain)
        return replace(self, values=values, rows=rows, slack=self.slack + grain)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "frame"}
