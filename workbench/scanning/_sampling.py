"""Rows at random. Each piece gives a little more than its share, and the excess is dropped."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.frames import Column, Frame, as_column
from workbench.scanning._jobs import Job
from workbench.scanning._reading import Place

WINDOW_CELLS = 1 << 23
_MOST_RESIDENT_ROWS = 250_000


def rows_in_window(width: int) -> int:
    """How many rows of that many cells to hold at a time."""
    return max(1, WINDOW_CELLS // width)


def resident_rows(columns: int) -> int:
    """How many rows a sample to learn from, or the validation rows, may have."""
    return min(rows_in_window(columns), _MOST_RESIDENT_ROWS)


class Sample(NamedTuple):
    """Some rows in order, and where they are in the whole table."""

    frame: Frame
    positions: Column


class _Draw(NamedTuple):
    frame: Frame
    rows: NDArray[np.int64]
    among: int


def _draw(share: float, seed: int, frame: Frame, place: Place) -> list[_Draw]:
    random = np.random.default_rng([seed, *place])
    rows = np.sort(random.choice(len(frame), random.binomial(len(frame), share), replace=False))
    return [_Draw(frame.take(rows) if len(rows) else frame.head(0), rows, len(frame))]


class Sampling(NamedTuple):
    """Of `rows` among `total`."""

    rows: int
    seed: int
    total: int
    stack: Callable[[Iterable[Frame]], Frame]

    @property
    def job(self) -> Job[list[_Draw]]:
        """Too few rows come of this less than once in 10¹⁵ times."""
        share = (self.rows + 8 * math.sqrt(self.rows) + 64) / (self.total or 1)
        return Job(partial(_draw, min(1, share), self.seed), operator.add)

    def sample(self, draws: Sequence[_Draw]) -> Sample:
        """From the result of `job`."""
        frame = self.stack(draw.frame for draw in draws)
        starts = np.cumsum([0, *(draw.among for draw in draws[:-1])])
        positions = np.concatenate([d.rows + at for d, at in zip(draws, starts, strict=True)])
        if len(frame) <= self.rows:
            return Sample(frame, as_column(positions))
        kept = np.sort(np.random.default_rng(self.seed).permutation(len(frame))[: self.rows])
        return Sample(frame.take(kept), as_column(positions[kept]))
