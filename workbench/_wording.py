"""How numbers, counts and names are written for people."""

import difflib
import json
import math
from collections import Counter
from collections.abc import Iterable

MISSING_MARK = "–"


def quote(name: object) -> str:
    """A name in double quotes, on one line."""
    return json.dumps(name, ensure_ascii=False) if isinstance(name, str) else repr(name)


def literal(text: str) -> str:
    r"""Text as Python code, on one line and with nothing invisible in it.

    >>> print(literal('say "hi"'), literal("a\u202eb"))
    "say \"hi\"" 'a\u202eb'
    """
    return quote(text) if text.isprintable() else repr(text)


def listing(names: Iterable[object], *, conjunction: str = "and", most: int = 6) -> str:
    """Quoted names in a phrase.

    >>> print(listing("abc"), "|", listing("abcdef", most=2))
    "a", "b" and "c" | "a", "b" and 4 more
    """
    items = [quote(name) for name in names]
    if len(items) > most + 1:
        items[most:] = [f"{len(items) - most:,} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(9430, "row"), counted(3, "class")
    ('1 row', '9,430 rows', '3 classes')
    """
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def suggestion(name: object, choices: Iterable[str]) -> str:
    """The end of an error about an unknown name: the nearest choice, or else all of them."""
    known = list(choices)
    folded = {choice.casefold().strip(): choice for choice in known}
    nearest = difflib.get_close_matches(str(name).casefold().strip(), folded, n=1)
    if nearest:
        return f"did you mean {quote(folded[nearest[0]])}?"
    return f"choose from {listing(known)}" if known else "there are none"


def figure(value: float, *, digits: int = 4) -> str:
    """A number rounded for display. Years get no separator, and thousands no exponent.

    >>> [figure(value) for value in (2013.0, 336776, 12.63907, -0.000012345, 2.5e17, math.nan)]
    ['2013', '336,776', '12.64', '-1.234e-05', '2.5e+17', '–']
    """
    if isinstance(value, int) or 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{round(value):,}" if abs(value) >= 10_000 else str(round(value))
    return MISSING_MARK if math.isnan(value) else f"{value + 0.0:.{digits}g}"


def percent(share: float) -> str:
    """A share that reads as 0% or 100% only when it is.

    >>> [percent(share) for share in (0, 0.0002, 0.2371, 0.9999, 1)]
    ['0%', '<0.1%', '23.7%', '>99.9%', '100%']
    """
    if 0 < share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{round(100 * share, 1):g}%"


def unique_names(written: list[str]) -> list[str]:
    """The names, with empty ones made up and repeats numbered.

    >>> unique_names(["", "a", "a", "a_2"])
    ['column_1', 'a', 'a_3', 'a_2']
    """
    taken = set(written)
    copies: Counter[str] = Counter()
    names = []
    for position, text in enumerate(written, start=1):
        name = stem = text or f"column_{position}"
        if not text or copies[stem]:
            while name in taken:
                copies[stem] = max(copies[stem], 1) + 1
                name = f"{stem}_{copies[stem]}"
        copies[stem] = max(copies[stem], 1)
        taken.add(name)
        names.append(name)
    return names


def duration(seconds: float) -> str:
    """A length of time, in its two largest units."""
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60:,} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def file_size(count: int) -> str:
    """A number of bytes, rounded up, so that a file over a limit never reads as on it.

    >>> [file_size(count) for count in (12, 15_241, 500_000_001)]
    ['1 kB', '16 kB', '501 MB']
    """
    scale, unit = (1000, "kB") if count < 1_000_000 else (1_000_000, "MB")
    return f"{-(-count // scale):,} {unit}"
