"""The public names, discovered from the package. The reference and its tests both start here."""

import doctest
import functools
import inspect
import re
import sys
import typing
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import workbench

# ipywidgets calls this, and nobody else should.
_FRAMEWORK_HOOKS = {"set_state"}


def _is_ours(value: Any) -> bool:
    return str(getattr(value, "__module__", "")).partition(".")[0] == "workbench"


def exported(module: ModuleType = workbench, prefix: str = "wb") -> dict[str, Any]:
    """Each name in `__all__` and in that of each module there, spelt as people write it."""
    found = {}
    for name in module.__all__:
        value = found[f"{prefix}.{name}"] = getattr(module, name)
        if inspect.ismodule(value):
            found |= exported(value, f"{prefix}.{name}")
    return found


def is_property(member: Any) -> bool:
    """Whether it is read rather than called."""
    return isinstance(member, property | functools.cached_property)


def function_of(member: Any) -> Any:
    """The function behind a method or a property, or else the member itself."""
    if isinstance(member, property):
        return member.fget
    if isinstance(member, functools.cached_property):
        return member.func
    return inspect.unwrap(getattr(member, "__func__", member))


def _all_members(kind: type) -> dict[str, Any]:
    """The methods and properties that we give a class, its own first and in the source's order."""
    found: dict[str, Any] = {}
    for base in filter(_is_ours, kind.__mro__):
        for name in vars(base):
            if name.startswith("_") or name in _FRAMEWORK_HOOKS:
                continue
            member = inspect.getattr_static(kind, name)
            function = function_of(member)
            if inspect.isfunction(function) and _is_ours(function):
                found.setdefault(name, member)
    return found


def _classes_in(annotation: Any, scope: dict[str, Any]) -> Iterator[type]:
    annotation = getattr(annotation, "__forward_arg__", annotation)
    if isinstance(annotation, str):
        parts = [scope.get(word) for word in re.findall(r"\w+", annotation)]
    else:
        parts = [typing.get_origin(annotation), *typing.get_args(annotation)]
        if inspect.isclass(annotation):
            yield from filter(_is_ours, [annotation])
    for part in parts:
        if part is not None:
            yield from _classes_in(part, scope)


def returned_by(member: Any) -> list[type]:
    """The classes of ours that a function, method or property is declared to give."""
    function = function_of(member)
    annotation = function.__annotations__.get("return")
    return list(dict.fromkeys(_classes_in(annotation, vars(sys.modules[function.__module__]))))


@functools.cache
def public() -> dict[str, Any]:
    """The exported names, and under their bare names the other classes that those give back."""
    found = exported()
    waiting = [value for value in found.values() if not inspect.ismodule(value)]
    while waiting:
        value = waiting.pop()
        for source in _all_members(value).values() if inspect.isclass(value) else [value]:
            for kind in returned_by(source):
                if kind not in found.values():
                    found[kind.__name__] = kind
                    waiting.append(kind)
    return found


def name_of(value: Any) -> str | None:
    """The shortest public name of a function or a class. The reference describes it there."""
    names = [name for name, other in public().items() if other is value]
    return min(names, key=len, default=None)


def public_bases(kind: type) -> list[str]:
    """The names of the nearest public classes that it derives from."""
    found = [[name] if (name := name_of(base)) else public_bases(base) for base in kind.__bases__]
    return list(dict.fromkeys(name for names in found for name in names))


def members(kind: type) -> dict[str, Any]:
    """Its methods and properties, but for those that are described under a public base."""
    bases = [public()[name] for name in public_bases(kind)]
    return {
        name: member
        for name, member in _all_members(kind).items()
        if not any(hasattr(base, name) for base in bases)
    }


def examples_in(value: Any) -> str:
    """The code of the examples in its own docstring."""
    examples = doctest.DocTestParser().get_examples(value.__doc__ or "")
    return "".join(example.source for example in examples)
