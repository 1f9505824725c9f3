"""The bytes of a file, wherever they are, read by position."""

import io
import os
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from workbench._files import explaining
from workbench._wording import quote
from workbench.errors import FileAccessError, InvalidTypeError, ReadError

PIECE_BYTES = 1 << 20
MAX_COLUMNS = 100_000


@dataclass
class Source:
    """Bytes in memory, or a regular file that `resources` keeps open."""

    name: str
    size: int
    content: bytes | IO[bytes]
    resources: ExitStack
    is_in_place: bool = False
    """Whether it is the file that was named, rather than a copy that had to be made."""

    def read(self, start: int, count: int) -> bytes:
        """Up to `count` bytes."""
        count = max(0, min(count, self.size - start))
        if isinstance(self.content, bytes):
            return self.content[start : start + count]
        data = os.pread(self.content.fileno(), count, start)
        if len(data) < count:
            raise FileAccessError(f"{self.name} changed while it was being read")
        return data

    def pieces(self, start: int = 0, end: int | None = None) -> Iterator[bytes]:
        """A range of the bytes, a little at a time."""
        end = self.size if end is None else end
        for position in range(start, end, PIECE_BYTES):
            yield self.read(position, min(PIECE_BYTES, end - position))

    def line_at(self, offset: int) -> int:
        """The number, from one, of the line that holds a byte."""
        line = 1
        previous = b""
        for piece in self.pieces(0, offset):
            line += piece.count(b"\n") + piece.count(b"\r") - (previous + piece).count(b"\r\n")
            previous = piece[-1:]
        return line

    def as_file(self) -> IO[bytes]:
        """The bytes as a stream, from the start."""
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        self.content.seek(0)
        return self.content

    def check_width(self, columns: int) -> None:
        """Refuse a table with absurdly many columns."""
        if columns > MAX_COLUMNS:
            raise self.error(f"it has more than {MAX_COLUMNS:,} columns, which is the limit")

    def derive(self, pieces: Iterable[bytes]) -> "Source":
        """A source of the same name that holds `pieces`."""
        return _spool(self.name, pieces, self.resources)

    def error(self, cause: str) -> ReadError:
        """The error to raise for contents that cannot be read."""
        return ReadError(f"cannot read {self.name}: {cause}")


def _spool(name: str, pieces: Iterable[bytes], resources: ExitStack) -> Source:
    """A temporary file keeps memory bounded, however much an archive unpacks to."""
    file = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    source = Source(name, 0, file, resources)
    source.size = sum(map(file.write, pieces))
    file.flush()
    return source


def drain(file: Any) -> Iterator[bytes]:
    """The rest of a binary or text stream, as bytes."""
    while piece := file.read(PIECE_BYTES):
        yield piece.encode(errors="backslashreplace") if isinstance(piece, str) else piece


def open_source(given: Any, resources: ExitStack) -> Source:
    """A source for a path, bytes or a file object."""
    if isinstance(given, bytes | bytearray | memoryview):
        data = bytes(given)
        return Source("the data", len(data), data, resources)
    if hasattr(given, "read"):
        name = getattr(given, "name", None)
        return _spool(quote(name) if isinstance(name, str) else "the data", drain(given), resources)
    if not isinstance(given, str | os.PathLike):
        raise InvalidTypeError(
            f"expected a path, bytes or a file object, not {type(given).__name__}"
        )
    path = os.fsdecode(given)
    if "\0" in path:
        raise FileAccessError(f"cannot read {quote(path)}: a path cannot hold a NUL character")
    with explaining("read", path):
        file = resources.enter_context(Path(os.path.expanduser(path)).open("rb"))  # noqa: PTH111, SIM115
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size > 0:
            return Source(quote(path), status.st_size, file, resources, is_in_place=True)
        return _spool(quote(path), drain(file), resources)
