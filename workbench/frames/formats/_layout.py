"""Where the table lies among a file's rows: below its titles and header, and above its notes."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from workbench._wording import counted, listing, quote, unique_names
from workbench.frames._spellings import NULL_WORD
from workbench.frames.formats._options import ReadOptions
from workbench.frames.formats._records import Record

SAMPLE_ROWS = 1000

_JUDGED_ROWS = 24
_MOST_METADATA_ROWS = 60
_MOST_FOOTER_ROWS = 60

_VALUE = re.compile(
    r"[-+−(]?[$€£¥₹]?\s?[-−]?(\d[\d.,'\s]*|[.,]\d+)([eE][-+]?\d+)?\s?[%$€£)]?"
    r"|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([T ]\d[-+:.\dZAPM ]*)?|\d\d?:\d\d(:[\d.]+)?"
    r"|(?i:true|false|[-+]?inf)"
)
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_DATE = re.compile(r"(19|20)\d\d(-\d\d-\d\d)?|\d+/\d+/\d+")
_REMARK = re.compile(
    r"^([#*©†_=`~(\[]|-{3}|//|\d+\)|(?i:sources?|notes?|quelle|stand|fuente|fonte|copyright|end)\b)"
    r"|:\s|[.:]$|\w\s+\S+\s+\S+\s+\S"
)


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a date, a time or a boolean, as a name would not be."""
    return _VALUE.fullmatch(cell) is not None


def _is_word(cell: str) -> bool:
    return bool(cell) and not is_value(cell) and not NULL_WORD.fullmatch(cell)


def usual_width(records: Sequence[Record]) -> int:
    """The number of fields that accounts for most of the sample's cells, if any row has several."""
    areas = Counter(len(record.fields) for record in records if len(record.fields) > 1)
    return max(areas, key=lambda width: ((areas[width] - 0.5) * width**0.5, width), default=1)


def _value_columns(records: Sequence[Record], width: int) -> list[int]:
    """The columns that are mostly values. A few dozen are enough to judge by."""
    columns = []
    for index in range(min(width, 64)):
        cells = [cell for row in records[:_JUDGED_ROWS] if (cell := row.cell(index))]
        if sum(map(is_value, cells)) > sum(map(_is_word, cells)):
            columns.append(index)
    return columns


def _is_numbering(values: list[str]) -> bool:
    """Whether these are the numbers that tables use as names: 0, 1, 2, or a run of years."""
    if not all(value.isascii() and value.isdecimal() and len(value) <= 6 for value in values):
        return False
    numbers = list(map(int, values))
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    is_ordered = all(step > 0 for step in steps) or all(step < 0 for step in steps)
    are_years = is_ordered and len(numbers) > 1 and all(1700 <= n <= 2200 for n in numbers)
    return are_years or numbers == list(range(len(numbers)))


def _names_values(records: Sequence[Record], index: int) -> bool:
    """Whether a row has nothing but words, some of them over columns of values."""
    record = records[index]
    if any(map(is_value, record.filled[:64])):
        return False
    columns = _value_columns(records[index + 1 :], len(record.fields))
    return 2 * sum(_is_word(record.cell(column)) for column in columns) > len(columns)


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


def _has_header(records: Sequence[Record]) -> bool:
    """A first row is data if it has values in just the columns that are made of them."""
    first, body = records[0], records[1 : _JUDGED_ROWS + 1]
    columns = _value_columns(body, len(first.fields))
    own = [index for index, cell in enumerate(first.cells[:64]) if is_value(cell)]
    if not own or any(_is_word(first.cell(index)) for index in columns):
        return True
    heads_words = any(_is_word(row.cell(own[0])) for row in body)
    if heads_words and 2 * len(set(own) - set(columns)) > len(own):
        return True
    return _numbers_are_names(first, body, own)


def _ends_metadata(records: Sequence[Record], start: int, width: int) -> int | None:
    """The header below a block of prose or settings that is not plainly narrower than the table."""
    for index in range(start + 1, min(len(records) - 1, start + _MOST_METADATA_ROWS)):
        record, above = records[index], records[start:index]
        previous = above[-1]
        is_data = (
            len(previous.filled) == width > 3 and 2 * sum(map(is_value, previous.filled)) > width
        )
        if is_data and index > start + 1:
            break
        is_followed = len(records[index + 1].fields) >= max(len(record.fields), width - 1)
        starts_rows = is_followed and any(map(is_value, records[index + 1].filled))
        if len(record.fields) < width - 1 or not starts_rows or not _names_values(records, index):
            continue
        widest = max((len(row.filled) for row in above if len(row.filled) <= width), default=0)
        is_keyed = all(_is_word(row.cell(0)) for row in above) and is_value(
            records[index + 1].cell(0)
        )
        signs = (
            record.begin > previous.end,
            len(record.filled) > widest + (not above[0].cell(0)),
            len(previous.fields) != width == len(record.fields) and index > start + 1,
            is_keyed and any(row.cell(0).endswith(":") or is_value(row.cell(1)) for row in above),
        )
        if len(record.filled) >= widest and any(signs):
            return index
        if len(above) > 3 and all(len(row.fields) == width > 2 for row in above):
            break
    return None


def _count_titles(records: Sequence[Record]) -> int:
    width = usual_width(records)
    rows = [record for record in records if len(record.fields) == width]
    typical = median_high([len(record.filled) for record in rows[len(rows) // 2 :]] or [1])
    start = 0
    for record, following in pairwise(records):
        is_comment = record.cell(0).startswith(("#", "```")) and (
            len(record.fields) != width
            or following.cell(0).startswith("#")
            or _names_values(records, start + 1)
        )
        is_sparse = 2 * len(record.filled) <= typical or len(record.filled) == 1 < typical
        is_narrow = 2 * len(record.fields) <= width
        if not (is_comment or is_sparse or is_narrow) or (width == 1 and not is_comment):
            break
        start += 1
    if start and not _has_header(records[start:]):
        # The row above was the header after all, if it had the width: ",a" or "# x,y".
        above = records[start - 1]
        return start - (
            len(above.fields) == width
            or (above.fields[:1] == ["#"] and len(above.fields) == width + 1)
        )
    if (
        start
        and len(records[0].fields) == width
        and not records[0].cell(0)
        and not _names_values(records, start)
    ):
        return 0
    if (
        start
        and records[start].cell(0).startswith("#")
        and not _value_columns(records[start:], width)
    ):
        return 0
    return _ends_metadata(records, start, width) or start


def _is_units_row(records: Sequence[Record]) -> bool:
    """Whether the row under the header says "m/s" and "°C" over the columns of values."""
    if len(records) < 4 or any(map(is_value, records[1].filled[:64])):
        return False
    row = records[1]
    columns = _value_columns(records[2:], len(records[0].fields))
    units = sum(_is_word(row.cell(column)) for column in columns)
    is_only_units = 0 < units == len(row.filled) < len(records[2].filled) - 1
    return is_only_units or (units >= 2 and _names_values(records, 1))


@dataclass
class Layout:
    """The names of the columns, and where their rows begin."""

    names: list[str]
    written: list[str] | None
    """The names as the header had them, if there is one."""
    begin: int
    body: Sequence[Record]
    notes: list[str]

    @property
    def unnamed(self) -> list[str]:
        """The columns whose names were made up."""
        written = self.written or [""] * len(self.names)
        return [name for name, text in zip(self.names, written, strict=True) if not text]

    def naming_notes(self, kept: Container[str]) -> list[str]:
        """What became of empty and repeated names, once it is known which columns are kept."""
        pairs = zip(self.names, self.written or self.names, strict=True)
        made = [name for name, text in pairs if name != text and name in kept]
        dropped = sum(name not in kept for name in self.names)
        notes = [f"Empty or repeated names became {listing(made)}."] * bool(made)
        return notes + [
            f"Left out {counted(dropped, 'column')} with no name and no values."
        ] * bool(dropped)


def _fit_names(header: Record, body: Sequence[Record], notes: list[str]) -> list[str]:
    """The header's cells, as many as the rows have fields."""
    names = [cell.strip() for cell in header.cells]
    widths = {len(row.fields) for row in body[:_JUDGED_ROWS]}
    if names[0] == "#" and widths == {len(names) - 1}:
        del names[0]
    elif (
        names[0].startswith("# ")
        and not re.match(r"(?i)# of\b", names[0])
        and any(map(is_value, body[0].cells[:1] if body else []))
    ):
        names[0] = names[0][1:].strip()
    while widths and len(names) > max(widths) and not names[-1]:
        names.pop()
    if len(body) > 1 and widths == {len(names) + 1} and all(row.cells[-1] for row in body[:2]):
        notes.append("The header is one name short, so the first column holds the rows' labels.")
        names.insert(0, "")
    return names


def _excerpt(record: Record) -> str:
    text = " ".join(record.filled)
    return quote(text if len(text) <= 60 else text[:59] + "…")


def find_layout(
    records: Sequence[Record], options: ReadOptions, line_of: Callable[[int], int]
) -> Layout:
    """The layout of a table whose first rows that are not blank are `records`."""
    notes = []
    if options.skip_rows is None and (titles := _count_titles(records)):
        lines = counted(line_of(records[titles].begin) - 1, "line")
        notes.append(
            f"Skipped {lines} above the table, from {_excerpt(records[0])}; see skip_rows=."
        )
        records = records[titles:]
    first = records[0]
    if not (_has_header(records) if options.header is None else options.header):
        if options.header is None:
            notes.append("The first row looks like data, so the columns are numbered; see header=.")
        width = max(len(first.fields), usual_width(records))
        return Layout(unique_names([""] * width), None, first.begin, records, notes)
    skipped = 1 + (options.header is None and options.types != "text" and _is_units_row(records))
    if skipped == 2:
        notes.append(f"Skipped a row of units, {_excerpt(records[1])}; header=True keeps it.")
    written = _fit_names(first, records[skipped:], notes)
    return Layout(
        unique_names(written), written, records[skipped - 1].end, records[skipped:], notes
    )


def count_footer(records: Sequence[Record], width: int) -> int:
    """How many of a table's last records are notes.

    Notes are one cell of prose, or a few after a blank line. A row that might be data cut short is
    never one: it is kept, or reported as broken.
    """
    typical = median_high([len(record.filled) for record in records] or [0])
    typical = max(typical, len(records[0].filled)) if records else 0
    footer = 0
    pending = False
    for count in range(1, min(len(records), _MOST_FOOTER_ROWS + 1)):
        record, before = records[-count], records[-count - 1]
        is_alone = len(record.filled) == 1 and bool(record.cell(0))
        is_short = len(record.fields) < width
        is_thin = 2 * len(record.filled) <= typical or (is_alone and typical > 1) or is_short
        if not is_thin or (is_value(record.filled[0]) if record.filled else True):
            break
        # A lone cell in a padded row could also be a row of gaps, unless it reads as a remark.
        is_remark = _REMARK.search(record.filled[0]) is not None
        is_prose = is_remark and (is_short or (is_alone and not _REMARK.search(records[0].cell(0))))
        pending = pending or not (is_prose or (is_alone and is_short and " " in record.filled[0]))
        if record.begin > before.end or not pending or (is_remark and is_alone and is_short):
            footer, pending = count, False
    return footer


def footer_note(records: Sequence[Record]) -> str:
    """What to say of the records that `count_footer` found."""
    notes = counted(len(records), "note")
    return f"Skipped {notes} below the table, from {_excerpt(records[0])}; see skip_footer=."
