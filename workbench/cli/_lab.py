"""``workbench lab``."""

import os
import secrets
import sys
from pathlib import Path

from workbench.cli._paths import existing


def lab_arguments(file: Path | None, port: int | None, no_browser: bool) -> list[str]:
    """For JupyterLab, which is rooted in the present folder unless `file` lies outside it."""
    path, root = existing(file or Path()), Path.cwd()
    if path.is_dir() or not path.is_relative_to(root):
        root = path if path.is_dir() else path.parent
    arguments = [f"--ServerApp.root_dir={root}"]
    if path.suffix == ".ipynb":
        arguments.append(str(path))
    elif not path.is_dir():
        # The extension opens the table, once for each id, so that a reload does not do it again.
        wish = {"workbenchTable": str(path.relative_to(root)), "workbenchId": secrets.token_hex(8)}
        arguments.append(f"--ServerApp.tornado_settings={ {'page_config_data': wish}!r}")
    if port is not None:
        arguments += [f"--port={port}", "--ServerApp.port_retries=0"]
    return arguments + ["--no-browser"] * no_browser + ["--allow-root"] * (os.geteuid() == 0)


def lab(file: Path | None, port: int | None, no_browser: bool) -> None:
    """Become JupyterLab, whose kernels then run this Python even if its environment is inactive."""
    arguments = lab_arguments(file, port, no_browser)
    os.execv(sys.executable, [sys.executable, "-P", "-m", "jupyterlab", *arguments])
