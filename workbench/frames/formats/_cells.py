"""Columns from cells that each have a type of their own, as in a workbook or in JSON."""

from collections.abc import Mapping
from typing import Any

from workbench._wording import listing, quote
from workbench.frames._column import Column, Columns
from workbench.frames._spellings import NULL_WORD, Interpreter
from workbench.frames._types import TEXT
from workbench.frames._values import from_values
from workbench.frames.formats._options import ReadOptions
from workbench.frames.formats._refining import apply_types


def _drop_null_words(cells: list[Any], options: ReadOptions) -> tuple[list[Any], list[str]]:
    """Without a list of null words, they count only where they are all the text there is."""
    texts = {cell for cell in cells if isinstance(cell, str)}
    if options.null_values is not None:
        words = set(options.null_values)
        return [None if str(cell).strip() in words else cell for cell in cells], []
    has_values = any(cell is not None and not isinstance(cell, str) for cell in cells)
    if not has_values or not all(NULL_WORD.fullmatch(t.strip()) or not t.strip() for t in texts):
        return cells, []
    return [None if isinstance(cell, str) else cell for cell in cells], sorted(texts)


def _as_text(cells: list[Any]) -> Column:
    return Column([None if cell is None else str(cell) for cell in cells]).cast("text")


def columns_from_cells(
    cells_by_name: Mapping[str, list[Any]],
    options: ReadOptions,
    notes: list[str],
    *,
    iso_dates: bool,
) -> Columns:
    """Text that was stored as text stays text, except that `iso_dates` reads ISO 8601."""
    columns = {}
    for name, cells in cells_by_name.items():
        if options.type_of(name) == "text":
            columns[name] = _as_text(
                ["" if c is None and options.types == "text" else c for c in cells]
            )
            continue
        cells, words = _drop_null_words(cells, options)
        if words:
            notes.append(
                f"{listing(words)} was read as missing in {quote(name)}; see null_values=."
            )
        imported = from_values(cells, copy=False)
        column = Column._wrap(imported.handle, imported.type)
        if imported.change:
            column = _as_text(cells)
            notes.append(f"Column {quote(name)} {imported.change}.")
        elif iso_dates and column._type == TEXT and not options.type_of(name):
            for reading in Interpreter(column._operand, date_order="", null_words=()).dates():
                column = (
                    column
                    if reading.values.handle.missing > column.missing
                    else Column._of(reading.values)
                )
        columns[name] = column
    return apply_types(columns, options)
