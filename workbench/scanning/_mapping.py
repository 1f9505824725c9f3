"""A result for each row of a table in pieces, in the kind of table that was given."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from workbench.frames import Frame, as_frame
from workbench.scanning._dask import is_dask_frame, some_columns
from workbench.scanning._opening import as_scan
from workbench.scanning._reading import Step
from workbench.scanning._runners import alone
from workbench.scanning._types import no_rows, types_of


def _of_partition(function: Callable[[Frame], Frame], partition: Any) -> Any:
    return alone(function, as_frame(partition)).to_pandas().set_axis(partition.index)


def map_rows(table: Any, names: Sequence[str], function: Callable[[Frame], Frame]) -> Any:
    """Nothing is read yet. `function` takes those columns, and has to accept no rows as well."""
    if is_dask_frame(table):
        chosen, each = some_columns(table, names), partial(_of_partition, function)
        return chosen.map_partitions(each, meta=each(chosen._meta), enforce_metadata=False)
    scan = as_scan(table).select(names)
    types = types_of(function(no_rows(scan._types)))
    return scan._then(Step(function, types, types), rows=scan._rows)
