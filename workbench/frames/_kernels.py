"""Calling the kernels that make one column. `Column` is the public face of an `Operand`."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.frames._arrow import to_arrow
from workbench.frames._types import BY_STORAGE, DataType, new_handle


class Operand(NamedTuple):
    """A column, or a scalar as a column of one row."""

    handle: Handle
    type: DataType

    @property
    def is_blank(self) -> bool:
        """Whether every row is missing. Such a column has no real type, and takes any."""
        return bool(self.handle.missing == self.handle.length)


def run(function: Callable[..., int], *arguments: Any, kind: DataType | None = None) -> Operand:
    """Call a kernel whose last argument is its output. By default the storage gives the type."""
    out = new_handle()
    native.call(function, *arguments, out)
    return Operand(out, kind or BY_STORAGE[out.storage])


def gather(operand: Operand, rows: Operand) -> Operand:
    """The given rows."""
    out = new_handle()
    native.call(lib.wb_columns_take, [operand.handle], 1, rows.handle, [out])
    return Operand(out, operand.type)


def span(start: int, length: int, step: int = 1) -> Operand:
    """Evenly spaced integers."""
    return run(lib.wb_column_sequence, start, step, length)


def value_at(operand: Operand, row: int) -> Any:
    """One value as a Python object."""
    return to_arrow(*gather(operand, span(row, 1)))[0].as_py()


def pointers(operands: Sequence[Operand]) -> Handle:
    """An array of `wb_column *`, valid while the operands are."""
    return ffi.new("wb_column *[]", [operand.handle for operand in operands])


def factorize(operand: Operand) -> tuple[Operand, Operand]:
    """The distinct values in ascending order, and each row's position among them."""
    distinct = new_handle()
    codes = run(lib.wb_column_factorize, operand.handle, distinct)
    return Operand(distinct, operand.type), codes
