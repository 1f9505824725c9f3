"""What every view shares: answering the browser's requests, being displayed, and being closed."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import anywidget
import traitlets
from IPython.display import display

from workbench._arguments import one_of
from workbench._display import in_notebook
from workbench.errors import WorkbenchError
from workbench.plots import markup, still_page
from workbench.widgets._requests import arguments_for
from workbench.widgets._still import Still, is_dashboard
from workbench.widgets._transfers import Download, Transfers, Upload

_STATIC = Path(__file__).parent / "static"

# Jupyter drops messages that come in bursts, so a board sends no more than one in this time.
REFRESH_SECONDS = 0.2

Handlers = Mapping[str, Callable[..., Any]]


def built(name: str) -> str:
    """A file of the built front end."""
    return (_STATIC / name).read_text(encoding="utf-8")


class View(anywidget.AnyWidget):
    """A request is ``{id, kind, arguments}``, and its reply ``{id, result}`` or ``{id, error}``.

    A request only ever selects one of the view's `_handlers`, and has to match its annotations.
    Nothing in it is evaluated, and the browser has no other way to change anything.
    """

    _css = built("views.css")

    _kept: Still | None = None

    def __init__(self, **traits: Any) -> None:
        self._transfers = Transfers()
        super().__init__(**traits)
        self.on_msg(View._answer)

    def _handlers(self) -> Handlers:
        raise NotImplementedError

    def _still(self) -> str:
        """The view as markup that needs no kernel and no script. Any thread may ask."""
        return markup("output.html", "sentence", repr(self))

    def _is_live(self) -> bool:
        """Whether, when it was last drawn, its subject was still at work."""
        return False

    def _release(self) -> None:
        """Let go of data and close the views inside, as the view closes."""

    def _changed(self) -> None:
        """Have the still redrawn soon. Changing a trait does that by itself."""
        if kept := self._kept:
            kept.changed()

    @traitlets.observe(traitlets.All)
    def _on_any_trait(self, _: object) -> None:
        self._changed()

    def close(self) -> None:
        """Free the view and what it holds. Where it was displayed, its static form stays."""
        if self.comm is None:
            return
        if self._kept:
            self._kept.close(repr(self))
            self._kept = None
        # ipywidgets made the layout for this view, and would keep it for good.
        if layout := self._trait_values.get("layout"):
            layout.close()
        super().close()
        self._transfers.close()
        self._release()

    def set_state(self, sync_data: object) -> None:
        """Ignore the browser's attempts to write a trait."""

    def _answer(self, message: Any, buffers: Sequence[Any]) -> None:
        if not isinstance(message, dict) or not isinstance(message.get("id"), str):
            return
        if self.comm is None:
            return
        try:
            result, pieces = self._obey(message.get("kind"), message.get("arguments", {}), buffers)
            self.send({"id": message["id"], "result": result}, *[pieces] * bool(pieces))
        except Exception as error:  # Raised here, it would vanish without a trace.
            prefix = "" if isinstance(error, WorkbenchError) else f"{type(error).__name__}: "
            self.send({"id": message["id"], "error": f"{prefix}{error}"})

    def _obey(self, kind: Any, given: Any, buffers: Sequence[Any]) -> tuple[Any, list[memoryview]]:
        transfers = self._transfers
        handlers: Handlers = {
            **self._handlers(),
            "transfer.expect": transfers.expect,
            "transfer.push": partial(transfers.push, buffers=buffers),
            "transfer.pull": transfers.pull,
            "transfer.drop": transfers.drop,
            "still": lambda: self._kept and self._kept.output(),
        }
        handler = handlers[one_of("a request's kind", kind, handlers)]
        with ExitStack() as uploads:
            claims = {Upload: lambda token: uploads.enter_context(closing(transfers.claim(token)))}
            result = handler(**arguments_for(kind, handler, given, claims))
        if kind == "transfer.pull":
            return result[0], result[1]
        return transfers.offer(result) if isinstance(result, Download) else result, []

    def _widget_bundle(self) -> tuple[dict[str, Any], dict[str, Any]]:
        bundle = super()._repr_mimebundle_() if self.comm else None
        data, metadata = bundle or ({}, {})
        return data | {"text/plain": repr(self)}, metadata

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = self._widget_bundle()
        return data | ({"text/html": still_page(self._still())} if self.comm else {}), metadata

    def _ipython_display_(self) -> None:
        data, metadata = self._widget_bundle()
        if self.comm is None or is_dashboard() or not in_notebook():
            display(data, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]
            return
        if self._kept is None:
            self._kept = Still(self._still, lambda at: self.send({"still": at}), self._is_live)
        self._kept.show(data, metadata)


class LiveView(View):
    """A view of work in progress."""

    # Each update is the whole state, so that losing one loses nothing.
    _scene: "traitlets.Dict[str, Any]" = traitlets.Dict().tag(sync=True)

    # A board keeps its subject alive, so an entry never outlives the id that it is filed under.
    _newest: ClassVar[WeakValueDictionary[int, "LiveView"]] = WeakValueDictionary()

    def __init__(self, subject: object = None) -> None:
        self._refreshing = threading.RLock()
        super().__init__(_scene=self._draw())
        if subject is not None:
            self._newest[id(subject)] = self

    @classmethod
    def _model_showing(cls, subject: object) -> str | None:
        """The browser's name for the newest board of `subject`, if that is open."""
        comm = getattr(cls._newest.get(id(subject)), "comm", None)
        return None if comm is None else str(comm.comm_id)

    def _draw(self) -> dict[str, Any]:
        raise NotImplementedError

    def _is_live(self) -> bool:
        return self._scene.get("state") in ("running", "paused")

    def close(self) -> None:
        """Free the view and what it holds. Where it was displayed, its static form stays."""
        # A view that refused its arguments is closed too, as it is collected, and has no lock.
        if self.comm is None:
            return
        with self._refreshing:
            super().close()

    def _resend(self) -> None:
        """A view asks for this as it appears, since earlier updates may not have reached it."""
        with self._refreshing:
            self.send_state("_scene")

    def _refresh(self) -> None:
        with self._refreshing:
            if self.comm is None:
                return
            try:
                self._scene = self._draw()
            except Exception as error:  # Raised here, it would vanish without a trace.
                self._scene = self._scene | {"error": f"The board failed: {error!r}"}
