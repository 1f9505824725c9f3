"""Values in the few forms that Python code spells exactly.

A filter or an edit holds only these, and is applied with the very values that its code spells, so
the two cannot part.
"""

import contextlib
import datetime
import decimal
import math
import numbers
import re
import sys
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from workbench._arguments import one_of
from workbench._wording import listing, literal, quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import as_column

Literal: TypeAlias = bool | int | float | str

_LINE_WIDTH = 96


def _time_text(moment: pd.Timestamp) -> str:
    offset = moment.utcoffset()
    # An offset with seconds in it, as zones had before standard time, cannot be read back.
    if offset is not None and offset.seconds % 60:
        moment = moment.tz_convert("UTC")
    return moment.isoformat(sep=" ").removesuffix(" 00:00:00")


def as_literal(value: Any) -> Literal | None:
    """`value` as a literal, or None if it is missing. Times become text, which columns read."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, datetime.date | np.datetime64):
        return _time_text(pd.Timestamp(value))
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return str(pd.Timedelta(value))
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        if abs(int(value)) > sys.float_info.max:
            raise InvalidValueError("that integer is too large for any column; use math.inf")
        return int(value)
    if isinstance(value, numbers.Real | decimal.Decimal):
        return float(value)
    if isinstance(value, str):
        return str.__str__(value)
    raise InvalidTypeError(f"a value is a number, a boolean, text or a time, not {quote(value)}")


def as_literals(values: Iterable[Any]) -> tuple[Literal, ...]:
    """The distinct values that are not missing. One column has to be able to hold them all."""
    literals = [value for value in map(as_literal, values) if value is not None]
    if any(type(value) is int and abs(value) > 2**53 for value in literals):
        literals = [int(v) if type(v) is float and v.is_integer() else v for v in literals]
    types = set(map(type, literals))
    if len(types) > 1 and (types != {int, float} or as_column(literals).type == "text"):
        raise InvalidTypeError(f"the values must be of one type, not {listing(literals)}")
    return tuple(dict.fromkeys(literals))


def typed_in(text: str, kind: str) -> Literal:
    """What someone typed, as a value for a column of that type."""
    if kind == "bool":
        return one_of("a boolean", text.strip().lower(), ("true", "false")) == "true"
    if kind not in ("int", "float"):
        return text
    for read in (int, float):
        with contextlib.suppress(ValueError):
            if (number := read(text.replace("−", "-"))) == number:
                return number
    raise InvalidValueError(f"{quote(text)} is not a number; write one such as -1200.5")


def spelt(value: Literal) -> str:
    """As code.

    >>> spelt(-math.inf), spelt(0.1 + 0.2), spelt("a")
    ('float("-inf")', '0.30000000000000004', '"a"')
    """
    if isinstance(value, str):
        return literal(value)
    return f'float("{value}")' if isinstance(value, float) and math.isinf(value) else repr(value)


def spelt_list(values: Iterable[Literal]) -> str:
    """As the code of a list, over several lines if it is long."""
    items = list(map(spelt, values))
    if sum(map(len, items)) + 2 * len(items) <= _LINE_WIDTH / 2:
        return f"[{', '.join(items)}]"
    across = max(1, _LINE_WIDTH // (2 + max(map(len, items))))
    lines = (", ".join(items[at : at + across]) for at in range(0, len(items), across))
    return "[\n" + "".join(f"    {line},\n" for line in lines) + "]"


def shown(value: Literal, *, is_time: bool = False) -> str:
    """For a chip. Times drop the parts that say nothing."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if is_time:
        return re.sub(r" 00:00:00(\+00:00)?$", "", str(value))
    return str(value) or '""'


def column_code(name: str) -> str:
    """The code that names a column of `frame`."""
    return f"frame[{literal(name)}]"
