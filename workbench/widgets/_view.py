"""What every view shares: its stylesheet, and answering the browser's requests."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import anywidget

from workbench._arguments import one_of
from workbench.errors import WorkbenchError

_STATIC = Path(__file__).parent / "static"


def built(name: str) -> str:
    """A file of the built front end."""
    return (_STATIC / name).read_text(encoding="utf-8")


class View(anywidget.AnyWidget):
    """A request is ``{id, kind, arguments}``, and its reply ``{id, result}`` or ``{id, error}``.

    A request only ever selects one of the view's `_handlers`; nothing in it is evaluated.
    """

    _css = built("views.css")

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_msg(View._answer)

    def close(self) -> None:
        """Remove the view, and the layout that ipywidgets made for it and would keep for good."""
        if layout := self._trait_values.get("layout"):
            layout.close()
        super().close()

    def _handlers(self) -> Mapping[str, Callable[..., Any]]:
        raise NotImplementedError

    def _answer(self, message: Any, buffers: object) -> None:
        if not isinstance(message, dict) or not isinstance(message.get("id"), str):
            return
        handlers = self._handlers()
        try:
            handler = handlers[one_of("a request's kind", message.get("kind"), handlers)]
            reply = {"result": handler(**message.get("arguments", {}))}
        except Exception as error:  # Raised here, it would vanish without a trace.
            prefix = "" if isinstance(error, WorkbenchError) else f"{type(error).__name__}: "
            reply = {"error": f"{prefix}{error}"}
        self.send({"id": message["id"], **reply})

    def _repr_mimebundle_(self, **options: Any) -> Any:
        bundle = super()._repr_mimebundle_(**options)
        if bundle:
            bundle[0]["text/plain"] = repr(self)
        return bundle
