"""The words of a text column, and whether it is free text."""

import functools
import unicodedata
from typing import NamedTuple

import pandas as pd

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.frames import Column, Frame, locate, new_handle, sequence, take
from workbench.frames._grouping import Groups
from workbench.frames._spellings import Interpreter
from workbench.stats._summary import top_values

_FEW_TEXTS = 20
_MANY_TEXTS = 1000
_ROWS_OF_A_CATEGORY = 10
_WORDS_OF_PROSE = 3

_APOSTROPHES = "'\N{RIGHT SINGLE QUOTATION MARK}"
_VARIATION_SELECTORS = range(0xFE00, 0xFE10)
_EMOJI = (range(0x2600, 0x27C0), range(0x2B00, 0x2C00), range(0x1F000, 0x1FB00))
# Thai and Lao, Myanmar, Khmer, kana, and the blocks of ideographs.
_WITHOUT_SPACES = (
    range(0x0E00, 0x0F00),
    range(0x1000, 0x10A0),
    range(0x1780, 0x1800),
    range(0x3005, 0x3100),
    range(0x3400, 0xA000),
    range(0xF900, 0xFB00),
    range(0xFF66, 0xFFA0),
)

_ENGLISH_GLUE = """
    a about after all also am an and any are as at be because been before but by can could did do
    does for from had has have he her here him his how i i'm i've if in into is it it's its just me
    my of on or our out she so some than that the their them then there these they this those to up
    us was we were what when which while who will with would you you're your
"""


def _entry(role: int, character: str) -> int:
    return int(role * lib.WB_ROLE_UNIT + ord(character.lower()[0]))


@functools.cache
def alphabet() -> Handle:
    """Each character's role in words, by Python's Unicode tables. See wb_words.h."""
    roles = {"L": lib.WB_ROLE_LETTER, "N": lib.WB_ROLE_DIGIT, "M": lib.WB_ROLE_MARK}
    table = ffi.new("uint32_t[]", [_entry(lib.WB_ROLE_PUNCTUATION, " ")] * lib.WB_ALPHABET_SIZE)
    alone = {point: "L" for block in _WITHOUT_SPACES for point in block}
    alone |= {point: "So" for block in _EMOJI for point in block}
    for point, character in enumerate(map(chr, range(lib.WB_ALPHABET_SIZE))):
        category = unicodedata.category(character)
        if point in alone and category.startswith(alone[point]):
            table[point] = _entry(lib.WB_ROLE_WORD, character)
        elif category[0] in roles and point not in _VARIATION_SELECTORS:
            table[point] = _entry(roles[category[0]], character)
        elif character.isspace():
            table[point] = _entry(lib.WB_ROLE_SPACE, " ")
    for character in _APOSTROPHES:
        table[ord(character)] = _entry(lib.WB_ROLE_APOSTROPHE, "'")
    return table


def _enough_texts(column: Column) -> float:
    """How many different ones make it more than categories."""
    rows = len(column) - column.missing
    if isinstance(column._type.origin, pd.CategoricalDtype):
        return max(_FEW_TEXTS + 1, 0.9 * rows)
    # A filler such as "No comment" is as good as missing.
    rows -= len(column) - locate(column, top_values(column, 1)).missing
    return min(_MANY_TEXTS, max(_FEW_TEXTS + 1, rows / _ROWS_OF_A_CATEGORY))


def is_free_text(column: Column) -> bool:
    """Whether it holds sentences, where a category repeats and a key has no spaces."""
    if column.type != "text" or column._handle.level_count <= _FEW_TEXTS:
        return False
    enough = _enough_texts(column)
    # Keys and codes are cleared without making the alphabet: with no space, ASCII is one word.
    if column._handle.level_count < enough or not column.text.contains("[^!-~]", regex=True).max():
        return False
    prose = ffi.new("wb_prose *")
    native.call(lib.wb_words_measure, column._handle, alphabet(), prose)
    if prose.texts < enough or prose.words < _WORDS_OF_PROSE * prose.texts:
        return False
    # A date has that many words if it names its weekday, month and zone.
    return not Interpreter(column._operand).dates()


def first_copies(column: Column) -> Column:
    """For each row, the first that has its text. A stock phrase, or a gap, is no copy."""
    own, found = sequence(0, len(column)), Groups({"text": column})
    first, rows = take([found.reduce("", own, "min"), found.sizes()], found.positions())
    return first.where((rows <= _ROWS_OF_A_CATEGORY) & ~column.is_missing(), own)


class Words(NamedTuple):
    """Those of one column."""

    vocabulary: Frame
    """Each different `word`, and how many `rows` have it."""
    lengths: Column
    """How many each row has."""


def count_words(column: Column) -> Words:
    """On every row of a text column."""
    outputs = [new_handle() for _ in range(3)]
    native.call(lib.wb_words_count, column._handle, alphabet(), *outputs)
    words, rows, lengths = map(Column._wrap, outputs)
    return Words(Frame({"word": words, "rows": rows}), lengths)


def telling(words: Column) -> Column:
    """False for English words such as "the", which lead every count and say nothing."""
    return ~words.is_in(_ENGLISH_GLUE.split())
