"""One figure for each group of rows, or for a whole column."""

from dataclasses import replace

from workbench._arguments import one_of
from workbench._native import ffi, lib
from workbench.errors import InvalidTypeError
from workbench.frames._combining import Grouping, group, sort_key
from workbench.frames._kernels import Operand, gather, run, span
from workbench.frames._types import DataType

_ROW_FINDERS = {"first": lib.WB_FIRST, "last": lib.WB_LAST, "min": lib.WB_MIN, "max": lib.WB_MAX}
_ARITHMETIC = {
    "sum": lib.WB_SUM,
    "mean": lib.WB_MEAN,
    "std": lib.WB_STD,
    "median": lib.WB_QUANTILE,
    "quantile": lib.WB_QUANTILE,
}

REDUCTIONS = ("size", "count", "distinct", *_ARITHMETIC, *_ROW_FINDERS)


def _kernel(code: int, operand: Operand, grouping: Grouping | None, share: float = 0) -> Operand:
    groups = (grouping.groups.handle, grouping.size) if grouping else (ffi.NULL, 1)
    return run(lib.wb_groups_reduce, code, share, operand.handle, *groups)


def _distinct(operand: Operand, grouping: Grouping | None) -> Operand:
    """Count the first row of each pair of group and value."""
    firsts = group([grouping.groups, operand] if grouping else [operand]).firsts
    narrowed = grouping and grouping._replace(groups=gather(grouping.groups, firsts))
    return _kernel(lib.WB_COUNT, gather(operand, firsts), narrowed)


def _of_times(name: str, operand: Operand, grouping: Grouping | None, share: float) -> Operand:
    """Measuring from each group's earliest time keeps the ticks within what a float holds."""
    kind = replace(operand.type, origin=None)
    if name == "sum":
        return _kernel(lib.WB_SUM, operand, grouping)._replace(type=kind)
    earliest = reduce("min", operand, grouping)
    origins = gather(earliest, grouping.groups) if grouping else earliest
    offsets = run(lib.wb_column_calculate, lib.WB_SUBTRACT, operand.handle, origins.handle)
    figures = _kernel(_ARITHMETIC[name], offsets, grouping, share)
    ticks = run(lib.wb_column_convert, figures.handle, lib.WB_INT, True)
    if name == "std":
        return Operand(ticks.handle, DataType("duration", kind.unit))
    return run(lib.wb_column_calculate, lib.WB_ADD, earliest.handle, ticks.handle, kind=kind)


def reduce(
    name: str, operand: Operand, grouping: Grouping | None = None, share: float = 0.5
) -> Operand:
    """A row for each group, or one row if there is no grouping. Gaps count only towards "size"."""
    kind = operand.type
    if one_of("the function", name, REDUCTIONS) in ("size", "count"):
        counted = span(0, operand.handle.length, 0) if name == "size" else operand
        return _kernel(lib.WB_COUNT, counted, grouping)
    if name == "distinct":
        return _distinct(operand, grouping)
    if name in _ROW_FINDERS:
        key = sort_key(operand) if name in ("min", "max") else operand
        return gather(operand, _kernel(_ROW_FINDERS[name], key, grouping))
    if kind.name == "text" or (kind.name, name) == ("datetime", "sum"):
        raise InvalidTypeError(f"{kind.name} has no {name}")
    if kind.is_temporal:
        return _of_times(name, operand, grouping, share)
    return _kernel(_ARITHMETIC[name], operand, grouping, share)
