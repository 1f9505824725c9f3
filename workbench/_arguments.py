"""Checks for the arguments of public calls. Each error names the parameter, rule and value."""

import math
import numbers
from collections.abc import Collection, Hashable, Iterable
from typing import Any, TypeVar

from workbench._wording import listing, quote
from workbench.errors import InvalidTypeError, InvalidValueError

T = TypeVar("T")


def whole_number(name: str, value: Any, *, least: int = 1, most: int = 2**63 - 1) -> int:
    """`value` as an int, if it is one within the bounds."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InvalidTypeError(f"{name} must be a whole number, not {quote(value)}")
    if not least <= int(value) <= most:
        bound = f"at least {least}" if int(value) < least else f"at most {most}"
        raise InvalidValueError(f"{name} must be {bound}, not {value}")
    return int(value)


def real_number(name: str, value: Any, *, least: float = 0, below: float = math.inf) -> float:
    """`value` as a float, if it is from `least` up to, but not including, `below`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise InvalidTypeError(f"{name} must be a number, not {quote(value)}")
    if not least <= float(value) < below:
        limit = "finite" if below == math.inf else f"below {below:g}"
        raise InvalidValueError(f"{name} must be at least {least:g} and {limit}, not {value}")
    return float(value)


def proper_share(name: str, value: Any) -> float:
    """`value` as a float, if it is strictly between 0 and 1."""
    if not isinstance(value, numbers.Real) or not 0 < float(value) < 1:
        raise InvalidValueError(f"{name} must be a share between 0 and 1, not {quote(value)}")
    return float(value)


def random_seed(value: Any, name: str = "seed") -> int:
    """`value` as a seed for the C core's generator."""
    return whole_number(name, value, least=0, most=2**64 - 1)


def flag(name: str, value: Any) -> bool:
    """`value` as a bool, if it is one: Python's, NumPy's, or 0 or 1."""
    if not isinstance(value, Hashable) or value not in {True, False}:
        raise InvalidTypeError(f"{name} must be True or False, not {quote(value)}")
    return bool(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    """`value`, if it is among `choices`."""
    if not isinstance(value, str) or value not in choices:
        allowed = listing(choices, conjunction="or", most=12)
        raise InvalidValueError(f"{name} must be {allowed}, not {quote(value)}")
    return value


def instance_of(name: str, value: Any, kind: type[T], example: str) -> T:
    """`value`, if it is a `kind`."""
    if not isinstance(value, kind):
        found = f"the class {value.__name__}" if isinstance(value, type) else type(value).__name__
        raise InvalidTypeError(f"{name} must be something like {example}, not {found}")
    return value


def one_or_many(value: Any) -> list[Any]:
    """A list of the items of `value`, or of `value` alone if it is a string or has no items."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
