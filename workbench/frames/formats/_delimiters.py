"""Choosing the delimiter: the one under which a file's first rows are most like a table."""

import re
from itertools import islice

from workbench._wording import quote
from workbench.frames.formats._headers import is_header_of_values
from workbench.frames.formats._layout import SAMPLE_ROWS
from workbench.frames.formats._records import Record, split_records
from workbench.frames.formats._rows import is_rule, is_value, usual_width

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
_NAME = re.compile(r"[^\W\d][\w.()-]*( [\w()-]+){0,2}(?<!\.)")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WRITTEN_DATE = re.compile(
    rf"([a-z]{{3,9}},? )?(\d\d?\w{{0,2}} {_MONTH},?|{_MONTH}( +\d\d?\w{{0,2}},?)?) \d{{4}}"
    r"(,? \d\d?:\d\d[-+:.\w ]{0,16})?",
    re.IGNORECASE,
)


def sample(text: str, position: int, delimiter: str, origin: int = 0) -> list[Record]:
    """The first records: only a few, if they are plainly one table."""
    records = split_records(text, position, delimiter, origin)
    first = list(islice(records, _QUICK_ROWS))
    widths = {len(record.fields) for record in first}
    is_plain = len(widths) == 1 and all(len(record.filled) > 2 for record in first[-10:])
    return first if is_plain else first + list(islice(records, SAMPLE_ROWS - _QUICK_ROWS))


def _regularity(records: list[Record]) -> float:
    """The share of the rows that have the usual width, not counting titles and notes against it."""
    records = [record for record in records if not is_rule(record)]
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


def _count_typed(records: list[Record]) -> int:
    """How many columns are mostly values."""
    width = usual_width(records)
    body = [record for record in records[1:] if len(record.fields) == width][-_QUICK_ROWS:]
    return sum(
        2 * sum(is_value(row.cell(n)) for row in body) > len(body) for n in range(min(width, 64))
    )


def _holds_values(records: list[Record]) -> bool:
    """Spaces and colons are common inside text, so they must part columns of numbers."""
    width = usual_width(records)
    is_headed = len(records[0].fields) >= width - (width > 2)
    return _count_typed(records) >= (1 if is_headed else 2)


def _is_one_column(records: list[Record]) -> bool:
    """A name over numbers with decimal commas."""
    lines = (",".join(record.fields) for record in records[1:])
    return len(records[0].fields) == 1 and all(map(_COMMA_DECIMAL.fullmatch, lines))


def _break_tie(best: str, scores: dict[str, float], samples: dict[str, list[Record]]) -> str:
    """A split that finds no values gives way to one that does, or to a wider one."""
    tied = [mark for mark in scores if scores[mark] == scores[best] > 0]
    if len(tied) < 2 or best not in ";|" or _count_typed(samples[best]):
        return best

    def merit(mark: str) -> tuple[bool, int, int]:
        records = samples[mark]
        is_prose = mark != best and any(f.startswith(" ") for f in records[-1].fields[1:])
        return not is_prose, _count_typed(records), usual_width(records)

    return max(tied, key=merit)


def choose_delimiter(text: str, position: int, notes: list[str], warnings: list[str]) -> str | None:
    """The delimiter, or None if the file has one column."""
    mark = _most_regular(text, position)
    if mark is None:
        return None
    first, *rows = records = sample(text, position, mark)
    lines = [text[row.begin : row.end].strip() for row in rows[:_QUICK_ROWS]]
    marks = (NAMES | RARE_NAMES)[mark]
    width = usual_width(records)
    if lines and all(map(_WRITTEN_DATE.fullmatch, lines)) and len(first.fields) < width:
        return None
    name = first.cell(0)
    is_headed = len(first.fields) == 1 and _NAME.fullmatch(name) and rows[0].begin == first.end
    is_doubtful = mark == " " and width == 2 and _count_typed(records) < 2
    is_doubtful = is_doubtful and not any("  " in line or "\t" in line for line in lines)
    if is_headed and len(rows[0].fields) > 1 and not is_header_of_values(rows):
        # Splitting would make a title of the only header.
        is_prose = all(f"{mark} " in line for line in lines if mark in line)
        is_inside = name[0].islower() or is_prose or mark in RARE_NAMES
        if is_inside and mark != "\t" and width <= 3 and not any(r.has_quotes for r in rows):
            notes.append(
                f"The rows hold {marks}, but {quote(name)} heads one column; see delimiter=."
            )
            return None
        is_doubtful = mark != "\t"
    if is_doubtful:
        warnings.append(
            f"the lines could be one column, or fields separated by {marks}; they were split, "
            'so pass delimiter= to settle it, with "\\t" for one column'
        )
    return mark


def _most_regular(text: str, position: int) -> str | None:
    start = text[: position + (1 << 16)]
    samples = {mark: sample(text, position, mark) for mark in NAMES if mark in start}
    scores = {mark: _regularity(records) for mark, records in samples.items()}
    if scores.get(",") and _is_one_column(samples[","]):
        scores[","] = 0
    best = max(scores, key=scores.__getitem__, default=",")
    best = _break_tie(best, scores, samples)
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
        is_amount
        or _WRITTEN_DATE.fullmatch(line)
        or re.fullmatch(r"(\d+[-/.]\d+[-/.]\d+[ T])?\d\d?:\d\d[-+:.\w ]{0,16}", line)
    )
