"""Training rows that stay in a scan. Only their targets and a sample of them are in memory."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from workbench._wording import counted, unique_names
from workbench.frames import Column, Frame, as_column, as_tensor, sequence, take
from workbench.models._rows import Features, Rows
from workbench.scanning import Scan, as_scan
from workbench.scanning._aligning import beside, pinned, taken
from workbench.scanning._sampling import resident_rows
from workbench.training import Examples, Recipe
from workbench.training._feed import Feed, target_and_weight


def some_of(rows: Column, most: int, seed: int) -> Column:
    """Up to `most` of them at random, in their order."""
    if len(rows) <= most:
        return rows
    chosen = np.random.default_rng(seed).choice(len(rows), most, replace=False, shuffle=False)
    return take([rows], as_column(np.sort(chosen)))[0]


class ScannedFeatures(Features):
    """Its names and types are those of its sample, and its length is that of the scan."""

    def __init__(self, scan: Scan, sample: Frame | None = None) -> None:
        """A `sample` that is not given is drawn when it is first needed."""
        self.scan, self._sample = scan, sample
        super().__init__(scan.head(0))

    def __len__(self) -> int:
        return len(self.scan)

    @property
    def sample(self) -> Features:
        if self._sample is None:
            self._sample = self.scan.sample(resident_rows(len(self.names)))
        return Features(self._sample)

    def take(self, rows: Column) -> "ScannedFeatures":
        """The positions have to ascend."""
        return ScannedFeatures(taken(self.scan, rows))

    def notes(self, estimator: Any) -> tuple[str, ...]:
        """What an estimator that has begun on these does otherwise than it would in memory."""
        sampled = (
            "Every row is trained on, but how to prepare the columns was learned from a random "
            f"{counted(len(self.sample), 'row')}."
        )
        return *[sampled] * (len(self.sample) < len(self)), *estimator._scan_notes()


def named_in(X: Any, y: Any, weights: Any) -> tuple[ScannedFeatures, Column, Column | None]:
    """The inputs, which are all the other columns, and the two that are named."""
    scan, loaded = pinned(as_scan(X), target_and_weight(y, weights))
    features = ScannedFeatures(scan.drop(loaded.columns))
    return features, loaded[y], None if weights is None else loaded[weights]


def in_memory(rows: Rows, seed: int) -> Rows:
    """As many of them as may be."""
    if not isinstance(rows.features, ScannedFeatures):
        return rows
    most = resident_rows(len(rows.features.names))
    some = rows.take(some_of(sequence(0, len(rows)), most, seed))
    assert isinstance(some.features, ScannedFeatures)
    return Rows(Features(some.features.scan.collect()), some.targets, some.weights)


def _read_piece(
    names: list[str], extras: list[str], read: Callable[[Rows], Examples], piece: Frame
) -> Examples:
    return read(Rows(Features(piece.select(names)), *(as_tensor(piece[name]) for name in extras)))


def feed_of(rows: Rows, read: Callable[[Rows], Examples], width: int, recipe: Recipe) -> Feed:
    """Shuffled windows of them, as `read` prepares them."""
    assert isinstance(rows.features, ScannedFeatures)
    names = rows.features.names
    parts = [part.numpy() for part in (rows.targets, rows.weights) if part is not None]
    extras = unique_names([*names, "target", "weight"])[len(names) :][: len(parts)]
    scan = beside(rows.features.scan, Frame(dict(zip(extras, parts, strict=True))))
    return Feed(scan, partial(_read_piece, names, extras, read), width, None, recipe)
