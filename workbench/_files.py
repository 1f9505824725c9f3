"""Turning the system's refusals into our errors, and writing files whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench._wording import quote
from workbench.errors import FileAccessError, MissingFileError, WorkbenchError

PathLike = str | os.PathLike[str]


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


def write_text(path: PathLike, text: str) -> None:
    """Replace the file at `path` in one step, so that a failure leaves the old one intact."""
    target = Path(path).expanduser().resolve()
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    with explaining("write", path):
        if target.exists() and not target.is_file():
            # Renaming would replace a device or a pipe instead of writing to it.
            target.write_text(text, encoding="utf-8", errors="backslashreplace")
            return
        try:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
