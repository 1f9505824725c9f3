"""The first pass over a scan, which gives each column's summary."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.frames import Column, Frame, new_handle
from workbench.scanning import Scan
from workbench.scanning._jobs import Job, each_of
from workbench.scanning._reading import Place
from workbench.stats._pieces.counts import Counts
from workbench.stats._summary import Summary

DISTINCT_ERROR = 3 * 1.04 / math.sqrt(lib.WB_REGISTERS)

# The quantiles of a long column of many values come from a sample of at least this many rows. Where
# the length is not known, every piece has to give enough by itself.
_SAMPLED_ROWS = 1 << 20
_SAMPLED_ROWS_OF_A_PIECE = 1 << 17


@dataclass(frozen=True)
class Sketch:
    """All that one pass keeps of a column."""

    outline: bytes
    registers: NDArray[np.uint8]
    counts: Counts
    isolated: int = 0
    """Thinned counts cannot tell which rows lie far from the rest, but another pass may have."""

    @classmethod
    def of(cls, column: Column, *, stride: int = 1, seed: int = 0) -> "Sketch":
        """With a `stride`, many numbers are ranked from one row in that many."""
        registers = np.zeros(lib.WB_REGISTERS, np.uint8)
        outline = ffi.new("wb_outline *", {"registers": ffi.from_buffer("uint8_t[]", registers)})
        values, rows, used = new_handle(), new_handle(), ffi.new("int64_t *", stride)
        native.call(lib.wb_outline_take, column._handle, used, seed, outline, [values, rows])
        counts = Counts(
            Column._wrap(values, replace(column._type, origin=None)),
            Column._wrap(rows),
            outline.count,
            outline.count % used[0],
            outline.count * used[0] / 4 if used[0] > 1 else 0,
        )
        return cls(bytes(ffi.buffer(outline)), registers, counts.bounded())

    def _struct(self, registers: NDArray[np.uint8]) -> Handle:
        outline = ffi.new("wb_outline *")
        ffi.memmove(outline, self.outline, len(self.outline))
        outline.registers = ffi.from_buffer("uint8_t[]", registers)
        return outline

    def merged(self, other: "Sketch") -> "Sketch":
        """That of the rows of both."""
        registers = self.registers.copy()
        outline = self._struct(registers)
        lib.wb_outline_merge(outline, other._struct(other.registers))
        counts = self.counts.plus(other.counts).bounded()
        return Sketch(bytes(ffi.buffer(outline)), registers, counts)

    @cached_property
    def summary(self) -> Summary:
        """Its `top_row` is a row of the counts' values."""
        outline, out, counts = self._struct(self.registers), ffi.new("wb_summary *"), self.counts
        native.call(lib.wb_outline_describe, outline, counts.struct, out)
        summary = Summary.of(out)
        if counts.is_exact:
            return summary
        estimate = round(lib.wb_outline_distinct(outline))
        # Thinning gives each number that it keeps the rows of its neighbours too.
        doubt = counts.slack if counts.values.type == "text" else counts.error * counts.total
        stands_out = summary.top_count > 2 * doubt
        return summary._replace(
            distinct=min(summary.count, max(summary.distinct, estimate)),
            top_row=summary.top_row if stands_out else -1,
            top_count=summary.top_count if stands_out else 0,
            isolated=self.isolated,
            rank_error=counts.error,
            distinct_error=DISTINCT_ERROR,
        )


Sketches = Mapping[str, Sketch]


def _sketch_column(name: str, stride: int | None, frame: Frame, place: Place) -> Sketch:
    stride = len(frame) // _SAMPLED_ROWS_OF_A_PIECE if stride is None else stride
    return Sketch.of(frame[name], stride=max(1, stride), seed=place.part << 32 | place.piece)


def sketching(scan: Scan, *, is_filtered: bool = False) -> Job[Any]:
    """Of every column. `is_filtered` says that the job will get only some of the scan's rows."""
    stride = None if is_filtered or scan._rows is None else scan._rows // _SAMPLED_ROWS
    return each_of(
        {name: Job(partial(_sketch_column, name, stride), Sketch.merged) for name in scan.columns}
    )


def sketch(scan: Scan) -> Sketches:
    """A pass that does nothing else."""
    found: Sketches = scan._fold(*sketching(scan))
    return found


def _count_column(name: str, frame: Frame, place: Place) -> Counts:
    values = Frame({"value": frame[name]}).drop_missing()
    counts = values.group_by("value").agg(count=("value", "size"))
    return Counts(counts["value"], counts["count"], len(values))


def tallying(name: str) -> Job[Counts]:
    """Every value of a column, however many there are."""
    return Job(partial(_count_column, name), Counts.plus)
