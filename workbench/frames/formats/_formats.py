"""Telling formats apart by their first bytes, whatever the file is called."""

import re
from contextlib import ExitStack
from typing import Any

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


def _read_any_text(source: Source, options: ReadOptions) -> Contents:
    encoding = options.encoding or wide_encoding(source) or "utf-8"
    try:
        columns, notes = _read_text(source, options, encoding)
    except UnicodeError:
        if options.encoding:
            raise source.error(f"it is not {encoding} text; name the right encoding=") from None
        encoding, doubt = legacy_encoding(source)
        columns, notes = _read_text(source, options, encoding)
        if doubt:
            warn(doubt)
    if encoding not in ("utf-8", options.encoding):
        notes.insert(0, f"The text is not UTF-8, and was read as {encoding}; see encoding=.")
    return columns, notes


def read_contents(given: Any, options: ReadOptions) -> Contents:
    """The columns of a file in any format that we read."""
    with ExitStack() as resources:
        source = open_source(given, resources)
        if is_packed(source) and is_packed(source := unpack(source)):
            raise source.error("it holds another archive; unpack one of them first")
        if open_zip(source):
            return read_excel(source, options)
        start = source.read(0, 1024)
        for pattern, reader in _BINARY_READERS.items():
            if re.match(pattern, start):
                return reader(source, options)
        for pattern, description in _UNSUPPORTED.items():
            if options.delimiter is None and re.match(pattern, start):
                raise source.error(f"it is {description}, which is not a format that can be read")
        return _read_any_text(source, options)
