"""Reading delimited text: sniff its layout here, and parse its rows in C."""

from collections.abc import Mapping, Sequence

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench._wording import counted, listing, quote, suggestion
from workbench.errors import ColumnNotFoundError, FileAccessError, ReadError
from workbench.frames._column import Column, sequence, take
from workbench.frames._tables import Contents
from workbench.frames._types import DataType, new_handle
from workbench.frames.formats._dialect import Dialect, sniff
from workbench.frames.formats._encodings import legacy_encoding, to_utf8, wide_encoding
from workbench.frames.formats._number_marks import choose_marks
from workbench.frames.formats._options import KINDS, ReadOptions
from workbench.frames.formats._source import Source

CHUNK_BYTES = 1 << 18

NULL_WORDS = (
    *("NA", "N/A", "n/a", "na", "N.A.", "n.a.", "<NA>", "#N/A", "#NA", "NaT"),
    *("NaN", "nan", "NAN", "-nan", "-NaN", "NULL", "Null", "null", "\\N", "None", "none", "nil"),
    *("-", "--", "?", "."),
)

_UNITS = {lib.WB_CSV_MICROSECONDS: "us", lib.WB_CSV_NANOSECONDS: "ns"}


def _requested_kinds(names: list[str], types: str | Mapping[str, str] | None) -> list[int]:
    given = dict.fromkeys(names, types) if isinstance(types, str) else types or {}
    for name in given.keys() - set(names):
        raise ColumnNotFoundError(f"types= has no column {quote(name)}; {suggestion(name, names)}")
    return [KINDS[given[name]] if name in given else lib.WB_CSV_EMPTY for name in names]


def _data_end(source: Source, begin: int) -> int:
    """Where the data stops: before any final blank lines, or the end-of-file mark of DOS."""
    start = max(begin, source.size - 4096)
    tail = source.read(start, 4096)
    kept = len(tail.rstrip(b"\r\n\x1a "))
    # Spaces at the end of the last row belong to its last field.
    kept += len(tail[kept:]) - len(tail[kept:].lstrip(b" ")) if kept else 0
    return start + kept


def _locate(source: Source, dialect: Dialect, fault: Handle, error: ReadError) -> ReadError:
    places = [f"line {source.line_at(fault.offset)}"] if fault.offset >= 0 else []
    places += [f"column {quote(dialect.names[fault.column])}"] if fault.column >= 0 else []
    return source.error(f"{', '.join(places)}: {error}")


def _explain(
    columns: Mapping[str, Column], reports: Handle, null_words: Sequence[str]
) -> list[str]:
    """Notes on what the whole columns turned out to hold."""
    notes = []
    named = list(zip(columns, reports, strict=True))
    for bit, word in enumerate(null_words):
        if users := [name for name, report in named if report.null_words >> bit & 1]:
            notes.append(
                f"{quote(word)} was read as missing in {listing(users)}; see null_values=."
            )
    for name, report in named:
        if report.obstacle_count:
            (example,) = take([columns[name]], sequence(report.obstacle_row, 1))[0]
            notes.append(
                f"{quote(name)} is text because {counted(report.obstacle_count, 'value')} "
                f"prevented numbers, such as {quote(example[:40])} "
                f"in row {report.obstacle_row + 1:,}."
            )
        if report.rounded:
            notes.append(f"{quote(name)} is float, which rounded its longest integers; see types=.")
    return notes


def _parse(source: Source, options: ReadOptions) -> Contents:
    """Raises UnicodeError if the source is not UTF-8."""
    dialect = sniff(source, options)
    marks = choose_marks(dialect, options)
    verbatim = options.types == "text"
    guessed_words = NULL_WORDS if options.null_values is None and not verbatim else ()
    words = [ffi.new("char[]", word.encode()) for word in options.null_values or guessed_words]
    word_list = ffi.new("char *[]", words)
    kinds = ffi.new("wb_csv_kind[]", _requested_kinds(dialect.names, options.types))
    content = source.content
    settings = {
        "descriptor": -1 if isinstance(content, bytes) else content.fileno(),
        "bytes": ffi.from_buffer(content) if isinstance(content, bytes) else ffi.NULL,
        "begin": dialect.begin,
        "end": _data_end(source, dialect.begin),
        "chunk_bytes": CHUNK_BYTES,
        "delimiter": dialect.delimiter.encode(),
        "decimal": marks.decimal.encode(),
        "thousands": marks.thousands.encode() or b"\0",
        "padded": dialect.padded and not verbatim,
        "verbatim": verbatim,
        "null_words": word_list,
        "null_word_count": len(words),
        "null_words_are_certain": options.null_values is not None,
        "column_count": len(kinds),
        "kinds": kinds,
    }
    out = [new_handle() for _ in dialect.names]
    reports = ffi.new("wb_csv_report[]", len(out))
    fault = ffi.new("wb_csv_fault *")
    try:
        native.call(lib.wb_csv_read, ffi.new("wb_csv_options *", settings), out, reports, fault)
    except FileAccessError as error:
        raise FileAccessError(f"cannot read {source.name}: {error}") from None
    except ReadError as error:
        if fault.bad_encoding:
            raise UnicodeError from None
        raise _locate(source, dialect, fault, error) from None

    columns = {}
    for name, handle, report in zip(dialect.names, out, reports, strict=True):
        unit = _UNITS.get(report.kind)
        kind = DataType("datetime", unit, "UTC" if report.zoned else None) if unit else None
        columns[name] = Column._wrap(handle, kind)
    return columns, dialect.notes + _explain(columns, reports, guessed_words)


def read_csv(source: Source, options: ReadOptions) -> Contents:
    """The columns of delimited text in any encoding."""
    encoding = options.encoding or wide_encoding(source) or "utf-8"
    try:
        columns, notes = _parse(to_utf8(source, encoding), options)
    except UnicodeError:
        if options.encoding:
            raise source.error(f"it is not {encoding} text; name the right encoding=") from None
        encoding = legacy_encoding(source)
        columns, notes = _parse(to_utf8(source, encoding), options)
    if encoding not in ("utf-8", options.encoding):
        notes.insert(0, f"The text is not UTF-8, and was read as {encoding}; see encoding=.")
    return columns, notes
