"""A folder of runs. Each has its own file, so that damage or a second writer costs no other."""

import secrets
import time
from pathlib import Path

from workbench._files import PathLike, explaining, prepare_to_write, resolve
from workbench._wording import quote
from workbench.errors import LoadError
from workbench.storing import read_archive, write_archive
from workbench.training import Run
from workbench.workflow._runs.outcome import Outcome

_SUFFIX = ".run"


class Folder:
    """Files are named by when their run was added. A run's own name is text inside its file."""

    def __init__(self, path: PathLike) -> None:
        self.path = resolve(path)
        if not self.path.is_dir():
            prepare_to_write(self.path / self.new_name())

    @staticmethod
    def new_name() -> str:
        """One that sorts after the earlier ones, and that no other writer will choose."""
        seconds, rest = divmod(time.time_ns(), 10**9)
        moment = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
        return f"{moment}-{rest:09d}-{secrets.token_hex(3)}{_SUFFIX}"

    def files(self) -> list[Path]:
        """Oldest first."""
        with explaining("read", self.path):
            return sorted(path for path in self.path.iterdir() if path.suffix == _SUFFIX)


def write(file: Path, name: str, content: Run | Outcome) -> None:
    """Replace the file in one step."""
    write_archive(prepare_to_write(file), {"name": name, "content": content}, kind="run")


def read(file: Path) -> tuple[str, Run | Outcome]:
    """What `write` was given."""
    match read_archive(file, kind="run"):
        case {"name": str(name), "content": Run() | Outcome() as content}:
            return name, content
    raise LoadError(f"cannot load {quote(str(file))}: it does not hold a named run")


def delete(file: Path) -> None:
    """It may be gone already."""
    with explaining("delete", file):
        file.unlink(missing_ok=True)
