"""Finding the conditions on one or two columns under which a loss is higher than chance allows."""

import functools
import itertools
import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench._native import lib
from workbench.diagnostics._levels import Levels
from workbench.frames import Column
from workbench.frames._kernels import run

MOST_PAIRED_COLUMNS = 20
FALSE_ALARMS = 0.05

# Of one column or pair, so many slices with the highest z-scores get the costlier bound.
_BOUNDED_PER_GRID = 10

_Figures = NDArray[np.float64]


class Slice(NamedTuple):
    """The rows that are in one run of each of one or two columns."""

    parts: tuple[tuple[Levels, int], ...]
    surprise: float
    """Minus the log of a bound on the chance that any slice tried does as badly by luck."""

    def mask(self) -> Column:
        """Whether each row is in it."""
        return functools.reduce(operator.and_, (levels.mask(at) for levels, at in self.parts))


class _Chance:
    """Chernoff's bound for the mean loss of random rows, from the losses themselves.

    It holds for rows drawn without replacement (Hoeffding, 1963, theorem 4) and however skewed the
    losses are, where a normal approximation would take a few large ones for a weak slice.
    """

    def __init__(self, losses: Column) -> None:
        self._mean, self._std = losses.mean(), losses.std()
        highest = losses.max()
        # Every tilt gives a true bound, so a coarse grid only costs a little power.
        self._tilts = np.geomspace(1e-3, 30, 48) / self._std
        self._cumulants = np.array(
            [
                math.log((math.e ** ((losses - highest) * tilt)).mean()) + highest * tilt
                for tilt in self._tilts.tolist()
            ]
        )

    def z_scores(self, rows: _Figures, sums: _Figures) -> _Figures:
        """A quick guide to which slices will be the most surprising."""
        return np.asarray((sums - self._mean * rows) / (self._std * np.sqrt(rows)))

    def surprise(self, rows: _Figures, sums: _Figures) -> _Figures:
        """Minus the log of the bound, for slices of so many rows and with such total losses."""
        exponents = np.outer(sums, self._tilts) - np.outer(rows, self._cumulants)
        return np.asarray(exponents.max(axis=1, initial=0))


class _Grid:
    """All the slices of one column, or of two, that have enough rows."""

    def __init__(self, columns: tuple[Levels, ...], losses: Column, fewest_rows: int) -> None:
        self.columns = columns
        rows = self._totals(lib.WB_COUNT, losses)
        self._eligible = np.flatnonzero((rows >= fewest_rows) & (rows < len(losses)))
        self._rows = rows[self._eligible]
        self._sums = self._totals(lib.WB_SUM, losses)[self._eligible]
        self.price = 0.0
        """The log of the number of tries that a slice's surprise has to pay for."""

    def __len__(self) -> int:
        return len(self._eligible)

    def _totals(self, reduction: int, losses: Column) -> _Figures:
        first, *others = self.columns
        shape = [column.count for column in self.columns]
        cells = first.codes * shape[1] + others[0].codes if others else first.codes
        arguments = losses._handle, cells._handle, math.prod(shape)
        by_cell = Column._of(run(lib.wb_groups_reduce, reduction, 0, *arguments)).to_numpy()
        by_run = np.einsum("rl,l...->r...", first.membership, by_cell.reshape(shape))
        for second in others:
            by_run = np.einsum("rl,sl->rs", by_run, second.membership)
        return np.asarray(by_run).ravel()

    def best(self, chance: _Chance, rest: Column, chance_of_rest: _Chance) -> tuple[float, Slice]:
        """The slice that is surest both in the losses and in the `rest`, and how sure."""
        rows, sums = self._rows, self._sums
        rests = self._totals(lib.WB_SUM, rest)[self._eligible]
        scores = np.minimum(chance.z_scores(rows, sums), chance_of_rest.z_scores(rows, rests))
        likely = np.argsort(-scores, kind="stable")[:_BOUNDED_PER_GRID]
        surprises = chance.surprise(rows[likely], sums[likely]) - self.price
        both = np.minimum(
            surprises, chance_of_rest.surprise(rows[likely], rests[likely]) - self.price
        )
        at = both.argmax()
        runs = np.unravel_index(self._eligible[likely[at]], [len(c.runs) for c in self.columns])
        parts = tuple(zip(self.columns, map(int, runs), strict=True))
        return float(both[at]), Slice(parts, float(surprises[at]))


def _priced(grids: list[_Grid], breadth: float = 1) -> list[_Grid]:
    """Singles and pairs each get half of the allowance for chance, shared among their slices."""
    grids = [grid for grid in grids if len(grid)]
    tries = 2 * breadth * sum(map(len, grids))
    for grid in grids:
        grid.price = math.log(tries)
    return grids


def _grids(columns: Sequence[Levels], losses: Column, chance: _Chance, fewest: int) -> list[_Grid]:
    alone = _priced([_Grid((column,), losses, fewest) for column in columns])
    ranked = sorted(alone, key=lambda grid: -grid.best(chance, losses, chance)[0])
    paired = [grid.columns[0] for grid in alone if grid in ranked[:MOST_PAIRED_COLUMNS]]
    # Choosing the columns by their losses is a search too, so all their pairs are paid for.
    breadth = math.comb(len(alone), 2) / max(1, math.comb(len(paired), 2))
    pairs = itertools.combinations(paired, 2)
    return alone + _priced([_Grid(pair, losses, fewest) for pair in pairs], breadth)


def search(
    columns: Sequence[Levels], losses: Column, fewest_rows: int, most: int
) -> tuple[list[Slice], int]:
    """The slices that chance does not explain, and how many were tried.

    Once a slice is found, its losses are scaled down to the level of the other rows. So the next
    must stand out for a reason of its own: elsewhere, or as a worse pocket inside the first.
    """
    if not losses.std():
        return [], 0
    chance = chance_of_rest = _Chance(losses)
    grids = _grids(columns, losses, chance, fewest_rows)
    found: list[Slice] = []
    rest = losses
    while grids and len(found) < most:
        candidates = (grid.best(chance, rest, chance_of_rest) for grid in grids)
        sureness, surest = max(candidates, key=operator.itemgetter(0))
        if sureness <= -math.log(FALSE_ALARMS):
            break
        found.append(surest)
        mask = surest.mask()
        rest = rest.where(~mask, rest * (rest.where(~mask).mean() / rest.where(mask).mean()))
        if not rest.std():
            break
        chance_of_rest = _Chance(rest)
    return found, sum(map(len, grids))
