"""Target encoding of one column, on the C kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.errors import InvalidValueError
from workbench.frames import Column, factorize, locate, new_handle
from workbench.storing import storable

EMPIRICAL_BAYES = -1.0


@storable("preprocessing.Folds")
class Folds(NamedTuple):
    """Each row's fold, and how many folds there are."""

    of_row: Column
    number: int


def outcomes_of(labels: Column, classes: int) -> list[Column]:
    """What to average for class labels: whether each is the second of two, or each of more."""
    return [labels == label for label in ([1] if classes == 2 else range(classes))]


@storable("preprocessing.TargetMeans")
@dataclass(frozen=True)
class TargetMeans:
    """For each outcome: the categories' encodings, that of missing rows, and the overall mean."""

    categories: Column
    encodings: list[NDArray[np.float64]]

    def _after_load(self) -> None:
        # C reads this many entries of each table.
        shape = (len(self.categories) + 2,)
        if any(table.shape != shape or table.dtype != np.float64 for table in self.encodings):
            raise InvalidValueError("its encodings do not match its categories")

    @classmethod
    def fit(
        cls, column: Column, outcomes: Sequence[Column], smoothing: float, folds: Folds | None
    ) -> tuple["TargetMeans", list[Column]]:
        """Learn from all rows. With `folds`, also encode each row from the other folds alone."""
        categories, codes = factorize(column)
        encodings = [np.empty(len(categories) + 2) for _ in outcomes]
        encoded = [new_handle() for _ in outcomes]
        for outcome, table, out in zip(outcomes, encodings, encoded, strict=True):
            native.call(
                lib.wb_target_encoding_fit,
                codes._handle,
                len(categories),
                outcome._handle,
                smoothing,
                *((folds.of_row._handle, folds.number) if folds else (ffi.NULL, 0)),
                native.pointer(table),
                out,
            )
        return cls(categories, encodings), [Column._wrap(out) for out in encoded if folds]

    def apply(self, column: Column) -> list[Column]:
        """The encodings of new rows. A category that was never seen gets the overall mean."""
        codes = locate(column, self.categories)
        encoded = [new_handle() for _ in self.encodings]
        for table, out in zip(self.encodings, encoded, strict=True):
            arguments = (native.pointer(table), len(self.categories), out)
            native.call(lib.wb_target_encoding_apply, column._handle, codes._handle, *arguments)
        return [Column._wrap(out) for out in encoded]
