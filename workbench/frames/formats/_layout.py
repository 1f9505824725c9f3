"""Where the table lies among a file's rows: below its titles and header, and above its notes."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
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
_MARKER = re.compile(
    r"[*†‡]+(\s|\w.*\s)|©|[#] |//|```|\+?[-_=]{3}|\(?\d\) |(?i:copyright\b"
    r"|(data )?(sources?|(foot)?notes?|quellen?|stand|fuente|fonte)( \d+)?(\s*:|(?<=s)$|( \S+){4}))"
)
_REMARK = re.compile(r"^([#*†_=`~(\[]|(?i:end|sources?|notes?)\b)|:\s|:$|(\S+\s+){3}\S+\.$")
_RULE = re.compile(r"[-=:+| ]*[-=][-=:+| ]*")
_UNIT_NAME = (
    r"(?:[kMGhdcmµμun]?(?:m|g|s|l|L|Hz|Pa|W|Wh|V|A|J|N|B|M|mol|bar|eV|S)|[KCFhdt]|(?i:sec|min|hrs?"
    r"|(?:second|minute|hour|day|week|month|year|yr|volt|meter|metre|lb|unit|count|tonne)s?"
    r"|deg(?:rees?)?[ _]?[CFKNE]?|rad|pp[mbt]|psi|psu|rpm|mph|kph|ft|in|mi|oz|ha|db|kcal|mmhg|ntu"
    r"|percent|pct|usd|eur|gbp|chf|jpy|utc))(?:\^?-?\d|[²³])?"
)
_UNIT = re.compile(rf"[(\[].*[)\]]|[^\d<>]*[°%‰$€£¥Ω].*|(1/)?{_UNIT_NAME}([/*·. ]{_UNIT_NAME})*")


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a date, a time or a boolean, as a name would not be."""
    return _VALUE.fullmatch(cell) is not None


def _is_word(cell: str) -> bool:
    return bool(cell) and not is_value(cell) and not NULL_WORD.fullmatch(cell)


def is_rule(record: Record) -> bool:
    """Whether a row is a line drawn across the table, such as ``|---|---|``."""
    is_drawn = all(map(_RULE.fullmatch, record.filled)) and not record.has_quotes
    return is_drawn and any(len(cell) > 2 for cell in record.filled)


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


def _fits(record: Record, width: int, columns: Sequence[int]) -> bool:
    """Whether a row has the table's width, and values but no words in its `columns` of values."""
    cells = [record.cell(column) for column in columns]
    return (
        len(record.fields) == width and any(map(is_value, cells)) and not any(map(_is_word, cells))
    )


def _is_double_spaced(records: Sequence[Record], width: int) -> bool:
    """Whether most rows have a blank line above them, so that one means nothing."""
    gaps = [
        b.begin > a.end for a, b in pairwise(records) if len(a.fields) == len(b.fields) == width
    ]
    return 2 * sum(gaps) > len(gaps)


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


def is_header_of_values(records: Sequence[Record]) -> bool:
    """Whether the first of these rows is plainly a header."""
    return _names_values(records, 0)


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


def _starts_table(above: Sequence[Record], below: Sequence[Record], is_parted: bool) -> bool:
    """Whether `above` is a header and the first rows of the table that `below` goes on with."""
    header, rows = above[0], above[1:]
    width = usual_width(below)
    if not rows or any(len(row.fields) != width for row in above):
        return False
    if any(map(is_value, header.filled)) or any(row.cell(0).endswith(":") for row in above):
        return False
    columns = _value_columns(below, width)
    if 2 * sum(_fits(row, width, columns) for row in rows) >= len(rows):
        return True
    own = _value_columns(rows, width)
    return not is_parted and all(_fits(row, width, own) for row in rows)


def _ends_metadata(records: Sequence[Record], start: int, width: int) -> int | None:
    """The header below a block of prose or settings that is not plainly narrower than the table."""
    is_spaced = _is_double_spaced(records[start:], width)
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
        is_parted = record.begin > previous.end and not is_spaced
        if _starts_table(above, records[index + 1 :], is_parted):
            break
        widest = max((len(row.filled) for row in above if len(row.filled) <= width), default=0)
        is_keyed = all(_is_word(row.cell(0)) for row in above) and is_value(
            records[index + 1].cell(0)
        )
        signs = (
            is_parted,
            len(record.filled) > widest + (not above[0].cell(0)),
            len(previous.fields) != width == len(record.fields) and index > start + 1,
            is_keyed and any(row.cell(0).endswith(":") or is_value(row.cell(1)) for row in above),
        )
        if len(record.filled) >= widest and any(signs):
            return index
        if len(above) > 3 and all(len(row.fields) == width > 2 for row in above):
            break
    return None


def _count_comments(records: Sequence[Record], start: int, width: int) -> int:
    """How many rows from `start` are comments. One with the table's width and types is not."""
    end = start
    while end < len(records) and records[end].cell(0).startswith(("#", "```")):
        end += 1
    if start == end or (end < len(records) and _names_values(records, end)):
        return end - start
    later = [record for record in records[len(records) // 2 :] if len(record.fields) == width]
    columns = _value_columns(later, width)
    is_usual = 2 * sum(record.cell(0).startswith("#") for record in later) >= len(later)

    def is_data(record: Record) -> bool:
        if columns:
            return _fits(record, width, columns)
        return is_usual and re.match(r"#\w", record.cell(0)) is not None

    for index in range(start, end):
        is_last = index + 1 == end or is_data(records[index + 1])
        if len(records[index].fields) == width and (is_last or is_data(records[index])):
            return index - start
    return end - start


def _count_titles(records: Sequence[Record]) -> int:
    width = usual_width(records)
    rows = [record for record in records if len(record.fields) == width]
    typical = median_high([len(record.filled) for record in rows[len(rows) // 2 :]] or [1])
    start = 0
    comments = 0
    for record in records[:-1]:
        comments = comments - 1 if comments > 1 else _count_comments(records, start, width)
        is_comment = comments > 0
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
    words = [cell for column in columns if _is_word(cell := row.cell(column))]
    is_unlabelled = not row.cell(0) and 0 not in columns and not re.search(r"[<>]", "".join(words))
    if not is_unlabelled and 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) < len(words):
        return False
    is_only_units = 0 < len(words) == len(row.filled) < len(records[2].filled) - 1
    return is_only_units or (len(words) >= 2 and _names_values(records, 1))


def _resembles_rows(first: Record, body: Sequence[Record]) -> bool:
    """Whether the numbers taken as names are years over years, or a count over its own numbers."""
    rows = body[:_JUDGED_ROWS]
    columns = _value_columns(rows, len(first.fields))
    names = {first.cell(column) for column in columns}
    below = {cell for row in rows for column in columns if is_value(cell := row.cell(column))}
    are_years = all(len(cell) == 4 and "1700" <= cell <= "2200" for cell in names | below)
    return bool(below) and (are_years or below <= names)


def _absorb_rule(records: Sequence[Record]) -> tuple[Sequence[Record], int | None]:
    """With the first rule under a full row made part of that row, and where that row begins."""
    width = usual_width(records)
    for index, (row, rule) in enumerate(pairwise(records[:_MOST_METADATA_ROWS])):
        if len(row.fields) == width and is_rule(rule) and not is_rule(row):
            return [*records[:index], replace(row, end=rule.end), *records[index + 2 :]], row.begin
    return records, None


@dataclass
class Layout:
    """The names of the columns, and where their rows begin."""

    names: list[str]
    written: list[str] | None
    """The names as the header had them, if there is one."""
    begin: int
    body: Sequence[Record]
    notes: list[str]
    warnings: list[str]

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
    records: Sequence[Record],
    options: ReadOptions,
    line_of: Callable[[int], int],
    comment: Record | None = None,
) -> Layout:
    """The layout of a table whose first rows that are not blank are `records`.

    `comment` is the first of any comments that were passed over to reach them.
    """
    notes, warnings = [], []
    records, ruled = _absorb_rule(records) if options.header is None else (records, None)
    titles = _count_titles(records) if options.skip_rows is None else 0
    if titles or comment:
        lines = counted(line_of(records[titles].begin) - 1, "line")
        notes.append(
            f"Skipped {lines} above the table, from {_excerpt(comment or records[0])}; "
            "see skip_rows=."
        )
        above, records = records[:titles], records[titles:]
        width = len(records[0].fields)
        columns = _value_columns(records[1:], width)
        if above and all(_fits(row, width, columns) and row.cell(0)[:2] != "# " for row in above):
            warnings.append(
                f"the {lines} above {_excerpt(records[0])} could be settings or rows of the table; "
                "they were skipped, so pass skip_rows= to settle it"
            )
    first = records[0]
    if not (_has_header(records) if options.header is None else options.header):
        if options.header is None:
            notes.append("The first row looks like data, so the columns are numbered; see header=.")
        width = max(len(first.fields), usual_width(records))
        return Layout(unique_names([""] * width), None, first.begin, records, notes, warnings)
    if first.begin == ruled:
        notes.append("Skipped a rule under the header; header=True keeps it.")
    if options.header is None and any(map(is_value, first.filled[:64])):
        notes.append(f"The first row, {_excerpt(first)}, has numbers for names; see header=.")
        if _resembles_rows(first, records[1:]):
            warnings.append(
                f"the first row, {_excerpt(first)}, could be names or data; "
                "it was read as names, so pass header= to settle it"
            )
    skipped = 1 + (options.header is None and options.types != "text" and _is_units_row(records))
    if skipped == 2:
        notes.append(f"Skipped a row of units, {_excerpt(records[1])}; header=True keeps it.")
    written = _fit_names(first, records[skipped:], notes)
    return Layout(
        unique_names(written), written, records[skipped - 1].end, records[skipped:], notes, warnings
    )


def _gaps(record: Record) -> tuple[bool, ...]:
    return tuple(map(bool, record.cells))


def count_footer(records: Sequence[Record], width: int) -> int:
    """How many of a table's last records are notes.

    Notes start at a row that cannot be data. One of full width needs a marker such as "Source:",
    and gaps that no row above has. A row that might be data cut short is kept, or reported.
    """
    typical = median_high([len(record.filled) for record in records] or [0])
    typical = max(typical, len(records[0].filled)) if records else 0
    is_spaced = _is_double_spaced(records[:-1], width)
    columns = _value_columns(records, width)
    footer = 0
    for count in range(1, min(len(records), _MOST_FOOTER_ROWS + 1)):
        record, body = records[-count], records[:-count]
        is_alone = len(record.filled) == 1 and bool(record.cell(0))
        is_short = len(record.fields) < width
        is_thin = 2 * len(record.filled) <= typical or (is_alone and typical > 1) or is_short
        if not is_thin or (is_value(record.filled[0]) if record.filled else True):
            break
        text = record.filled[0]
        is_parted = record.begin > body[-1].end and not is_spaced
        is_misfit = any(_is_word(record.cell(column)) for column in columns)
        is_prose = is_alone and is_misfit and " " in text
        if is_short:
            is_remark = _MARKER.match(text) or _REMARK.search(text)
            is_note = bool(is_remark) or is_prose or (is_parted and (is_alone or is_misfit))
        else:
            is_note = bool(_MARKER.match(text)) or (is_prose and is_parted)
            # The rows just above may be notes too, so the comparison stops at the last full one.
            last = max((n for n, row in enumerate(body) if len(row.filled) >= typical), default=0)
            is_note = (
                is_note
                and not _MARKER.match(records[0].cell(0))
                and not any(_gaps(row) == _gaps(record) for row in body[: last + 1])
            )
        footer = count if is_note else footer
    return footer


def footer_note(records: Sequence[Record]) -> str:
    """What to say of the records that `count_footer` found."""
    notes = counted(len(records), "note")
    return f"Skipped {notes} below the table, from {_excerpt(records[0])}; see skip_footer=."
