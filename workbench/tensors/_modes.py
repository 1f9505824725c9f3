"""Whether operations are recorded for gradients, put off, or traced. Each thread has its own."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NoReturn, TypeVar
from weakref import WeakValueDictionary

from workbench import ir
from workbench.errors import GradientError
from workbench.ir import Node
from workbench.tensors._lowering import lower, run_now
from workbench.tensors._storage import Storage

if TYPE_CHECKING:
    from workbench.tensors._tracked import Tracked

T = TypeVar("T")


class UntraceableError(GradientError):
    """A function did something that a plan could not repeat. The message completes "it ..."."""


@dataclass
class Trace:
    """What is noted while a function runs on stand-ins."""

    writes: dict[Node, Node] = field(default_factory=dict)
    """For each tensor from outside that was changed in place, its latest value."""
    refusal: str | None = None

    def refuse(self, reason: str) -> NoReturn:
        """End the trace. The reason is kept, in case the function catches the error."""
        self.refusal = self.refusal or reason
        raise UntraceableError(reason)


# Merging duplicates would make separate results share their memory.
_EAGER_PASSES = [step for step in ir.PASSES if step is not ir.merge_duplicates]


class Backlog:
    """The tensors whose values have been put off, for as long as anything refers to them."""

    def __init__(self) -> None:
        self.tensors: WeakValueDictionary[int, Tracked] = WeakValueDictionary()

    def clear(self) -> None:
        """Compute them all, fusing away the values that nothing refers to any more."""
        tensors = list(self.tensors.values())
        self.tensors.clear()
        outputs = ir.optimize([tensor._node for tensor in tensors], _EAGER_PASSES)
        values: dict[Node, Storage] = {}
        for node in ir.walk(outputs, skip=ir.is_computed):
            values[node] = lower(node, [s.value or values[s] for s in node.inputs], run_now)
        for tensor, node in zip(tensors, outputs, strict=True):
            tensor._settle(node.value or values[node])


recording = ContextVar("recording", default=True)
tracing: ContextVar[Trace | None] = ContextVar("tracing", default=None)
backlog: ContextVar[Backlog | None] = ContextVar("backlog", default=None)


@contextmanager
def setting(mode: ContextVar[T], value: T) -> Iterator[None]:
    """Give `mode` a value for the length of a block."""
    token = mode.set(value)
    try:
        yield
    finally:
        mode.reset(token)


def catch_up() -> None:
    """Compute whatever `fuse` has put off."""
    if (waiting := backlog.get()) and waiting.tensors:
        waiting.clear()


def recorded() -> AbstractContextManager[None]:
    """A block in which operations are recorded, even inside `no_grad`."""
    return setting(recording, True)


@contextmanager
def no_grad() -> Iterator[None]:
    """A block in which operations are not recorded, so their results have no gradient.

    It is also a decorator, as ``@wb.no_grad()``.

    Examples
    --------
    >>> x = wb.tensor([1.0, 2.0], requires_grad=True)
    >>> with wb.no_grad():
    ...     (x * x).requires_grad
    False
    """
    with setting(recording, False):
        yield


@contextmanager
def fuse() -> Iterator[None]:
    """A block whose operations are computed together at its end, in as few passes as can be.

    Chains of elementwise operations become one loop, and a product takes in its bias and
    activation. Only the tensors that still have a name by then are stored, so it does most as a
    decorator, ``@wb.fuse()``. The results and their gradients have the same bits as without it.

    Reading a value, or changing a tensor in place, first computes what is waiting. An array that a
    tensor shares must not be edited through NumPy inside the block.

    Examples
    --------
    >>> x = wb.tensor([0.0, 1.0, 2.0])
    >>> with wb.fuse():
    ...     y = (x * 2 - 1).relu() ** 2
    >>> y
    tensor([0., 1., 9.], dtype=float64)
    """
    if backlog.get():
        yield
        return
    with setting(backlog, Backlog()):
        try:
            yield
        finally:
            catch_up()
