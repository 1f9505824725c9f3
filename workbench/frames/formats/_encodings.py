"""Bringing text in any encoding to the UTF-8 that the C core reads."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from workbench._wording import quote
from workbench.frames.formats._source import Source

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}

_WESTERN = (
    "äöüß",
    "àâçéèêëîïôùûüœ",
    "áéíñóúü",
    "áàâãçéêíóôõúü",
    "àèéìòù",
    "àçèéíïòóúü",
    "åæøé",
    "åäöé",
)
_CENTRAL = ("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíľňóôšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž")

# The Latin code pages: what each costs for being rare, and the accented letters of its languages.
_LATIN = {
    "cp1252": (0.0, (*_WESTERN, "áæðéíóöúýþ")),
    "cp1250": (0.1, _CENTRAL),
    "cp1254": (0.05, ("âçğıîöşûü\u0307",)),
    "cp850": (0.5, _WESTERN),
    "mac-roman": (0.6, _WESTERN),
    "iso8859-2": (0.6, _CENTRAL),
    "cp1257": (0.7, ("ąčęėįšųūž", "āčēģīķļņšūž")),
}
_OTHER_SCRIPTS = (
    *("cp1251", "koi8_r", "cp866", "cp1253", "cp1255", "cp1256", "cp874"),
    *("cp932", "euc_jp", "gb18030", "big5", "cp949"),
)
_CLOSE_CALL = 0.35
_JUDGED_WORDS = 300
_FEW_BYTES = 16

_LETTER = r"[^\W\d_ªº¹²³¼½¾]"
_SYMBOL = r"(?:[^\w\x00-\x7f\xa0\xad\xb4\u2019\u2013\u2014…·]|[ªº¹²³¼½¾ƒ])"
_ODDITY = re.compile(
    rf"{_LETTER}{_SYMBOL}+{_LETTER}|[\x80-\x9f\ufffd\u2500-\u259f¤¦¨¯\xb8\u02c6-\u02dd]"
    rf"|(?<![0-9])[£¥¹³¼½¾±¶\u201a†‡‰]{_LETTER}{{2}}|{_LETTER}{{2}}[£¥¹±¶¿¡\u201a\u201e‰]"
    rf"|(?<!{_LETTER})(?:(?![\x00-\x7f]){_LETTER}){{3,}}(?!{_LETTER})"
    # Letters where the languages that have them never put them.
    r"|[a-z]þ|\bð|ý[a-z]*ý|ń[aeiou]|[bcdfglmpt]r?č[bcdfgmpqrstvz]|ă[eo]\b|[aeiou]ø|[aeiou]ì"
    r"|(?i:[b-df-hj-np-tv]ź[b-df-hj-np-tv])"
)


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


def _cost(words: list[bytes], encoding: str) -> float:
    """How unlike writing the words are in a Latin code page."""
    rarity, alphabets = _LATIN[encoding]
    texts = [word.decode(encoding, "replace") for word in words]
    oddities = sum(len(_ODDITY.findall(text)) for text in texts)
    oddities += sum(
        a.islower() and b.isupper() and not (a + b).isascii() and a != "µ" and b != "Ω"
        for text in texts
        for a, b in pairwise(text)
    )
    letters = Counter(
        letter
        for text in texts
        for letter in text.lower()
        if letter.isalpha() and not letter.isascii() and letter not in "ªºµ"
    )
    known = "".join(alphabets)
    # A list of names mixes neighbouring languages, so their letters are only a little odd.
    strangers = min(
        sum(
            0.3 if letter in known else count
            for letter, count in letters.items()
            if letter not in own
        )
        for own in alphabets
    )
    return rarity + oddities + strangers


def legacy_encoding(source: Source) -> tuple[str, str | None]:
    """The likeliest code page for bytes that are not UTF-8, and a warning if it is in doubt."""
    from charset_normalizer import from_bytes

    lines: list[bytes] = []
    for piece in source.pieces():
        lines += [line for line in piece.splitlines() if not line.isascii()]
        if len(lines) > 1000:
            break
    sample = b"\n".join(lines)[: 1 << 18]
    found = dict.fromkeys(re.findall(rb"[0-9A-Za-z\x80-\xff]{1,60}", sample))
    words = [word for word in found if not word.isascii()][:_JUDGED_WORDS]
    costs = {name: _cost(words, name) for name in _LATIN if _decodes(sample, name)}
    best, *others = sorted(costs, key=costs.__getitem__)
    # Latin text has accents here and there. Other scripts have whole words outside ASCII.
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", b" ".join(words))]
    is_dense = 2 * sum(runs) > sum(map(len, words)) and sum(runs) > 1.5 * len(runs)
    is_odd = costs[best] >= max(1, len(words) / 4)
    doubt = f"the text was read as {best}, but its encoding is unclear; pass encoding= to settle it"
    if is_dense and is_odd:
        if match := from_bytes(sample, cp_isolation=list(_OTHER_SCRIPTS)).best():
            other = codecs.lookup(match.encoding).name
            is_sure = sum(runs) >= _FEW_BYTES and (
                match.coherence > 0 or match.multi_byte_usage > 0
            )
            return other, None if is_sure else doubt.replace(best, other)
        return best, doubt
    for other in (name for name in others if costs[name] - costs[best] < _CLOSE_CALL):
        for word in words:
            if (ours := word.decode(best)) != (theirs := word.decode(other)):
                return best, (
                    f"the text was read as {best}, giving {quote(ours)}, but could be {other}, "
                    f"giving {quote(theirs)}; pass encoding= to settle it"
                )
    return best, doubt if is_odd else None


def _decodes(sample: bytes, encoding: str) -> bool:
    return "\ufffd" not in sample.decode(encoding, "replace")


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
