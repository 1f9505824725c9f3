"""The closed list of types that a file can hold, each under a tag that never changes."""

import importlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class Form(NamedTuple):
    """How the values of one type are taken apart into simpler ones, and put together again."""

    tag: str
    kind: type
    reduce: Callable[[Any], Any]
    restore: Callable[[Any], Any]


# Importing a home registers its forms. A tag's first word says which one to try first; nothing
# outside this table is ever imported on a file's behalf.
_HOMES = {
    "python": "workbench.storing._scalars",
    "numpy": "workbench.storing._arrays",
    "tensors": "workbench.storing._arrays",
    "pandas": "workbench.storing._pandas",
    "frames": "workbench.storing._frames",
    "sklearn": "workbench.storing._scikit",
    **{
        package: f"workbench.{package}"
        for package in (
            *("nn", "optim", "schedules", "stats", "split", "callbacks", "training"),
            *("preprocessing", "models", "evaluation", "profiling", "workflow"),
        )
    },
}

_by_tag: dict[str, Form] = {}
_by_kind: dict[type, Form] = {}
_families: list[Form] = []


def _owner(kind: type) -> str:
    """The library, or our own package, that defines a type."""
    return kind.__module__.removeprefix("workbench.").partition(".")[0]


def _full_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def register(
    tag: str,
    kind: type,
    reduce: Callable[[Any], Any],
    restore: Callable[[Any], Any],
    *,
    family: bool = False,
) -> None:
    """Let values of exactly this type be saved, since a subclass may hold more.

    With `family`, the subclasses in the same library are covered too. `reduce` refuses a value by
    giving ``NotImplemented``.
    """
    # A module that is reloaded registers its classes again.
    if tag in _by_tag and _full_name(_by_tag[tag].kind) != _full_name(kind):
        raise ValueError(f"the tag {tag} already belongs to {_full_name(_by_tag[tag].kind)}")
    _by_tag[tag] = _by_kind[kind] = Form(tag, kind, reduce, restore)
    if family:
        _families.append(_by_tag[tag])


def register_constants(tag: str, kind: type, constants: Mapping[str, Any]) -> None:
    """Let these values of a type, and no others, be saved by their names."""

    def name_of(value: Any) -> Any:
        return next((name for name, known in constants.items() if known is value), NotImplemented)

    register(tag, kind, name_of, constants.__getitem__)


def all_forms() -> dict[str, Form]:
    """Every form, by its tag."""
    for home in _HOMES.values():
        importlib.import_module(home)
    return _by_tag


def form_of(kind: type) -> Form | None:
    """The form of a type, if it has one."""
    if kind not in _by_kind:
        importlib.import_module(_HOMES.get(_owner(kind), _HOMES["python"]))
    relatives = (
        f for f in _families if issubclass(kind, f.kind) and _owner(kind) == _owner(f.kind)
    )
    return _by_kind.get(kind) or next(relatives, None)


def form_tagged(tag: str) -> Form | None:
    """The form with this tag, wherever its class now lives."""
    if tag not in _by_tag and (home := _HOMES.get(tag.partition(".")[0])):
        importlib.import_module(home)
    return _by_tag.get(tag) or all_forms().get(tag)
