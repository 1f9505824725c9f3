"""A view that a template draws again, whole, after each thing that is done to it."""

import functools
import threading
from collections.abc import Callable
from typing import Any

from workbench.widgets._studio.jobs import Jobs
from workbench.widgets._view import Handlers, LiveView


class Page(LiveView):
    """All its state is in the kernel, so a reloaded page or a second copy shows the same."""

    # One for all pages, since a studio and its diagnostics each call the other.
    _lock = threading.RLock()

    def __init__(self) -> None:
        self._jobs = Jobs(self._lock, self._refresh)
        super().__init__()

    def _actions(self) -> Handlers:
        """The requests that change what is shown."""
        raise NotImplementedError

    def _refresh(self) -> None:
        with self._lock:
            super()._refresh()

    def close(self) -> None:
        """Free the view and what it holds. Where it was displayed, its static form stays."""
        with self._lock:
            super().close()

    def _handlers(self) -> Handlers:
        actions = {"cancel": self._cancel, **self._actions()}
        return {"refresh": self._resend} | {kind: self._shown(act) for kind, act in actions.items()}

    def _shown(self, action: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(action)
        def act(**arguments: Any) -> Any:
            with self._lock:
                try:
                    self._before_action()
                    return action(**arguments)
                finally:
                    self._refresh()

        return act

    def _before_action(self) -> None:
        """Put away whatever the next thing that is done outdates."""

    def _cancel(self, job: str) -> None:
        self._jobs.cancel(job)

    def _release(self) -> None:
        self._jobs.close()
