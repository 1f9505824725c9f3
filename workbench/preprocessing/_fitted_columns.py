"""Finding, in a new table, the columns that something was fitted on."""

from collections.abc import Mapping

from workbench._wording import quote
from workbench.errors import InvalidTypeError
from workbench.frames import Column, DataType, Frame
from workbench.frames._combining import gaps
from workbench.frames._operands import in_unit


def conform(frame: Frame, types: Mapping[str, DataType]) -> dict[str, Column]:
    """The named columns, each of the type it had. Any number passes for any other."""
    columns = {}
    for name, expected in types.items():
        column = frame[name]
        found = column._type
        if column.missing == len(column):
            # A column of nothing but gaps has no type of its own.
            column = Column._of(gaps(expected, len(column)))
        elif found.is_temporal and found.name == expected.name:
            if (found.zone is None) != (expected.zone is None):
                had = "no time zone" if expected.zone is None else "a time zone"
                raise InvalidTypeError(f"column {quote(name)} had {had} in training")
            column = Column._wrap(in_unit(column._operand, expected.unit), expected)
        elif found.name != expected.name and not (found.is_numeric and expected.is_numeric):
            raise InvalidTypeError(
                f"column {quote(name)} is {found.name}, but it was {expected.name} in training"
            )
        columns[name] = column
    return columns
