"""Training on a thread of its own."""

import atexit
import contextvars
import threading
import weakref
from collections.abc import Callable

from workbench.training._steering import Ending, Steering

_steerings: "weakref.WeakSet[Steering]" = weakref.WeakSet()


def in_background(train: Callable[[], None], steering: Steering) -> None:
    """Call `train` on a new thread, which keeps the caller's context and so its notebook cell."""
    _steerings.add(steering)
    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=[train], daemon=True, name="run").start()


@atexit.register
def _stop_all() -> None:
    """Leaving runs inside C while the interpreter frees their buffers would not end well."""
    steerings = list(_steerings)
    for steering in steerings:
        steering.end(Ending("stopped", is_intervention=True))
    for steering in steerings:
        steering.ended.wait(timeout=10)
