"""Finding, in a new table, the columns that something was fitted on."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from workbench._wording import listing, quote, suggestion
from workbench.errors import ColumnNotFoundError, InvalidTypeError, InvalidValueError
from workbench.frames import Column, DataType, Frame
from workbench.frames._column import about
from workbench.frames._combining import gaps
from workbench.frames._operands import in_unit


def require_columns(frame: Frame, names: Collection[str]) -> None:
    """Name all that are absent. Only a column that is not itself needed can be a misspelt one."""
    if absent := [name for name in names if name not in frame]:
        others = [name for name in frame if name not in names]
        guess = suggestion(absent[0], others) if len(absent) == 1 else ""
        remedy = (
            guess
            if guess.endswith("?")
            else f"training had {'it' if len(absent) == 1 else 'them'}, and the table has "
            f"{listing(frame) if frame.columns else 'no columns'}"
        )
        raise ColumnNotFoundError(f"no column {listing(absent, conjunction='or')}; {remedy}")


def conform(frame: Frame, types: Mapping[str, DataType]) -> dict[str, Column]:
    """The named columns, each of the type it had.

    Any number passes for any other, and text for datetimes if it has just one reading as such.
    """
    require_columns(frame, types)
    return {name: _conformed(name, frame[name], expected) for name, expected in types.items()}


def _conformed(name: str, column: Column, expected: DataType) -> Column:
    if column.missing == len(column):
        # A column of nothing but gaps has no type of its own.
        return Column._of(gaps(expected, len(column)))
    if (column.type, expected.name) == ("text", "datetime"):
        with suppress(InvalidValueError):
            column = column.cast("datetime")
    found = column._type
    if found.name != expected.name and not (found.is_numeric and expected.is_numeric):
        raise InvalidTypeError(
            f"column {quote(name)} is {found.name}, but it was {expected.name} in training; "
            "cast it, or read it with types="
        )
    if not found.is_temporal:
        return column
    if (found.zone is None) != (expected.zone is None):
        had = "no time zone" if expected.zone is None else "a time zone"
        raise InvalidTypeError(f"column {quote(name)} had {had} in training")
    with about(name):
        return Column._wrap(in_unit(column._operand, expected.unit), expected)
