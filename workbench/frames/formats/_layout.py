"""Where the table begins among a file's rows, and what its columns are called."""

import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from workbench._wording import counted, listing, unique_names
from workbench.frames.formats._headers import has_header, is_units_row, resembles_rows
from workbench.frames.formats._options import ReadOptions
from workbench.frames.formats._records import Record
from workbench.frames.formats._rows import (
    JUDGED_ROWS,
    excerpt,
    fits,
    is_rule,
    is_value,
    usual_width,
    value_columns,
)
from workbench.frames.formats._titles import MOST_METADATA_ROWS, count_titles

SAMPLE_ROWS = 1000


def _absorb_rule(records: Sequence[Record]) -> tuple[Sequence[Record], int | None]:
    """With the first rule under a full row made part of that row, and where that row begins."""
    width = usual_width(records)
    for index, (row, rule) in enumerate(pairwise(records[:MOST_METADATA_ROWS])):
        if len(row.fields) == width and is_rule(rule) and not is_rule(row):
            return [*records[:index], replace(row, end=rule.end), *records[index + 2 :]], row.begin
    return records, None


@dataclass
class Layout:
    """The names of the columns, and where their rows begin."""

    names: list[str]
    written: list[str] | None
    """The names as the header had them, if there is one."""
    begin: int
    body: Sequence[Record]
    notes: list[str]
    warnings: list[str]

    @property
    def unnamed(self) -> list[str]:
        """The columns whose names were made up."""
        written = self.written or [""] * len(self.names)
        return [name for name, text in zip(self.names, written, strict=True) if not text]

    def naming_notes(self, kept: Container[str]) -> list[str]:
        """What became of empty and repeated names, once it is known which columns are kept."""
        pairs = zip(self.names, self.written or self.names, strict=True)
        made = [name for name, text in pairs if name != text and name in kept]
        dropped = sum(name not in kept for name in self.names)
        notes = [f"Empty or repeated names became {listing(made)}."] * bool(made)
        return notes + [
            f"Left out {counted(dropped, 'column')} with no name and no values."
        ] * bool(dropped)


def _fit_names(header: Record, body: Sequence[Record], notes: list[str]) -> list[str]:
    """The header's cells, as many as the rows have fields."""
    names = [cell.strip() for cell in header.cells]
    widths = {len(row.fields) for row in body[:JUDGED_ROWS]}
    if names[0] == "#" and widths == {len(names) - 1}:
        del names[0]
    elif (
        names[0].startswith("# ")
        and not re.match(r"(?i)# of\b", names[0])
        and any(map(is_value, body[0].cells[:1] if body else []))
    ):
        names[0] = names[0][1:].strip()
    while widths and len(names) > max(widths) and not names[-1]:
        names.pop()
    if len(body) > 1 and widths == {len(names) + 1} and all(row.cells[-1] for row in body[:2]):
        notes.append("The header is one name short, so the first column holds the rows' labels.")
        names.insert(0, "")
    return names


def find_layout(
    records: Sequence[Record],
    options: ReadOptions,
    line_of: Callable[[int], int],
    comment: Record | None = None,
) -> Layout:
    """The layout of a table whose first rows that are not blank are `records`.

    `comment` is the first of any comments that were passed over to reach them.
    """
    notes, warnings = [], []
    records, ruled = _absorb_rule(records) if options.header is None else (records, None)
    titles = count_titles(records) if options.skip_rows is None else 0
    if titles or comment:
        lines = counted(line_of(records[titles].begin) - 1, "line")
        notes.append(
            f"Skipped {lines} above the table, from {excerpt(comment or records[0])}; "
            "see skip_rows=."
        )
        above, records = records[:titles], records[titles:]
        width = len(records[0].fields)
        columns = value_columns(records[1:], width)
        if above and all(fits(row, width, columns) and row.cell(0)[:2] != "# " for row in above):
            warnings.append(
                f"the {lines} above {excerpt(records[0])} could be settings or rows of the table; "
                "they were skipped, so pass skip_rows= to settle it"
            )
    first = records[0]
    if not (has_header(records) if options.header is None else options.header):
        if options.header is None:
            notes.append("The first row looks like data, so the columns are numbered; see header=.")
        width = max(len(first.fields), usual_width(records))
        return Layout(unique_names([""] * width), None, first.begin, records, notes, warnings)
    if first.begin == ruled:
        notes.append("Skipped a rule under the header; header=True keeps it.")
    if options.header is None and any(map(is_value, first.filled[:64])):
        notes.append(f"The first row, {excerpt(first)}, has numbers for names; see header=.")
        if resembles_rows(first, records[1:]):
            warnings.append(
                f"the first row, {excerpt(first)}, could be names or data; "
                "it was read as names, so pass header= to settle it"
            )
    skipped = 1 + (options.header is None and options.types != "text" and is_units_row(records))
    if skipped == 2:
        notes.append(f"Skipped a row of units, {excerpt(records[1])}; header=True keeps it.")
    written = _fit_names(first, records[skipped:], notes)
    return Layout(
        unique_names(written), written, records[skipped - 1].end, records[skipped:], notes, warnings
    )
