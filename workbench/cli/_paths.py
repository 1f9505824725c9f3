"""Checking the paths that a command is given, before it does any work."""

import os
from collections.abc import Mapping
from pathlib import Path

from workbench._files import explaining, resolve
from workbench._wording import quote
from workbench.errors import FileAccessError, InvalidValueError, MissingFileError


def existing(path: Path) -> Path:
    """The path in full. A link keeps its own name."""
    full = Path(os.path.abspath(path.expanduser()))  # noqa: PTH100
    with explaining("open", str(path)):
        full.stat()
    return full


def check_outputs(outputs: Mapping[str, Path | None], inputs: Mapping[str, Path | None]) -> None:
    """Each output needs a folder, and must not be one of the other files. The keys are nouns."""
    taken = {resolve(path): (noun, path) for noun, path in inputs.items() if path}
    for noun, path in outputs.items():
        if path is None:
            continue
        if (real := resolve(path)) in taken:
            other, name = taken[real]
            raise InvalidValueError(f"the {noun} would overwrite the {other} {quote(str(name))}")
        if real.is_dir():
            raise FileAccessError(f"cannot write {quote(str(path))}: it is a folder")
        if not real.parent.is_dir():
            raise MissingFileError(f"cannot write {quote(str(path))}: its folder does not exist")
        taken[real] = noun, path
