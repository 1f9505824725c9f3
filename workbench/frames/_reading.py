"""`wb.read`."""

from collections.abc import Mapping, Sequence
from typing import IO, Any

from workbench._files import PathLike
from workbench.frames._frame import Frame
from workbench.frames.formats import ReadOptions, read_contents


def read(
    source: PathLike | bytes | IO[Any],
    *,
    delimiter: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    null_values: str | Sequence[str] | None = None,
    types: str | Mapping[str, str] | None = None,
    columns: str | Sequence[str] | None = None,
    sheet: str | int | None = None,
    date_order: str | None = None,
    skip_footer: int | None = None,
    pad_rows: bool | None = None,
) -> Frame:
    r"""Read delimited text, Excel, Parquet, Arrow, JSON or JSON Lines, compressed or not.

    Every option is inferred unless it is given, and each guess is in the frame's `notes`. A
    column's type is the narrowest that fits all of its rows.

    Parameters
    ----------
    source : path, bytes or file object
    delimiter : str
        One ASCII character. A space stands for any run of spaces and tabs.
    encoding : str
        Any name that Python knows.
    header : bool
        Whether the first row holds names. Without one, they are ``column_1`` and so on.
    skip_rows : int
        Lines to pass over before the header.
    decimal, thousands : str
        The marks in numbers. ``thousands=""`` means that there is none.
    null_values : list of str
        The words that mean missing, in every column. An empty field always does.
    types : "text" or dict
        The type of some columns by name: "bool", "int", "float", "datetime" or "text".
        ``"text"`` alone turns inference off, so an empty field is ``""``.
    columns : list of str
        The columns to keep.
    sheet : str or int
        A workbook's sheet, by name or by position from 0.
    date_order : {"dmy", "mdy", "ymd"}
        How to read a date such as 02/03/21.
    skip_footer : int
        Lines to leave out at the end, not counting final blank ones.
    pad_rows : bool
        Whether a row with too few fields ends in missing values, rather than being an error.

    Examples
    --------
    >>> frame = wb.read(b"zip;price\n00731;1,5\n10458;NA\n")
    >>> frame.types, frame["price"].to_list()
    ({'zip': 'text', 'price': 'float'}, [1.5, None])
    """
    options = ReadOptions(
        delimiter,
        encoding,
        header,
        skip_rows,
        decimal,
        thousands,
        null_values,
        types,
        sheet,
        date_order,
        skip_footer,
        pad_rows,
    )
    contents = read_contents(source, options)
    frame = Frame._wrap(*contents, spelling=options.spelling)
    return frame if columns is None else frame.select(columns)
