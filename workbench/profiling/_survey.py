"""The figures that a profile's checks share."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from workbench.frames import Frame
from workbench.stats import correlation
from workbench.stats._summary import Summary, summarize

MOST_PAIRED_COLUMNS = 500
MOST_RANKED_COLUMNS = 40

# Ranks take half the memory of the values they rank. Beyond this much, they get a sixth of what
# the table takes.
_FREE_RANK_BYTES = 64 << 20


@dataclass
class Survey:
    """A table, with its summaries and its correlations."""

    frame: Frame
    target: str | None
    summaries: dict[str, Summary]
    correlations: dict[str, pd.DataFrame]
    notes: list[str]

    @property
    def rows(self) -> int:
        """Those that the summaries cover."""
        return len(self.frame)

    def apart_from(self, name: str, value: float) -> tuple[int, Any, Any]:
        """The rows on which a column has `value`, and the least and the greatest of the rest."""
        column = self.frame[name]
        rest = column.where(column != value)
        return rest.missing - column.missing, rest.min(), rest.max()

    def limited(self, names: list[str], most: int, work: str) -> list[str]:
        """At most `most` columns, the target among them. The notes say if any are left out."""
        if len(names) <= most:
            return names
        self.notes.append(
            f"{work} covers only the first {most:,} of {len(names):,} eligible columns."
        )
        kept = set(sorted(names, key=lambda name: name != self.target)[:most])
        return [name for name in names if name in kept]


def survey(frame: Frame, target: str | None) -> Survey:
    """Summarise every column, and correlate the numbers that vary."""
    summaries = dict(zip(frame, summarize(list(frame._columns.values())), strict=True))
    found = Survey(frame, target, summaries, {}, [])
    varying = [n for n in frame if frame[n]._type.is_numeric and summaries[n].distinct > 1]
    affordable = max(2, _FREE_RANK_BYTES // max(1, 4 * len(frame)), frame.shape[1] // 3)
    limits = {"pearson": MOST_PAIRED_COLUMNS, "spearman": min(MOST_RANKED_COLUMNS, affordable)}
    for method, most in limits.items():
        names = found.limited(varying, most, f"{method.capitalize()} correlation")
        found.correlations[method] = (
            correlation(frame.select(names), method=method) if names else pd.DataFrame()
        )
    return found
