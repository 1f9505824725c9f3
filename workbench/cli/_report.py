"""``workbench report``."""

from pathlib import Path

from workbench._files import resolve
from workbench._wording import quote
from workbench.errors import InvalidValueError
from workbench.frames import read
from workbench.profiling import compare, profile


def report(file: Path, target: str | None, against: Path | None, output: Path | None) -> None:
    """Profile a file or compare it with another, and print the findings that matter most."""
    path = output or Path(f"{file.stem}-report.html")
    for table in filter(None, (file, against)):
        if resolve(path) == resolve(table):
            raise InvalidValueError(f"the report would overwrite the table {quote(str(table))}")
    frame = read(file)
    result = profile(frame, target=target) if against is None else compare(against, frame)
    result.to_html(path)
    print(result, *frame.notes, *result.findings[:5], f"Wrote {path}", sep="\n")
