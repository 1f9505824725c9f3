"""A view's still: its static form, which is what a saved notebook keeps of it.

JupyterLab saves no widget state by default, and shows "model not found" for a widget output even if
that output has HTML too. So the still is an output of its own, right after the widget's. Its
stylesheet hides it while the view is live, and hides the widget's output once that is dead.
"""

import html
import os
import threading
import time
import uuid
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data

from workbench.plots import still_page

# A still is redrawn once its view has been at rest this long, or has kept changing for that long.
_REST_SECONDS = 0.4
_LONGEST_WAIT_SECONDS = 3.0

# Drawing holds the interpreter, which training needs too, so it gets at most this share of it.
MOST_BUSY = 0.005


def is_dashboard() -> bool:
    """Whether this is Voila's kernel, whose page is never saved."""
    return os.environ.get("SERVER_SOFTWARE", "").startswith("voila")


def _publish(data: dict[str, Any], display_id: str, **options: Any) -> None:
    publish_display_data(data, transient={"display_id": display_id}, **options)  # type: ignore[no-untyped-call]


class Still:
    """Keeps every place where a view was displayed up to date, until it is closed.

    `draw` gives the markup, and `announce` is told of each new edition. `is_moving` says whether
    the subject may have changed without the view having heard yet.
    """

    def __init__(
        self,
        draw: Callable[[], str],
        announce: Callable[[dict[str, Any]], None],
        is_moving: Callable[[], bool],
    ) -> None:
        self._draw, self._announce, self._is_moving = draw, announce, is_moving
        self._id = uuid.uuid4().hex
        self._markup, self._edition = draw(), 0
        self._drawing = threading.RLock()
        self._timing = threading.Lock()
        self._stale_since: float | None = None
        self._changed_at = self._cost = 0.0
        self._is_closed = False
        self._events = get_ipython().events  # type: ignore[union-attr]
        self._events.register("post_run_cell", self._after_cell)

    def output(self) -> dict[str, Any]:
        """As a notebook holds it."""
        with self._drawing:
            stamp = {"still": self._id, "edition": self._edition}
            data = {"text/html": still_page(self._markup)}
            return {"data": data, "metadata": {"workbench": stamp}}

    def show(self, widget: dict[str, Any], metadata: dict[str, Any]) -> None:
        """Display the widget, and the still after it."""
        with self._drawing:
            self.refresh()
            _publish(widget, f"{self._id}-live", metadata=metadata)
            _publish(display_id=self._id, **self.output())

    def changed(self) -> None:
        """Redraw soon. Any thread may call it, as often as it likes."""
        with self._timing:
            self._changed_at = time.monotonic()
            if self._stale_since is None and not self._is_closed:
                self._stale_since = self._changed_at
                threading.Thread(target=self._wait_and_refresh, daemon=True, name="still").start()

    def _wait_and_refresh(self) -> None:
        began = self._stale_since
        while began is not None and self._stale_since == began:
            longest = max(_LONGEST_WAIT_SECONDS, self._cost / MOST_BUSY)
            left = min(self._changed_at + _REST_SECONDS, began + longest) - time.monotonic()
            if left <= 0:
                self.refresh()
                return
            time.sleep(left)

    def _after_cell(self, _: object) -> None:
        """Whatever runs a notebook without a browser stops listening when its last cell ends."""
        if self._is_moving():
            self.changed()
        self.refresh()

    def refresh(self) -> None:
        """Redraw now, if the view has changed."""
        with self._drawing:
            with self._timing:
                was_stale, self._stale_since = self._stale_since is not None, None
            if not was_stale:
                return
            began = time.thread_time()
            try:
                markup = self._draw()
            except Exception as error:  # Raised here, it would vanish without a trace.
                message = html.escape(f"This view could not be saved: {error!r}")
                markup = f'<p class="wb-error">{message}</p>'
            if markup != self._markup:
                self._markup, self._edition = markup, self._edition + 1
                output = self.output()
                _publish(display_id=self._id, update=True, **output)
                self._announce(output["metadata"]["workbench"])
            self._cost = time.thread_time() - began

    def close(self, caption: str) -> None:
        """Leave the last edition, under a caption in the widget's place."""
        self.changed()
        self._is_closed = True
        self.refresh()
        self._events.unregister("post_run_cell", self._after_cell)
        _publish({"text/plain": caption}, f"{self._id}-live", update=True)

    def withdraw(self) -> None:
        """Leave nothing, once it is closed."""
        for display_id in (f"{self._id}-live", self._id):
            _publish({"text/plain": ""}, display_id, update=True)
