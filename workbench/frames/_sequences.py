"""Operations on a column that depend on the order of its rows or of its values."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pandas as pd

from workbench._arguments import one_of, whole_number
from workbench._native import lib
from workbench._wording import counted
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames._arrow import to_arrow
from workbench.frames._combining import concatenate, gaps, sort_key, unify
from workbench.frames._kernels import Operand, gather, run, span, value_at
from workbench.frames._operands import scalar
from workbench.frames._reducing import reduce
from workbench.frames._values import from_values

_TIES = {
    "average": lib.WB_TIES_AVERAGE,
    "min": lib.WB_TIES_MIN,
    "max": lib.WB_TIES_MAX,
    "dense": lib.WB_TIES_DENSE,
    "first": lib.WB_TIES_FIRST,
}
_CUMULATIVE = {"sum": lib.WB_SUM, "min": lib.WB_MIN, "max": lib.WB_MAX}
_ROLLING = _CUMULATIVE | {"mean": lib.WB_MEAN, "std": lib.WB_STD}
_DIRECTIONS = {"forward": lib.WB_LAST, "backward": lib.WB_FIRST}


def rank(operand: Operand, ties: str, descending: bool) -> Operand:
    """See `Column.rank`."""
    code = _TIES[one_of("ties", ties, _TIES)]
    return run(lib.wb_column_rank, sort_key(operand).handle, code, bool(descending))


def shift(operand: Operand, rows: int) -> Operand:
    """See `Column.shift`."""
    length = operand.handle.length
    distance = min(length, abs(whole_number("rows", rows, least=-(2**63))))
    kept = gather(operand, span(0 if rows > 0 else distance, length - distance))
    parts = [gaps(operand.type, distance), kept]
    return concatenate(parts if rows > 0 else parts[::-1])


def cumulative(operand: Operand, function: str) -> Operand:
    """See `Column.cumulative`."""
    code = _CUMULATIVE[one_of("function", function, _CUMULATIVE)]
    if function != "sum":
        return gather(operand, run(lib.wb_column_accumulate, code, sort_key(operand).handle))
    if operand.type.name in ("text", "datetime"):
        raise InvalidTypeError(f"{operand.type.name} has no sum")
    kind = replace(operand.type, origin=None) if operand.type.is_temporal else None
    return run(lib.wb_column_accumulate, code, operand.handle, kind=kind)


def rolling(operand: Operand, window: int, function: str, min_rows: int | None) -> Operand:
    """See `Column.rolling`."""
    code = _ROLLING[one_of("function", function, _ROLLING)]
    size = whole_number("window", window)
    least = size if min_rows is None else whole_number("min_rows", min_rows, most=size)
    if not operand.type.is_numeric:
        raise InvalidTypeError(f"a rolling {function} needs numbers, not {operand.type.name}")
    return run(lib.wb_column_roll, code, operand.handle, size, least)


def fill_along(operand: Operand, direction: str) -> Operand:
    """Each gap takes the nearest value before or after it."""
    code = _DIRECTIONS[one_of("direction", direction, _DIRECTIONS)]
    return gather(operand, run(lib.wb_column_accumulate, code, operand.handle))


def _quantile_edges(operand: Operand, bins: int) -> list[Any]:
    edges = [
        value_at(reduce("quantile", operand, share=index / bins), 0) for index in range(1, bins)
    ]
    return [edge for edge in dict.fromkeys(edges) if edge is not None]


def bin_values(
    operand: Operand, edges: int | Iterable[Any], labels: Sequence[str] | None
) -> Operand:
    """See `Column.bin`."""
    if operand.type.name in ("text", "bool"):
        raise InvalidTypeError(f"only numbers and times can be binned, not {operand.type.name}")
    if not isinstance(edges, Iterable):
        edges = _quantile_edges(
            operand, whole_number("the number of bins", edges, least=2, most=1000)
        )
    cuts = concatenate(
        [gaps(operand.type, 0), *(scalar(edge, beside=operand.type) for edge in edges)]
    )
    if {operand.type.name, cuts.type.name} == {"int", "float"}:
        operand = run(lib.wb_column_convert, operand.handle, lib.WB_FLOAT, True)
    values = to_arrow(*cuts).to_pylist()
    if None in values or any(low >= high for low, high in pairwise(values)):
        raise InvalidValueError(f"edges must increase, but they are {values}")
    marks = [f"{value:.12g}" if isinstance(value, float) else str(value) for value in values]
    if labels is None:
        inner = [f"{low} to {high}" for low, high in pairwise(marks)]
        labels = [f"< {marks[0]}", *inner, f"≥ {marks[-1]}"] if marks else ["all"]
    if len(labels) != len(values) + 1 or len(set(labels)) != len(labels):
        raise InvalidValueError(
            f"{counted(len(values), 'edge')} make {len(values) + 1} bins, which need a label each"
        )
    operand, cuts = unify([operand, cuts])
    names = from_values(
        pd.Series(labels, dtype=pd.CategoricalDtype(list(labels), ordered=True)), copy=False
    )
    return gather(
        Operand(names.handle, names.type), run(lib.wb_column_bin, operand.handle, cuts.handle)
    )
