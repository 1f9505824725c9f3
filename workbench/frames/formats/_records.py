"""Splitting a few lines of a file as the C core will, to find out how it is laid out.

The text here is the file's bytes decoded as Latin-1, so that positions are byte offsets.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_BLANKS = re.compile(r"[ \t]+")


@dataclass
class Record:
    """A row's fields, and where it lies. A gap before `begin` means a blank line."""

    fields: list[str]
    begin: int
    end: int
    has_quotes: bool = False

    @cached_property
    def cells(self) -> list[str]:
        """The fields without their padding."""
        return [field.strip(" \t") for field in self.fields]

    @cached_property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return list(filter(None, self.cells))

    def cell(self, index: int) -> str:
        """One cell, which is empty if the row is too short to have it."""
        return self.cells[index] if index < len(self.cells) else ""

    def decoded(self) -> "Record":
        """With the fields read as UTF-8. Raises UnicodeError if they are not."""
        if all(map(str.isascii, self.fields)):
            return self
        return replace(self, fields=[field.encode("latin-1").decode() for field in self.fields])


def _split_quoted(text: str, position: int, delimiter: str) -> tuple[list[str], int]:
    mark = r" \t" if delimiter == " " else re.escape(delimiter)
    padding = "" if delimiter == " " else " *+"
    quoted = r'"((?:[^"]++|"")*+)"'
    field = re.compile(
        rf"(?:{padding}{quoted}{padding}|((?:{padding}{quoted})?+[^{mark}\r\n]*+))"
        rf"(?:([{mark}])|\r\n?|\n|\Z)"
    )
    fields = []
    while match := field.match(text, position):
        if match[2] != "" or delimiter != " ":
            fields.append(match[2] if match[1] is None else match[1].replace('""', '"'))
        position = match.end()
        if not match[4]:
            break
    return fields, position


def split_records(text: str, position: int, delimiter: str, origin: int = 0) -> Iterator[Record]:
    """The records from `position` on that are not blank. `origin` is where `text` starts."""
    while position < len(text) and (line := _LINE.match(text, position)):
        if '"' in line[1]:
            fields, end = _split_quoted(text, position, delimiter)
        elif delimiter == " ":
            fields, end = _BLANKS.split(line[1].strip(" \t")), line.end()
        else:
            fields, end = line[1].split(delimiter), line.end()
        if '"' in line[1] or line[1].strip(" \t" + delimiter):
            yield Record(fields, origin + position, origin + end, '"' in line[1])
        position = end
