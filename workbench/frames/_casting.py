"""Changing a column's type."""

import pyarrow as pa
import pyarrow.compute as pc

from workbench._arguments import one_of
from workbench._native import lib
from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames._arrow import from_arrow, to_arrow
from workbench.frames._combining import STORAGES, gaps
from workbench.frames._kernels import Operand, run
from workbench.frames._spellings import DATE_ORDERS, Interpreter
from workbench.frames._types import BOOL, FLOAT, INT, TEXT, DataType

TYPES = {
    "bool": BOOL,
    "int": INT,
    "float": FLOAT,
    "text": TEXT,
    "datetime": DataType("datetime", "us"),
}


def spell(operand: Operand) -> pa.Array:
    """The values as Arrow strings that `wb.read` turns back into the same values."""
    kind = operand.type
    array = to_arrow(*operand)
    if kind.name == "duration":
        spans = array.to_pandas().astype(str).to_numpy(object)
        return pa.array(spans, pa.large_string(), mask=array.is_null().to_numpy(False))
    texts = array.cast(pa.large_string())
    if kind.name == "float":
        return pc.replace_substring_regex(texts, r"^(-?\d+)$", r"\1.0")
    if kind.name == "datetime":
        # Parts that are zero on every row say nothing.
        for zeros in (r"\.0+([-+Z].*)?$", r" 00:00:00()$"):
            if pc.all(pc.match_substring_regex(texts, zeros)).as_py():
                texts = pc.replace_substring_regex(texts, zeros, r"\1")
    return texts


def _parse(operand: Operand, name: str, decimal: str | None, date_order: str | None) -> Operand:
    interpreter = Interpreter(operand, decimal, date_order=date_order, accept_codes=True)
    readings = interpreter.read_as(name)
    if not readings:
        raise InvalidValueError(
            f"{quote(interpreter.example)} in row {interpreter.misfit:,} is not {name}"
        )
    if len(readings) > 1 and name == "datetime":
        raise InvalidValueError('these dates fit both orders; pass date_order="dmy" or "mdy"')
    return readings[0].values


def cast(
    operand: Operand, name: str, *, decimal: str | None = None, date_order: str | None = None
) -> Operand:
    """See `Column.cast`."""
    target = TYPES[one_of("type", name, TYPES)]
    if decimal is not None:
        one_of("decimal", decimal, (".", ","))
    if date_order is not None:
        one_of("date_order", date_order, DATE_ORDERS)
    if operand.type.name == name:
        return operand
    if operand.is_blank:
        return gaps(target, operand.handle.length)
    if name == "text":
        return Operand(from_arrow(spell(operand), copy=False).handle, TEXT)
    if operand.type.name == "text":
        return cast(_parse(operand, name, decimal, date_order), name)
    if not (operand.type.is_numeric and target.is_numeric):
        raise InvalidTypeError(f"{operand.type.name} cannot be cast to {name}")
    return run(lib.wb_column_convert, operand.handle, STORAGES[name], name == "float")
