"""Checking what the browser sends against the annotations of the handler that it is meant for."""

import inspect
import math
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any, Literal

from workbench._wording import listing, quote
from workbench.errors import InvalidTypeError

Claims = Mapping[Any, Callable[[Any], Any]]
"""For a type that JSON lacks, what turns the browser's token into the thing itself."""

_WORDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    tuple: "a list",
    types.NoneType: "nothing",
}
_LONGEST_QUOTE = 60


def _described(kind: Any) -> str:
    origin, parts = typing.get_origin(kind) or kind, typing.get_args(kind)
    if origin is Literal:
        return listing(parts, conjunction="or", most=12)
    if origin in (typing.Union, types.UnionType):
        return " or ".join(map(_described, parts))
    if origin is tuple and parts and parts[-1] is not ...:
        return f"a list of {len(parts)}"
    return _WORDS.get(origin, "an object")


def _refusal(name: str, value: Any, kind: Any) -> InvalidTypeError:
    found = quote(value)
    found = found if len(found) <= _LONGEST_QUOTE else f"{found[:_LONGEST_QUOTE]}…"
    return InvalidTypeError(f"{name} must be {_described(kind)}, not {found}")


def _fields(
    name: str, given: Any, kinds: Mapping[str, Any], required: list[str], claims: Claims
) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise _refusal(name, given, dict)
    if unknown := [key for key in given if key not in kinds]:
        raise InvalidTypeError(f"{name} has no {listing(unknown, conjunction='or')}")
    if lacking := [key for key in required if key not in given]:
        raise InvalidTypeError(f"{name} needs {listing(lacking)}")
    return {key: _typed(key, value, kinds[key], claims) for key, value in given.items()}


def _typed(name: str, value: Any, kind: Any, claims: Claims) -> Any:
    """`value` as a `kind`. Types match exactly, so that true is not taken for 1."""
    origin, parts = typing.get_origin(kind) or kind, typing.get_args(kind)
    if kind in (Any, inspect.Parameter.empty):
        return value
    if kind in claims:
        return claims[kind](value)
    if typing.is_typeddict(kind):
        required = sorted(kind.__required_keys__)
        return _fields(name, value, typing.get_type_hints(kind), required, claims)
    if origin in (typing.Union, types.UnionType):
        # An int is tried as an int first, or a large one would be rounded.
        for part in sorted(parts, key=lambda part: part is float):
            try:
                return _typed(name, value, part, claims)
            except InvalidTypeError:
                continue
    elif origin is Literal:
        if any(type(value) is type(part) and value == part for part in parts):
            return value
    elif origin in (list, tuple) and isinstance(value, list):
        is_uniform = origin is list or parts[-1] is ...
        each = [parts[0]] * len(value) if is_uniform else parts
        if len(each) == len(value):
            pairs = zip(value, each, strict=True)
            return origin(_typed(f"an item of {name}", *pair, claims) for pair in pairs)
    elif origin is dict and isinstance(value, dict):
        return _fields(name, value, dict.fromkeys(value, parts[1]), [], claims)
    elif kind is float:
        # JavaScript writes 2.0 as 2. The comparison also leaves out NaN.
        if type(value) in (int, float) and abs(value) <= math.nextafter(math.inf, 0):
            return float(value)
    elif type(value) is kind:
        return value
    raise _refusal(name, value, kind)


def arguments_for(
    kind: str, handler: Callable[..., Any], given: Any, claims: Claims
) -> dict[str, Any]:
    """The arguments of a request, if they are just what `handler` is declared to take.

    What a `functools.partial` has bound by keyword is not the browser's to give.
    """
    bound = getattr(handler, "keywords", {})
    taken = [
        parameter
        for parameter in inspect.signature(handler, eval_str=True).parameters.values()
        if parameter.name not in bound
        and parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    ]
    kinds = {parameter.name: parameter.annotation for parameter in taken}
    required = [parameter.name for parameter in taken if parameter.default is parameter.empty]
    return _fields(f"the request {quote(kind)}", given, kinds, required, claims)
