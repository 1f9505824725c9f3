"""What the loggers that write a line for each epoch share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from workbench._files import PathLike, explaining, prepare_to_write, resolve, write_text
from workbench.callbacks._callback import Callback
from workbench.callbacks._controls import RunControls


@dataclass(eq=False)
class FileLogger(Callback, ABC):
    """Keeps a file equal to the run's history."""

    path: PathLike

    def __post_init__(self) -> None:
        resolve(self.path)

    def _header(self, run: RunControls) -> str:
        return ""

    @abstractmethod
    def _line(self, row: dict[str, float]) -> str: ...

    def check(self, run: RunControls) -> None:
        """The file must be writable."""
        run._memory(self)["path"] = prepare_to_write(self.path)

    def on_train_begin(self, run: RunControls) -> None:
        """Start from the history so far, so that a resumed run neither repeats nor skips epochs."""
        text = self._header(run) + "".join(map(self._line, run._rows()))
        write_text(run._memory(self)["path"], text)

    def on_epoch_end(self, run: RunControls) -> None:
        """Append a line, which readers of the file see at once."""
        path = run._memory(self)["path"]
        with explaining("write", self.path), path.open("a", encoding="utf-8") as file:
            file.write(self._line(run.latest))
