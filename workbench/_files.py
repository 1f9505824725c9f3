"""Turning the system's refusals into our errors, and writing files whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from workbench._wording import quote
from workbench.errors import FileAccessError, MissingFileError, WorkbenchError

PathLike = str | os.PathLike[str]


def resolve(path: PathLike) -> Path:
    """The file that `path` really names. Unlike pathlib's, this leaves "~name.csv" alone."""
    if "\0" in os.fspath(path):
        raise FileAccessError(
            f"a path cannot hold a NUL character, but {quote(os.fspath(path))} does"
        )
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


@contextmanager
def explaining(verb: str, path: PathLike) -> Iterator[None]:
    """Reword an OSError as one sentence about `path`."""
    try:
        yield
    except WorkbenchError:
        raise
    except OSError as error:
        kind = MissingFileError if isinstance(error, FileNotFoundError) else FileAccessError
        reason = error.strerror.lower() if error.strerror else str(error)
        raise kind(f"cannot {verb} {quote(os.fspath(path))}: {reason}") from None


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` in one step, once the block has succeeded."""
    with explaining("write", path):
        target = resolve(path)
        if target.exists() and not target.is_file():
            # Renaming would replace a device or a pipe instead of writing to it.
            with target.open("wb") as file:
                yield file
            return
        draft = target.parent / f".{secrets.token_hex(8)}.part"
        try:
            with draft.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    """Replace the file at `path` with UTF-8 text."""
    with replacing(path) as file:
        file.write(text.encode(errors="backslashreplace"))
