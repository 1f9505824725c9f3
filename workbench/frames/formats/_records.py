"""Splitting the first lines of a file as the C core will, to find out how it is laid out.

The text here is the file's bytes decoded as Latin-1, so that positions are byte offsets.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")


class Record(NamedTuple):
    """A row's fields, and where it lies."""

    fields: list[str]
    begin: int
    end: int

    @property
    def filled(self) -> list[str]:
        """The fields that are not blank, without their padding."""
        return [field.strip(" \t") for field in self.fields if field.strip(" \t")]


def _split_quoted(text: str, position: int, delimiter: str) -> tuple[list[str], int]:
    mark = re.escape(delimiter)
    padding = "" if delimiter == " " else " *+"
    quoted = r'"((?:[^"]++|"")*+)"'
    field = re.compile(
        rf"(?:{padding}{quoted}{padding}|((?:{padding}{quoted})?+[^{mark}\r\n]*+))"
        rf"({mark}|\r\n?|\n|\Z)"
    )
    fields = []
    while match := field.match(text, position):
        fields.append(match[2] if match[1] is None else match[1].replace('""', '"'))
        position = match.end()
        if match[4] != delimiter:
            break
    return fields, position


def split_records(text: str, position: int, delimiter: str) -> Iterator[Record]:
    """The records from `position` on, without the empty lines."""
    while position < len(text) and (line := _LINE.match(text, position)):
        if '"' in line[1]:
            fields, end = _split_quoted(text, position, delimiter)
        else:
            fields, end = line[1].split(delimiter), line.end()
        if line[1]:
            yield Record(fields, position, end)
        position = end
