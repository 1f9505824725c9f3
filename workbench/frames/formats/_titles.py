"""The rows above a table: titles, comments and blocks of settings."""

import re
from collections.abc import Sequence
from statistics import median_high

from workbench.frames.formats._headers import has_header, names_values
from workbench.frames.formats._records import Record
from workbench.frames.formats._rows import (
    fits,
    is_double_spaced,
    is_value,
    is_word,
    usual_width,
    value_columns,
)

MOST_METADATA_ROWS = 60


def _starts_table(above: Sequence[Record], below: Sequence[Record], is_parted: bool) -> bool:
    """Whether `above` is a header and the first rows of the table that `below` goes on with."""
    header, rows = above[0], above[1:]
    width = usual_width(below)
    if not rows or any(len(row.fields) != width for row in above):
        return False
    if any(map(is_value, header.filled)) or any(row.cell(0).endswith(":") for row in above):
        return False
    columns = value_columns(below, width)
    if 2 * sum(fits(row, width, columns) for row in rows) >= len(rows):
        return True
    own = value_columns(rows, width)
    return not is_parted and all(fits(row, width, own) for row in rows)


def _ends_metadata(records: Sequence[Record], start: int, width: int) -> int | None:
    """The header below a block of prose or settings that is not plainly narrower than the table."""
    is_spaced = is_double_spaced(records[start:], width)
    for index in range(start + 1, min(len(records) - 1, start + MOST_METADATA_ROWS)):
        record, above = records[index], records[start:index]
        previous = above[-1]
        is_data = (
            len(previous.filled) == width > 3 and 2 * sum(map(is_value, previous.filled)) > width
        )
        if is_data and index > start + 1:
            break
        is_followed = len(records[index + 1].fields) >= max(len(record.fields), width - 1)
        starts_rows = is_followed and any(map(is_value, records[index + 1].filled))
        if len(record.fields) < width - 1 or not starts_rows or not names_values(records, index):
            continue
        is_parted = record.begin > previous.end and not is_spaced
        if _starts_table(above, records[index + 1 :], is_parted):
            break
        widest = max((len(row.filled) for row in above if len(row.filled) <= width), default=0)
        is_keyed = all(is_word(row.cell(0)) for row in above) and is_value(
            records[index + 1].cell(0)
        )
        signs = (
            is_parted,
            len(record.filled) > widest + (not above[0].cell(0)),
            len(previous.fields) != width == len(record.fields) and index > start + 1,
            is_keyed and any(row.cell(0).endswith(":") or is_value(row.cell(1)) for row in above),
        )
        if len(record.filled) >= widest and any(signs):
            return index
        if len(above) > 3 and all(len(row.fields) == width > 2 for row in above):
            break
    return None


def _count_comments(records: Sequence[Record], start: int, width: int) -> int:
    """How many rows from `start` are comments. One with the table's width and types is not."""
    end = start
    while end < len(records) and records[end].cell(0).startswith(("#", "```")):
        end += 1
    if start == end or (end < len(records) and names_values(records, end)):
        return end - start
    later = [record for record in records[len(records) // 2 :] if len(record.fields) == width]
    columns = value_columns(later, width)
    is_usual = 2 * sum(record.cell(0).startswith("#") for record in later) >= len(later)

    def is_data(record: Record) -> bool:
        if columns:
            return fits(record, width, columns)
        return is_usual and re.match(r"#\w", record.cell(0)) is not None

    for index in range(start, end):
        is_last = index + 1 == end or is_data(records[index + 1])
        if len(records[index].fields) == width and (is_last or is_data(records[index])):
            return index - start
    return end - start


def count_titles(records: Sequence[Record]) -> int:
    """How many of a file's first records lie above its table."""
    width = usual_width(records)
    rows = [record for record in records if len(record.fields) == width]
    typical = median_high([len(record.filled) for record in rows[len(rows) // 2 :]] or [1])
    start = 0
    comments = 0
    for record in records[:-1]:
        comments = comments - 1 if comments > 1 else _count_comments(records, start, width)
        is_comment = comments > 0
        is_sparse = 2 * len(record.filled) <= typical or len(record.filled) == 1 < typical
        is_narrow = 2 * len(record.fields) <= width
        if not (is_comment or is_sparse or is_narrow) or (width == 1 and not is_comment):
            break
        start += 1
    if start and not has_header(records[start:]):
        # The row above was the header after all, if it had the width: ",a" or "# x,y".
        above = records[start - 1]
        return start - (
            len(above.fields) == width
            or (above.fields[:1] == ["#"] and len(above.fields) == width + 1)
        )
    if (
        start
        and len(records[0].fields) == width
        and not records[0].cell(0)
        and not names_values(records, start)
    ):
        return 0
    if (
        start
        and records[start].cell(0).startswith("#")
        and not value_columns(records[start:], width)
    ):
        return 0
    return _ends_metadata(records, start, width) or start
