"""Which of the point and the comma is the decimal mark, and whether the other groups digits."""

import re
import warnings
from typing import NamedTuple

from workbench._wording import quote
from workbench.errors import WorkbenchWarning
from workbench.frames.formats._dialect import Dialect
from workbench.frames.formats._options import ReadOptions

_OTHER = {".": ",", ",": "."}


class NumberMarks(NamedTuple):
    """A decimal mark, and a thousands separator or ""."""

    decimal: str
    thousands: str


def _pattern(decimal: str) -> re.Pattern[str]:
    whole = rf"\d*|[1-9]\d{{0,2}}(?:[{_OTHER[decimal]}]\d{{3}})+"
    return re.compile(rf"[-+]?(?:{whole})(?:[{decimal}]\d+)?(?:[eE][-+]?\d+)?")


_SPELLINGS = {decimal: _pattern(decimal) for decimal in _OTHER}


def _marked_numbers(dialect: Dialect, decimal: str) -> dict[int, list[str]]:
    """By column, the values with a mark in them, where all such values fit this decimal mark."""
    found = {}
    for index in range(len(dialect.names)):
        cells = [row.fields[index].strip() for row in dialect.sample if index < len(row.fields)]
        marked = [cell for cell in cells if re.search(r"[.,]\d", cell)]
        if marked and all(map(_SPELLINGS[decimal].fullmatch, marked)):
            found[index] = marked
    return found


def choose_marks(dialect: Dialect, options: ReadOptions) -> NumberMarks:
    """The marks that fit the most columns of the sample. Adds its guesses to the notes."""
    decimal = options.decimal or _OTHER.get(options.thousands or "")
    has_commas = any("," in cell for row in dialect.sample for cell in row.fields)
    if options.types == "text" or not (has_commas or decimal == ","):
        return NumberMarks(decimal or ".", options.thousands or "")
    fits = {mark: _marked_numbers(dialect, mark) for mark in _OTHER}
    if decimal is None:
        tied = len(fits[","]) == len(fits["."]) > 0
        prefer_comma = tied and dialect.delimiter == ";" and fits[","] == fits["."]
        decimal = "," if len(fits[","]) > len(fits["."]) or prefer_comma else "."
        unclear = [cell for cells in fits[decimal].values() for cell in cells if "," in cell]
        if unclear and fits[","] == fits["."] and dialect.delimiter != ",":
            warnings.warn(
                f"the comma in {quote(unclear[0])} could be a decimal mark or group thousands; "
                f"it was read with decimal={quote(decimal)}, so pass decimal= to settle it",
                WorkbenchWarning,
                stacklevel=6,
            )
        if decimal == ",":
            dialect.notes.append("The decimal mark is a comma; see decimal=.")
    thousands = options.thousands
    grouped = [
        cell for cells in fits[decimal].values() for cell in cells if _OTHER[decimal] in cell
    ]
    if thousands is None and grouped:
        thousands = _OTHER[decimal]
        dialect.notes.append(f"Thousands are grouped, as in {quote(grouped[0])}; see thousands=.")
    return NumberMarks(decimal, thousands or "")
