"""The notes below a table."""

import re
from collections.abc import Sequence
from statistics import median_high

from workbench._wording import counted
from workbench.frames.formats._records import Record
from workbench.frames.formats._rows import (
    excerpt,
    is_double_spaced,
    is_value,
    is_word,
    value_columns,
)

_MOST_FOOTER_ROWS = 60
_MARKER = re.compile(
    r"[*†‡]+(\s|\w.*\s)|©|[#] |//|```|\+?[-_=]{3}|\(?\d\) |(?i:copyright\b"
    r"|(data )?(sources?|(foot)?notes?|quellen?|stand|fuente|fonte)( \d+)?(\s*:|(?<=s)$|( \S+){4}))"
)
_REMARK = re.compile(r"^([#*†_=`~(\[]|(?i:end|sources?|notes?)\b)|:\s|:$|(\S+\s+){3}\S+\.$")


def _gaps(record: Record) -> tuple[bool, ...]:
    return tuple(map(bool, record.cells))


def count_footer(records: Sequence[Record], width: int) -> int:
    """How many of a table's last records are notes.

    Notes start at a row that cannot be data. One of full width needs a marker such as "Source:",
    and gaps that no row above has. A row that might be data cut short is kept, or reported.
    """
    typical = median_high([len(record.filled) for record in records] or [0])
    typical = max(typical, len(records[0].filled)) if records else 0
    is_spaced = is_double_spaced(records[:-1], width)
    columns = value_columns(records, width)
    footer = 0
    for count in range(1, min(len(records), _MOST_FOOTER_ROWS + 1)):
        record, body = records[-count], records[:-count]
        is_alone = len(record.filled) == 1 and bool(record.cell(0))
        is_short = len(record.fields) < width
        is_thin = 2 * len(record.filled) <= typical or (is_alone and typical > 1) or is_short
        if not is_thin or (is_value(record.filled[0]) if record.filled else True):
            break
        text = record.filled[0]
        is_parted = record.begin > body[-1].end and not is_spaced
        is_misfit = any(is_word(record.cell(column)) for column in columns)
        is_prose = is_alone and is_misfit and " " in text
        if is_short:
            is_remark = _MARKER.match(text) or _REMARK.search(text)
            is_note = bool(is_remark) or is_prose or (is_parted and (is_alone or is_misfit))
        else:
            is_note = bool(_MARKER.match(text)) or (is_prose and is_parted)
            # The rows just above may be notes too, so the comparison stops at the last full one.
            last = max((n for n, row in enumerate(body) if len(row.filled) >= typical), default=0)
            is_note = (
                is_note
                and not _MARKER.match(records[0].cell(0))
                and not any(_gaps(row) == _gaps(record) for row in body[: last + 1])
            )
        footer = count if is_note else footer
    return footer


def footer_note(records: Sequence[Record]) -> str:
    """What to say of the records that `count_footer` found."""
    notes = counted(len(records), "note")
    return f"Skipped {notes} below the table, from {excerpt(records[0])}; see skip_footer=."
