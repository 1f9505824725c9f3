"""A column's figures, as C gives them."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.frames import Column, handles, new_handle


class Summary(NamedTuple):
    """A `wb_summary`. The figures of datetimes and durations count their ticks."""

    count: int  # type: ignore[assignment]
    missing: int
    infinite: int
    distinct: int
    zeros: int
    outliers: int
    isolated: int
    top_row: int
    top_count: int
    lowest: int
    highest: int
    mean: float
    std: float
    min: float
    q01: float
    q25: float
    median: float
    q75: float
    q99: float
    max: float
    skew: float
    kurtosis: float
    min_length: float
    mean_length: float
    max_length: float
    rank_error: float = 0.0
    """For a scan, the share of the rows by which quantiles and counts of values may be off."""
    distinct_error: float = 0.0

    @classmethod
    def of(cls, struct: Handle) -> "Summary":
        """From C."""
        exact = (name for name in cls._fields if name not in cls._field_defaults)
        return cls(*(getattr(struct, name) for name in exact))


def summarize(columns: Sequence[Column]) -> list[Summary]:
    """A summary of each column, in one call into C."""
    out = ffi.new("wb_summary[]", len(columns))
    with native.showing_progress("Describing"):
        native.call(lib.wb_stats_describe, handles(columns), len(columns), out)
    return list(map(Summary.of, out))


def top_values(column: Column, limit: int) -> Column:
    """The most frequent values, most frequent first."""
    out = new_handle()
    native.call(lib.wb_stats_top_values, column._handle, limit, out)
    return Column._wrap(out, column._type)
