"""``workbench report``."""

from pathlib import Path

from workbench._files import resolve
from workbench._wording import quote
from workbench.errors import InvalidValueError
from workbench.frames import read
from workbench.profiling import profile


def report(file: Path, target: str | None, output: Path | None) -> None:
    """Profile a file, and say what was guessed while reading it."""
    frame = read(file)
    path = output or Path(f"{file.stem}-report.html")
    if resolve(path) == resolve(file):
        raise InvalidValueError(f"the report would overwrite the table {quote(str(file))}")
    result = profile(frame, target=target)
    result.to_html(path)
    print(result, *frame.notes, f"Wrote {path}", sep="\n")
