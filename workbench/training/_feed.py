"""A scan's rows for training, a window at a time.

An epoch takes the parts in a random order, a few at once, and interleaves their rows. That sequence
is cut into windows. So a window follows from the seed, the epoch and its number alone, and a run
can resume in the middle of any.
"""

import itertools
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench._arguments import proper_share
from workbench._wording import counted
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Frame
from workbench.ir import DType
from workbench.scanning import Scan
from workbench.scanning._aligning import fickle
from workbench.scanning._reading import Place
from workbench.scanning._sampling import rows_in_window
from workbench.tensors import tensor
from workbench.training._examples import Examples, as_examples
from workbench.training._recipe import Recipe

_PARTS_AT_ONCE = 8
_TURNS_IN_A_WINDOW = 16

Rows = list[NDArray[Any]]
"""Inputs, float64 targets and, if there are any, weights."""


def _joined(pieces: Sequence[Rows]) -> Rows:
    return [np.concatenate(arrays) for arrays in zip(*pieces, strict=True)]


def _checksum(rows: Rows) -> int:
    return zlib.crc32(str([zlib.crc32(np.ascontiguousarray(each).data) for each in rows]).encode())


def _as_examples(rows: Rows) -> Examples:
    return Examples(*map(tensor, rows))


class _Tap:
    """Gives the rows of some pieces in other amounts."""

    def __init__(self, pieces: Iterable[Rows]) -> None:
        self._pieces = iter(pieces)
        self._left: Rows | None = None

    def pour(self, count: int) -> Iterator[Rows]:
        while count:
            if (rows := self._left or next(self._pieces, None)) is None:
                raise fickle()
            self._left = [array[count:] for array in rows] if len(rows[0]) > count else None
            yield [array[:count] for array in rows]
            count -= min(count, len(rows[0]))


class _Surveyed(NamedTuple):
    """What the first pass keeps of a piece."""

    place: Place
    rows: int
    checksum: int
    targets: Rows
    """A few weighted ones, with the same class shares or mean as all of them."""
    held_out: Rows


def target_and_weight(y: Any, weight: Any) -> list[str]:
    """Those of a scan that the arguments `y` and `sample_weight` name."""
    if not isinstance(y, str) or not isinstance(weight, str | None):
        raise InvalidTypeError(
            "for a table in pieces, y and sample_weight must be the names of its columns"
        )
    return [y] if weight is None or weight == y else [y, weight]


@dataclass(frozen=True)
class Columns:
    """Reads a piece whose columns are the model's inputs as they are."""

    inputs: list[str]
    target: str
    weight: str | None
    dtype: DType

    @classmethod
    def of(cls, scan: Scan, y: Any, weight: Any, dtype: DType) -> "Columns":
        """The inputs are all the others."""
        return cls(scan.drop(target_and_weight(y, weight)).columns, y, weight, dtype)

    def __call__(self, frame: Frame) -> Examples:
        found = as_examples(frame.select(self.inputs), frame[self.target], self.dtype, copy=False)
        if self.weight is None:
            return found
        weights = np.asarray(frame[self.weight] * 1.0, np.float64)
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise InvalidValueError("sample_weight must be finite, and not negative")
        return found._replace(weights=tensor(weights))


@dataclass(frozen=True)
class _Sorter:
    """Parts a piece's rows for training from those for validation."""

    read: Callable[[Frame], Examples]
    share: float
    seed: int
    is_classes: bool

    def __call__(self, frame: Frame, place: Place) -> tuple[Rows, Rows]:
        inputs, *numbers = (part.numpy() for part in self.read(frame) if part is not None)
        rows = [inputs, *(part.astype(np.float64) for part in numbers)]
        if not self.share:
            return rows, [array[:0].copy() for array in rows]
        is_held = np.random.default_rng([self.seed, *place]).random(len(frame)) < self.share
        return [array[~is_held] for array in rows], [array[is_held] for array in rows]

    def survey(self, frame: Frame, place: Place) -> list[_Surveyed]:
        if len(frame) == 0:
            return []
        kept, held_out = self(frame, place)
        targets, weights = kept[1], kept[2] if len(kept) > 2 else np.ones(len(kept[1]))
        few: Rows
        if self.is_classes:
            labels, codes = np.unique(np.round(targets), return_inverse=True)
            few = [labels, np.bincount(codes, weights, len(labels)).astype(np.float64)]
        else:
            total = weights.sum(keepdims=True)
            few = [(targets * weights).sum() / np.where(total > 0, total, 1), total]
        return [_Surveyed(place, len(targets), _checksum(kept), few, held_out)]


class Feed:
    """Making one reads the scan through, to check it and to count its rows.

    Attributes
    ----------
    rows : int
        Those for training.
    window_rows : int
        A whole number of steps, unless one window holds every row.
    census : Examples
        Has weighted targets that stand for them all, and no real inputs.
    held_out : Examples or None
    """

    def __init__(
        self,
        scan: Scan,
        read: Callable[[Frame], Examples],
        width: int,
        share: float | None,
        recipe: Recipe,
    ) -> None:
        """`read` gives `width` inputs for each row of a piece. `share` of them are held out."""
        self._width, room = width, rows_in_window(width)
        self.notes: tuple[str, ...] = ()
        if share is not None and proper_share("validation", share) * len(scan) > room:
            share = room / len(scan)
            self.notes = (f"Only about {room:,} rows are held out, so that they fit in memory.",)
        is_classes = recipe.objective.task == "classification"
        self._sorter = _Sorter(read, share or 0, recipe.seed, is_classes)
        self._scan, self._parts, self._recipe = scan, scan._parts(), recipe
        self._take_stock(scan._fold(self._sorter.survey, list.__add__))
        step = recipe.batch_size * recipe.accumulate
        self.window_rows = min(self.rows, max(1, room // step) * step)
        self._reader = ThreadPoolExecutor(1, "workbench-feed")
        self._windows: Iterator[Rows] = iter(())
        self._ahead: tuple[tuple[int, int], Future[Rows]] | None = None

    def _take_stock(self, pieces: list[_Surveyed]) -> None:
        self._lengths = [0] * len(self._parts)
        for piece in pieces:
            self._lengths[piece.place.part] += piece.rows
        self._checksums = {piece.place: piece.checksum for piece in pieces}
        self.rows = sum(self._lengths)
        if self.rows == 0:
            raise InvalidValueError("X is empty: it has no rows to train on")
        targets, weights = _joined([piece.targets for piece in pieces])
        if weights.sum() == 0:
            raise InvalidValueError("sample_weight must not be all zero")
        self.census = _as_examples([targets[:, None], targets, weights])
        held_out = _joined([piece.held_out for piece in pieces])
        if self._sorter.share and len(held_out[0]) == 0:
            raise InvalidValueError(
                f"validation={self._sorter.share} of {counted(self.rows, 'row')} holds none out"
            )
        self.held_out = _as_examples(held_out) if self._sorter.share else None
        checksum = zlib.crc32(str([piece[:3] for piece in pieces]).encode())
        self.digest = f"{self.rows} x {self._width} with checksum {checksum:08x}"

    def _read(self, part: int) -> Iterator[Rows]:
        for piece, frame in enumerate(self._scan._pieces_of(self._parts[part], part)):
            rows, _ = self._sorter(frame, place := Place(part, piece))
            # In another order, the rows that are held out would be trained on.
            if self._sorter.share and _checksum(rows) != self._checksums.get(place):
                raise fickle()
            yield rows

    def _interleaved(self, parts: Sequence[int]) -> Iterator[Rows]:
        """Each gives its share of every turn, so that they all run out together."""
        taps = [(_Tap(self._read(part)), self._lengths[part]) for part in parts]
        turns = _TURNS_IN_A_WINDOW * sum(length for _, length in taps) // self.window_rows + 1
        for turn, (tap, length) in itertools.product(range(turns), taps):
            yield from tap.pour(length * (turn + 1) // turns - length * turn // turns)

    def _epoch(self, epoch: int, skipped: int) -> Iterator[Rows]:
        order, at_once = list(range(len(self._parts))), 1
        if self._recipe.shuffle:
            np.random.default_rng([self._recipe.seed, epoch]).shuffle(order)
            at_once = _PARTS_AT_ONCE
        for start in range(0, len(order), at_once):
            parts = order[start : start + at_once]
            length = sum(self._lengths[part] for part in parts)
            if skipped < length:
                tap = _Tap(self._interleaved(parts))
                for _ in tap.pour(skipped):
                    pass
                yield from tap.pour(length - skipped)
            skipped = max(0, skipped - length)

    def _windows_from(self, first_epoch: int, number: int) -> Iterator[Rows]:
        for epoch in itertools.count(first_epoch):
            start = number * self.window_rows if epoch == first_epoch else 0
            tap = _Tap(self._epoch(epoch, start))
            for done in range(start, self.rows, self.window_rows):
                yield _joined(list(tap.pour(min(self.window_rows, self.rows - done))))

    def window(self, epoch: int, number: int) -> Examples:
        """Its rows, not yet shuffled. The next is read on another thread meanwhile."""
        ahead, self._ahead = self._ahead, None
        if ahead is None or ahead[0] != (epoch, number):
            self._windows = self._windows_from(epoch, number)
            ahead = (epoch, number), self._reader.submit(next, self._windows)
        rows = ahead[1].result()
        is_last = (number + 1) * self.window_rows >= self.rows
        following = (epoch + 1, 0) if is_last else (epoch, number + 1)
        self._ahead = following, self._reader.submit(next, self._windows)
        return _as_examples(rows)
