"""``workbench dashboard``."""

from pathlib import Path

from workbench._wording import quote
from workbench.cli._paths import existing
from workbench.errors import InvalidValueError
from workbench.serving._server import serve
from workbench.serving._settings import Settings


def dashboard(
    file: Path | None,
    folder: Path | None,
    ip: str,
    port: int | None,
    no_browser: bool,
    token: bool,
    base_url: str,
    allow_host: list[str],
    max_upload: int,
    max_visitors: int,
) -> None:
    """Serve both dashboards."""
    file = file and existing(file)
    if file and file.is_dir():
        if folder:
            raise InvalidValueError("give the folder as FILE or as --folder, not as both")
        file, folder = None, file
    shared = existing(folder or Path())
    if not shared.is_dir():
        raise InvalidValueError(f"--folder must be a folder, and {quote(str(folder))} is a file")
    settings = Settings(
        shared, file, ip, port, base_url, token, allow_host, max_upload, max_visitors
    )
    serve(settings, open_browser=not no_browser)
