"""Numbering a column's distinct values, and sharing rows out by those numbers."""

from collections.abc import Sequence

from workbench._native import ffi, lib
from workbench.frames import _combining, _kernels
from workbench.frames._column import Column


def factorize(column: Column) -> tuple[Column, Column]:
    """The distinct values in ascending order, and each row's position among them."""
    distinct, codes = _kernels.factorize(column._operand)
    return Column._of(distinct), Column._of(codes)


def locate(column: Column, distinct: Column) -> Column:
    """Each row's position in `distinct`, missing where the row is missing or not found."""
    return Column._of(_combining.locate(column._operand, distinct._operand))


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
    parts = _kernels.run(
        lib.wb_rows_deal,
        length,
        ffi.NULL if codes is None else codes._handle,
        0 if distinct is None else len(distinct),
        list(shares),
        len(shares),
        seed_first_part,
        seed,
    )
    return Column._of(parts)
