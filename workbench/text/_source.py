"""Where a model's files come from: a folder, or the Hugging Face Hub through its cache."""

import json
import os
import re
from pathlib import Path, PurePosixPath

from workbench._files import PathLike, explaining, resolve
from workbench._wording import quote
from workbench.errors import FileAccessError, InvalidTypeError, LoadError, MissingFileError
from workbench.text import _hub
from workbench.text._settings import Settings

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


class Source:
    """The files of one model."""

    def __init__(self, name_or_folder: PathLike) -> None:
        self.folder = resolve(name_or_folder)
        self.name = os.fspath(name_or_folder)
        with explaining("load", self.name):
            self.is_local, is_file = self.folder.is_dir(), self.folder.is_file()
        if is_file:
            raise FileAccessError(
                f"cannot load {quote(self.name)}: it is a file; give the folder that holds it"
            )
        if self.is_local:
            return
        if not isinstance(name_or_folder, str) or not _HUB_NAME.fullmatch(name_or_folder):
            raise MissingFileError(
                f"cannot load {quote(self.name)}: there is no such folder, "
                'and a name on the Hugging Face Hub is text such as "owner/model"'
            )
        self.folder = _hub.fetch_descriptions(self.name)

    def refusal(self, reason: str) -> LoadError:
        """The error for a model that is damaged, or that could not be run rightly."""
        return LoadError(f"cannot load {quote(self.name)}: {reason}")

    def find(self, file: str) -> Path | None:
        """Where a file is, or None if the model has none. The name may come from another file."""
        inside = PurePosixPath(file)
        if inside.is_absolute() or ".." in inside.parts or not file.isprintable() or "\\" in file:
            raise self.refusal(f"it names {quote(file)}, which is not a file inside its folder")
        with explaining("load", self.folder / inside):
            return self.folder / inside if (self.folder / inside).is_file() else None

    def fetch(self, files: list[str]) -> None:
        """Download those of the weights' files that the cache lacks, if the model is on the Hub."""
        missing = [file for file in files if not self.find(file)]
        if missing and not self.is_local:
            _hub.fetch_weights(self.name, self.folder, missing)

    def require(self, file: str) -> Path:
        """Where a file is that the model cannot do without."""
        if path := self.find(file):
            return path
        raise MissingFileError(f"cannot load {quote(self.name)}: it has no {quote(file)}")

    def text(self, file: str) -> str:
        """A file's contents."""
        path = self.require(file)
        with explaining("load", path):
            try:
                return path.read_text(encoding="utf-8-sig")
            except UnicodeDecodeError:
                raise self.refusal(f"{file} is not UTF-8 text") from None

    def json(self, file: str) -> object:
        """A JSON file's value."""
        text = self.text(file)
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            raise self.refusal(f"{file} is not JSON ({error})") from None

    def settings(self, file: str, *, is_optional: bool = False) -> Settings:
        """A JSON file's fields. An optional file that is missing has none."""
        is_absent = is_optional and not self.find(file)
        return Settings({} if is_absent else self.json(file), file, self.refusal)


def require_source(made: object, source: object) -> None:
    """People call the class itself with a model's name, as other libraries let them."""
    if not isinstance(source, Source):
        raise InvalidTypeError(f"make one with wb.text.{type(made).__name__}.load(name_or_folder)")
