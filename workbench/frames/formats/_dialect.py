"""Working out how a delimited file is written, from its first and last rows."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from workbench.frames.formats._delimiters import NAMES, RARE_NAMES, choose_delimiter, sample
from workbench.frames.formats._footers import count_footer, footer_note
from workbench.frames.formats._layout import Layout, find_layout
from workbench.frames.formats._options import ReadOptions, is_delimiter
from workbench.frames.formats._records import Record, split_records
from workbench.frames.formats._source import Source

_SAMPLE_BYTES = (1 << 17, 1 << 20, 1 << 24)
_TAIL_BYTES = 1 << 16
_TAIL_LINES = 100
_LINE_END = re.compile(r"\r\n?|\n")
_COMMENTS = re.compile(rb"(?:(#(?![0-9A-Za-z\x80-\xff])[^\r\n]*+)[\r\n]++)*+")
_FEW_COMMENTS = 30


@dataclass
class Dialect:
    """Everything about a file that is settled before its data is read."""

    delimiter: str
    layout: Layout
    end: int
    padded: bool
    pad_rows: bool
    notes: list[str]
    rows_before: int = 0
    """If it is read in stretches, those of the earlier ones."""

    def between(self, cuts: Sequence[int]) -> list["Dialect"]:
        """The same, for the rows from each cut to the next."""
        return [
            replace(self, layout=replace(self.layout, begin=begin), end=end)
            for begin, end in pairwise(cuts)
        ]


def _skip_lines(source: Source, position: int, count: int) -> int:
    while count and position < source.size:
        text = source.read(position, _SAMPLE_BYTES[1]).decode("latin-1")
        # A final CR may be half of a CRLF, so it waits for the next piece.
        text = text[:-1] if text.endswith("\r") and len(text) > 1 else text
        ends = [match.end() for match in islice(_LINE_END.finditer(text), min(count, len(text)))]
        count -= len(ends)
        position += len(text) if count else ends[-1]
    return position


def _skip_comments(source: Source, origin: int) -> tuple[int, Record | None]:
    """Where the last of many comments begins, since it may be the header; and the first."""
    if source.read(origin, 1) != b"#":
        return origin, None
    text = source.read(origin, _SAMPLE_BYTES[-1])
    run = _COMMENTS.match(text)
    lines = run[0].splitlines() if run else []
    if not run or len(lines) <= _FEW_COMMENTS or text[run.end() : run.end() + 1] in (b"", b"#"):
        return origin, None
    return origin + run.start(1), Record([lines[0].decode()], origin, origin + len(lines[0]))


def _read_start(source: Source, origin: int) -> str:
    """Enough whole lines to judge by."""
    for size in _SAMPLE_BYTES:
        text = source.read(origin, size).decode("latin-1")
        if origin + size >= source.size:
            return text.rstrip("\x1a")
        whole = text[: max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1]
        if whole.count("\n") + whole.count("\r") >= 20:
            break
    if not whole:
        raise source.error(f"its first line is longer than {size >> 20} MiB")
    return whole


def _find_end(
    source: Source, layout: Layout, delimiter: str, options: ReadOptions, notes: list[str]
) -> int:
    """Where the rows stop: before any notes, final blank lines, or the end-of-file mark of DOS."""
    start = max(layout.begin, source.size - _TAIL_BYTES - 4096 * (options.skip_footer or 0))
    text = source.read(start, source.size).decode("latin-1")
    kept = len(text.rstrip("\r\n\x1a\0 "))
    # Spaces at the end of the last row belong to its last field.
    text = text[: kept + len(text[kept:]) - len(text[kept:].lstrip(" "))] if kept else ""
    lines = [0] * (start == layout.begin) + [match.end() for match in _LINE_END.finditer(text)]
    if options.skip_footer is not None:
        cuts = [*lines, len(text)]
        return start + cuts[max(0, len(cuts) - 1 - options.skip_footer)]

    width = len(layout.names)
    # A line start with an even number of quotes after it is not inside a quoted field.
    first = next((at for at in lines[-_TAIL_LINES:] if text.count('"', at) % 2 == 0), None)
    first = 0 if first is None and start == layout.begin else first
    records = (
        [] if first is None or width == 1 else list(split_records(text, first, delimiter, start))
    )
    footer = count_footer([record.decoded() for record in records], width)
    if not footer or (len(records[-footer - 1].fields) < width and not options.pad_rows):
        return start + len(text)
    notes.append(footer_note([record.decoded() for record in records[-footer:]]))
    return records[-footer - 1].end


def _is_padded(rows: list[Record]) -> bool:
    """Whether most fields after the first start with a space, or most end with one."""
    later = [field for row in rows[:40] for field in row.fields[1:64] if field.strip()]
    earlier = [field for row in rows[:40] for field in row.fields[:-1][:64] if field.strip()]
    leading = sum(field.startswith(" ") for field in later)
    trailing = sum(field.endswith(" ") for field in earlier)
    return 3 * leading > 2 * len(later) or 3 * trailing > 2 * len(earlier)


def _has_ragged_rows(layout: Layout, end: int) -> bool:
    """Whether leaving off empty last fields is this file's habit, rather than a fault in a row."""
    rows = [row for row in layout.body if row.end < end]
    short = sum(len(row.fields) < len(layout.names) for row in rows)
    return max(3, len(rows) / 20) <= short < len(rows)


def sniff(source: Source, options: ReadOptions) -> Dialect:
    """The dialect of a UTF-8 source. Raises UnicodeError if its first rows are not UTF-8."""
    origin = len(codecs.BOM_UTF8) if source.read(0, 3) == codecs.BOM_UTF8 else 0
    origin = _skip_lines(source, origin, options.skip_rows or 0)
    origin, comment = (
        _skip_comments(source, origin) if options.skip_rows is None else (origin, None)
    )
    text = _read_start(source, origin)
    declared = re.match(r'(?i)"?sep=(.)"?\1*(?:\r\n?|\n)', text)
    position = declared.end() if declared and is_delimiter(declared[1]) else 0
    notes: list[str] = []
    warnings: list[str] = []
    delimiter = options.delimiter or (declared[1] if declared and position else None)
    if delimiter is None and (
        delimiter := choose_delimiter(text, position, notes, warnings)
    ) not in (",", None):
        notes.append(
            f"Fields are separated by {(NAMES | RARE_NAMES)[delimiter or ',']}; see delimiter=."
        )
    # One column is split on something that it does not hold, unless that is a comma after all.
    delimiter = delimiter or next((mark for mark in NAMES if mark not in text), ",")
    records = [record.decoded() for record in sample(text, position, delimiter, origin)]
    if not records:
        raise source.error("it is empty" + " after skip_rows" * bool(options.skip_rows))
    source.check_width(max(len(record.fields) for record in records))

    layout = find_layout(records, options, source.line_at, comment)
    layout.warnings += warnings
    notes += layout.notes
    end = _find_end(source, layout, delimiter, options, notes)
    padded = options.types != "text" and _is_padded(records)
    notes += ["Fields are padded with spaces, which were removed."] * padded
    pad_rows = _has_ragged_rows(layout, end) if options.pad_rows is None else options.pad_rows
    return Dialect(delimiter, layout, max(end, layout.begin), padded, pad_rows, notes)
