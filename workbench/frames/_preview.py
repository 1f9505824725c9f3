"""A frame's first rows, as text and as HTML."""

import html
from collections.abc import Mapping
from itertools import islice

from workbench._wording import MISSING_MARK, counted
from workbench.frames._column import Column, sequence, take

_ROWS = 10
_COLUMNS = 24
_CELL_WIDTH = 32


def cells(column: Column, start: int, count: int, *, width: int) -> list[str | None]:
    """Some rows as text of at most `width` characters, with None for missing."""
    (window,) = take([column], sequence(start, max(0, min(count, len(column) - start))))
    if column._type.is_temporal:
        series = window.to_pandas()
        values = series.astype(str).astype(object).where(series.notna(), None).tolist()
    else:
        values = window.to_list()
    return [None if value is None else _shorten(str(value), width) for value in values]


def _shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def _grid(columns: Mapping[str, Column], rows: int) -> list[tuple[bool, list[str]]]:
    """For each column shown: whether it aligns right, then its name, type and cells."""
    grid = []
    for name, column in islice(columns.items(), _COLUMNS):
        shown = cells(column, 0, _ROWS, width=_CELL_WIDTH)
        texts = [_shorten(name, _CELL_WIDTH), column.type]
        texts += [MISSING_MARK if cell is None else cell for cell in shown]
        grid.append((column.type in ("int", "float"), texts + ["…"] * (rows > _ROWS)))
    if len(columns) > _COLUMNS:
        grid.append((False, ["…"] * len(grid[0][1])))
    return grid


def _title(columns: Mapping[str, Column], rows: int) -> str:
    return f"Frame of {counted(rows, 'row')} and {counted(len(columns), 'column')}"


def as_text(columns: Mapping[str, Column], rows: int) -> str:
    """Aligned columns under a line that gives the size."""
    aligned = []
    for right, texts in _grid(columns, rows):
        flat = [text if text.isprintable() else repr(text)[1:-1] for text in texts]
        width = max(map(len, flat))
        aligned.append([text.rjust(width) if right else text.ljust(width) for text in flat])
    lines = ["  ".join(line).rstrip() for line in zip(*aligned, strict=True)]
    return "\n".join([_title(columns, rows), *lines])


def as_html(columns: Mapping[str, Column], rows: int) -> str:
    """A table that takes its look from the notebook."""
    grid = _grid(columns, rows)

    def line(index: int, tag: str, style: str = "") -> str:
        items = (
            f'<{tag} style="text-align:{"right" if right else "left"};white-space:nowrap;{style}">'
            f"{html.escape(texts[index])}</{tag}>"
            for right, texts in grid
        )
        return f"<tr>{''.join(items)}</tr>"

    head = line(0, "th") + line(1, "th", "font-weight:normal;opacity:.65")
    body = "".join(line(index, "td") for index in range(2, len(grid[0][1]) if grid else 0))
    return (
        f'<div class="mathjax_ignore tex2jax_ignore" style="overflow-x:auto">'
        f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
        f"<small>{_title(columns, rows)}</small></div>"
    )
