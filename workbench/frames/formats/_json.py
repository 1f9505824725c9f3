"""JSON and JSON Lines. Nested objects become dotted columns, and lists stay as JSON text."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from workbench._wording import listing, quote
from workbench.frames._tables import Contents
from workbench.frames.formats._cells import columns_from_cells
from workbench.frames.formats._options import ReadOptions
from workbench.frames.formats._source import Source

MAX_NESTING = 100
MAX_JSON_BYTES = 2 << 30

# Records that share few keys would otherwise make a small file into a huge table of gaps.
_MAX_CELLS_PER_BYTE = 100

_START = re.compile(
    rb'(\xef\xbb\xbf)?\s*(\[\s*([\[{]|\]\s*$|("|-?\d)[^\n]*\n?\s*[^\n]*(\]\s*$|,\s*\n))|\{\s*("[^\n]*?"\s*:|\}))'
)
_NEXT_VALUE = re.compile(r"\S")


def is_json(source: Source) -> bool:
    """A header such as ``[id],[name]`` starts with a bracket too, but is not JSON."""
    return _START.match(source.read(0, 4096)) is not None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made = dict(pairs)
    if len(made) < len(pairs):
        names = [name for name, _ in pairs]
        raise ValueError(f"an object repeats the key {quote(max(made, key=names.count))}")
    return made


def _float(text: str) -> float | str:
    """Finite text never becomes infinity."""
    return text if math.isinf(value := float(text)) else value


def _documents(source: Source) -> Iterator[Any]:
    text = source.read(0, source.size).decode("utf-8-sig")
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_float=_float)
    position = 0
    while start := _NEXT_VALUE.search(text, position):
        try:
            document, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise source.error(
                f"line {error.lineno}, character {error.colno}: {error.msg}"
            ) from None
        except RecursionError:
            raise source.error(f"it is nested more than {MAX_NESTING} deep") from None
        except ValueError as error:
            raise source.error(
                f"line {text.count(chr(10), 0, start.start()) + 1}: {error}"
            ) from None
        yield document


def _depth(value: Any, limit: int) -> int:
    """How deep `value` is nested, or `limit` if that is less."""
    if limit == 0 or not isinstance(value, dict | list):
        return 0
    items = value.values() if isinstance(value, dict) else value
    return 1 + max((_depth(item, limit - 1) for item in items), default=0)


def _flatten(source: Source, record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if not prefix and _depth(value, MAX_NESTING) == MAX_NESTING:
            raise source.error(f"it is nested more than {MAX_NESTING} deep")
        if isinstance(value, dict) and value:
            yield from _flatten(source, value, f"{prefix}{key}.")
        else:
            is_nested = isinstance(value, dict | list)
            yield prefix + key, json.dumps(value, ensure_ascii=False) if is_nested else value


def _cells(source: Source, records: Iterable[Any]) -> dict[str, list[Any]]:
    cells: dict[str, list[Any]] = {}
    rows = 0
    for rows, record in enumerate(records, start=1):
        if isinstance(record, list):
            record = {f"column_{position}": value for position, value in enumerate(record, start=1)}
        for name, value in _flatten(
            source, record if isinstance(record, dict) else {"value": record}
        ):
            column = cells.setdefault(name, [])
            if len(column) == rows:
                raise source.error(f"record {rows} has two values for {quote(name)}")
            if len(column) < rows - 1:
                column.extend([None] * (rows - 1 - len(column)))
            column.append(value)
        source.check_width(len(cells))
        if rows * len(cells) > _MAX_CELLS_PER_BYTE * source.size:
            raise source.error("its records share too few keys to make a table")
    # A null where other records have an object is just a gap in that object's columns.
    parents = {name[: dot.start()] for name in cells for dot in re.finditer(r"\.", name)}
    kept = {n: c for n, c in cells.items() if n not in parents or any(v is not None for v in c)}
    return {name: column + [None] * (rows - len(column)) for name, column in kept.items()}


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _records_of_object(document: dict[str, Any], notes: list[str]) -> Iterable[Any]:
    """The shapes that pandas writes, and records in an envelope. Anything else is one record."""
    values = list(document.values())
    names, rows = document.get("columns"), document.get("data")
    if (
        isinstance(names, list)
        and isinstance(rows, list)
        and all(isinstance(r, list) and len(r) == len(names) for r in rows)
    ):
        return (dict(zip(map(str, names), row, strict=True)) for row in rows)
    tables = [key for key, value in document.items() if _is_table(value)]
    if (
        not tables
        and values
        and all(isinstance(v, list) and len(v) == len(values[0]) for v in values)
    ):
        return (dict(zip(document, row, strict=True)) for row in zip(*values, strict=True))
    if tables:
        key = max(tables, key=lambda name: len(document[name]))
        if others := [name for name in document if name != key]:
            notes.append(f"The rows are those under {quote(key)}; {listing(others)} are left out.")
        return list(document[key])
    if not values or not all(isinstance(value, dict) and value for value in values):
        return [document]
    if all(key.isdecimal() for key in values[0]) and all(
        v.keys() == values[0].keys() for v in values
    ):
        return ({name: column[key] for name, column in document.items()} for key in values[0])
    label = "key" if all("key" not in value for value in values) else "(key)"
    notes.append(f"Each entry is a row, and its key is in the column {quote(label)}.")
    return ({label: key} | value for key, value in document.items())


def read_json(source: Source, options: ReadOptions) -> Contents:
    """An array of records, a record on each line, or an object that holds a table."""
    options.allow_only("JSON", "encoding", "types", "null_values", "decimal", "date_order")
    if source.size > MAX_JSON_BYTES:
        raise source.error(f"JSON is limited to {MAX_JSON_BYTES >> 30} GiB; use Parquet or CSV")
    notes: list[str] = []
    records: Any = list(_documents(source))
    if len(records) == 1:
        (document,) = records
        records = _records_of_object(document, notes) if isinstance(document, dict) else document
    cells = _cells(source, records)
    if not cells:
        raise source.error("it is empty")
    columns = columns_from_cells(cells, options, notes, iso_dates=True)
    return columns, notes
