"""Working out a delimited file's layout from its first rows."""

import codecs
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice, pairwise

from workbench._wording import counted, listing, quote
from workbench.frames.formats._options import ReadOptions, is_delimiter
from workbench.frames.formats._records import Record, split_records
from workbench.frames.formats._source import Source

MAX_COLUMNS = 100_000

_SAMPLE_ROWS = 100
_SAMPLE_BYTES = (1 << 16, 1 << 20, 1 << 24)

# A tie goes to the earlier one: commas turn up inside fields far more often than the others do.
_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}

_VALUE = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?|\d{4}-\d\d-\d\d[-+:.\dTZ ]*")


@dataclass
class Dialect:
    """Everything about a file that is settled before its data is read."""

    delimiter: str
    names: list[str]
    begin: int
    padded: bool
    sample: list[Record]
    notes: list[str] = field(default_factory=list)


def _is_value(text: str) -> bool:
    return _VALUE.fullmatch(text.strip()) is not None


def _usual_width(records: list[Record]) -> tuple[int, int]:
    """The commonest number of fields, the larger on a tie, and how many records have it."""
    widths = Counter(len(record.fields) for record in records)
    return max(widths.items(), key=lambda item: (item[1], item[0]), default=(1, 0))


def _sample(text: str, position: int, delimiter: str) -> list[Record]:
    return list(islice(split_records(text, position, delimiter), _SAMPLE_ROWS))


def _choose_delimiter(text: str, position: int) -> str:
    def regularity(delimiter: str) -> tuple[float, int]:
        records = _sample(text, position, delimiter)
        split = [record for record in records if len(record.fields) > 1]
        count = _usual_width(split)[1]
        # A mark that is absent from the first line and from most others is part of the text.
        if not split or (
            split[0] is not records[0] and (count < 2 or 2 * len(split) < len(records) - 4)
        ):
            return 0, 0
        stray = sum('"' in cell for record in split for cell in record.fields)
        return count / len(records), -stray

    scores = {mark: regularity(mark) for mark in _DELIMITERS if mark in text}
    best = max(scores, key=scores.__getitem__, default=",")
    return best if scores.get(best, (0,))[0] else ","


def _count_titles(records: list[Record]) -> int:
    """How many leading records are titles or comments above a row of names."""
    width = _usual_width([record for record in records if len(record.fields) > 1])[0]
    for index, (record, following) in enumerate(pairwise(records)):
        filled = record.filled
        is_comment = record.fields[0].startswith("#") and len(record.fields) != width
        is_apart = len(record.fields) < width and (
            2 * len(filled) <= width or following.begin > record.end
        )
        is_sparse = width > 1 and len(filled) <= (width > 2 and bool(record.fields[0].strip()))
        if not (is_comment or is_apart or is_sparse):
            return index if _looks_like_names(record, width) else 0
    return 0


def _looks_like_names(record: Record, width: int) -> bool:
    values = list(filter(_is_value, record.filled))
    return len(record.fields) in (width - 1, width) and (not values or _is_numbering(values))


def _is_numbering(values: list[str]) -> bool:
    """Whether these are the numbers that tables use as names: 0, 1, 2, or a run of years."""
    if not all(value.isascii() and value.isdecimal() and len(value) <= 6 for value in values):
        return False
    numbers = list(map(int, values))
    are_years = all(1800 <= number <= 2200 for number in numbers) and len(numbers) > 1
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    is_ordered = all(step > 0 for step in steps) or all(step < 0 for step in steps)
    return numbers == list(range(len(numbers))) or (are_years and is_ordered)


def _has_header(records: list[Record]) -> bool:
    """A first row is data if it has numbers or dates in just the columns that are made of them."""
    first, *body = records
    values = []
    for index, text in enumerate(first.fields):
        below = [cell for row in body if (cell := "".join(row.fields[index : index + 1]).strip())]
        is_value_column = 2 * sum(map(_is_value, below)) > len(below)
        if below and text.strip() and _is_value(text) != is_value_column:
            return True
        if _is_value(text):
            values.append(text.strip())
    is_lone_zero = values == ["0"] and len(first.filled) > 1
    return not values or (_is_numbering(values) and not is_lone_zero)


def _name_columns(fields: list[str], notes: list[str]) -> list[str]:
    written = [text.encode("latin-1").decode().strip() for text in fields]
    taken = set(written)
    copies: Counter[str] = Counter()
    names = []
    for position, text in enumerate(written, start=1):
        name = stem = text or f"column_{position}"
        if not text or copies[stem]:
            while name in taken:
                copies[stem] = max(copies[stem], 1) + 1
                name = f"{stem}_{copies[stem]}"
        copies[stem] = max(copies[stem], 1)
        taken.add(name)
        names.append(name)
    if made := [name for name, text in zip(names, written, strict=True) if name != text]:
        notes.append(f"Empty or repeated names became {listing(made)}.")
    return names


def _skip_lines(source: Source, position: int, count: int) -> int:
    while count and position < source.size:
        text = source.read(position, _SAMPLE_BYTES[1]).decode("latin-1")
        # A final CR may be half of a CRLF, so it waits for the next piece.
        text = text[:-1] if text.endswith("\r") and len(text) > 1 else text
        ends = [
            match.end() for match in islice(re.finditer(r"\r\n?|\n", text), min(count, len(text)))
        ]
        count -= len(ends)
        position += len(text) if count else ends[-1]
    return position


def _read_start(source: Source, origin: int) -> str:
    """Enough whole lines to judge by."""
    for size in _SAMPLE_BYTES:
        text = source.read(origin, size).decode("latin-1")
        if origin + size >= source.size:
            return text
        whole = text[: max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1]
        if whole.count("\n") + whole.count("\r") >= 20:
            break
    if not whole:
        raise source.error(f"its first line is longer than {size >> 20} MiB")
    return whole


def sniff(source: Source, options: ReadOptions) -> Dialect:
    """The layout of a UTF-8 source. Raises UnicodeDecodeError if its names are not UTF-8."""
    origin = len(codecs.BOM_UTF8) if source.read(0, 3) == codecs.BOM_UTF8 else 0
    origin = _skip_lines(source, origin, options.skip_rows or 0)
    text = _read_start(source, origin)
    notes = []
    declared = re.match(r'"?sep=(.)"?(?:\r\n?|\n)', text)
    position = declared.end() if declared and is_delimiter(declared[1]) else 0
    delimiter = options.delimiter or (text[text.index("=") + 1] if position else None)
    if delimiter is None:
        delimiter = _choose_delimiter(text, position)
        if delimiter != ",":
            notes.append(f"Fields are separated by {_DELIMITERS[delimiter]}.")
    records = _sample(text, position, delimiter)
    if not any(record.filled for record in records):
        raise source.error("it is empty" + " after skip_rows" * bool(options.skip_rows))

    if options.skip_rows is None and (titles := _count_titles(records)):
        title, records = records[0], records[titles:]
        lines = counted(source.line_at(origin + records[0].begin) - 1, "line")
        start = " ".join(title.filled).encode("latin-1").decode(errors="replace")[:60]
        notes.append(f"Skipped {lines} above the header, from {quote(start)}; see skip_rows=.")
    first = records[0]
    if len(first.fields) > MAX_COLUMNS:
        raise source.error(f"it has {len(first.fields):,} columns; the limit is {MAX_COLUMNS:,}")
    header = _has_header(records) if options.header is None else options.header
    if options.header is None and not header:
        notes.append("The first row looks like data, so the columns are numbered; see header=.")
    names = _name_columns(
        first.fields if header else [""] * len(first.fields), notes if header else []
    )
    later = [cell for record in records for cell in record.fields[1:] if cell]
    padded = bool(later) and 2 * sum(cell.startswith(" ") for cell in first.fields[1:]) >= max(
        1, len(first.fields) - 1
    )
    if padded:
        notes.append("Fields are padded with spaces, which were removed.")
    begin = origin + (first.end if header else first.begin)
    return Dialect(delimiter, names, begin, padded, records[header:], notes)
