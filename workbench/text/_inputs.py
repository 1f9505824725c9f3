"""Checks for the texts and tokens that people pass."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError, OutOfRangeError
from workbench.frames import Column


def one_text(name: str, value: Any) -> str:
    """`value`, if it is a string that UTF-8 can spell."""
    if not isinstance(value, str):
        raise InvalidTypeError(f"{name} must be text, not {type(value).__name__}")
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InvalidValueError(
            f"{name} has half of a surrogate pair at position {error.start}, which is no character"
        ) from None
    return value


def _is_missing(text: Any) -> bool:
    return text is None or text is pd.NA or (isinstance(text, float) and math.isnan(text))


def many_texts(texts: Any) -> list[str | None]:
    """The items of a column or a sequence, with None for each that is missing."""
    axes = len(getattr(texts, "shape", [None]))
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable) or axes != 1:
        raise InvalidTypeError(
            f"texts must be a list of strings or a text column, not {type(texts).__name__}"
        )
    # Arrays and other libraries' columns each have their own ways of being missing.
    listed = Column(texts) if hasattr(texts, "shape") or hasattr(texts, "to_pylist") else texts
    return [None if _is_missing(text) else one_text("each of texts", text) for text in listed]


def token_list(tokens: Any, vocabulary: int) -> list[int]:
    """A sequence, array or tensor of tokens, if each is in the vocabulary."""
    listed = tokens.tolist() if hasattr(tokens, "tolist") else tokens
    if not isinstance(listed, list | tuple | range):
        raise InvalidTypeError(f"tokens must be a list of integers, not {type(tokens).__name__}")
    for token in listed:
        if isinstance(token, bool) or not isinstance(token, int | np.integer):
            raise InvalidTypeError(f"each token must be an integer, not {quote(token)}")
        if not 0 <= token < vocabulary:
            raise OutOfRangeError(f"there is no token {token} in a vocabulary of {vocabulary:,}")
    return [int(token) for token in listed]
