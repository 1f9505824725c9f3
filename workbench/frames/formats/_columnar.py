"""Parquet and Arrow files, which carry their own types."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench._native import runtime
from workbench._wording import listing, quote, unique_names
from workbench.errors import WorkbenchError
from workbench.frames._column import sequence
from workbench.frames._tables import Contents, gather
from workbench.frames.formats._archives import check_unpacked_size
from workbench.frames.formats._options import ReadOptions
from workbench.frames.formats._refining import apply_types
from workbench.frames.formats._source import PIECE_BYTES, Source

# The last four come from what pandas noted in the file, which is free-form JSON.
_DAMAGE = (pa.ArrowException, OSError, ValueError, TypeError, KeyError, AttributeError)


def _meant(name: str, values: Any, pandas_type: str, notes: list[str]) -> Any:
    """A column as its writer had it, where the values alone would say something else."""
    kind = values.type
    if pandas_type.startswith(("period[", "interval[")):
        return pd.api.types.pandas_dtype(pandas_type).__from_arrow__(values)  # type: ignore[union-attr]
    if getattr(kind, "ordered", False) or getattr(kind, "extension_name", "").startswith("pandas."):
        return values.to_pandas()
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        # Hive and Impala store text without saying that it is.
        with suppress(pa.ArrowInvalid):
            values = values.cast(pa.large_string())
            notes.append(f"Column {quote(name)} holds bytes, which were read as UTF-8 text.")
    if getattr(kind, "tz", None):
        try:
            pa.scalar(0, kind).as_py()
        except (ValueError, KeyError):
            raise ValueError(
                f"column {quote(name)} has the unknown zone {quote(kind.tz)}"
            ) from None
    return values


class _Excerpt(NamedTuple):
    """Where some rows start, among how many."""

    start: int
    total: int


def _named_columns(table: Any, notes: list[str], excerpt: _Excerpt) -> list[tuple[str, Any]]:
    facts = table.schema.pandas_metadata or {}
    types = {
        item.get("field_name"): str(item.get("numpy_type")) for item in facts.get("columns", ())
    }
    # pandas stores its row labels under such names when they have none of their own.
    pairs = [
        (name, _meant(name, values, types.get(name, ""), notes))
        for name, values in zip(table.column_names, table.columns, strict=True)
        if not name.startswith("__index_level_")
    ]
    if len(pairs) < table.num_columns:
        notes.append("The unnamed pandas index stored in the file is left out.")
    # Of evenly spaced labels, such as years, it stores only the bounds.
    for index in facts.get("index_columns", ()):
        if isinstance(index, dict) and index["name"] is not None:
            labels = range(index["start"], index["stop"], index["step"])
            if len(labels) == excerpt.total:
                labels = labels[excerpt.start :][: table.num_rows]
                pairs.append(
                    (str(index["name"]), sequence(labels.start, len(labels), step=labels.step))
                )
    return pairs


@contextmanager
def _naming_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except WorkbenchError:
        raise
    except _DAMAGE as error:
        raise source.error(str(error)) from None


def _read(
    source: Source, options: ReadOptions, load: Callable[[], Any], excerpt: _Excerpt | None = None
) -> Contents:
    options.allow_only("a Parquet or Arrow file", "types", "decimal", "date_order")
    notes: list[str] = []
    with _naming_damage(source):
        table = load()
        source.check_width(table.num_columns)
        table.validate(full=True)
        pairs = _named_columns(table, notes, excerpt or _Excerpt(0, table.num_rows))
    names = unique_names([name for name, _ in pairs])
    if made := [new for new, (old, _) in zip(names, pairs, strict=True) if new != old]:
        notes.append(f"Empty or repeated names became {listing(made)}.")
    columns, changes = gather(zip(names, (values for _, values in pairs), strict=True), copy=False)
    return apply_types(columns, options), changes + notes


def _fits_nanoseconds(times: Any) -> bool:
    ends = pc.min_max(times.cast(pa.int64())).values()
    return all(abs(end.as_py() or 0) < 2**63 // 1000 for end in ends)


def _opened(file: Any, unit: str = "us", **settings: Any) -> Any:
    from pyarrow import parquet

    return parquet.ParquetFile(
        file, coerce_int96_timestamp_unit=unit, page_checksum_verification=True, **settings
    )


def read_parquet(source: Source, options: ReadOptions) -> Contents:
    """Its stated sizes are checked before anything is unpacked."""

    def load() -> Any:
        file = _opened(source.as_file())
        facts = file.metadata
        groups = map(facts.row_group, range(facts.num_row_groups))
        check_unpacked_size(source, sum(group.total_byte_size for group in groups))
        if 16 * facts.num_rows * facts.num_columns > runtime.installed_memory():
            raise source.error(f"its {facts.num_rows:,} rows would not fit in memory")
        table = file.read()
        # Spark's 96-bit times wrap around, unremarked, if they are read in too fine a unit.
        wide = {column.path for column in file.schema if column.physical_type == "INT96"}
        for place, name in enumerate(table.column_names):
            if name in wide and _fits_nanoseconds(table.column(place)):
                finer = _opened(source.as_file(), "ns").read([name])
                table = table.set_column(place, name, finer.column(0))
        return table

    return _read(source, options, load)


def parquet_outline(source: Source, options: ReadOptions) -> tuple[Contents, list[int], set[str]]:
    """From the footer: no rows of its columns, each row group's length, and the blank columns."""
    with _naming_damage(source):
        file = _opened(source.as_file())
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        # With no rows, a dictionary would not show the type of its values.
        fields = [
            item.with_type(item.type.value_type) if pa.types.is_dictionary(item.type) else item
            for item in file.schema_arrow
        ]
        empty = pa.schema(fields, file.schema_arrow.metadata).empty_table()
        blank = {item.name for item in empty.schema if not item.type.num_fields}
        for group in groups:
            for chunk in map(group.column, range(group.num_columns)):
                counts = chunk.statistics
                is_blank = counts and counts.has_null_count and counts.null_count == group.num_rows
                if not is_blank and chunk.path_in_schema in blank:
                    blank.remove(chunk.path_in_schema)
        blank |= {item.name for item in empty.schema if pa.types.is_null(item.type)}
    lengths = [group.num_rows for group in groups]
    return _read(source, options, lambda: empty, _Excerpt(0, sum(lengths))), lengths, blank


def oversized_columns(source: Source) -> list[str]:
    """Those of a Parquet file that have unsigned integers from 2⁶³ up, and so are read as text."""
    with _naming_damage(source):
        file = _opened(source.as_file())
        names = [item.name for item in file.schema_arrow if item.type == pa.uint64()]
        batches = file.iter_batches(columns=names, use_threads=False) if names else ()
        found = {n for batch in batches for n in names if (pc.max(batch[n]).as_py() or 0) >> 63}
    return [name for name in names if name in found]


def parquet_pieces(
    source: Source, options: ReadOptions, groups: range, names: Collection[str], rows: int
) -> Iterator[Contents]:
    """Some row groups, that many `rows` at a time, with as few other columns as can be."""
    with _naming_damage(source):
        file = _opened(source.as_file(), buffer_size=PIECE_BYTES, pre_buffer=False)
        stored = file.schema_arrow.names
        wanted = [name for name in stored if name in names or options.type_of(name)]
        # Columns that get other names can only be found by their places.
        chosen = (wanted or stored[:1]) if unique_names(stored) == stored else None
        start = sum(file.metadata.row_group(at).num_rows for at in range(groups.start))
        for batch in file.iter_batches(rows, list(groups), chosen, use_threads=False):
            excerpt = _Excerpt(start, file.metadata.num_rows)
            yield _read(source, options, partial(pa.Table.from_batches, [batch]), excerpt)
            start += batch.num_rows


def read_arrow(source: Source, options: ReadOptions) -> Contents:
    """A Feather file or an Arrow stream."""
    from pyarrow import feather, ipc

    def load() -> Any:
        file = source.as_file()
        is_stream = source.read(0, 1) == b"\xff"
        return ipc.open_stream(file).read_all() if is_stream else feather.read_table(file)

    return _read(source, options, load)
