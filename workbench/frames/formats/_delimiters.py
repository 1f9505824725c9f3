"""Choosing the delimiter: the one under which a file's first rows are most like a table."""

import re
from itertools import islice

from workbench.frames.formats._layout import SAMPLE_ROWS, is_value, usual_width
from workbench.frames.formats._records import Record, split_records

# A tie goes to the earlier one: commas turn up inside fields far more often than the others do.
NAMES = {
    "\t": "tabs",
    "\x1f": "unit separators",
    "\x01": "control-A",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
}
RARE_NAMES = {"~": "tildes", "^": "carets", ":": "colons", " ": "runs of spaces"}

_QUICK_ROWS = 40
_COMMA_DECIMAL = re.compile(r"[-+]?[\d.]+(,\d+)?")


def sample(text: str, position: int, delimiter: str, origin: int = 0) -> list[Record]:
    """The first records: only a few, if they are plainly one table."""
    records = split_records(text, position, delimiter, origin)
    first = list(islice(records, _QUICK_ROWS))
    widths = {len(record.fields) for record in first}
    is_plain = len(widths) == 1 and all(len(record.filled) > 2 for record in first[-10:])
    return first if is_plain else first + list(islice(records, SAMPLE_ROWS - _QUICK_ROWS))


def _regularity(records: list[Record]) -> float:
    """The share of the rows that have the usual width, not counting titles and notes against it."""
    width = usual_width(records)
    rows = [index for index, record in enumerate(records) if len(record.fields) == width > 1]
    if not rows or (rows[0] > 0 and len(rows) < 2):
        return 0
    inside = rows[-1] - rows[0] + 1
    split = sum(len(record.fields) > 1 for record in records[rows[0] : rows[-1] + 1])
    if rows[0] > 0 and 3 * split < 2 * inside:
        return 0
    share = (len(rows) + (split - len(rows)) / 2) / (inside + (len(records) - inside) / 2)
    # The wrong delimiter cuts quoted fields open, and leaves the right one inside its cells.
    cells = [cell for index in rows[:_QUICK_ROWS] for cell in records[index].filled[:64]]
    torn = sum(cell.startswith('"') or cell.endswith('"') for cell in cells)
    return share * (1 - torn / max(1, len(cells)) / 2)


def _holds_values(records: list[Record]) -> bool:
    """Spaces and colons are common inside text, so they must part columns of numbers."""
    width = usual_width(records)
    body = [record for record in records[1:] if len(record.fields) == width][-_QUICK_ROWS:]
    numeric = sum(
        2 * sum(is_value(row.cell(n)) for row in body) > len(body) for n in range(min(width, 64))
    )
    is_headed = len(records[0].fields) >= width - (width > 2)
    return numeric >= (1 if is_headed else 2)


def _is_one_column(records: list[Record]) -> bool:
    """A name over numbers with decimal commas."""
    lines = (",".join(record.fields) for record in records[1:])
    return len(records[0].fields) == 1 and all(map(_COMMA_DECIMAL.fullmatch, lines))


def choose_delimiter(text: str, position: int) -> str | None:
    """The delimiter, or None if the file has one column."""
    start = text[: position + (1 << 16)]
    samples = {mark: sample(text, position, mark) for mark in NAMES if mark in start}
    scores = {mark: _regularity(records) for mark, records in samples.items()}
    if scores.get(",") and _is_one_column(samples[","]):
        scores[","] = 0
    best = max(scores, key=scores.__getitem__, default=",")
    is_headed = scores.get(best) and len(samples[best][0].fields) > 1
    if scores.get(best, 0) > 0.8 and is_headed:
        return best
    whole = [record.cell(0) for record in sample(text, position, "\0")[1:]]
    for mark in RARE_NAMES if not all(map(_is_one_value, whole)) else ():
        records = sample(text, position, mark) if mark in start else []
        if (score := _regularity(records)) >= max(
            0.6, scores.get(best, 0) + 0.01 * bool(is_headed or best == ",")
        ) and _holds_values(records):
            best, scores[mark] = mark, score
    return best if scores.get(best) else None


def _is_one_value(line: str) -> bool:
    """A time, or an amount such as "1 234,5 €", which spaces and colons do not split."""
    is_amount = re.fullmatch(r"[^\w\s]?\s?\d{1,3}( \d{3})*([.,]\d+)?( \W+)?", line)
    return bool(
        is_amount or re.fullmatch(r"(\d+[-/.]\d+[-/.]\d+[ T])?\d\d?:\d\d[-+:.\w ]{0,16}", line)
    )
