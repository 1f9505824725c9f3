"""Whether a row names the columns, or gives their units."""

import re
from collections.abc import Sequence
from itertools import pairwise

from workbench.frames.formats._records import Record
from workbench.frames.formats._rows import (
    JUDGED_ROWS,
    is_value,
    is_word,
    value_columns,
)

_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_DATE = re.compile(r"(19|20)\d\d(-\d\d-\d\d)?|\d+/\d+/\d+")
_UNIT_NAME = (
    r"(?:[kMGhdcmµμun]?(?:m|g|s|l|L|Hz|Pa|W|Wh|V|A|J|N|B|M|mol|bar|eV|S)|[KCFhdt]|(?i:sec|min|hrs?"
    r"|(?:second|minute|hour|day|week|month|year|yr|volt|meter|metre|lb|unit|count|tonne)s?"
    r"|deg(?:rees?)?[ _]?[CFKNE]?|rad|pp[mbt]|psi|psu|rpm|mph|kph|ft|in|mi|oz|ha|db|kcal|mmhg|ntu"
    r"|percent|pct|usd|eur|gbp|chf|jpy|utc))(?:\^?-?\d|[²³])?"
)
_UNIT = re.compile(rf"[(\[].*[)\]]|[^\d<>]*[°%‰$€£¥Ω].*|(1/)?{_UNIT_NAME}([/*·. ]{_UNIT_NAME})*")


def _is_numbering(values: list[str]) -> bool:
    """Whether these are the numbers that tables use as names: 0, 1, 2, or a run of years."""
    if not all(value.isascii() and value.isdecimal() and len(value) <= 6 for value in values):
        return False
    numbers = list(map(int, values))
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    is_ordered = all(step > 0 for step in steps) or all(step < 0 for step in steps)
    are_years = is_ordered and len(numbers) > 1 and all(1700 <= n <= 2200 for n in numbers)
    return are_years or numbers == list(range(len(numbers)))


def names_values(records: Sequence[Record], index: int) -> bool:
    """Whether a row has nothing but words, some of them over columns of values."""
    record = records[index]
    if any(map(is_value, record.filled[:64])):
        return False
    columns = value_columns(records[index + 1 :], len(record.fields))
    return 2 * sum(is_word(record.cell(column)) for column in columns) > len(columns)


def is_header_of_values(records: Sequence[Record]) -> bool:
    """Whether the first of these rows is plainly a header."""
    return names_values(records, 0)


def _is_rising(record: Record) -> bool:
    """Whether a row is plain numbers that each exceed the last, as wavelengths or doses do."""
    cells = record.filled[1:64]
    numbers = [float(cell) for cell in cells if _PLAIN_NUMBER.fullmatch(cell)]
    return len(numbers) == len(cells) >= 5 and all(a < b for a, b in pairwise(numbers))


def _numbers_are_names(first: Record, body: Sequence[Record], own: list[int]) -> bool:
    """Whether the values in a first row, which are in its `own` columns, head them."""
    values = [first.cells[index] for index in own]
    below = [row.cell(own[0]) for row in body]
    if all(map(_DATE.fullmatch, values)) and any(below) and not any(map(_DATE.fullmatch, below)):
        return True
    if len(body) > 1 and _is_rising(first) and not any(map(_is_rising, body)):
        return True
    is_full = len(first.filled) == len(first.fields) - 1 > 1
    if len(body) > 1 and is_full and not first.cell(0) and all(row.cell(0) for row in body):
        return True
    # A lone 0 is the name that pandas gives a series, unless it starts a count.
    is_lone = len(values) == 1
    return _is_numbering(values) and not (is_lone and (len(first.filled) > 1 or below[:1] == ["1"]))


def has_header(records: Sequence[Record]) -> bool:
    """A first row is data if it has values in just the columns that are made of them."""
    first, body = records[0], records[1 : JUDGED_ROWS + 1]
    columns = value_columns(body, len(first.fields))
    own = [index for index, cell in enumerate(first.cells[:64]) if is_value(cell)]
    if not own or any(is_word(first.cell(index)) for index in columns):
        return True
    heads_words = any(is_word(row.cell(own[0])) for row in body)
    if heads_words and 2 * len(set(own) - set(columns)) > len(own):
        return True
    return _numbers_are_names(first, body, own)


def is_units_row(records: Sequence[Record]) -> bool:
    """Whether the row under the header says "m/s" and "°C" over the columns of values."""
    if len(records) < 4 or any(map(is_value, records[1].filled[:64])):
        return False
    row = records[1]
    columns = value_columns(records[2:], len(records[0].fields))
    words = [cell for column in columns if is_word(cell := row.cell(column))]
    is_unlabelled = not row.cell(0) and 0 not in columns and not re.search(r"[<>]", "".join(words))
    if not is_unlabelled and 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) < len(words):
        return False
    is_only_units = 0 < len(words) == len(row.filled) < len(records[2].filled) - 1
    return is_only_units or (len(words) >= 2 and names_values(records, 1))


def resembles_rows(first: Record, body: Sequence[Record]) -> bool:
    """Whether the numbers taken as names are years over years, or a count over its own numbers."""
    rows = body[:JUDGED_ROWS]
    columns = value_columns(rows, len(first.fields))
    names = {first.cell(column) for column in columns}
    below = {cell for row in rows for column in columns if is_value(cell := row.cell(column))}
    are_years = all(len(cell) == 4 and "1700" <= cell <= "2200" for cell in names | below)
    return bool(below) and (are_years or below <= names)
