"""The one way up through the layers: a result finds its renderer here, when it is first shown."""

import pkgutil
from typing import Any

_RENDERERS = {
    "report": "workbench.plots:report",
    "board": "workbench.widgets:TrainingBoard",
    "explorer": "workbench.widgets:Explorer",
}


def render(form: str, *arguments: Any, **options: Any) -> Any:
    """Import the renderer of `form` and call it."""
    return pkgutil.resolve_name(_RENDERERS[form])(*arguments, **options)
