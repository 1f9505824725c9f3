"""Which of the point and the comma is a file's decimal mark, going by its first rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.frames.formats._records import Record

OTHER_MARK = {".": ",", ",": "."}


def _pattern(decimal: str) -> re.Pattern[str]:
    whole = rf"\d*|[1-9]\d{{0,2}}(?:[{OTHER_MARK[decimal]}]\d{{3}})+"
    return re.compile(rf"[-+]?(?:{whole})(?:[{decimal}]\d+)?(?:[eE][-+]?\d+)?")


_SPELLINGS = {decimal: _pattern(decimal) for decimal in OTHER_MARK}
_MARKED = re.compile(r"[.,]\d")


class Evidence(NamedTuple):
    """What a sample says."""

    decimal: str | None
    """The mark that more columns need, if there is one."""
    unclear: str | None
    """A number with a point that would fit either way."""


def weigh(rows: Sequence[Record], width: int) -> Evidence:
    """A column votes if all its marked numbers fit one decimal mark, and not all fit the other."""
    votes = dict.fromkeys(OTHER_MARK, 0)
    unclear = None
    for index in range(min(width, 64)):
        marked = [cell for row in rows[:100] if _MARKED.search(cell := row.cell(index))]
        fits = [mark for mark in votes if marked and all(map(_SPELLINGS[mark].fullmatch, marked))]
        if len(fits) == 1:
            votes[fits[0]] += 1
        elif fits and "." in marked[0]:
            unclear = unclear or marked[0]
    return Evidence(
        None if votes["."] == votes[","] else max(votes, key=votes.__getitem__), unclear
    )
