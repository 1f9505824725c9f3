"""``workbench report``."""

from pathlib import Path

from workbench.cli._paths import check_outputs
from workbench.frames import read
from workbench.profiling import compare, profile

_SHOWN = 5


def report(file: Path, target: str | None, against: Path | None, output: Path | None) -> None:
    """Profile a file or compare it with another, and print the findings that matter most."""
    path = output or Path(f"{file.stem}-report.html")
    for table in (file, against):
        check_outputs({"report": path}, {"table": table})
    frame = read(file)
    result = profile(frame, target=target) if against is None else compare(against, frame)
    result.to_html(path)
    print(result)
    if against is not None:
        print(f"The first table is {against} and the second is {file}.")
    for line in (*frame.notes, *result.findings[:_SHOWN]):
        print(line)
    if (rest := len(result.findings) - _SHOWN) > 0:
        print(f"and {rest:,} more in the report")
    print(f"Wrote {path}")
