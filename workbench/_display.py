"""The one way up through the layers: a result finds its renderer here, when it is first shown."""

import pkgutil
import weakref
from typing import Any

_RENDERERS = {
    "report": "workbench.plots:report",
    "board": "workbench.widgets:TrainingBoard",
    "figure": "workbench.plots:plot",
}


def render(form: str, *arguments: Any, **options: Any) -> Any:
    """Import the renderer of `form` and call it."""
    return pkgutil.resolve_name(_RENDERERS[form])(*arguments, **options)


# A view keeps its subject alive, so an entry never outlives the id that it is filed under.
_views: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()


def notebook_form(form: str, subject: object, **options: Any) -> Any:
    """The MIME bundle of the one view of `subject`, however often it is shown."""
    view = _views.get(id(subject))
    if view is None or view.comm is None:
        view = _views[id(subject)] = render(form, subject)
    return view._repr_mimebundle_(**options)
