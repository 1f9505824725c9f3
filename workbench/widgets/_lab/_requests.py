"""Answering the extension."""

from typing import Any

from workbench._arguments import one_of
from workbench.errors import WorkbenchError
from workbench.widgets._lab import _tabs, _updates
from workbench.widgets._view import Handlers

_HANDLERS: Handlers = {
    "watch": _updates.watch,
    "open": _tabs.open_listed,
    "file": _tabs.open_file,
    "close": _tabs.close,
}


def answer(kind: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """``{"result": ...}`` or ``{"error": ...}``."""
    try:
        return {"result": _HANDLERS[one_of("a request's kind", kind, _HANDLERS)](**arguments)}
    except WorkbenchError as error:
        return {"error": str(error)}
