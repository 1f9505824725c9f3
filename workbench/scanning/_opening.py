"""Making a scan of files, of a Dask DataFrame or of a table in memory."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from workbench._arguments import one_or_many
from workbench.errors import InvalidValueError
from workbench.frames import as_frame
from workbench.frames.formats import ReadOptions
from workbench.scanning._dask import Workers, checked_client, is_dask_frame, some_columns
from workbench.scanning._runners import Runner, Threads
from workbench.scanning._scan import Scan
from workbench.scanning._settling import Settled, settle_files
from workbench.scanning._types import Seen, settle, types_of, types_seen


def scan(
    path: Any,
    *,
    columns: str | Sequence[str] | None = None,
    client: Any = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    null_values: str | Sequence[str] | None = None,
    types: str | Mapping[str, str] | None = None,
    date_order: str | None = None,
    skip_footer: int | None = None,
    pad_rows: bool | None = None,
) -> Scan:
    """A table that is read in pieces, for data larger than memory.

    Types are settled across all the files, which for delimited text takes one pass over them.

    Parameters
    ----------
    path : path, pattern or list of them
        Files, folders, or patterns such as ``"data/**/*.parquet"``. Names that start with a dot or
        an underscore are passed over, and a folder called ``year=2024`` adds a column. It can also
        be a Dask DataFrame, or a scan.
    columns : list of str
        The columns to keep. The files need not agree on the others.
    client : distributed.Client, optional
        Its workers do the reading, and have to see the files at the same paths.
    delimiter, encoding, header, skip_rows, decimal, thousands, null_values, types, date_order, \
skip_footer, pad_rows
        As for `wb.read`, and for every file.

    Examples
    --------
    >>> wb.Frame({"x": [1, 2]}).write("part-1.csv")
    >>> wb.Frame({"x": [2.5]}).write("part-2.csv")
    >>> table = wb.scan("part-*.csv")
    >>> table, table.types
    (Scan of 3 rows and 1 column: "x", {'x': 'float'})
    """
    options = ReadOptions(
        *(delimiter, encoding, header, skip_rows, decimal, thousands, null_values, types),
        *(None, date_order, skip_footer, pad_rows),
    )
    names = None if columns is None else [str(name) for name in one_or_many(columns)]
    if names == []:
        raise InvalidValueError("a scan needs at least one column")
    workers = None if client is None else Workers(checked_client(client))
    if is_in_pieces(path):
        options.allow_only("a scan or a Dask DataFrame")
        whole = path if isinstance(path, Scan) else _of_partitions(path, workers or Workers())
        whole = whole._run_by(workers) if workers else whole
        return whole.select(names) if names else whole
    runner = workers or Threads()
    return _of_files(settle_files(path, options, names, runner), runner)


def _of_files(files: Settled, runner: Runner) -> Scan:
    lengths = [part.rows for part in files.parts] or [0]
    whole = Scan(_always(files.parts), files.types, runner, rows=sum(lengths), notes=files.notes)
    whole._lengths, whole._is_steady, whole._spelling = lengths, True, files.spelling
    return whole


def _always(parts: Sequence[Any]) -> Callable[[list[str]], Sequence[Any]]:
    return lambda names: parts


def _seen_in(partition: Any, number: int) -> Seen:
    return types_seen(as_frame(partition)._columns)


def _of_partitions(table: Any, runner: Runner) -> Scan:
    """Dask knows the dtypes, so only columns of Python objects have to be looked at."""
    frame = as_frame(table._meta)._require_columns("scan")

    def parts(names: list[str]) -> list[Any]:
        return list(some_columns(table, names).to_delayed())

    types = types_of(frame)
    dtypes = dict(zip(frame, table.dtypes, strict=True))
    if unknown := [name for name in frame if str(dtypes[name]) in ("object", "category")]:
        seen = runner.each(_seen_in, parts(unknown))
        types |= settle({f"partition {number}": each for number, each in enumerate(seen)})
    return Scan(parts, types, runner, notes=frame.notes)


def is_in_pieces(table: Any) -> bool:
    """Whether it is a scan or a Dask DataFrame."""
    return isinstance(table, Scan) or is_dask_frame(table)


def as_scan(table: Any) -> Scan:
    """Any table as a scan."""
    if is_in_pieces(table):
        return table if isinstance(table, Scan) else _of_partitions(table, Workers())
    frame = as_frame(table)._require_columns("scan")
    types = types_of(frame)
    return Scan(_always([frame]), types, Threads(), rows=len(frame), notes=frame.notes)
