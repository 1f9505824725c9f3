"""How each column of a table becomes the small integers that trees split."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.frames import Column, DataType, Frame, as_column, as_tensor, locate
from workbench.frames._arrow import levels_of
from workbench.frames._column import about
from workbench.models._rows import Features
from workbench.models._scanned import ScannedFeatures
from workbench.scanning._aligning import fickle
from workbench.storing import storable

# Among more categories than this, those with fewer rows than that share one bin. It also keeps a
# column of identifiers from being learned by heart.
_FEW_CATEGORIES = 32
_FEWEST_ROWS = 10

BYTE_BINS = 255
"""With the one for gaps, this many fill a byte. The last of a column's categories is "others"."""


@storable("models.Cuts")
@dataclass(frozen=True, eq=False)
class Cuts:
    """Numbers have `edges`. Categories have `levels`, and edges too if they have an order."""

    edges: NDArray[np.float64] | None
    levels: Column | None

    def _after_load(self) -> None:
        edges = self.edges
        if not isinstance(self.levels, Column | None) or (edges is None and self.levels is None):
            raise ValueError("a feature needs edges or levels")
        if edges is not None and not (
            isinstance(edges, np.ndarray) and edges.ndim == 1 and edges.dtype == np.float64
        ):
            raise ValueError("a feature's edges must be a vector of float64")

    def fields(self) -> tuple[Any, ...]:
        """Those of a `wb_cuts`. Categories end with a bin for all values that are not levels."""
        if self.edges is not None:
            return False, len(self.edges) + 1, native.pointer(self.edges)
        assert self.levels is not None
        return True, len(self.levels) + 1


def _common_levels(column: Column, most: int) -> Column:
    tally = Frame({"level": column}).group_by("level").agg(rows=("level", "size"))
    tally = tally.drop_missing("level")
    if len(tally) > min(most, _FEW_CATEGORIES):
        is_kept = tally["rows"].rank(ties="first", descending=True) <= most
        tally = tally.filter(is_kept & (tally["rows"] >= _FEWEST_ROWS))
    return tally["level"]


def is_mostly_pooled(column: Column, most: int) -> bool:
    """Whether over half of the values would share the bin for rare categories."""
    told_apart = ~locate(column, _common_levels(column, most)).is_missing()
    return bool(2 * told_apart.sum() < len(column) - column.missing)


def is_unordered(kind: DataType) -> bool:
    """Whether it is one of categories, which have no order."""
    is_category = kind.name == "text" or isinstance(kind.origin, pd.CategoricalDtype)
    return is_category and not kind.is_ordered


def _column(features: Features, position: int) -> Column:
    if features.array is None:
        return features.frame[features.names[position]]
    return as_column(features.array[:, position])


class Binning:
    """The cuts of all of a table's columns, in the form that C takes them."""

    def __init__(self, cuts: Sequence[Cuts]) -> None:
        self.cuts = cuts
        self.handle = ffi.new("wb_cuts[]", [cut.fields() for cut in cuts])
        self._levels = {at: cut.levels for at, cut in enumerate(cuts) if cut.levels is not None}

    @classmethod
    def find(
        cls, features: Features, categorical: Collection[str], max_bins: int, max_categories: int
    ) -> "Binning":
        """Columns named `categorical` are categories whatever their type."""
        if isinstance(features, ScannedFeatures):
            features = features.sample
            max_categories = max_categories if max_bins > BYTE_BINS else BYTE_BINS - 1
        cuts = []
        for position, (name, kind) in enumerate(features.types.items()):
            if name in categorical or is_unordered(kind):
                cuts.append(Cuts(None, _common_levels(_column(features, position), max_categories)))
            else:
                room = np.empty(min(max_bins, len(features)) - 1)
                levels = as_column(kind.origin.categories, copy=True) if kind.is_ordered else None
                cuts.append(Cuts(room, levels))
        roomy = cls(cuts)
        with roomy.reading(features) as source:
            native.call(lib.wb_cuts_find, source, roomy.handle)
        return cls(
            [
                cut if cut.edges is None else Cuts(cut.edges[: found.last - 1].copy(), cut.levels)
                for cut, found in zip(cuts, roomy.handle, strict=True)
            ]
        )

    def __len__(self) -> int:
        return len(self.cuts)

    def _codes(self, name: str, position: int, column: Column) -> Column:
        levels = self._levels[position]
        with about(name):
            codes = locate(column, levels)
        if self.cuts[position].edges is not None or codes.missing == column.missing:
            return codes
        return codes.where(~codes.is_missing() | column.is_missing(), len(levels))

    @contextmanager
    def reading(self, features: Features) -> Iterator[Handle]:
        """The table as a `wb_source`, with levels replaced by their positions."""
        assert len(features.names) == len(self)
        source = ffi.new("wb_source *", [len(features), len(self)])
        columns: dict[int, Column] = {}
        if (array := features.array) is None:
            columns |= enumerate(features.frame._columns.values())
        else:
            source.cells = ffi.cast("void *", array.ctypes.data)
            source.strides, source.is_single = array.strides, array.itemsize == 4
        numbers = {}
        for position in self._levels:
            name, column = features.names[position], _column(features, position)
            if column.type == "text" and 0 < column._handle.level_count < len(column):
                # Text has codes already, which spares a second one for each row.
                codes = self._codes(name, position, as_column(levels_of(column._handle)))
                numbers[position] = native.pointer(as_tensor(codes * 1.0).numpy())
            else:
                columns[position] = self._codes(name, position, column)
        source.level_numbers = tables = ffi.new("double *[]", len(self))
        for position, table in numbers.items():
            tables[position] = table
        pointers = ffi.new("wb_column *[]", len(self))
        for position, column in columns.items():
            pointers[position] = column._handle
        source.columns = pointers if columns else ffi.NULL
        yield source

    def bins(self, features: Features) -> Handle:
        """The table as a `wb_bins`."""
        bins = ffi.gc(ffi.new("wb_bins *"), lib.wb_bins_release)
        if not isinstance(features, ScannedFeatures):
            with self.reading(features) as source:
                native.call(lib.wb_bins_make, source, self.handle, bins)
            return bins
        native.call(lib.wb_bins_allocate, len(features), len(self), self.handle, bins)
        cells, end = cells_of(bins), 0
        with native.showing_progress("Binning"):
            for piece in features.scan._each(self._cells):
                start, end = end, end + piece.shape[1]
                if end <= len(features):
                    cells[:, start:end] = piece
        if end != len(features):
            raise fickle()
        return bins

    def _cells(self, piece: Frame) -> NDArray[np.uint8]:
        bins = self.bins(Features(piece))
        return cells_of(bins).copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return Binning, (self.cuts,)


def cells_of(bins: Handle) -> NDArray[np.uint8]:
    """A view of a `wb_bins`: strips by rows by bytes."""
    shape = -(-bins.features // lib.WB_STRIP), bins.rows, lib.WB_STRIP * bins.cell_bytes
    return np.frombuffer(ffi.buffer(bins.cells.data, math.prod(shape)), np.uint8).reshape(shape)
