"""How a class opts in to being saved."""

import dataclasses
import enum
import inspect
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, TypeVar

from workbench._wording import listing
from workbench.storing._forms import register

Class = TypeVar("Class", bound=type)


class Attributes(dict[str, Any]):
    """An object's state, whose keys an error writes after a dot."""


def storable(tag: str, *, omit: Collection[str] = ()) -> Callable[[Class], Class]:
    """Let `wb.save` keep the instances of a class, but not of its subclasses.

    By default the state is the fields of a dataclass or a named tuple, the value of an enum, or
    else all attributes, and loading sets them without calling ``__init__``. A field or a parameter
    that an older file lacks takes its default. Three hooks change that:

    - ``_to_state(self)`` gives a dict to save instead.
    - The class method ``_from_state(cls, state)`` makes an instance of that dict.
    - ``_after_load(self)`` rebuilds what was omitted, and raises if the state is not valid. A file
      can hold any values at all, so whatever C takes on trust is checked here.

    Parameters
    ----------
    tag : str
        The name in files, as ``package.Class``. It stays when the class is renamed or moved.
    omit : list of str
        Attributes that are not saved, such as caches.
    """

    def decorate(cls: Class) -> Class:
        register(tag, cls, partial(state_of, omit=omit), partial(instance_from, cls))
        return cls

    return decorate


def state_of(instance: Any, *, omit: Collection[str] = ()) -> Attributes:
    """What is saved of an instance."""
    if hasattr(instance, "_to_state"):
        state = instance._to_state()
    elif isinstance(instance, enum.Enum):
        state = {"value": instance.value}
    elif isinstance(instance, tuple):
        state = instance._asdict()  # type: ignore[attr-defined]
    elif dataclasses.is_dataclass(instance):
        state = {f.name: getattr(instance, f.name) for f in dataclasses.fields(instance)}
    else:
        state = vars(instance)
    return Attributes({name: value for name, value in state.items() if name not in omit})


def instance_from(cls: Any, state: dict[str, Any]) -> Any:
    """An instance with that state."""
    if hasattr(cls, "_from_state"):
        instance = cls._from_state(state)
    elif issubclass(cls, enum.Enum | tuple):
        instance = cls(**state)
    else:
        instance = object.__new__(cls)
        for name, value in _completed(cls, state).items():
            object.__setattr__(instance, name, value)
    if hasattr(instance, "_after_load"):
        instance._after_load()
    return instance


def _defaults(cls: type) -> dict[str, Any]:
    if dataclasses.is_dataclass(cls):
        return {
            f.name: f.default if f.default_factory is dataclasses.MISSING else f.default_factory()
            for f in dataclasses.fields(cls)
        }
    # Only scikit-learn's protocol promises an attribute for each parameter.
    parameters = inspect.signature(cls).parameters.values() if hasattr(cls, "get_params") else ()
    return {p.name: dataclasses.MISSING if p.default is p.empty else p.default for p in parameters}


def _completed(cls: type, state: dict[str, Any]) -> dict[str, Any]:
    state = _defaults(cls) | state
    if lacking := [name for name, value in state.items() if value is dataclasses.MISSING]:
        raise ValueError(f"it lacks {listing(lacking)}")
    if reserved := [name for name in state if _is_reserved(cls, name)]:
        raise ValueError(f"{listing(reserved)} cannot be set")
    return state


def _is_reserved(cls: type, name: str) -> bool:
    """Whether setting it would replace a method or run a property's code."""
    member = inspect.getattr_static(cls, name, None)
    return name.startswith("__") or inspect.isroutine(member) or isinstance(member, property)
