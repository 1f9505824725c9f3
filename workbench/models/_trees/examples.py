"""Rows as the C core's trees take them."""

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.ir import FLOAT64
from workbench.models._rows import Rows
from workbench.models._trees.binning import Binning, cells_of
from workbench.tensors import Tensor, tensor
from workbench.training import digest


class Examples:
    """Keeps alive all that its `handle` points to, and nothing of the table that it came from."""

    def __init__(self, rows: Rows, binning: Binning, classes: int) -> None:
        assert rows.targets is not None
        self.bins = binning.bins(rows.features)
        self.classes = classes
        self.targets = rows.targets.astype(FLOAT64) if classes else rows.targets
        self.weights = rows.weights
        arrays = [native.pointer(part.numpy()) for part in self._numbers()]
        self.handle = ffi.new("wb_examples *", [self.bins, classes, *arrays])

    def __len__(self) -> int:
        return len(self.targets)

    def _numbers(self) -> list[Tensor]:
        return [self.targets] if self.weights is None else [self.targets, self.weights]

    def average(self) -> NDArray[np.float64]:
        """The weighted mean of the targets, or the share of each class."""
        means = np.empty(self.classes or 1)
        native.call(lib.wb_examples_average, self.handle, native.pointer(means))
        return means

    def digest(self) -> str:
        """Tells these rows from any that would grow other trees."""
        return digest(tensor(cells_of(self.bins).reshape(-1).view(np.int64)), *self._numbers())
