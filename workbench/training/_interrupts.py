"""Ctrl-C as a request to stop, so that it cannot leave an epoch half recorded."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def on_main_thread() -> bool:
    """Whether this is the thread that Ctrl-C reaches, and that runs a notebook's cells."""
    return threading.current_thread() is threading.main_thread()


class Interrupts:
    """The first Ctrl-C calls `stop`, and raises only where that is `welcome`. The next raises."""

    def __init__(self, stop: Callable[[], None]) -> None:
        self._stop = stop
        self._raises = False
        self._is_welcome = False

    def _handle(self, number: int, frame: object) -> None:
        raises, self._raises = self._raises or self._is_welcome, True
        self._stop()
        if raises:
            raise KeyboardInterrupt

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Take over Ctrl-C for the block, unless the program has a handler of its own."""
        is_default = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if not (is_default and on_main_thread()):
            yield
            return
        signal.signal(signal.SIGINT, self._handle)
        try:
            yield
        finally:
            if signal.getsignal(signal.SIGINT) == self._handle:
                signal.signal(signal.SIGINT, signal.default_int_handler)

    @contextmanager
    def welcome(self) -> Iterator[None]:
        """For work that may be long, and that is safe to break off."""
        self._is_welcome = True
        try:
            yield
        finally:
            self._is_welcome = False
