"""Keeping the out-of-fold scores of free text, for when the training rows are encoded again.

Trees that are regrown and the pieces of a scan go through `transform`, which would score a
training row's text by a regression that has seen its target.
"""

from functools import partial
from typing import Any, NamedTuple

from workbench._wording import unique_names
from workbench.frames import Column, Frame, locate
from workbench.models._scanned import ScannedFeatures
from workbench.preprocessing import TableEncoder
from workbench.preprocessing._text_treatment import FreeText
from workbench.scanning._aligning import beside
from workbench.scanning._mapping import map_rows


def _overridden(aliases: dict[str, str], frame: Frame) -> Frame:
    """Each named column, with the values of its alias where that has any."""
    mended = {
        name: frame[alias].where(~frame[alias].is_missing(), frame[name])
        for name, alias in aliases.items()
    }
    return frame.assign(**mended).drop(list(aliases.values()))


class OutOfFold(NamedTuple):
    """The rows that an encoder was fitted on, and their scores."""

    rows: Column
    scores: Frame

    @classmethod
    def of(cls, encoder: TableEncoder, rows: Column, encoded: Any) -> "OutOfFold":
        """From what `fit_transform` gave. Only estimators that take tables encode rows again."""
        names = [
            name
            for source, treatment in encoder._fitted.items()
            if isinstance(treatment, FreeText) and isinstance(encoded, Frame)
            for name in encoded.columns[encoder.sources_.index(source) :][: treatment.scores]
        ]
        return cls(rows, encoded.select(names) if names else Frame({}))

    def restored(self, rows: Column, encoded: Any) -> Any:
        """The `encoded` rows, with their scores put back where they have any."""
        if not self.scores.columns:
            return encoded
        table = encoded.scan if isinstance(encoded, ScannedFeatures) else encoded
        names = unique_names([*table.columns, *self.scores.columns])
        aliases = dict(zip(self.scores.columns, names[len(table.columns) :], strict=True))
        known = self.scores._take(locate(rows, self.rows)).rename(aliases)
        if isinstance(table, Frame):
            return _overridden(aliases, table.assign(**known._columns))
        pieces = map_rows(beside(table, known), names, partial(_overridden, aliases))
        return ScannedFeatures(pieces, encoded.sample.frame)
