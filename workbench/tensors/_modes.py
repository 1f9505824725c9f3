"""Whether operations are being recorded for gradients, or traced. Each thread has its own modes."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

recording = ContextVar("recording", default=True)
tracing = ContextVar("tracing", default=False)


@contextmanager
def setting(mode: ContextVar[bool], value: bool) -> Iterator[None]:
    """Give `mode` a value for the length of a block."""
    token = mode.set(value)
    try:
        yield
    finally:
        mode.reset(token)


def no_grad() -> AbstractContextManager[None]:
    """A block in which operations are not recorded, so their results have no gradient.

    Examples
    --------
    >>> x = wb.tensor([1.0, 2.0], requires_grad=True)
    >>> with wb.no_grad():
    ...     (x * x).requires_grad
    False
    """
    return setting(recording, False)
