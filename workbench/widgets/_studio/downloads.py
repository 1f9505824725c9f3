"""The files that can be taken away from a run."""

import re
import tempfile
from pathlib import Path

from workbench.errors import StateError
from workbench.frames import Column, Frame, take
from workbench.plots import report
from workbench.storing import save
from workbench.training import Run
from workbench.widgets._transfers import Download, csv_download


def file_stem(name: str) -> str:
    """A name that is safe for a file on any system."""
    return re.sub(r"\W+", "-", name).strip("-")[:60].lower() or "run"


def model_file(name: str, run: Run) -> Download:
    """The whole path from raw columns to a prediction, for `wb.load`."""
    with tempfile.TemporaryDirectory(prefix="workbench-") as folder:
        save(run.model, path := Path(folder) / "model.wb")
        return Download(f"{file_stem(name)}.wb", "application/octet-stream", path.read_bytes())


def _predictions(run: Run, positions: Column | None) -> Frame:
    """A run from a folder no longer has the rows' other columns."""
    if run._evaluation().held_out is None:
        if run.predictions is None:
            raise StateError("this run has no predictions")
        return Frame(run.predictions.reset_index())
    rows: Frame = run.diagnose().rows()
    number = rows.columns[0]
    return (
        rows if positions is None else rows.assign(**{number: take([positions], rows[number])[0]})
    )


def predictions_file(name: str, run: Run, positions: Column | None) -> Download:
    """The held-out rows as CSV that a spreadsheet will not run, numbered as in the whole table."""
    return csv_download(f"{file_stem(name)}-predictions.csv", _predictions(run, positions))


def code_file(name: str, run: Run) -> Download:
    """The script that repeats the run."""
    return Download(f"{file_stem(name)}.py", "text/x-python", f"{run.code}\n".encode())


def report_file(name: str, run: Run) -> Download:
    """What `run.to_html` writes."""
    return Download(f"{file_stem(name)}.html", "text/html", report(run=run).encode())
