"""Measuring how well some columns foretell others, on rows that the prediction did not see."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.frames import Column, handles


class Lineup(NamedTuple):
    """A `wb_lineup`: rows by category, by a number, or by a number within each category."""

    categories: Column | None = None
    numbers: Column | None = None


class Fit(NamedTuple):
    """Each outcome's squared errors, and those of its mean, summed over `rows` rows."""

    errors: NDArray[np.float64]
    variations: NDArray[np.float64]
    rows: int


def _pointer(column: Column | None) -> native.Handle:
    """A `wb_column *` that may be null."""
    return ffi.NULL if column is None else column._handle


def fit_lineups(lineups: Sequence[Lineup], outcomes: Sequence[Column]) -> list[Fit]:
    """Predict each row from its neighbours in each lineup."""
    errors, variations = np.empty((2, len(lineups), len(outcomes)))
    rows = np.empty(len(lineups))
    if lineups:
        native.call(
            lib.wb_lineups_score,
            [tuple(map(_pointer, lineup)) for lineup in lineups],
            len(lineups),
            handles(outcomes),
            len(outcomes),
            *map(native.pointer, (errors, variations, rows)),
        )
    return list(map(Fit, errors, variations, map(int, rows)))


def fit_plane(first: Column, second: Column, outcomes: Sequence[Column]) -> Fit:
    """Predict each row from two numbers with no gaps, by cross-validated trees."""
    errors, variations = np.empty((2, len(outcomes)))
    native.call(
        lib.wb_plane_score,
        first._handle,
        second._handle,
        handles(outcomes),
        len(outcomes),
        *map(native.pointer, (errors, variations)),
    )
    return Fit(errors, variations, len(first))
