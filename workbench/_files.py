"""Turning the system's refusals into our errors, and writing files whole or not at all."""

import errno
import fcntl
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from workbench._wording import quote
from workbench.errors import FileAccessError, InvalidTypeError, MissingFileError, WorkbenchError

PathLike = str | os.PathLike[str]

_DRAFT = ".workbench-{}.part"


def resolve(path: PathLike) -> Path:
    """The file that `path` really names. Unlike pathlib's, this leaves "~name.csv" alone."""
    if not isinstance(path, str | os.PathLike):
        raise InvalidTypeError(f"a path is text or a pathlib.Path, not {type(path).__name__}")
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


def _remove_abandoned_drafts(folder: Path) -> None:
    """A writer holds a lock on its draft, which the system lifts if the writer is killed."""
    for draft in folder.glob(_DRAFT.format("*")):
        with suppress(OSError), draft.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            draft.unlink()


@contextmanager
def _drafting(folder: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """A new file, locked while the block runs and removed unless the block renames it."""
    while True:
        draft = folder / _DRAFT.format(secrets.token_hex(8))
        try:
            with draft.open("xb") as file:
                # Where there are no locks, no draft is taken for abandoned either.
                with suppress(OSError):
                    fcntl.flock(file, fcntl.LOCK_EX)
                # Another writer may have removed it in the moment before it was locked.
                if draft.exists():
                    yield draft, file
                    return
        finally:
            draft.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut, where the file system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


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
        _remove_abandoned_drafts(target.parent)
        with _drafting(target.parent) as (draft, file):
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
            draft.replace(target)
        _sync_folder(target.parent)


def write_text(path: PathLike, text: str) -> None:
    """Replace the file at `path` with UTF-8 text."""
    with replacing(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def prepare_to_write(path: PathLike) -> Path:
    """Make the folder of `path`, and raise now what writing it later would. Gives the real path."""
    with explaining("write", path):
        target = resolve(path)
        if target.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        if target.is_file() or not target.exists():
            with suppress(FileExistsError):
                target.parent.mkdir(parents=True)
            with _drafting(target.parent):
                pass
    return target
