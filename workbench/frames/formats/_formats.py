"""Telling formats apart by their first bytes, whatever the file is called."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any, TypeVar

from workbench._warnings import warn
from workbench.frames._tables import Contents
from workbench.frames.formats._archives import is_packed, open_zip, unpack
from workbench.frames.formats._columnar import read_arrow, read_parquet
from workbench.frames.formats._csv import read_csv
from workbench.frames.formats._encodings import legacy_encoding, to_utf8, wide_encoding
from workbench.frames.formats._excel import XLS_START, read_excel
from workbench.frames.formats._json import is_json, read_json
from workbench.frames.formats._options import ReadOptions
from workbench.frames.formats._source import Source, open_source

T = TypeVar("T")

_BINARY_READERS = {
    rb"PAR1[^\x20-\x7e\t\r\n]": read_parquet,
    rb"ARROW1\0\0|FEA1\0|\xff\xff\xff\xff": read_arrow,
    XLS_START: read_excel,
}

_UNSUPPORTED = {
    rb"%PDF-": "a PDF document",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive",
    rb"PARE[^\x20-\x7e\t\r\n]": "an encrypted Parquet file",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "XML or HTML",
}


def _read_text(source: Source, options: ReadOptions, encoding: str) -> Contents:
    text = to_utf8(source, encoding)
    return (read_json if options.delimiter is None and is_json(text) else read_csv)(text, options)


def decoding(
    source: Source, options: ReadOptions, read: Callable[[str], T]
) -> tuple[T, list[str], list[str]]:
    """What `read` makes of the first encoding that fits, with any notes and warnings on that."""
    encoding, doubt = options.encoding or wide_encoding(source) or "utf-8", None
    try:
        result = read(encoding)
    except UnicodeError:
        if options.encoding:
            raise source.error(f"it is not {encoding} text; name the right encoding=") from None
        encoding, doubt = legacy_encoding(source)
        result = read(encoding)
    note = f"The text is not UTF-8, and was read as {encoding}; see encoding=."
    return result, [note] * (encoding not in ("utf-8", options.encoding)), [doubt] if doubt else []


def open_unpacked(given: Any, resources: ExitStack) -> Source:
    """The source of a file, or of the one file inside it."""
    source = open_source(given, resources)
    if is_packed(source) and is_packed(source := unpack(source)):
        raise source.error("it holds another archive; unpack one of them first")
    return source


def _binary_reader(
    source: Source, options: ReadOptions
) -> Callable[[Source, ReadOptions], Contents] | None:
    if open_zip(source):
        return read_excel
    start = source.read(0, 1024)
    for pattern, description in _UNSUPPORTED.items():
        if options.delimiter is None and re.match(pattern, start):
            raise source.error(f"it is {description}, which is not a format that can be read")
    return next((r for pattern, r in _BINARY_READERS.items() if re.match(pattern, start)), None)


def is_parquet(source: Source) -> bool:
    """By its first bytes."""
    return _binary_reader(source, ReadOptions(delimiter=",")) is read_parquet


def is_delimited(source: Source, options: ReadOptions) -> bool:
    """Whether it is text, and no JSON. One in UTF-16 or UTF-32 is taken not to be JSON."""
    return not (_binary_reader(source, options) or (options.delimiter is None and is_json(source)))


def read_contents(given: Any, options: ReadOptions) -> Contents:
    """The columns of a file in any format that we read."""
    with ExitStack() as resources:
        source = open_unpacked(given, resources)
        if reader := _binary_reader(source, options):
            return reader(source, options)
        read = partial(_read_text, source, options)
        (columns, notes), remarks, doubts = decoding(source, options, read)
        for doubt in doubts:
            warn(doubt)
        return columns, remarks + notes
