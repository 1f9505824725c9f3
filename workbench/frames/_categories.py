"""Numbering a column's distinct values, and sharing rows out by those numbers."""

from collections.abc import Sequence

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.frames._column import Column, sequence
from workbench.frames._operands import Operand, for_comparison
from workbench.frames._types import new_handle


def factorize(column: Column) -> tuple[Column, Column]:
    """The distinct values in ascending order, and each row's position among them."""
    distinct, codes = new_handle(), new_handle()
    native.call(lib.wb_column_factorize, column._handle, distinct, codes)
    return Column._wrap(distinct, column._type), Column._wrap(codes)


def locate(column: Column, distinct: Column) -> Column:
    """Each row's position in `distinct`, missing where the row is missing or not found."""
    if column.missing == len(column) or len(distinct) == 0:
        # A column of nothing but gaps has no real type, so it matches any.
        return sequence(0, len(column)) + None
    operands = (Operand(side._handle, side._type) for side in (column, distinct))
    values, known, _ = for_comparison("==", *operands)
    out = new_handle()
    native.call(lib.wb_column_locate, values, known, out)
    return Column._wrap(out)


def deal(
    length: int,
    shares: Sequence[float],
    *,
    seed: int,
    strata: Column | None = None,
    seed_first_part: bool = False,
) -> Column:
    """Each row's part in a random split that is even within each value of `strata`.

    With `seed_first_part`, part 0 is sure to get a row of every stratum.
    """
    distinct, codes = (None, None) if strata is None else factorize(strata)
    out = new_handle()
    native.call(
        lib.wb_rows_deal,
        length,
        ffi.NULL if codes is None else codes._handle,
        0 if distinct is None else len(distinct),
        list(shares),
        len(shares),
        seed_first_part,
        seed,
        out,
    )
    return Column._wrap(out)
