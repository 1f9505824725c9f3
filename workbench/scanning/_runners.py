"""Where tasks run. Their results merge in the same tree everywhere, so they round alike."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial, reduce
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

from workbench import _native as native
from workbench._native import runtime

T = TypeVar("T")
Merge = Callable[[T, T], T]


class Folding(Generic[T]):
    """Neighbours merge as the digits of a binary counter carry, so few results are ever held."""

    def __init__(self, merge: Merge[T]) -> None:
        self._merge = merge
        self._stack: list[T] = []
        self._count = 0

    def add(self, item: T) -> None:
        """The next in order."""
        count = self._count = self._count + 1
        while count % 2 == 0:
            item, count = self._merge(self._stack.pop(), item), count // 2
        self._stack.append(item)

    def result(self) -> T:
        """Of the items so far, of which there has to be one."""
        return reduce(lambda later, earlier: self._merge(earlier, later), reversed(self._stack))


def fold(merge: Merge[T], items: Iterable[T]) -> T:
    """The result of at least one item."""
    folding = Folding(merge)
    for item in items:
        folding.add(item)
    return folding.result()


class Runner(Protocol):
    """Calls `task(item, number)` for each item."""

    def each(self, task: Callable[[Any, int], T], items: Sequence[Any]) -> Generator[T, None, None]:
        """The results in order, working only a little ahead."""

    def merged(self, task: Callable[[Any, int], T], merge: Merge[T], items: Sequence[Any]) -> T:
        """The results of at least one item, folded."""

    def bound(self, function: Callable[[Any], Any], item: Any) -> Any:
        """An item that stands for `function(item)`, which has to be cheap."""


def alone(task: Callable[..., T], *arguments: Any) -> T:
    """Run a task on this thread only, which is its share of the cores."""
    with runtime.confined():
        return task(*arguments)


def in_order(start: Callable[[int], Any], count: int, ahead: int) -> Generator[Any, None, None]:
    """Futures in order, with some more already started. Closing it cancels those."""
    starting = map(start, range(count))
    started = deque(islice(starting, ahead))
    try:
        while started:
            yield started[0]
            started.popleft()
            started.extend(islice(starting, 1))
    finally:
        for future in started:
            future.cancel()


class Threads:
    """In this process, with as many threads as the core has."""

    def each(self, task: Callable[[Any, int], T], items: Sequence[Any]) -> Generator[T, None, None]:
        threads = runtime.threads()
        if threads == 1 or len(items) < threads:
            for number, item in enumerate(items):
                yield task(item, number)
            return
        interrupters: set[Callable[[BaseException], None]] = set()
        with ThreadPoolExecutor(
            threads, "workbench-scan", lambda: interrupters.add(native.interrupter())
        ) as pool:
            work = partial(alone, task)
            futures = in_order(lambda n: pool.submit(work, items[n], n), len(items), threads + 1)
            try:
                with closing(futures):
                    for done, future in enumerate(futures):
                        yield _awaited(future, done, len(items))
            finally:
                for interrupt in list(interrupters):
                    interrupt(InterruptedError())

    def merged(self, task: Callable[[Any, int], T], merge: Merge[T], items: Sequence[Any]) -> T:
        with closing(self.each(task, items)) as results:
            return fold(merge, results)

    def bound(self, function: Callable[[Any], Any], item: Any) -> Any:
        return function(item)


def _awaited(future: "Future[T]", done: int, total: int) -> T:
    while True:
        native.report(done, total)
        try:
            future.exception(timeout=0.1)
        except TimeoutError:
            continue
        return future.result()
