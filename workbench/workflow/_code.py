"""Writing a call of `wb.train` as Python. Whatever came from the user is written as a literal."""

import inspect
import keyword
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from workbench._wording import literal
from workbench.errors import StateError
from workbench.split import Folds, Split
from workbench.training import source

_WIDTH = 88


def _is_plain_name(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not keyword.iskeyword(name)


def _is_default(value: Any, parameter: inspect.Parameter | None) -> bool:
    if parameter is None:
        return value is None
    if type(value) is not type(parameter.default):
        return False
    is_simple = isinstance(value, str | int | float)
    return value is parameter.default or (is_simple and value == parameter.default)


class Script:
    """Code in the making, with the imports that it needs and the names that it takes as given."""

    def __init__(self) -> None:
        self._imports: set[str] = set()
        self._given: dict[str, object] = {}

    def spell(self, value: Any) -> str:
        """An expression that makes `value` again."""
        match value:
            case np.generic():
                return self.spell(value.item())
            case Split() | Folds():
                return repr(value)
            case str():
                return literal(str.__str__(value))
            case np.ndarray():
                kind = literal(str(value.dtype))
                return f"{self._name(np.array)}({self.spell(value.tolist())}, dtype={kind})"
        if inspect.isclass(value) or inspect.isroutine(value) or isinstance(value, np.ufunc):
            return self._name(value)
        try:
            return source(value, self.spell)
        except StateError:
            return self._construct(value)

    def _construct(self, value: Any) -> str:
        """Estimators and splitters keep each argument in an attribute of its name."""
        kind = type(value)
        if hasattr(value, "get_params"):
            arguments = value.get_params(deep=False)
        elif kind.__module__.startswith("sklearn."):
            names = inspect.signature(kind).parameters
            if not all(hasattr(value, name) for name in names):
                return self._take_as_given(value, kind.__name__.lower())
            arguments = {name: getattr(value, name) for name in names}
        else:
            return self._take_as_given(value, kind.__name__.lower())
        declared = inspect.signature(kind).parameters
        changed = {n: v for n, v in arguments.items() if not _is_default(v, declared.get(n))}
        return f"{self._name(kind)}({', '.join(self._keywords(changed))})"

    def _keywords(self, arguments: Mapping[str, Any]) -> list[str]:
        return [
            f"{name}={self.spell(value)}"
            if _is_plain_name(name)
            else f"**{self.spell({name: value})}"
            for name, value in arguments.items()
        ]

    def _name(self, thing: Any) -> str:
        """A class or a function, by the shortest path that exports it."""
        name = getattr(thing, "__name__", "")
        parts = (getattr(thing, "__module__", None) or type(thing).__module__).split(".")
        for depth in range(1, len(parts) + 1):
            path = ".".join(parts[:depth])
            if path != "__main__" and getattr(sys.modules.get(path), name, None) is thing:
                if path == "builtins":
                    return name
                if parts[0] == "workbench":
                    return f"wb{path.removeprefix('workbench')}.{name}"
                self._imports.add(path)
                return f"{path}.{name}"
        return self._take_as_given(thing, name)

    def _take_as_given(self, value: object, name: str) -> str:
        stem = name = name if _is_plain_name(name) else "function"
        while self._given.setdefault(name, value) is not value:
            name = f"{stem}_{len(self._given) + 1}"
        return name

    def _spread(self, option: tuple[str, Any], code: str) -> str:
        """A list that is too long for one line gets a line for each item."""
        name, value = option
        if len(code) <= _WIDTH or not isinstance(value, list):
            return code
        return "".join(
            [f"{name}=[\n", *(f"        {self.spell(item)},\n" for item in value), "    ]"]
        )

    def call(
        self,
        table: str | None,
        target: str,
        options: Mapping[str, Any],
        preamble: str = "",
        *,
        head: str = "run = wb.train",
    ) -> str:
        """The whole script. `table` is a path, or None for the `frame` that `preamble` leaves."""
        first = "frame" if table is None else literal(table)
        arguments = [first, literal(target), *self._keywords(options)]
        call = f"{head}({', '.join(arguments)})"
        if len(call) > _WIDTH:
            spread = [*arguments[:2], *map(self._spread, options.items(), arguments[2:])]
            call = "".join([f"{head}(\n", *(f"    {item},\n" for item in spread), ")"])
        lines = [
            *(f"import {path}" for path in sorted(self._imports)),
            "import workbench as wb",
            "",
            *([preamble, ""] if preamble else []),
        ]
        if self._given:
            lines.append(f"# Your own, and to be defined first: {', '.join(self._given)}")
        return "\n".join([*lines, call])
