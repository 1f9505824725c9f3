"""Unpacking compressed files, within limits."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from workbench._wording import listing
from workbench.errors import WorkbenchError
from workbench.frames.formats._source import Source, drain

# Real tables shrink 5 to 30 times. A file may always unpack to the first figure, and past that to
# the given multiple of its own size, up to the last.
FREE_UNPACKED_BYTES = 256 << 20
MAX_RATIO = 200
MAX_UNPACKED_BYTES = 64 << 30

_STREAMS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY|\x17rE)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda file: pa.input_stream(file, compression="zstd"),
    rb'\x04"M\x18': lambda file: pa.input_stream(file, compression="lz4"),
}

# What systems and programs leave in a folder unasked, and what people put beside a table.
_LITTER = re.compile(r"(?i)(^|/)(\.(?!\.?/)|__MACOSX/|~\$|(thumbs\.db|desktop\.ini|_SUCCESS)$)|/$")
_PAPERS = re.compile(r"(?i)(^|/)(readme|licen[cs]e|changelog)[^/]*$|\.(md|pdf|html?|docx?)$")

_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zlib.error,
    zipfile.BadZipFile,
    lzma.LZMAError,
    tarfile.TarError,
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


def _only_table(source: Source, members: Iterable[str]) -> str:
    paths = {name: name.replace("\\", "/") for name in members}
    names = [name for name, path in paths.items() if not _LITTER.search(path)]
    tables = [name for name in names if not _PAPERS.search(paths[name])] or names
    if len(tables) != 1:
        raise source.error(f"expected one table in the archive, found {listing(tables) or 'none'}")
    return tables[0]


def _limited(source: Source, stream: Any) -> Iterator[bytes]:
    size = 0
    for piece in drain(stream):
        size += len(piece)
        check_unpacked_size(source, size)
        yield piece


def _opener(source: Source) -> Callable[[Any], Any] | None:
    start = source.read(0, 8)
    return next((opener for magic, opener in _STREAMS.items() if re.match(magic, start)), None)


def _is_tar(source: Source) -> bool:
    return source.read(257, 8) in (b"ustar\x0000", b"ustar  \0")


def is_packed(source: Source) -> bool:
    """Whether `unpack` would do anything."""
    archive = open_zip(source)
    return not is_document(archive) if archive else bool(_opener(source)) or _is_tar(source)


def _copied(source: Source, stream: Any) -> Source:
    with stream:
        return source.derive(_limited(source, stream))


def unpack(source: Source) -> Source:
    """The one file inside a packed source. A compressed tar counts as one layer."""
    with unpacking(source):
        if archive := open_zip(source):
            return _copied(source, archive.open(_only_table(source, archive.namelist())))
        if opener := _opener(source):
            source = _copied(source, opener(source.as_file()))
        if not _is_tar(source):
            return source
        with tarfile.open(fileobj=source.as_file(), mode="r:") as tar:
            files = {item.name: item for item in tar if item.isfile() and not item.issparse()}
            return _copied(source, tar.extractfile(files[_only_table(source, files)]))
