"""JSON and JSON Lines. Nested objects become dotted columns, and lists stay as JSON text."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from workbench._wording import listing, quote, unique_names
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
_SCALAR = rb'(?:"(?:[^"\\\n]|\\.)*+"|-?\d[-+.\deE]*+|true|false|null|NaN)'
_ITEMS = rb"(?:\xef\xbb\xbf)?\s*\[\s*(?:%s\s*,\s*)" % _SCALAR
_ARRAY = re.compile(rb"%s*+(?:%s\s*\][ \t]*(?:[\r\n]\s*\[|\s*\Z)|[\[{])" % (_ITEMS, _SCALAR))
_LONG_ARRAY = re.compile(rb'%s++(?:"(?:[^"\\\n]|\\.)*+["\\]?|[-+.\w]*)\s*\Z' % _ITEMS)
_PREAMBLE = re.compile(rb"(?s)(?:\xef\xbb\xbf)?(?:\s*(?://[^\n]*\n|```[^\n]*\n|/\*.*?\*/))++")
_NEXT_VALUE = re.compile(r"\S")

_START_BYTES = 4096
_ROW_KEYS = ("data", "records", "rows", "items", "results", "values")
_SCHEMA_KEYS = ("columns", "fields", "schema", "headers")


def _starts_json(start: bytes) -> bool:
    is_cut = len(start) == _START_BYTES
    return bool(_START.match(start) or _ARRAY.match(start) or (is_cut and _LONG_ARRAY.match(start)))


def is_json(source: Source) -> bool:
    """A header such as ``[id],[name]`` starts with a bracket too, but is not JSON."""
    start = source.read(0, _START_BYTES)
    if preamble := _PREAMBLE.match(start):
        rest = source.read(preamble.end(), _START_BYTES)
        if _starts_json(rest.partition(b"\n```")[0]):
            raise source.error("line 1: JSON cannot have a comment or a Markdown fence; remove it")
    return _starts_json(start)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made = dict(pairs)
    if len(made) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"an object repeats the key {quote(name)}")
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


def _note_others(document: dict[str, Any], used: list[str], path: str, notes: list[str]) -> None:
    if others := [name for name in document if name not in used]:
        notes.append(
            f"The rows are those under {quote(path + used[0])}; {listing(others)} are left out."
        )


def _records_of_arrays(document: dict[str, Any], path: str, notes: list[str]) -> list[Any] | None:
    """Rows as arrays, beside a list of their columns' names or descriptions."""
    key = next((key for key in _ROW_KEYS if isinstance(document.get(key), list)), None)
    schema = next((key for key in _SCHEMA_KEYS if isinstance(document.get(key), list)), None)
    if key is None or schema is None:
        return None
    rows, index = document[key], document.get("index")
    written = [
        str(item.get("name", item.get("id", "")) if isinstance(item, dict) else item)
        for item in document[schema]
    ]
    if not all(isinstance(row, list) and len(row) == len(written) for row in rows):
        return None
    used = [key, schema]
    if isinstance(index, list) and len(index) == len(rows):
        used.append("index")
        if index != list(range(len(rows))):
            rows = [[*row, label] for row, label in zip(rows, index, strict=True)]
            written.append("index")
            notes.append("The rows' labels are in the last column.")
    names = unique_names(written)
    if made := [name for name, text in zip(names, written, strict=True) if name != text]:
        notes.append(f"Empty or repeated names became {listing(made)}.")
    _note_others(document, used, path, notes)
    return [dict(zip(names, row, strict=True)) for row in rows]


def _records_in_envelope(document: dict[str, Any], path: str, notes: list[str]) -> list[Any] | None:
    """The records under a usual key, at any depth; or else the longest list of them."""
    if (records := _records_of_arrays(document, path, notes)) is not None:
        return records
    tables = [key for key, value in document.items() if _is_table(value)]
    usual = [key for key in tables if key in _ROW_KEYS]
    inner = [key for key, value in document.items() if isinstance(value, dict)]
    if not usual and path.count(".") < MAX_NESTING:
        # Several objects side by side are more likely to be rows than envelopes.
        for key in inner:
            is_only = len(inner) == 1 and not tables
            is_wrapper = is_only and (len(document) == 1 or document[key].keys() & set(_ROW_KEYS))
            is_envelope = key in (*_ROW_KEYS, "result", "response") or is_wrapper
            if is_envelope and (
                records := _records_in_envelope(document[key], f"{path}{key}.", notes)
            ):
                _note_others(document, [key], path, notes)
                return records
    if not tables:
        return None
    key = max(usual or tables, key=lambda name: (name not in _SCHEMA_KEYS, len(document[name])))
    _note_others(document, [key], path, notes)
    if path and len(document) == 1:
        notes.append(f"The rows are those under {quote(path + key)}.")
    return list(document[key])


def _records_of_object(document: dict[str, Any], notes: list[str]) -> Iterable[Any]:
    """The shapes that pandas writes, and records in an envelope. Anything else is one record."""
    if (records := _records_in_envelope(document, "", notes)) is not None:
        return records
    values = list(document.values())
    if values and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        return (dict(zip(document, row, strict=True)) for row in zip(*values, strict=True))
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
