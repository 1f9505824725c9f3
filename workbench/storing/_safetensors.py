"""The safetensors container: the length of a JSON header, that header, and the arrays' bytes.

The library writes it. The header is read here, since mapping a file needs the offsets that the
library keeps to itself.
"""

import json
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from workbench._files import PathLike, explaining, replacing, resolve
from workbench._wording import quote
from workbench.errors import FileAccessError, InvalidValueError, LoadError

# NumPy has no bfloat16, so that is read as its bits.
DTYPES = {
    "BOOL": np.dtype(bool),
    "BF16": np.dtype("<u2"),
    **{f"F{8 * size}": np.dtype(f"<f{size}") for size in (2, 4, 8)},
    **{f"I{8 * size}": np.dtype(f"<i{size}") for size in (1, 2, 4, 8)},
    **{f"U{8 * size}": np.dtype(f"<u{size}") for size in (1, 2, 4, 8)},
}

METADATA = "__metadata__"

_LENGTH_BYTES = 8
_MOST_HEADER_BYTES = 100_000_000
_MOST_AXES = 32

_LOOKALIKES = {
    b"\x80": "a pickle, which is never loaded because it can run code",
    b"PK\x03\x04": "a zip archive, such as torch.save writes",
    b"\x1f\x8b": "a gzip file; unpack it first",
    b"<": "a web page, as a failed download leaves",
    b"\x93NUMPY": "a NumPy file",
    b"version https://git-lfs": "a Git LFS pointer; run git lfs pull",
}


class UnreadableError(Exception):
    """What is wrong with a file, as the end of a sentence about it."""


def damaged(reason: str) -> UnreadableError:
    """The complaint about a file that is ours, and whole, but not as it was written."""
    return UnreadableError(f"it is corrupt ({reason}); restore it from a copy, or save it again")


class Entry(NamedTuple):
    """Where one array lies in the file."""

    dtype: str
    shape: tuple[int, ...]
    start: int
    stop: int


class Header(NamedTuple):
    """A checked header: its entries cover the rest of the file exactly."""

    entries: dict[str, Entry]
    metadata: dict[str, str]


def write(path: PathLike, arrays: Mapping[str, NDArray[Any]], metadata: dict[str, str]) -> None:
    """Replace the file at `path`, in one step."""
    if (size := len(json.dumps(metadata))) > _MOST_HEADER_BYTES:
        raise InvalidValueError(
            f"cannot write {quote(os.fspath(path))}: its lists and text take {size:,} bytes, and "
            f"the limit is {_MOST_HEADER_BYTES:,}; put long lists in arrays or a Frame"
        )
    packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    try:
        contents = safetensors.numpy.save(packed, metadata)
    except safetensors.SafetensorError as error:
        raise InvalidValueError(f"cannot write {quote(os.fspath(path))}: {error}") from None
    with replacing(path) as file:
        file.write(contents)


@contextmanager
def opened(path: PathLike) -> Iterator[tuple[BinaryIO, Header]]:
    """A file and its header. An `UnreadableError` in the block becomes an error that names it."""
    with explaining("load", path):
        source = resolve(path)
        if source.exists() and not source.is_file():
            raise FileAccessError(f"cannot load {quote(os.fspath(path))}: it is not a regular file")
        try:
            with source.open("rb") as file:
                yield file, _read_header(file)
        except UnreadableError as error:
            raise LoadError(f"cannot load {quote(os.fspath(path))}: {error}") from None


def read_array(file: BinaryIO, entry: Entry) -> NDArray[Any]:
    """A copy of one array, which nothing that later happens to the file can reach."""
    array = np.empty(entry.shape, DTYPES[entry.dtype])
    file.seek(entry.start)
    if file.readinto(array.reshape(-1).view(np.uint8)) != array.nbytes:  # type: ignore[attr-defined]
        raise UnreadableError("it was truncated while it was being read")
    return array


def require_booleans(array: NDArray[Any]) -> None:
    """C may assume that a boolean's byte is 0 or 1."""
    if array.dtype == bool and array.view(np.uint8).max(initial=0) > 1:
        raise damaged("a boolean is neither true nor false")


def _truncated(size: int, needed: int) -> UnreadableError:
    return UnreadableError(
        f"it is truncated, with {size:,} of at least {needed:,} bytes; copy or save it again"
    )


def _foreign(opening: bytes) -> UnreadableError:
    guesses = [what for magic, what in _LOOKALIKES.items() if opening.startswith(magic)]
    return UnreadableError(
        "it is not a safetensors file" + "".join(f"; it looks like {what}" for what in guesses)
    )


def _read_header(file: BinaryIO) -> Header:
    size = os.fstat(file.fileno()).st_size
    opening = file.read(32)
    if not opening:
        raise UnreadableError("it is empty")
    length = int.from_bytes(opening[:_LENGTH_BYTES], "little")
    if length > _MOST_HEADER_BYTES or opening[_LENGTH_BYTES:][:1] not in (b"", b"{"):
        raise _foreign(opening)
    start = _LENGTH_BYTES + length
    if size < start:
        raise _truncated(size, start)
    file.seek(_LENGTH_BYTES)
    try:
        fields = json.loads(file.read(length).decode())
    except (ValueError, RecursionError):
        raise damaged("its header is not JSON") from None
    metadata = fields.pop(METADATA, None) or {}
    if not isinstance(metadata, dict) or not all(isinstance(v, str) for v in metadata.values()):
        raise damaged("its metadata is not text")
    entries = {name: _read_entry(name, entry, start) for name, entry in fields.items()}
    end = start
    for entry in sorted(entries.values(), key=lambda entry: (entry.start, entry.stop)):
        if entry.start != end:
            raise damaged("its tensors overlap or leave gaps")
        end = entry.stop
    if size != end:
        raise _truncated(size, end) if size < end else damaged("bytes follow its last tensor")
    return Header(entries, metadata)


def _read_entry(name: str, fields: Any, base: int) -> Entry:
    match fields:
        case {"dtype": str(dtype), "shape": [*shape], "data_offsets": [start, stop]} if all(
            type(number) is int and number >= 0 for number in (*shape, start, stop)
        ):
            if dtype not in DTYPES:
                raise UnreadableError(
                    f"tensor {quote(name)} has the dtype {quote(dtype)}, which is not supported"
                )
            # NumPy limits the product of the other axes even when one is empty.
            is_possible = len(shape) <= _MOST_AXES and math.prod(filter(None, shape)) < 2**56
            if is_possible and math.prod(shape) * DTYPES[dtype].itemsize == stop - start:
                return Entry(dtype, tuple(shape), base + start, base + stop)
    raise damaged(f"the dtype, shape and offsets of tensor {quote(name)} do not agree")
