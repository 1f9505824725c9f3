"""The one way up through the layers: a result finds its renderer here, when it is first shown."""

import os
import pkgutil
import sys
import weakref
from typing import Any

_RENDERERS = {
    "report": "workbench.plots:report",
    "board": "workbench.widgets:TrainingBoard",
    "board showing": "workbench.widgets._board:showing_board",
    "runs board": "workbench.widgets:RunsBoard",
    "side panel": "workbench.widgets._lab:follow",
    "diagnosis": "workbench.diagnostics:diagnose",
    "diagnostics board": "workbench.widgets:DiagnosticsBoard",
    "studio": "workbench.widgets:Studio",
    "diagnostic": "workbench.plots.diagnostics:diagnostic_figure",
    "picture": "workbench.plots.diagnostics:picture",
    "figure": "workbench.plots:plot",
    "rate search": "workbench.plots._rates:search_figure",
    "study board": "workbench.widgets._study:StudyBoard",
    "study display": "workbench.widgets._study:display_study",
    "study showing": "workbench.widgets._study:showing_study",
    "study report": "workbench.plots:study_report",
    "study figure": "workbench.plots:study_figure",
    "study text": "workbench.plots:study_text",
    "kernel": "workbench.plots._kernel:kernel_view",
    "animation": "workbench.plots._animation:animation_view",
    "animation gif": "workbench.plots._animation:animation_gif",
    "inspection": "workbench.plots._inspection:inspection_view",
    "schedule": "workbench.plots._rates:schedule_figure",
}


def render(form: str, *arguments: Any, **options: Any) -> Any:
    """Import the renderer of `form` and call it."""
    return pkgutil.resolve_name(_RENDERERS[form])(*arguments, **options)


class Pictured:
    """A result, such as one of `wb.diagnose`, that shows in a notebook as its figure."""

    def plot(self) -> Any:
        """It as a matplotlib figure."""
        return render("diagnostic", self)

    def _repr_html_(self) -> str:
        return str(render("picture", self))


# A view keeps its subject alive, so an entry never outlives the id that it is filed under.
_views: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()


def has_view(subject: object) -> bool:
    """Whether `subject` has been shown, and its view is still open."""
    view = _views.get(id(subject))
    return view is not None and view.comm is not None


def view_of(form: str, subject: object) -> Any:
    """The one view of `subject`, however often it is shown."""
    if not has_view(subject):
        # ipywidgets holds on to it until it is closed.
        _views[id(subject)] = render(form, subject)
    return _views[id(subject)]


class Viewed:
    """A result, such as a run, that shows in a notebook as a live view."""

    _view_form = "board"

    def _ipython_display_(self) -> None:
        view_of(self._view_form, self)._ipython_display_()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return view_of(self._view_form, self)._repr_mimebundle_(**options)


def in_notebook() -> bool:
    """Whether this is a Jupyter kernel."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def announce(subject: object) -> None:
    """Tell JupyterLab's side panel of work that is starting, which may keep the kernel busy."""
    # The server sets this for a notebook or a console, and nothing that runs one unattended does.
    if "JPY_SESSION_NAME" in os.environ and in_notebook():
        render("side panel", subject)


def show(subject: object) -> None:
    """Display `subject` if this is a notebook, and otherwise do nothing."""
    if in_notebook():
        pkgutil.resolve_name("IPython.display:display")(subject)
