"""Unpacking compressed files, within limits."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from workbench._wording import listing
from workbench.errors import WorkbenchError
from workbench.frames.formats._source import Source, drain

# Real tables shrink 5 to 30 times. A file may always unpack to the first figure, and past that to
# the given multiple of its own size, up to the last.
FREE_UNPACKED_BYTES = 256 << 20
MAX_RATIO = 200
MAX_UNPACKED_BYTES = 64 << 30

_STREAMS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}

_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zlib.error,
    zipfile.BadZipFile,
    lzma.LZMAError,
)


def check_unpacked_size(source: Source, size: int) -> None:
    """Refuse a file that unpacks to far more than any real table would."""
    limit = min(MAX_UNPACKED_BYTES, max(FREE_UNPACKED_BYTES, MAX_RATIO * source.size))
    if size > limit:
        raise source.error(
            f"it unpacks to more than {limit >> 20:,} MiB, the limit for a file of its size; "
            "if you trust it, unpack it yourself"
        )


@contextmanager
def unpacking(source: Source) -> Iterator[None]:
    """Reword the ways in which an archive can be damaged."""
    try:
        yield
    except WorkbenchError:
        raise
    except _DAMAGE as error:
        raise source.error(f"unpacking it failed: {error}") from None


def open_zip(source: Source) -> zipfile.ZipFile | None:
    """The source as a zip archive, if it is one."""
    if source.read(0, 4) not in (b"PK\x03\x04", b"PK\x05\x06"):
        return None
    with unpacking(source):
        archive = source.resources.enter_context(zipfile.ZipFile(source.as_file()))
    # zipfile never gives more than a member's stated size.
    check_unpacked_size(source, sum(member.file_size for member in archive.infolist()))
    return archive


def is_document(archive: zipfile.ZipFile) -> bool:
    """Whether the archive is itself an office file, rather than a wrapper around a table."""
    return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


def _only_table(source: Source, archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX/)", name)]
    papers = r"(?i)(^|/)(readme|licen[cs]e|changelog)[^/]*$|\.(md|pdf|html?|docx?)$"
    tables = [name for name in names if not re.search(papers, name)] or names
    if len(tables) != 1:
        raise source.error(f"expected one table in the archive, found {listing(tables) or 'none'}")
    return tables[0]


def _limited(source: Source, stream: Any) -> Iterator[bytes]:
    size = 0
    for piece in drain(stream):
        size += len(piece)
        check_unpacked_size(source, size)
        yield piece


def is_packed(source: Source) -> bool:
    """Whether `unpack` would do anything."""
    archive = open_zip(source)
    start = source.read(0, 8)
    return (
        not is_document(archive) if archive else any(re.match(magic, start) for magic in _STREAMS)
    )


def unpack(source: Source) -> Source:
    """The one file inside a packed source."""
    with unpacking(source):
        if archive := open_zip(source):
            stream = archive.open(_only_table(source, archive))
        else:
            module = next(m for magic, m in _STREAMS.items() if re.match(magic, source.read(0, 8)))
            stream = module.open(source.as_file(), "rb")
        with stream:
            return source.derive(_limited(source, stream))
