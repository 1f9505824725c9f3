"""Excel workbooks, through calamine. Titles and notes are found as they are in delimited text."""

import datetime
import re
import zipfile
from contextlib import ExitStack
from typing import Any

from workbench._warnings import warn
from workbench._wording import counted, listing, quote, suggestion
from workbench.errors import WorkbenchError
from workbench.frames._tables import Contents
from workbench.frames.formats._archives import is_document, open_zip, unpacking
from workbench.frames.formats._cells import columns_from_cells
from workbench.frames.formats._footers import count_footer, footer_note
from workbench.frames.formats._layout import SAMPLE_ROWS, find_layout
from workbench.frames.formats._options import ReadOptions
from workbench.frames.formats._records import Record
from workbench.frames.formats._source import Source, drain, open_source

MAX_SHEET_CELLS = 100_000_000

XLS_START = b"\xd0\xcf\x11\xe0"

_UNSAVED_FORMULA = re.compile(rb"(</f>|<f\b[^<>]*/>)(<v ?/>|<v></v>)?</c>")


def _extent(archive: zipfile.ZipFile, member: str) -> int:
    """The cells in the rectangle from A1 that covers a sheet, all of which calamine allocates."""
    letters, rows, rest = {b"A"}, 1, b""
    with archive.open(member) as stream:
        for piece in drain(stream):
            text, rest = rest + piece, piece[-64:]
            letters.update(re.findall(rb"""\sr=["']([A-Za-z]+)\d""", text))
            numbers = set(re.findall(rb"""\sr=["'][A-Za-z]*(\d{1,18})""", text))
            rows = max([rows, *map(int, numbers)])
    last = max((name.upper() for name in letters), key=lambda name: (len(name), name))
    return rows * sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))


def _has_unsaved_formulas(archive: zipfile.ZipFile, member: str) -> bool:
    """Programs that write formulas without working them out leave no value beside them."""
    rest = b""
    with archive.open(member) as stream:
        for piece in drain(stream):
            text, rest = rest + piece, piece[-256:]
            for match in _UNSAVED_FORMULA.finditer(text):
                # A formula whose result is empty text is marked as giving text.
                if b't="str"' not in text[text.rfind(b"<c ", 0, match.start()) : match.start()]:
                    return True
    return False


def _check_package(source: Source, archive: zipfile.ZipFile) -> None:
    """Failing to allocate would abort the process, so one stray far cell has to be caught first."""
    if "xl/workbook.xml" not in archive.namelist():
        raise source.error("it is not an xlsx workbook; save it as xlsx or CSV")
    for member in archive.namelist():
        is_small_part = re.search(
            r"(sharedStrings|styles|calcChain|theme\d*)\.xml$|\.(png|jpe?g)$", member
        )
        with unpacking(source):
            if not is_small_part and _extent(archive, member) > MAX_SHEET_CELLS:
                raise source.error(f"a sheet spans more than {MAX_SHEET_CELLS:,} cells")


def _open_book(source: Source) -> tuple[Any, list[Any]]:
    """The workbook, and those of its sheets that hold cells."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    book = CalamineWorkbook.from_filelike(source.as_file())
    return book, [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


def sheet_names(given: Any) -> list[str]:
    """The sheets of a file that has been read without error; none unless it is a workbook."""
    with ExitStack() as resources:
        source = open_source(given, resources)
        archive = open_zip(source)
        is_workbook = is_document(archive) if archive else source.read(0, 4) == XLS_START
        return [sheet.name for sheet in _open_book(source)[1]] if is_workbook else []


def _load(source: Source, wanted: str | int | None, notes: list[str]) -> list[list[Any]]:
    from python_calamine import SheetVisibleEnum

    book, sheets = _open_book(source)
    names = [sheet.name for sheet in sheets]
    if isinstance(wanted, int) and wanted < len(names):
        wanted = names[wanted]
    if wanted is not None and wanted not in names:
        raise source.error(f"it has no sheet {quote(wanted)}; {suggestion(wanted, names)}")
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    loaded = map(book.get_sheet_by_name, [str(wanted)] if wanted is not None else visible or names)
    # A cover sheet is a few lines in one column, so it is taken only if no other has a table.
    best = None
    for sheet in loaded:
        best = (
            sheet
            if best is None or best.height == 0 or min(sheet.width, sheet.height) > 1
            else best
        )
        if min(best.width, best.height) > 1:
            break
    if best is None:
        raise source.error("it has no sheets")
    if wanted is None and len(names) > 1:
        others = listing(name for name in names if name != best.name)
        notes.append(f"This is the sheet {quote(best.name)}, beside {others}; see sheet=.")
    cells: list[list[Any]] = best.to_python(skip_empty_area=False)
    return cells


def _plain(cell: Any) -> Any:
    """A workbook has only floats. Past 2^53 they are not exact, so those stay floats."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
        return int(cell)
    return str(cell) if isinstance(cell, datetime.time) else None if cell == "" else cell


def _as_record(row: list[Any], index: int) -> Record:
    return Record(["" if cell == "" else str(_plain(cell)) for cell in row], index, index + 1)


def read_excel(source: Source, options: ReadOptions) -> Contents:
    """One sheet's table."""
    allowed = ("sheet", "header", "skip_rows", "skip_footer", "null_values", "types")
    options.allow_only("a workbook", *allowed, "decimal", "date_order")
    notes: list[str] = []
    if archive := open_zip(source):
        _check_package(source, archive)
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        if any(_has_unsaved_formulas(archive, name) for name in sheets):
            notes.append(
                "The workbook has formulas with no saved value, which are read as missing; "
                "save it from a spreadsheet to work them out."
            )
    try:
        grid = _load(source, options.sheet, notes)
    except (WorkbenchError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A Rust panic is not an Exception.
        raise source.error(f"it is not a workbook that can be opened: {error}") from None

    used = [
        index for index, cells in enumerate(zip(*grid, strict=True)) if any(c != "" for c in cells)
    ]
    rows = {
        number: [row[index] for index in used]
        for number, row in enumerate(grid)
        if number >= (options.skip_rows or 0) and any(cell != "" for cell in row)
    }
    if not rows:
        raise source.error("the sheet is empty")
    numbers = list(rows)
    layout = find_layout(
        [_as_record(rows[n], n) for n in numbers[:SAMPLE_ROWS]], options, lambda n: n + 1
    )
    for message in layout.warnings:
        warn(message)
    numbers = [number for number in numbers if number >= layout.begin]
    tail = [_as_record(rows[n], n) for n in numbers[-SAMPLE_ROWS:]]
    footer = count_footer(tail, len(used)) if options.skip_footer is None else 0
    notes += layout.notes + [footer_note(tail[-footer:])] * bool(footer) if tail else layout.notes
    last = numbers[-1] - (options.skip_footer or 0) if numbers else 0
    numbers = [number for number in numbers[: len(numbers) - footer] if number <= last]
    if numbers and not (
        len(used) > 1
        and any(all(rows[n][index] != "" for n in numbers) for index in range(len(used)))
    ):
        # As in text, empty rows are gaps unless some column is filled on all the others.
        numbers = list(range(layout.begin if len(used) == 1 else numbers[0], numbers[-1] + 1))
        rows = {number: rows.get(number, [""] * len(used)) for number in numbers}
    if numbers and (blank := numbers[-1] - numbers[0] + 1 - len(numbers)):
        notes.append(f"Skipped {counted(blank, 'empty row')} inside the table.")

    cells = {
        name: [_plain(rows[n][index]) for n in numbers] for index, name in enumerate(layout.names)
    }
    for name in layout.unnamed:
        if all(cell is None for cell in cells[name]):
            del cells[name]
    return columns_from_cells(cells, options, notes, iso_dates=False), notes + layout.naming_notes(
        cells
    )
