"""The options of `wb.read`, as questions for someone who has never heard of it."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from workbench._arguments import one_of
from workbench._wording import quote
from workbench.errors import InvalidValueError


class Option(NamedTuple):
    """It is answered from `choices`, which are labels with their values, or else by typing."""

    label: str
    choices: Mapping[str, Any] | None = None
    hint: str = "Automatic"


OPTIONS = {
    "sheet": Option("Sheet", {}),
    "delimiter": Option(
        "Columns are split by",
        {"Commas": ",", "Semicolons": ";", "Tabs": "\t", "Bars": "|", "Spaces": " "},
    ),
    "header": Option("The first row holds", {"Column names": True, "Data": False}),
    "skip_rows": Option("Lines to skip at the top"),
    "skip_footer": Option("Lines to skip at the end"),
    "decimal": Option("Decimal mark", {"Point: 1.5": ".", "Comma: 1,5": ","}),
    "thousands": Option(
        "Thousands mark", {"1,000": ",", "1.000": ".", "1 000": " ", "1'000": "'", "None": ""}
    ),
    "date_order": Option(
        "Dates start with", {"The day": "dmy", "The month": "mdy", "The year": "ymd"}
    ),
    "null_values": Option("Words for missing", hint="Automatic, or: NA, unknown"),
    "pad_rows": Option(
        "Rows that are too short", {"Fill with gaps": True, "Refuse the file": False}
    ),
    "encoding": Option(
        "Alphabet",
        {
            "Unicode (UTF-8)": "utf-8",
            "Unicode (UTF-16)": "utf-16",
            "Western European": "cp1252",
            "Central European": "cp1250",
            "Cyrillic": "cp1251",
            "Greek": "cp1253",
            "Turkish": "cp1254",
            "Hebrew": "cp1255",
            "Arabic": "cp1256",
            "Baltic": "cp1257",
            "Japanese": "cp932",
            "Chinese, simplified": "gb18030",
            "Chinese, traditional": "big5",
            "Korean": "cp949",
        },
    ),
}

TYPES = {
    "text": "Text",
    "int": "Whole number",
    "float": "Number",
    "datetime": "Date or time",
    "bool": "True or false",
}

_OF_COLUMNS = ("decimal", "date_order")
_OF_SHEETS = ("sheet", "header", "skip_rows", "skip_footer", *_OF_COLUMNS, "null_values")
_OF_JSON = (*_OF_COLUMNS, "null_values", "encoding")
_BY_SUFFIX = {
    **dict.fromkeys(("xlsx", "xls"), _OF_SHEETS),
    **dict.fromkeys(("parquet", "arrow", "feather"), _OF_COLUMNS),
    **dict.fromkeys(("json", "jsonl", "ndjson"), _OF_JSON),
}

_LABELS = {name: option.label for name, option in OPTIONS.items()}
_MENTION = re.compile(rf'\b({"|".join([*OPTIONS, "types"])})=(True|False|"[^"]*"( or "[^"]*")?)?')
_MOST_LINES = 10**9


def options_for(file_name: str) -> list[str]:
    """Those that bear on a file of that name."""
    suffixes = file_name.lower().split(".")[1:][-2:]
    known = (_BY_SUFFIX[suffix] for suffix in suffixes if suffix in _BY_SUFFIX)
    return list(next(known, [name for name in OPTIONS if name != "sheet"]))


def value_of(name: str, answer: str, sheets: list[str]) -> Any:
    """The option's value for an answer that is not empty."""
    label, choices, _ = OPTIONS[name]
    if name == "sheet":
        return one_of("the sheet", answer, sheets)
    if choices:
        return choices[one_of(quote(label), answer, choices)]
    if name == "null_values":
        return [word.strip() for word in answer.split(",")]
    if not (answer.isdecimal() and len(answer) < len(str(_MOST_LINES))):
        raise InvalidValueError(f"{quote(label)} must be a whole number, not {quote(answer)}")
    return int(answer)


def plainly(message: str) -> str:
    """A note or an error as a sentence, which names the page's controls instead of arguments.

    >>> plainly("The decimal mark is a comma; see decimal=.")
    'The decimal mark is a comma.'
    >>> plainly('02/03 fits both, so pass date_order="dmy" or "mdy" to settle it')
    '02/03 fits both, so use “Dates start with” to settle it.'
    """

    def control(match: re.Match[str]) -> str:
        return f"“{_LABELS[match[1]]}”" if match[1] in _LABELS else "the menu under its name"

    text = re.sub(r"; see \w+=\.?$", "", message)
    text = re.sub(rf"\b(pass|name the right) (?={_MENTION.pattern})", "use ", text)
    text = _MENTION.sub(control, text)
    return text[:1].upper() + text[1:] + "." * (not text.endswith((".", "?")))
