"""Compiled kernels on disk.

A library is named for its C and its compiler, is renamed into place when whole, and ends in its own
checksum. Anything else that is found under that name is compiled again.
"""

import ctypes
import hashlib
import os
import shutil
import stat
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from workbench._files import explaining
from workbench._warnings import warn
from workbench.errors import KernelError
from workbench.kernels._c.toolchain import Toolchain

_MOST_LIBRARIES = 2000
_DRAFT_SECONDS = 24 * 3600
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def _wanted_folder() -> Path:
    if chosen := os.environ.get("WORKBENCH_CACHE"):
        return Path(chosen).expanduser().absolute() / "kernels"
    shared = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (shared if shared.is_absolute() else Path.home() / ".cache") / "workbench" / "kernels"


def _is_private(status: os.stat_result) -> bool:
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _private_folder() -> Path | None:
    """The cache, unless someone else could put code in it."""
    try:
        folder = _wanted_folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if _is_private(folder.stat()) and os.access(folder, os.W_OK):
            return folder
        reason = f"{folder} must be writable by you and by no one else"
    except (OSError, RuntimeError) as error:
        reason = str(error)
    warn(f"Compiled kernels are not kept: {reason}. WORKBENCH_CACHE can name another folder.")
    return None


def _load_if_whole(path: Path) -> ctypes.CDLL | None:
    """Loading a library that has been cut short can kill the process."""
    with suppress(OSError):
        data = path.read_bytes()
        code, checksum = data[:-_CHECKSUM_BYTES], data[-_CHECKSUM_BYTES:]
        if _is_private(path.stat()) and hashlib.sha256(code).digest() == checksum:
            path.touch()
            return ctypes.CDLL(str(path))
    return None


def _prune(folder: Path) -> None:
    """Remove the libraries that were used longest ago, and the drafts of killed processes."""
    with suppress(OSError):
        libraries = list(folder.glob("*.so"))
        if len(libraries) > _MOST_LIBRARIES:
            libraries.sort(key=lambda path: path.stat().st_mtime)
            for path in libraries[: len(libraries) - _MOST_LIBRARIES * 3 // 4]:
                path.unlink()
        for draft in folder.glob("draft-*"):
            if time.time() - draft.stat().st_mtime > _DRAFT_SECONDS:
                shutil.rmtree(draft)


def load_library(text: str, toolchain: Toolchain) -> tuple[ctypes.CDLL, bool]:
    """The library of some C, and whether it was in the cache."""
    name = hashlib.sha256(f"{toolchain.identity}\n{text}".encode()).hexdigest() + ".so"
    folder = _private_folder()
    if folder and (library := _load_if_whole(folder / name)):
        return library, True
    with (
        explaining("write to", folder or tempfile.gettempdir()),
        tempfile.TemporaryDirectory(prefix="draft-", dir=folder) as drafts,
    ):
        draft = Path(drafts, name)
        toolchain.compile(text, draft)
        code = draft.read_bytes()
        draft.write_bytes(code + hashlib.sha256(code).digest())
        draft.chmod(0o700)
        try:
            library = ctypes.CDLL(str(draft))
        except OSError as error:
            raise KernelError(
                f"cannot load the compiled kernel: {error}; set WORKBENCH_CACHE to a folder from "
                "which code may run"
            ) from None
        if folder:
            draft.replace(folder / name)
            _prune(folder)
    return library, False
