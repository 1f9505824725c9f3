"""Writing tables. A file appears whole or not at all."""

import functools
import gzip
import itertools
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from workbench._files import PathLike, replacing
from workbench._wording import counted, quote
from workbench.errors import InvalidValueError
from workbench.frames._casting import spell
from workbench.frames._column import Column, Columns, sequence, take
from workbench.frames._spellings import NULL_WORD

_PIECE_CELLS = 1 << 20

_FORMULA_START = r"^(\s*[=+\-@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}]|[\t\r])"

_EXCEL_ROWS = 1_048_575
_EXCEL_COLUMNS = 16_384
_EXCEL_TEXT = 32_767


def _text(value: str) -> Any:
    return pa.scalar(value, pa.large_string())


def _quoted(texts: Any, delimiter: str, escape_formulas: bool) -> Any:
    """Null words and padding are quoted too, so that they are read back as they were."""
    if escape_formulas:
        texts = pc.replace_substring_regex(texts, _FORMULA_START, r"'\1")
    special = rf'["\r\n\t,;|{delimiter}]|^\s|\s$|^$|^#|(?i)^({NULL_WORD.pattern})$'
    doubled = pc.replace_substring(texts, '"', '""')
    wrapped = pc.binary_join_element_wise(_text('"'), doubled, _text('"'), _text(""))
    return pc.if_else(pc.match_substring_regex(texts, special), wrapped, texts)


def _lines(fields: list[Any], delimiter: str) -> bytes:
    # A row of nothing but gaps would read as a spacer or a blank line, unless it has quotes.
    is_blank = functools.reduce(pc.and_, (field.is_null() for field in fields))
    fields = [pc.if_else(is_blank, _text('""'), fields[0]), *fields[1:]]
    rows = pc.binary_join_element_wise(*fields, _text(delimiter), null_handling="replace")
    whole = pc.binary_join(pa.LargeListArray.from_arrays([0, len(rows)], rows), _text("\n"))
    return bytes(whole[0].as_buffer()) + b"\n"


def csv_pieces(
    columns: Columns,
    rows: range,
    *,
    delimiter: str = ",",
    escape_formulas: bool,
    header: bool = True,
) -> Iterator[bytes]:
    """Some rows as UTF-8 lines, after the header if they start with the first."""
    if header and rows.start == 0:
        names = [pa.array([name], pa.large_string()) for name in columns]
        yield _lines([_quoted(name, delimiter, escape_formulas) for name in names], delimiter)
    step = max(1, _PIECE_CELLS // len(columns))
    for start in rows[::step]:
        parts = take(list(columns.values()), sequence(start, min(step, rows.stop - start)))
        fields = [
            _quoted(spell(p._operand), delimiter, escape_formulas)
            if p.type == "text"
            else spell(p._operand)
            for p in parts
        ]
        yield _lines(fields, delimiter)


class _InFull(float):
    """XlsxWriter formats numbers to 16 digits, and a float needs up to 17."""

    def __format__(self, specification: str) -> str:
        return repr(float(self))


def _excel_cells(name: str, column: Column) -> list[Any]:
    """What Excel cannot hold exactly is written as text: long integers, zones and early dates."""
    cells = column.to_list()
    present = [cell for cell in cells if cell is not None]
    if column.type == "text" and max(map(len, present), default=0) > _EXCEL_TEXT:
        raise InvalidValueError(
            f"{quote(name)} has text longer than Excel's {_EXCEL_TEXT:,} characters"
        )
    is_long = column.type == "int" and max(map(abs, present), default=0) >= 10**15
    is_odd_time = column.type == "datetime" and (
        column._type.zone is not None
        or any(
            t.year <= 1900 or t.microsecond % 1000 or getattr(t, "nanosecond", 0) for t in present
        )
    )
    if is_long or is_odd_time:
        return column.cast("text").to_list()
    if column.type == "float":
        return [x if x is None else str(x) if math.isinf(x) else _InFull(x) for x in cells]
    return cells


def _write_excel(columns: Columns, rows: int, file: BinaryIO) -> None:
    import xlsxwriter

    if rows > _EXCEL_ROWS or len(columns) > _EXCEL_COLUMNS:
        raise InvalidValueError(
            f"a sheet holds {_EXCEL_ROWS:,} rows and {_EXCEL_COLUMNS:,} columns, but the table has "
            f"{counted(rows, 'row')} and {len(columns):,}; write Parquet or CSV"
        )
    cells = [[name, *_excel_cells(name, column)] for name, column in columns.items()]
    with xlsxwriter.Workbook(
        file, {"constant_memory": True, "use_zip64": rows * len(columns) > 10**7}
    ) as book:
        sheet = book.add_worksheet()
        patterns = {"datetime": "yyyy-mm-dd hh:mm:ss", "duration": "[h]:mm:ss"}
        formats = {
            kind: book.add_format({"num_format": pattern}) for kind, pattern in patterns.items()
        }
        styles = [formats.get(column.type) for column in columns.values()]
        for index, style in enumerate(styles):
            sheet.set_column(index, index, 20 if style else 12)
        sheet.freeze_panes(1, 0)
        for row, values in enumerate(zip(*cells, strict=True)):
            for index, value in enumerate(values):
                # `write` would make formulas and links of some text.
                if isinstance(value, str):
                    _write_text(sheet, row, index, value)
                elif value is not None:
                    sheet.write(row, index, value, styles[index])


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    # XlsxWriter takes text of this form for its own markup and copies it in unescaped, unless it
    # comes in pieces.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text)


def write_contents(columns: Columns, path: PathLike, *, escape_formulas: bool) -> None:
    """See `Frame.write`."""
    name = os.fspath(path).lower()
    ending = name.removesuffix(".gz").rpartition(".")[2]
    is_delimited = ending in ("csv", "tsv")
    if not is_delimited and not name.endswith((".parquet", ".arrow", ".feather", ".xlsx")):
        raise InvalidValueError(
            f"cannot tell the format of {quote(os.fspath(path))}; end its name with .csv, .tsv, "
            ".csv.gz, .parquet, .arrow, .feather or .xlsx"
        )
    if not columns:
        raise InvalidValueError("the table has no columns to write")
    rows = len(next(iter(columns.values())))
    with replacing(path) as file:
        if is_delimited:
            delimiter = "\t" if ending == "tsv" else ","
            pieces = csv_pieces(
                columns, range(rows), delimiter=delimiter, escape_formulas=escape_formulas
            )
            file.writelines(map(gzip.compress, pieces) if name.endswith(".gz") else pieces)
        elif ending == "xlsx":
            _write_excel(columns, rows, file)
        else:
            from pyarrow import feather, parquet

            table = pa.table({name: column._to_arrow() for name, column in columns.items()})
            (parquet.write_table if ending == "parquet" else feather.write_feather)(table, file)


def write_pieces(
    empty: Columns, pieces: Iterable[Columns], path: PathLike, escape_formulas: bool
) -> None:
    """See `Scan.write`. `empty` has the types of all the pieces."""
    name = os.fspath(path).lower()
    ending = name.removesuffix(".gz").rpartition(".")[2]
    if ending not in ("csv", "tsv") and not name.endswith(".parquet"):
        raise InvalidValueError(
            f"cannot write {quote(os.fspath(path))} in pieces; end its name with .parquet, .csv, "
            ".tsv or .csv.gz"
        )
    with replacing(path) as file:
        if ending == "parquet":
            from pyarrow import parquet

            schema = _plain_table(empty).schema
            with parquet.ParquetWriter(file, schema) as writer:
                for piece in pieces:
                    writer.write_table(_plain_table(piece).cast(schema))
            return
        for piece in itertools.chain([empty], pieces):
            lines = csv_pieces(
                piece,
                range(len(next(iter(piece.values())))),
                delimiter="\t" if ending == "tsv" else ",",
                escape_formulas=escape_formulas,
                header=piece is empty,
            )
            file.writelines(map(gzip.compress, lines) if name.endswith(".gz") else lines)


def _plain_table(columns: Columns) -> Any:
    """Without the pandas dtypes that the columns came from, which can differ between pieces."""
    plain = {n: Column._wrap(c._handle, replace(c._type, origin=None)) for n, c in columns.items()}
    return pa.table({name: column._to_arrow() for name, column in plain.items()})
