"""Parquet and Arrow files, which carry their own types."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from workbench._native import runtime
from workbench.frames._tables import Contents, take_apart
from workbench.frames.formats._archives import check_unpacked_size
from workbench.frames.formats._options import ReadOptions
from workbench.frames.formats._refining import apply_types
from workbench.frames.formats._source import Source


def _read(source: Source, options: ReadOptions, load: Callable[[], Any]) -> Contents:
    options.allow_only("a Parquet or Arrow file", "types", "decimal", "date_order")
    try:
        table = load()
        source.check_width(table.num_columns)
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise source.error(str(error)) from None
    # pandas stores its row labels under such names when they have none of their own.
    unnamed = [name for name in table.column_names if name.startswith("__index_level_")]
    columns, notes = take_apart(table.drop_columns(unnamed), copy=False)
    notes += ["The unnamed pandas index stored in the file is left out."] * bool(unnamed)
    return apply_types(columns, options), notes


def read_parquet(source: Source, options: ReadOptions) -> Contents:
    """Its stated sizes are checked before anything is unpacked."""
    from pyarrow import parquet

    def load() -> Any:
        file = parquet.ParquetFile(source.as_file())
        facts = file.metadata
        groups = map(facts.row_group, range(facts.num_row_groups))
        check_unpacked_size(source, sum(group.total_byte_size for group in groups))
        if 16 * facts.num_rows * facts.num_columns > runtime.installed_memory():
            raise source.error(f"its {facts.num_rows:,} rows would not fit in memory")
        return file.read()

    return _read(source, options, load)


def read_arrow(source: Source, options: ReadOptions) -> Contents:
    """A Feather file or an Arrow stream."""
    from pyarrow import feather, ipc

    def load() -> Any:
        file = source.as_file()
        is_stream = source.read(0, 1) == b"\xff"
        return ipc.open_stream(file).read_all() if is_stream else feather.read_table(file)

    return _read(source, options, load)
