"""What a file's rows look like: their width, and which of their cells are values."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from workbench._wording import quote
from workbench.frames._spellings import NULL_WORD
from workbench.frames.formats._records import Record

JUDGED_ROWS = 24
_VALUE = re.compile(
    r"[-+−(]?[$€£¥₹]?\s?[-−]?(\d[\d.,'\s]*|[.,]\d+)([eE][-+]?\d+)?\s?[%$€£)]?"
    r"|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([T ]\d[-+:.\dZAPM ]*)?|\d\d?:\d\d(:[\d.]+)?"
    r"|(?i:true|false|[-+]?inf)"
)
_RULE = re.compile(r"[-=:+| ]*[-=][-=:+| ]*")


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a date, a time or a boolean, as a name would not be."""
    return _VALUE.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    """Whether a cell holds something that is neither a value nor a way to write a gap."""
    return bool(cell) and not is_value(cell) and not NULL_WORD.fullmatch(cell)


def is_rule(record: Record) -> bool:
    """Whether a row is a line drawn across the table, such as ``|---|---|``."""
    is_drawn = all(map(_RULE.fullmatch, record.filled)) and not record.has_quotes
    return is_drawn and any(len(cell) > 2 for cell in record.filled)


def usual_width(records: Sequence[Record]) -> int:
    """The number of fields that accounts for most of the sample's cells, if any row has several."""
    areas = Counter(len(record.fields) for record in records if len(record.fields) > 1)
    return max(areas, key=lambda width: ((areas[width] - 0.5) * width**0.5, width), default=1)


def value_columns(records: Sequence[Record], width: int) -> list[int]:
    """The columns that are mostly values. A few dozen are enough to judge by."""
    columns = []
    for index in range(min(width, 64)):
        cells = [cell for row in records[:JUDGED_ROWS] if (cell := row.cell(index))]
        if sum(map(is_value, cells)) > sum(map(is_word, cells)):
            columns.append(index)
    return columns


def fits(record: Record, width: int, columns: Sequence[int]) -> bool:
    """Whether a row has the table's width, and values but no words in its `columns` of values."""
    cells = [record.cell(column) for column in columns]
    return (
        len(record.fields) == width and any(map(is_value, cells)) and not any(map(is_word, cells))
    )


def is_double_spaced(records: Sequence[Record], width: int) -> bool:
    """Whether most rows have a blank line above them, so that one means nothing."""
    gaps = [
        b.begin > a.end for a, b in pairwise(records) if len(a.fields) == len(b.fields) == width
    ]
    return 2 * sum(gaps) > len(gaps)


def excerpt(record: Record) -> str:
    """The start of a row, quoted for a note."""
    text = " ".join(record.filled)
    return quote(text if len(text) <= 60 else text[:59] + "…")
