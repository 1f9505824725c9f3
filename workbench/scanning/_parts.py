"""Parts of files. One task reads one, wherever it runs, as one or more pieces."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from workbench._files import explaining
from workbench._wording import quote
from workbench.errors import FileAccessError
from workbench.frames import Frame, as_column, sequence, take
from workbench.frames.formats import ReadOptions, read_contents
from workbench.frames.formats._columnar import parquet_pieces
from workbench.frames.formats._csv import read_columns
from workbench.frames.formats._dialect import Dialect
from workbench.frames.formats._encodings import to_utf8
from workbench.frames.formats._formats import open_unpacked
from workbench.frames.formats._source import Source

PIECE_CELLS = 1 << 21


def piece_rows(columns: int) -> int:
    """How many rows of that many columns to hold at a time."""
    return max(1, PIECE_CELLS // max(1, columns))


@dataclass(frozen=True)
class File:
    """A file as it was when its types were settled."""

    path: Path
    keys: dict[str, Any] = field(default_factory=dict)
    stamp: tuple[int, int] = (0, 0)

    def stamped(self) -> "File":
        """With its size and its time as of now."""
        with explaining("read", self.path):
            status = self.path.stat()
        return replace(self, stamp=(status.st_size, status.st_mtime_ns))

    def __str__(self) -> str:
        return quote(str(self.path))


class Readable(ABC):
    """What one task reads."""

    @abstractmethod
    def pieces(self, names: Collection[str]) -> Iterator[Frame]:
        """Its rows, with at least these columns."""


@dataclass(frozen=True)
class Part(Readable):
    """Some rows of a file."""

    file: File
    options: ReadOptions
    rows: int

    @abstractmethod
    def _read(self, names: Collection[str], resources: ExitStack) -> Iterator[Frame]:
        """At least those of `names` that the file has, and some column in any case."""

    def pieces(self, names: Collection[str]) -> Iterator[Frame]:
        if self.file.stamped() != self.file:
            raise FileAccessError(f"{self.file} has changed since it was scanned; scan it again")
        with ExitStack() as resources:
            for frame in self._read(names, resources):
                first = sequence(0, len(frame), step=0)
                keys = {n: as_column([v]) for n, v in self.file.keys.items() if n in names}
                repeated = dict(zip(keys, take(list(keys.values()), first), strict=True))
                yield Frame._wrap(repeated | frame._columns)


@dataclass(frozen=True)
class WholeFile(Part):
    """In a format that cannot be read a piece at a time."""

    def _read(self, names: Collection[str], resources: ExitStack) -> Iterator[Frame]:
        yield Frame._wrap(*read_contents(self.file.path, replace(self.options)))


@dataclass(frozen=True)
class RowGroups(Part):
    """Of a Parquet file."""

    groups: range

    def _read(self, names: Collection[str], resources: ExitStack) -> Iterator[Frame]:
        source = open_unpacked(self.file.path, resources)
        rows = piece_rows(len(names))
        for contents in parquet_pieces(source, self.options, self.groups, names, rows):
            yield Frame._wrap(*contents)


def open_text(file: File, encoding: str, resources: ExitStack) -> Source:
    """As UTF-8, in a temporary file if it has to be unpacked or recoded."""
    return to_utf8(open_unpacked(file.path, resources), encoding)


@dataclass(frozen=True)
class Lines(Part):
    """Of delimited text, between neighbouring `cuts`."""

    encoding: str
    dialect: Dialect
    cuts: tuple[int, ...]
    labels: Mapping[str, Collection[str]] = field(default_factory=dict)
    """Null words that are values in some columns."""

    def _read(self, names: Collection[str], resources: ExitStack) -> Iterator[Frame]:
        source = open_text(self.file, self.encoding, resources)
        for dialect in self.dialect.between(self.cuts):
            columns = read_columns(source, dialect, replace(self.options), names)
            for name in self.labels.keys() & set(names) & columns.keys():
                words = [w for w in self.options.null_values or () if w not in self.labels[name]]
                types = dict.fromkeys(dialect.layout.names, "text")
                options = replace(self.options, types=types, null_values=words)
                columns[name] = read_columns(source, dialect, options, [name])[name]
            yield Frame._wrap(columns)
