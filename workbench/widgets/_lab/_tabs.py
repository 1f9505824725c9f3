"""The views that JupyterLab shows in tabs of their own."""

import os
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from IPython.core.getipython import get_ipython

from workbench import _display
from workbench.errors import WorkbenchWarning
from workbench.frames import read
from workbench.frames.formats import sheet_names
from workbench.widgets._explorer import Explorer
from workbench.widgets._lab._inventory import find
from workbench.widgets._view import View
from workbench.workflow import Study


class _Tab(NamedTuple):
    view: View
    reply: dict[str, Any]
    is_own: bool
    """Otherwise a cell shows the view too, and it outlives the tab."""


# A page that is reloaded closes nothing. By key, what it leaves is replaced rather than piled up.
_tabs: dict[str, _Tab] = {}


def _keep(key: str, view: View, *, is_own: bool = True, **facts: Any) -> dict[str, Any]:
    earlier = _tabs.get(key)
    if earlier is None or earlier.view is not view:
        close(key)
        _tabs[key] = _Tab(view, {"model": view.model_id, **facts}, is_own)
    return _tabs[key].reply


def close(key: str) -> None:
    """Free a tab's view."""
    if (tab := _tabs.pop(key, None)) and tab.is_own:
        tab.view.close()


def open_listed(key: str) -> dict[str, Any]:
    """A view of one of the side panel's rows."""
    subject = find(key)
    if key.startswith("table "):
        return _keep(key, Explorer(subject))
    form = "study board" if isinstance(subject, Study) else subject._view_form
    if _display.has_view(subject):
        return _keep(key, _display.view_of(form, subject), is_own=False)
    return _keep(key, _display.render(form, subject))


def _path_of(name: str) -> str:
    """The kernel starts in the file's folder, but a startup script may have left that."""
    shell: Any = get_ipython()
    path = os.path.relpath(Path(shell.starting_dir, name))
    return f"./{path}" if path.startswith("~") else path


def open_file(name: str, *, sheet: str | None, again: bool) -> dict[str, Any]:
    """The explorer of the kernel's file. Unless `again`, a reloaded page gets the one it had."""
    if not again and (tab := _tabs.get("file")):
        return tab.reply
    path = _path_of(name)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", WorkbenchWarning)
        explorer = Explorer(read(path, sheet=sheet))
    doubts = [str(each.message) for each in caught if each.category is WorkbenchWarning]
    return _keep("file", explorer, warnings=doubts, sheets=sheet_names(path), sheet=sheet)
