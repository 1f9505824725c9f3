"""Bringing text in any encoding to the UTF-8 that the C core reads."""

import codecs
import re
from collections.abc import Iterator

from workbench.frames.formats._source import Source

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def wide_encoding(source: Source) -> str | None:
    """UTF-16 or UTF-32, if a byte-order mark or the pattern of zero bytes shows one."""
    start = source.read(0, 4096)
    for mark, name in _MARKS.items():
        if start.startswith(mark):
            return name
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 and min(even, odd) <= max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    if len(re.findall(rb"[\x00\x02-\x08\x0e-\x19]", start)) > max(2, len(start) / 50):
        raise source.error("it is not text, and not a workbook, Parquet or Arrow file")
    return None


def legacy_encoding(source: Source) -> str:
    """The likeliest code page for bytes that are not UTF-8."""
    from charset_normalizer import from_bytes

    lines: list[bytes] = []
    for piece in source.pieces():
        lines += [line for line in piece.splitlines() if not line.isascii()]
        if len(lines) > 1000:
            break
    sample = b"\n".join(lines)
    # Western text has accents here and there, which is too little for statistics to go on. Other
    # scripts have whole words outside ASCII.
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    if sum(runs) <= 1.5 * len(runs) and not re.search(rb"[\x81\x8d\x8f\x90\x9d]", sample):
        return "cp1252"
    best = from_bytes(sample, cp_exclusion=["utf_8", "utf_16", "utf_16_be", "utf_16_le"]).best()
    return codecs.lookup(best.encoding).name if best else "latin-1"


def to_utf8(source: Source, encoding: str) -> Source:
    """The same text in UTF-8."""
    if encoding in ("utf-8", "utf-8-sig"):
        return source

    def recode() -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder(encoding)()
        for piece in source.pieces():
            yield decoder.decode(piece).encode()
        yield decoder.decode(b"", final=True).encode()

    try:
        return source.derive(recode())
    except UnicodeError:
        raise source.error(f"it is not {encoding} text; name the right encoding=") from None
