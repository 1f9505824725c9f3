"""The folder that is being served, which is all of the server's disk that a visitor can reach."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from workbench._wording import counted, file_size, quote
from workbench.errors import MissingFileError

TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".xlsx", ".xls", ".parquet", ".arrow", ".feather", ".json"),
    *(".jsonl", ".ndjson", ".gz", ".bz2", ".xz", ".zst", ".lz4", ".zip"),
)
MODEL_SUFFIXES = (".wb",)

_MOST_LISTED = 100


class Folder:
    """Names are relative to `root`. Hidden ones, and links that lead out of it, do not exist."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._place = PurePosixPath()
        self._sought = ""

    def _find(self, name: str) -> Path | None:
        with suppress(OSError, ValueError, RuntimeError):
            given, real = PurePosixPath(name), (self._root / name).resolve(strict=True)
            parts = (*given.parts, *real.relative_to(self._root).parts)
            if not given.is_absolute() and not any(part.startswith(".") for part in parts):
                return real
        return None

    def _offers(self, path: Path | None, suffixes: Collection[str]) -> bool:
        return path is not None and path.suffix.lower() in suffixes and path.is_file()

    def file(self, name: str, suffixes: Collection[str]) -> Path:
        """Where a listed file is. The refusal does not tell whether any other exists."""
        path = self._find(name)
        if path is None or not self._offers(path, suffixes):
            raise MissingFileError(f"the shared folder has no file {quote(name)}")
        return path

    def enter(self, name: str) -> None:
        """List that folder from now on."""
        path = self._find(name)
        if path is None or not path.is_dir():
            raise MissingFileError(f"the shared folder has no folder {quote(name)}")
        self._place, self._sought = PurePosixPath(name), ""

    def search(self, value: str) -> None:
        """List only the names that hold this."""
        self._sought = value

    def scene(self, suffixes: Collection[str]) -> dict[str, Any]:
        """The way to the present folder, then its files with those suffixes, and its folders."""
        names: list[str] = []
        with suppress(OSError):
            names = sorted(os.listdir(self._root / self._place), key=str.casefold)  # noqa: PTH208
        files, folders = [], []
        for name in names:
            # A name that is not valid text cannot be sent to the browser.
            if self._sought.casefold() in name.casefold() and name.encode(errors="ignore") == (
                os.fsencode(name)
            ):
                with suppress(OSError):
                    item = {"label": name, "name": str(self._place / name)}
                    path = self._find(item["name"])
                    if path and path.is_dir():
                        folders.append(item | {"size": ""})
                    elif path and self._offers(path, suffixes):
                        files.append(item | {"size": file_size(path.stat().st_size)})
        entries, trail = files + folders, [*reversed(self._place.parents), self._place]
        beyond = len(entries) - _MOST_LISTED
        return {
            "trail": [{"label": step.name or self._root.name, "name": str(step)} for step in trail],
            "entries": entries[:_MOST_LISTED],
            "sought": self._sought,
            "beyond": f"Search to reach {counted(beyond, 'other')}." if beyond > 0 else "",
        }
