"""Files to and from the browser, in pieces: one message of about 10 MB drops the connection."""

import itertools
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar

from workbench._files import explaining
from workbench._wording import file_size, quote
from workbench.errors import InvalidValueError, StateError
from workbench.frames import Frame
from workbench.frames.formats import csv_pieces

PIECE_BYTES = 1 << 20
_PIECE_CELLS = 200_000

# Without it, Excel takes UTF-8 for a legacy code page.
_BYTE_ORDER_MARK = "\ufeff".encode()

# A page that is closed halfway never says so. Beyond this many, the oldest transfer is dropped.
_MOST_OPEN = 8


@dataclass(frozen=True)
class Download:
    """What a handler returns to have the browser save a file."""

    name: str
    media_type: str
    pieces: Iterable[bytes] | bytes
    """Each is made only when the browser is ready for it."""
    count: int | None = None
    """How many pieces there are, for showing progress."""

    def _cut(self) -> Iterator[tuple[memoryview, float | None]]:
        """Parts that fit a message, each with the share that is done after it."""
        pieces, count = self.pieces, self.count
        if isinstance(pieces, bytes):
            pieces, count = [pieces], 1
        for index, piece in enumerate(pieces):
            for start in range(0, len(piece), PIECE_BYTES):
                stop = min(len(piece), start + PIECE_BYTES)
                share = (index + stop / len(piece)) / count if count else None
                yield memoryview(piece)[start:stop], share


def csv_download(name: str, table: Frame) -> Download:
    """A table as CSV that a spreadsheet will not run."""
    step = max(1, _PIECE_CELLS // table.shape[1])
    starts = range(0, max(1, len(table)), step)

    def piece(start: int) -> bytes:
        rows = range(start, min(len(table), start + step))
        text = b"".join(csv_pieces(table._columns, rows, escape_formulas=True))
        return text if start else _BYTE_ORDER_MARK + text

    return Download(name, "text/csv", map(piece, starts), len(starts))


class Upload:
    """What a handler takes to be given a file. It is deleted when the handler returns."""

    def __init__(self, name: str, size: int) -> None:
        self.name, self._lacking = name, size
        self._folder = tempfile.TemporaryDirectory(prefix="workbench-")
        # Readers go by the suffixes. The rest of the name is the browser's word, and not trusted.
        suffixes = [part for part in PurePosixPath(name).suffixes[-2:] if part[1:].isalnum()]
        self.path = Path(self._folder.name) / ("upload" + "".join(part[:16] for part in suffixes))
        self.path.touch()

    def _append(self, piece: memoryview) -> None:
        if piece.nbytes > self._lacking:
            raise InvalidValueError("the upload is longer than it was said to be")
        with explaining("keep", self.name), self.path.open("ab") as file:
            self._lacking -= file.write(piece)

    def close(self) -> None:
        """Delete the file."""
        self._folder.cleanup()


class Transfers:
    """A view's files on their way, each known to the browser by a token."""

    most_megabytes: ClassVar[int | None] = None
    """Of one upload, to any view in this process. A dashboard sets it."""

    def __init__(self) -> None:
        self._open: dict[int, Any] = {}
        self._tokens = itertools.count(1)

    def _add(self, transfer: object) -> int:
        token = next(self._tokens)
        self._open[token] = transfer
        for stale in list(self._open)[:-_MOST_OPEN]:
            self.drop(stale)
        return token

    def _find(self, token: Any, kind: type) -> Any:
        if type(token) is not int or not isinstance(self._open.get(token), kind):
            raise StateError("that transfer is over; start it again")
        return self._open[token]

    def offer(self, download: Download) -> dict[str, Any]:
        """Begin a download."""
        token = self._add(download._cut())
        return {"token": token, "name": download.name, "mediaType": download.media_type}

    def pull(self, token: int) -> tuple[dict[str, Any], list[memoryview]]:
        """How far a download is and its next piece, or no piece at the end."""
        try:
            piece, share = next(self._find(token, Iterator))
        except StopIteration:
            self.drop(token)
            return {"share": 1}, []
        except Exception:
            # Asked again, a generator that has raised would pass for a complete file.
            self.drop(token)
            raise
        return {"share": share}, [piece]

    def expect(self, name: str, size: int) -> int:
        """Begin an upload."""
        if self.most_megabytes is not None and size > self.most_megabytes * 1_000_000:
            raise InvalidValueError(
                f"{quote(name)} is {file_size(size)}, and the most that can be uploaded is "
                f"{self.most_megabytes:,} MB"
            )
        return self._add(Upload(name, size))

    def push(self, token: int, *, buffers: Sequence[Any]) -> None:
        """Take the next piece of an upload."""
        for piece in buffers:
            self._find(token, Upload)._append(memoryview(piece))

    def claim(self, token: Any) -> Upload:
        """A complete upload, which is then the caller's to close."""
        upload: Upload = self._find(token, Upload)
        if upload._lacking:
            raise StateError("the upload is not complete; start it again")
        del self._open[token]
        return upload

    def drop(self, token: int) -> None:
        """Give up a transfer, if it is still open."""
        if (transfer := self._open.pop(token, None)) is not None:
            transfer.close()

    def close(self) -> None:
        """Give up all of them."""
        for token in list(self._open):
            self.drop(token)
