"""Finding the files of a table, and the values that their folders' names give them."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from workbench._arguments import one_or_many
from workbench._files import explaining
from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError, MissingFileError

_WILDCARD = re.compile(r"[*?\[]")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


class Found(NamedTuple):
    """A file, and what each folder called ``name=value`` on the way to it says."""

    path: Path
    keys: dict[str, Any]


def _naturally(path: Path) -> list[Any]:
    """So that part-9 comes before part-10."""
    parts = re.split(r"([0-9]+)", str(path))
    return [(int(part), part) if place % 2 else part for place, part in enumerate(parts)]


def _is_data(name: str) -> bool:
    return not name.startswith((".", "_"))


def _below(folder: Path) -> Iterator[Path]:
    with explaining("read", folder):
        entries = [entry for entry in folder.iterdir() if _is_data(entry.name)]
    for entry in entries:
        yield from _below(entry) if entry.is_dir() else [entry]


def _matches(given: Any) -> Iterator[Found]:
    if not isinstance(given, str | os.PathLike):
        raise InvalidTypeError(
            f"expected a path, a pattern or a list of them, not {type(given).__name__}"
        )
    text = os.path.expanduser(os.fsdecode(given))  # noqa: PTH111
    root = Path(text).absolute()
    if os.path.lexists(text):
        paths = list(_below(root)) if root.is_dir() else [root]
    elif wildcard := "\0" not in text and _WILDCARD.search(text):
        root = Path(text[: wildcard.start()] + "_").absolute().parent
        hits = [Path(hit).absolute() for hit in glob.glob(text, recursive=True)]  # noqa: PTH207
        hits = [hit for hit in hits if all(map(_is_data, hit.relative_to(root).parts))]
        paths = [path for hit in hits for path in (_below(hit) if hit.is_dir() else [hit])]
    else:
        paths = []
    if not paths:
        raise MissingFileError(f"there are no files at {quote(os.fsdecode(given))}")
    for path in sorted(set(paths), key=_naturally):
        pairs = (folder.partition("=") for folder in path.relative_to(root).parts[:-1])
        yield Found(path, {unquote(name): unquote(value) for name, sign, value in pairs if sign})


def find_files(given: Any) -> Sequence[Found]:
    """In order, and each once. A key is an integer if it is one in every folder."""
    files = list({f.path: f for each in one_or_many(given) for f in _matches(each)}.values())
    if not files:
        raise InvalidValueError("there are no paths to scan")
    for name in {name for file in files for name in file.keys}:
        holders = [file.keys for file in files if name in file.keys]
        is_whole = all(keys[name] == _NO_KEY or _WHOLE.fullmatch(keys[name]) for keys in holders)
        for keys in holders:
            keys[name] = None if keys[name] == _NO_KEY else (int if is_whole else str)(keys[name])
    return files
