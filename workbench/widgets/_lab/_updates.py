"""Keeping the side panel current: after each cell, and from a thread while anything trains.

A busy kernel hears no request, so it speaks unasked. Its messages are those of a comm that is never
opened. Other clients ignore them, and a page that is reloaded in mid-run needs no handshake.
"""

import threading
import time
from typing import Any

from IPython.core.getipython import get_ipython

from workbench.widgets._lab._inventory import Work, inventory, note
from workbench.widgets._still import is_dashboard

_COMM_ID = "jupyterlab-workbench"
_EVERY_SECONDS = 0.5


class _Updates:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._sent: object = None
        self._is_following = False

    def send(self, _: object = None) -> None:
        """Send the inventory if it has changed, and go on doing so while something is live."""
        with self._lock:
            if self._publish() and not self._is_following:
                self._follow_soon()

    def begin(self) -> None:
        """As `send`, but not at once, so that a loop of quick fits sends no flood."""
        with self._lock:
            if not self._is_following:
                self._follow_soon()

    def _follow_soon(self) -> None:
        self._is_following = True
        threading.Thread(target=self._follow, daemon=True, name="side panel").start()

    def _follow(self) -> None:
        is_live = True
        while is_live:
            time.sleep(_EVERY_SECONDS)
            with self._lock:
                is_live = self._is_following = self._publish()

    def _publish(self) -> bool:
        """Gives whether anything is live."""
        listed = inventory()
        kernel: Any = getattr(get_ipython(), "kernel", None)
        if listed != self._sent and getattr(kernel, "iopub_socket", None):
            self._sent = listed
            content = {"comm_id": _COMM_ID, "data": listed}
            kernel.session.send(kernel.iopub_socket, "comm_msg", content)
        return any(row.get("state") in ("running", "paused") for row in listed["runs"])


_updates = _Updates()


def _update_after_cells() -> None:
    # IPython registers a callback once, however often it is given.
    get_ipython().events.register("post_run_cell", _updates.send)  # type: ignore[union-attr]


def follow(work: Work) -> None:
    """List work that is starting, and send its progress until it ends."""
    if not is_dashboard():
        note(work)
        _update_after_cells()
        _updates.begin()


def watch() -> dict[str, Any]:
    """The inventory, whose changes are sent from now on."""
    _update_after_cells()
    _updates.begin()
    return inventory()
