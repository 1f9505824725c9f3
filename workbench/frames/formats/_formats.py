"""Telling formats apart by their first bytes, whatever the file is called."""

import gzip
import io
import re
import zipfile
import zlib
from contextlib import ExitStack
from typing import IO, Any

import pyarrow as pa

from workbench._wording import listing
from workbench.errors import InvalidValueError, WorkbenchError
from workbench.frames._tables import Contents, take_apart
from workbench.frames.formats._csv import read_csv
from workbench.frames.formats._options import ReadOptions
from workbench.frames.formats._source import Source, drain, open_source

_UNSUPPORTED = {
    rb"\xd0\xcf\x11\xe0": "an Excel workbook",
    rb"%PDF-": "a PDF document",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "compressed with something other than gzip or zip",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html)": "XML or HTML",
}

_ARCHIVE_ERRORS = (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile)


def _as_file(source: Source) -> IO[bytes]:
    if isinstance(source.content, bytes):
        return io.BytesIO(source.content)
    source.content.seek(0)
    return source.content


def _only_member(source: Source, archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX/)", name)]
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise source.error("it is a workbook or a document; save the table as CSV or Parquet")
    if len(names) != 1:
        raise source.error(f"expected one file in the archive, found {listing(names) or 'none'}")
    return names[0]


def _unpack(source: Source) -> Source:
    magic = source.read(0, 4)
    try:
        if magic.startswith(b"\x1f\x8b"):
            with gzip.GzipFile(fileobj=_as_file(source), mode="rb") as stream:
                return source.derive(drain(stream))
        if magic in (b"PK\x03\x04", b"PK\x05\x06"):
            archive = source.resources.enter_context(zipfile.ZipFile(_as_file(source)))
            with archive.open(_only_member(source, archive)) as member:
                return source.derive(drain(member))
    except WorkbenchError:
        raise
    except _ARCHIVE_ERRORS as error:
        raise source.error(f"unpacking it failed: {error}") from None
    return source


def _read_columnar(source: Source, is_parquet: bool) -> Contents:
    from pyarrow import feather, parquet

    try:
        file = _as_file(source)
        table = parquet.ParquetFile(file).read() if is_parquet else feather.read_table(file)
        table.validate(full=True)
    except (pa.ArrowException, OSError) as error:
        raise source.error(str(error)) from None
    return take_apart(table, copy=False)


def read_contents(given: Any, options: ReadOptions) -> Contents:
    """The columns of a file in any format that we read."""
    with ExitStack() as resources:
        source = _unpack(open_source(given, resources))
        start = source.read(0, 1024)
        is_parquet = re.match(rb"PAR1[^\x20-\x7e\t\r\n]", start) is not None
        if is_parquet or start.startswith(b"ARROW1\0\0"):
            if unused := [name for name, value in vars(options).items() if value is not None]:
                raise InvalidValueError(f"{listing(unused)} can only be used with delimited text")
            return _read_columnar(source, is_parquet)
        for pattern, description in _UNSUPPORTED.items():
            if options.delimiter is None and re.match(pattern, start):
                raise source.error(f"it is {description}; save the table as CSV or Parquet")
        return read_csv(source, options)
