"""Running on Dask, which does all the scheduling and retrying. Only this module imports it."""

import operator
import sys
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from typing import Any, TypeVar

from workbench import _native as native
from workbench.errors import InvalidTypeError, MissingExtraError, StateError
from workbench.frames import as_frame
from workbench.scanning._runners import Merge, alone, fold, in_order

T = TypeVar("T")

_POLL_SECONDS = 0.005


def is_dask_frame(table: Any) -> bool:
    """Without importing Dask."""
    module = sys.modules.get("dask.dataframe")
    return module is not None and isinstance(table, module.DataFrame)


def _named(partition: Any, names: list[str]) -> Any:
    return partition.set_axis(names, axis="columns")


def some_columns(table: Any, names: Sequence[str]) -> Any:
    """Those of a Dask DataFrame, under the names that a Frame gives them."""
    frame = as_frame(table._meta)
    chosen = frame.select(names).columns
    # Other labels than text could pass for a mask, or be no different from each other.
    if list(table.columns) != frame.columns:
        table = table.map_partitions(_named, frame.columns, meta=_named(table._meta, frame.columns))
    return table[chosen]


def checked_client(client: Any) -> Any:
    """`client`, if it is Dask's or None."""
    if client is None:
        return None
    try:
        from distributed import Client
    except ImportError:
        raise MissingExtraError("a client needs Dask: pip install 'eda-workbench[dask]'") from None
    if not isinstance(client, Client):
        raise InvalidTypeError(
            f"client must be a distributed.Client, not {type(client).__name__}; for a scheduler's "
            "address, pass Client(address)"
        )
    return connected(client)


def is_closed(client: Any) -> bool:
    """Also while it is closing."""
    return client.status in ("closing", "closed")


def connected(client: Any) -> Any:
    """`client`, unless it is closed: then its futures may never end."""
    if is_closed(client):
        raise StateError(
            "the Dask client is closed; finish the work inside its with block, or start again "
            "with an open one"
        )
    return client


def capacity(client: Any) -> int:
    """How many tasks its workers can run at once."""
    return max(1, sum(connected(client).nthreads().values()))


def is_cancelled() -> bool:
    """Whether this thread is running a task of Dask's that no one wants any more."""
    if (workers := sys.modules.get("distributed.worker")) is None:
        return False
    try:
        task = workers.get_worker().state.tasks.get(workers.thread_state.key)
    except (AttributeError, ValueError):
        return False
    return task is not None and task.state == "cancelled"


def _heed_cancellation(done: int, total: int) -> None:
    if is_cancelled():
        raise StateError("the task was cancelled")


def on_worker(task: Callable[..., T], *arguments: Any) -> T:
    """Dask cannot stop a task that has begun, so this one looks out for that itself."""
    with native.watching(_heed_cancellation):
        return alone(task, *arguments)


def _opaque(value: Any) -> Any:
    """A node of the graph, which Dask sends once and does not look into."""
    from dask import delayed, is_dask_collection

    return value if is_dask_collection(value) else delayed(value, traverse=False)


def awaited(future: Any, done: int, total: int) -> Any:
    """Its result. Meanwhile this thread's watcher hears how many are `done`, and can cancel."""
    while not future.done():
        connected(future.client)
        native.report(done, total)
        time.sleep(_POLL_SECONDS)
    if future.cancelled():
        raise StateError("Dask cancelled the work: its client was closed, or lost its scheduler")
    return future.result()


class Workers:
    """Those of a client; without one, those of the default client, or else Dask's own threads."""

    def __init__(self, client: Any = None) -> None:
        self._client = client

    def _find_client(self) -> Any:
        if self._client is None and (distributed := sys.modules.get("distributed")):
            with suppress(ValueError):
                return distributed.default_client()
        return self._client

    @staticmethod
    def _tasks(task: Callable[[Any, int], Any], items: Sequence[Any]) -> list[Any]:
        from dask import delayed

        shared, run = _opaque(task), delayed(on_worker, name="workbench-piece")
        return [run(shared, _opaque(item), number) for number, item in enumerate(items)]

    def _computed(self, nodes: Sequence[Any]) -> Generator[Any, None, None]:
        if (client := self._find_client()) is None:
            yield from (node.compute() for node in nodes)
            return
        futures = in_order(
            lambda n: connected(client).compute(nodes[n]), len(nodes), capacity(client) + 1
        )
        with closing(futures):
            for done, future in enumerate(futures):
                yield awaited(future, done, len(nodes))

    def each(self, task: Callable[[Any, int], T], items: Sequence[Any]) -> Generator[T, None, None]:
        return self._computed(self._tasks(task, items))

    def merged(self, task: Callable[[Any, int], T], merge: Merge[T], items: Sequence[Any]) -> T:
        from dask import delayed

        shared, run = _opaque(merge), delayed(on_worker, name="workbench-merge")
        root = fold(lambda a, b: run(shared, a, b), self._tasks(task, items))
        result: T
        (result,) = self._computed([root])
        return result

    def bound(self, function: Callable[[Any], Any], item: Any) -> Any:
        from dask import delayed, is_dask_collection

        if not is_dask_collection(item):
            return function(item)
        return delayed(operator.call, name="workbench-part")(_opaque(function), item)
